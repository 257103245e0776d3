//! `tickchart new`.

use tickchart_ide::starters::STARTERS;

use crate::{Folder, LAMP, Output};

#[test]
fn each_starter_is_clean_and_formatted_and_passes_its_trace_and_its_proof() {
    let folder = Folder::new();
    let list = folder.run("new --list").fine();
    for starter in STARTERS {
        let (name, file) = (starter.name, format!("ai/{}.{}", starter.name, starter.extension));
        assert!(list.lines().any(|line| line.starts_with(name) && line.ends_with(starter.description)));
        let advice = folder.run(&format!("new ai/{name} --from {name}")).fine();
        folder.run(&format!("check {file}")).fine();
        folder.run(&format!("fmt --check {file}")).fine();
        let commands = advice.lines().filter_map(|line| line.strip_prefix("  tickchart "));
        let said: String =
            commands.filter(|line| !line.starts_with("studio")).map(|line| folder.run(line).fine()).collect();
        assert!(said.contains(".jsonl: ok, ") && said.contains("holds: "), "{said}");
    }
}

#[test]
fn any_name_gives_a_chart_that_works() {
    let folder = Folder::new();
    for (file, start) in
        [("on.sctx", "scchart On {"), ("2 it's.SCTX", "scchart Chart2ItS {"), ("b.behavior", "behavior Work")]
    {
        let run = |command| Output::of(folder.command(command).arg(file).output().unwrap()).fine();
        let advice = run("new");
        assert_eq!(advice.contains(r"tickchart test '2 it'\''s.SCTX'"), file.contains(' '));
        assert!(String::from_utf8(folder.read(file).unwrap()).unwrap().contains(start));
        run("test");
    }
}

#[test]
fn nothing_is_overwritten() {
    let folder = Folder::new().with("door.jsonl", "{}");
    folder.run("new lamp.sctx").fails(2, "error: cannot write lamp.sctx: it exists already");
    folder.run("new door.sctx").fails(2, "error: cannot write door.jsonl: it exists already");
    let files = ["lamp.sctx", "lamp.jsonl", "door.sctx", "door.jsonl"].map(|name| folder.read(name));
    assert_eq!(files, [Some(LAMP.into()), None, None, Some("{}".into())]);
}

#[test]
fn a_name_must_suit_its_starter() {
    let folder = Folder::new();
    folder.run("new a.scxml").fails(2, "error: cannot write a.scxml: the name of a new chart ends in ");
    folder.run("new a.sctx --from script").fails(2, "error: cannot write a.sctx: `script` needs a name that ends in");
    folder.run("new ai/").fails(2, "error: cannot write ai/: it is a folder");
    assert!(folder.run("new a.sctx --from dor").stderr.contains("'door'"));
    assert_eq!(folder.read("a.sctx"), None);
}
