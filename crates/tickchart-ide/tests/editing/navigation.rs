use tickchart_ide::{definitions, highlights, references};

use crate::{project, shown};

const LAMP: &str =
    "enum Hue { Warm, Cold }\nscchart Lamp {\n  output bool lit\n  initial state Glow { entry do lit = true }\n}";

fn defined(files: &[(&str, &str)]) -> Vec<String> {
    let (workspace, at) = project(files);
    definitions(&workspace, files[0].0, at).iter().map(|place| shown(&workspace, place)).collect()
}

#[test]
fn a_name_leads_to_its_definition_also_in_broken_text() {
    let main = |body: &str| {
        defined(&[("main.sctx", &format!("import \"lamp\"\nscchart Main {{\nbool lit\n{body}")), ("lamp.sctx", LAMP)])
    };
    assert_eq!(main("initial state On is La‸mp }"), ["lamp.sctx:2 Lamp"]);
    assert_eq!(main("Hue hue = Hue.Cold‸ }"), ["lamp.sctx:1 Cold"]);
    assert_eq!(main("initial state On if ‸lit && "), ["main.sctx:3 lit"]);
    assert_eq!(main("initial state On if Hue.Co‸ld == go to"), ["lamp.sctx:1 Cold"]);
    assert_eq!(main("initial state On // ‸lit\n}"), [""; 0]);
    assert_eq!(defined(&[("main.sctx", "import \"la‸mp\""), ("lamp.sctx", LAMP)]), ["lamp.sctx:1 "]);
    assert_eq!(
        defined(&[("a.behavior", "behavior A begin sequence stack \"B‸\" end\nbehavior B begin end")]),
        ["a.behavior:2 B"]
    );
}

#[test]
fn uses_are_found_in_importers_that_are_not_open() {
    let user = "import \"lamp\"\nscchart Room {\n  bool lit\n  initial state On is Lamp(lit to lit)\n}";
    let (workspace, at) = project(&[("lamp.sctx", &LAMP.replace("bool lit", "bool l‸it")), ("room.sctx", user)]);
    let found: Vec<_> = references(&workspace, "lamp.sctx", at, true).iter().map(|it| shown(&workspace, it)).collect();
    assert_eq!(found, ["lamp.sctx:3 lit", "lamp.sctx:4 lit", "room.sctx:4 lit"]);
    assert_eq!(references(&workspace, "lamp.sctx", at, false).len(), 2);
    assert_eq!(highlights(&workspace, "lamp.sctx", at).len(), 2);
}

#[test]
fn the_other_formats_have_definitions_too() {
    let line = |path: &str, text: &str| {
        defined(&[(path, text)]).iter().map(|it| it.split(' ').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let scxml = "<scxml xmlns=\"http://www.w3.org/2005/07/scxml\">\n<datamodel><data id=\"fuel\" expr=\"1\"/></datamodel>\n\
                 <!-- é --><state id=\"a\"><transition event=\"go\" cond=\"fuel > 0\" target=\"b\"/></state>\n<state id=\"b\"/></scxml>";
    assert_eq!(line("a.scxml", &scxml.replace("target=\"b", "target=\"‸b")), ["a.scxml:4"]);
    assert_eq!(line("a.scxml", &scxml.replace("fuel >", "fu‸el >")), ["a.scxml:2"]);
    let scmx = "<state id=\"R\" initial=\"A\">\n<state id=\"A\"><transition event=\"e\" target=\"R.B‸\"/></state>\n<state id=\"B\"/></state>";
    assert_eq!(line("a.scmx", scmx), ["a.scmx:3"]);
    let fsm = "[STATE_0]\nSTATE = OFF\nCONDITION_0_VAR = UP\nCONDITION_0_FUNC = EQUAL\nCONDITION_0_VAL = true\nOUTPUT_STATE_0 = O‸N\n[STATE_1]\nSTATE = ON";
    assert_eq!(line("a.fsm", fsm), ["a.fsm:8"]);
}
