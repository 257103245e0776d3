//! Diagnostics, as files are opened, edited, saved and closed.

use serde_json::{Value as Json, json};

use super::editor::{Editor, each, range};
use super::{COUNTER, MAIN, project};
use crate::{Folder, LAMP};

#[test]
fn a_mistake_comes_with_its_help_and_goes_with_the_edit_or_the_file() {
    let mut editor = Editor::new(Folder::new());
    editor.open("lamp.sctx", &LAMP.replace("go to Off", "go to Of"));
    let found = editor.latest_diagnostics();
    assert_eq!(each(&found, "code"), ["unknown-state"]);
    assert_eq!((&found[0]["range"], &found[0]["severity"]), (&range(8, 56, 58), &json!(1)));
    assert!(found[0]["message"].as_str().unwrap().contains("\nhelp: did you mean `O"), "{found}");

    editor.change("lamp.sctx", range(8, 58, 58), "f");
    assert_eq!(editor.latest_diagnostics(), json!([]));
    editor.change("lamp.sctx", range(7, 8, 10), "Off");
    let twice = editor.latest_diagnostics();
    let related = each(&twice, "relatedInformation").into_iter().find_map(|related| related.get(0)).unwrap();
    assert_eq!(related["location"], json!({"uri": editor.uri("lamp.sctx"), "range": range(5, 16, 19)}));
    editor.notify("textDocument/didClose", editor.file("lamp.sctx"));
    assert_eq!(editor.diagnostics("lamp.sctx"), json!([]));
}

#[test]
fn an_importer_follows_the_unsaved_text_and_then_the_saved_one() {
    let watching = json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}});
    let mut editor = Editor::with(project(), watching, json!({}));
    assert!(editor.hear("client/registerCapability").to_string().contains("**/*.{sctx,"));
    editor.open("main.sctx", MAIN);
    assert_eq!(editor.diagnostics("main.sctx"), json!([]));

    let renamed = COUNTER.replace("size", "limit");
    editor.open("counter.sctx", &renamed);
    assert!(editor.diagnostics("main.sctx").to_string().contains("`size`"));
    editor.notify("textDocument/didClose", editor.file("counter.sctx"));
    assert_eq!(editor.diagnostics("main.sctx"), json!([]));

    std::fs::write(editor.folder.0.path().join("counter.sctx"), renamed).unwrap();
    let changes = json!([{"uri": editor.uri("counter.sctx"), "type": 2}]);
    editor.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}));
    assert!(editor.diagnostics("main.sctx").to_string().contains("`size`"));
}

#[test]
fn host_constants_come_from_the_settings_and_from_beside_the_chart() {
    let chart = "scchart Eye { output int reach = `NEAR` + `FAR`  initial state Open }";
    let folder = Folder::new().with("eye.hostconsts", "NEAR=1\n");
    let mut editor = Editor::with(folder, json!({}), json!({"defines": {"FAR": "9"}}));
    editor.open("eye.sctx", chart);
    assert_eq!(editor.diagnostics("eye.sctx"), json!([]));
    editor.notify("workspace/didChangeConfiguration", json!({"settings": {"tickchart": {"defines": {}}}}));
    let missing = editor.diagnostics("eye.sctx").to_string();
    assert!(missing.contains("FAR") && !missing.contains("NEAR"), "{missing}");
}

#[test]
fn a_buffer_that_is_no_file_goes_by_its_language_and_plain_xml_is_left_alone() {
    let mut editor = Editor::new(Folder::new());
    editor.open_as("pom.xml", "xml", "<?xml version='1.0'?><!-- <scxml> --><project><state></project>");
    editor.open_as("door.xml", "xml", "<!-- A door. --><scxml><state></scxml>");
    assert_ne!(editor.diagnostics("door.xml"), json!([]));
    editor.open_as("untitled:Untitled-1", "sctx", "scchart A { initial state B go to C }");
    assert_eq!(each(&editor.diagnostics("untitled:Untitled-1"), "code"), ["unknown-state"]);
    editor.open_as("untitled:Untitled-2", "tickchart-behavior", "scchart");
    assert_ne!(editor.diagnostics("untitled:Untitled-2"), json!([]));
    assert_eq!(editor.unread, Vec::<Json>::new());
}

#[test]
fn a_uri_comes_back_as_the_editor_spelt_it() {
    let mut editor = Editor::new(project().with("zähler 1/counter.sctx", COUNTER));
    let spelt = format!("{}/z%c3%a4hler%201/%6dain.sctx", editor.uri(""));
    editor.open(&spelt, MAIN);
    assert_eq!(editor.diagnostics(&spelt), json!([]));
    let found = editor.ask("textDocument/definition", editor.at(&spelt, json!({"line": 3, "character": 24})));
    assert_eq!(each(&found, "uri"), [&json!(editor.uri("zähler 1/counter.sctx"))]);
}

#[test]
fn the_project_leaves_out_what_is_hidden_ignored_or_cached() {
    let mut folder = Folder::new().with(".gitignore", "build/\n").with("ProjectSettings/ProjectVersion.txt", "");
    for place in ["ai", "build", ".godot", "Library", "node_modules"] {
        folder = folder.with(&format!("{place}/lamp.sctx"), LAMP).with(&format!("{place}/lamp.jsonl"), "{}");
    }
    let mut editor = Editor::new(folder.with("pom.xml", "<project/>").with("pom.jsonl", "{}"));
    let expected = json!([{"chart": editor.uri("ai/lamp.sctx"), "traces": [editor.uri("ai/lamp.jsonl")]}]);
    assert_eq!(editor.ask("tickchart/traces", json!({})), expected);
}
