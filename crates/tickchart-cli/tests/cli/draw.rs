use crate::{Folder, LAMP};

const HOUSE: &str = "scchart House {
  input bool awake
  initial state Day { initial state Cooking }
  if !awake go to Night
  state Night is Sleep
}
scchart Sleep { initial state Dreaming }
";

#[test]
fn the_picture_goes_to_a_file_or_to_standard_output() {
    let folder = Folder::new();
    assert_eq!(folder.run("draw lamp.sctx -o lamp.svg").fine(), "");
    let svg = folder.run("draw lamp.sctx").fine();
    assert!(svg.starts_with("<svg ") && svg.contains(">Off</text>"));
    assert_eq!(folder.read("lamp.svg"), Some(svg.clone().into_bytes()));
    folder.run("build lamp.sctx -o lamp.tick").fine();
    assert_eq!(folder.run("draw lamp.tick -o -").fine(), svg);
}

#[test]
fn options_choose_what_is_shown() {
    let folder = Folder::new().with("house.sctx", HOUSE);
    let shown = |options: &str| {
        let svg = folder.run(&format!("draw house.sctx {options}")).fine();
        ["Cooking", "Dreaming", "input bool", "prefers-color-scheme"].map(|text| svg.contains(text))
    };
    assert_eq!(shown(""), [true; 4]);
    assert_eq!(shown("--collapse Day"), [false, true, true, true]);
    assert_eq!(shown("--collapse-references"), [true, false, true, true]);
    assert_eq!(shown("--hide-declarations --theme dark"), [true, true, false, false]);
    let [right, down] = ["right", "down"].map(|way| folder.run(&format!("draw house.sctx --direction {way}")).fine());
    assert_ne!(right, down);
}

#[test]
fn any_chart_of_a_file_can_be_chosen() {
    let nap =
        "scchart Nap { input bool tired\noutput int depth\ninitial state Dozing if tired do depth++ go to Dozing }";
    let folder = Folder::new().with("house.sctx", format!("{HOUSE}{nap}"));
    let shown = |chart: &str| {
        let svg = folder.run(&format!("draw house.sctx --chart {chart}")).fine();
        ["Cooking", "Dreaming", "Dozing"].map(|text| svg.contains(text))
    };
    assert_eq!(["House", "Sleep", "Nap"].map(shown), [[true, true, false], [false, true, false], [false, false, true]]);
    let missing = "house.sctx:1:1: error[main-chart]: this file has no chart named `Garden`";
    folder.run("draw house.sctx --chart Garden").fails(1, missing);

    folder.run("build house.sctx --chart Nap -o nap.tick").fine();
    assert!(folder.run("draw nap.tick --chart Nap").fine().contains("Dozing"));
    folder.run("draw nap.tick --chart House").fails(2, "error: nap.tick holds only the chart `Nap`, not `House`");
}

#[test]
fn a_failed_drawing_loses_nothing() {
    let folder = Folder::new().with("broken.sctx", "scchart {").with("old.svg", "old");
    folder.run("draw broken.sctx -o old.svg").fails(1, "broken.sctx:1:");
    folder.run("draw missing.sctx -o old.svg").fails(2, "error: cannot read missing.sctx: ");
    folder.run("draw lamp.sctx --collapse Of -o old.svg").fails(2, "error: lamp.sctx has no state `Of`");
    folder.run("draw lamp.sctx -o ./lamp.sctx").fails(2, "error: cannot write ./lamp.sctx: it is one of the chart's");
    folder.run("draw lamp.sctx -o lamp.png").fails(2, "error: cannot write lamp.png: the picture is SVG");
    folder.run("draw lamp.sctx -o nowhere/lamp.svg").fails(2, "error: cannot write nowhere/lamp.svg: ");
    assert_eq!([folder.read("old.svg"), folder.read("lamp.sctx")], [Some(b"old".into()), Some(LAMP.into())]);
}
