//! The lenses on properties.

use serde_json::{Value as Json, json};

use super::editor::{Editor, each, range};
use crate::{Folder, LAMP};

const PROPERTIES: &str = "@Invariant \"in(On) -> lit\"\n@Invariant \"!lit\"\n@CTL \"AG lit\"\n@Goal \"Off\"\n";

fn lamp(window: Json, options: Json) -> Editor {
    let capabilities = json!({"workspace": {"codeLens": {"refreshSupport": true}}, "window": window});
    let mut editor = Editor::with(Folder::new(), capabilities, options);
    editor.open("lamp.sctx", &format!("{PROPERTIES}{}", LAMP.replace("after(burnTime)", "press")));
    editor
}

fn command(editor: &mut Editor, number: usize) -> Json {
    editor.ask("textDocument/codeLens", editor.file("lamp.sctx"))[number]["command"].take()
}

/// Gives the lens's command once the proof is done.
fn prove(editor: &mut Editor, number: usize) -> Json {
    let start = command(editor, number);
    assert_eq!(start["title"], "Prove");
    editor.ask("workspace/executeCommand", start);
    loop {
        editor.hear("workspace/codeLens/refresh");
        let now = command(editor, number);
        if now["title"] != "Proving…" {
            return now;
        }
    }
}

#[test]
fn each_property_gets_its_verdict_until_the_next_edit() {
    let mut editor = lamp(json!({}), json!({}));
    let verdicts = [0, 1, 2, 3].map(|number| prove(&mut editor, number)["title"].as_str().unwrap().to_owned());
    assert_eq!([&verdicts[0], &verdicts[1], &verdicts[3]], ["✓ Holds", "✗ Fails: open the counterexample", "✓ Holds"]);
    assert!(verdicts[2].starts_with("? Undecided: CTL is not supported"), "{verdicts:?}");

    let stale = command(&mut editor, 1);
    editor.change("lamp.sctx", range(0, 0, 0), "\n}\n");
    let lenses = editor.ask("textDocument/codeLens", editor.file("lamp.sctx"));
    assert_eq!(each(&lenses, "range"), [2, 3, 4, 5].map(|line| range(line, 0, 0)).each_ref());
    assert!(each(&lenses, "command").iter().all(|command| command["title"] == "Prove"), "{lenses}");
    for command in [stale, lenses[0]["command"].clone()] {
        assert_eq!(editor.refusal("workspace/executeCommand", command)["code"], -32803);
    }
}

#[test]
fn a_counterexample_opens_as_the_trace_that_verify_writes() {
    let mut editor = lamp(json!({"showDocument": {"support": true}}), json!({}));
    let open = prove(&mut editor, 1);
    editor.ask("workspace/executeCommand", open);
    let shown = editor.hear("window/showDocument");
    let path = url::Url::parse(shown["params"]["uri"].as_str().unwrap()).unwrap().to_file_path().unwrap();
    assert_eq!(editor.folder.run("verify lamp.sctx --invariant !lit --trace bug.jsonl").status, 1);
    assert_eq!(std::fs::read(&path).ok(), editor.folder.read("bug.jsonl"));
    assert_eq!((editor.end(), path.exists()), (Some(0), false));
}

#[test]
fn or_in_the_studio_of_an_editor_that_has_one() {
    let mut editor = lamp(json!({}), json!({"studio": true}));
    let open = prove(&mut editor, 1);
    editor.ask("workspace/executeCommand", open);
    let uri = editor.uri("lamp.sctx");
    assert_eq!(editor.hear("tickchart/showStudio")["params"], json!({"uri": uri}));
    let test = editor.ask("tickchart/studio", json!({"uri": uri, "path": "test", "body": ""}));
    assert!(test["text"].as_str().unwrap().contains("press"), "{test}");
}

#[test]
fn a_mistake_in_a_property_is_marked() {
    let mut editor = Editor::new(Folder::new());
    editor.open("lamp.sctx", &format!("@Invariant \"lit ||| press\"\n{LAMP}"));
    let found = editor.latest_diagnostics();
    assert_eq!((each(&found, "code"), &found[0]["range"]["start"]["line"]), (vec![&json!("property")], &json!(0)));
}
