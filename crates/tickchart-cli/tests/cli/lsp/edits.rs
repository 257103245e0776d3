//! Quick fixes, formatting and rename.

use serde_json::{Value as Json, json};

use super::editor::{Editor, each, edited, position, range};
use super::{COUNTER, MAIN, project};
use crate::{Folder, LAMP};

const TRACE: &str = "{\"set\": {\"burnTime\": 1}}\r\n{}\r\n";

#[test]
fn a_quick_fix_names_its_diagnostic_and_the_version_that_it_is_for() {
    let capabilities = json!({"workspace": {"workspaceEdit": {"documentChanges": true}}});
    let (mut editor, text) =
        (Editor::with(Folder::new(), capabilities, json!({})), LAMP.replace("after(burnT", "after(burT"));
    editor.open("lamp.sctx", &text);
    let (found, mut params) = (editor.latest_diagnostics(), editor.file("lamp.sctx"));
    (params["range"], params["context"]) = (found[0]["range"].clone(), json!({"diagnostics": found}));
    let fix = &editor.ask("textDocument/codeAction", params.clone())[0];
    assert_eq!((&fix["kind"], &fix["diagnostics"]), (&json!("quickfix"), &found));
    let change = &fix["edit"]["documentChanges"][0];
    assert_eq!(change["textDocument"], json!({"uri": editor.uri("lamp.sctx"), "version": 1}));
    assert_eq!(edited(&text, &change["edits"]), LAMP);

    params["context"]["only"] = json!(["source.organizeImports"]);
    assert_eq!(editor.ask("textDocument/codeAction", params), json!([]));
}

#[test]
fn formatting_is_that_of_the_command_and_leaves_broken_text_alone() {
    let text = "scchart   A {\r\ninput bool a  initial state S\r\n\r\n\r\n\r\nif a go to S }";
    let mut editor = Editor::new(Folder::new().with("a.sctx", text));
    editor.open("a.sctx", text);
    let mut params = editor.file("a.sctx");
    params["options"] = json!({"tabSize": 8, "insertSpaces": false});
    let formatted = edited(text, &editor.ask("textDocument/formatting", params.clone()));
    editor.folder.run("fmt a.sctx").fine();
    assert_eq!(formatted, String::from_utf8(editor.folder.read("a.sctx").unwrap()).unwrap());
    assert!(formatted.starts_with("scchart A {\r\n") && !formatted.replace("\r\n", "").contains('\n'), "{formatted:?}");

    editor.change("a.sctx", range(0, 0, 0), "} ");
    assert_eq!(editor.ask("textDocument/formatting", params), Json::Null);
}

#[test]
fn a_rename_reaches_a_file_that_the_editor_never_told_of() {
    let mut editor = Editor::new(project());
    editor.open("counter.sctx", COUNTER);
    let mut params = editor.at("counter.sctx", position(COUNTER, "< si|ze"));
    let prepared = editor.ask("textDocument/prepareRename", params.clone());
    assert_eq!(prepared, json!({"range": range(5, 13, 17), "placeholder": "size"}));

    let late = MAIN.replace('\n', "\r\n");
    std::fs::write(editor.folder.0.path().join("late.sctx"), &late).unwrap();
    params["newName"] = json!("limit");
    let changes = &editor.ask("textDocument/rename", params.clone())["changes"];
    assert_eq!(edited(&late, &changes[editor.uri("late.sctx")]), late.replace("size", "limit"));
    assert!(edited(COUNTER, &changes[editor.uri("counter.sctx")]).contains("count < limit"));

    params["newName"] = json!("count");
    assert!(editor.refusal("textDocument/rename", params)["message"].as_str().unwrap().contains("`count`"));
}

fn rename_with_trace(capabilities: Json) -> (Editor, Json) {
    let mut editor = Editor::with(Folder::new().with("lamp.jsonl", TRACE), capabilities, json!({}));
    let mut params = editor.at("lamp.sctx", position(LAMP, "burnTime"));
    params["newName"] = json!("life");
    let edit = editor.ask("textDocument/rename", params);
    (editor, edit)
}

#[test]
fn the_traces_are_updated_only_if_the_user_agrees_and_they_are_unchanged() {
    for (choice, is_changed) in [(0, false), (0, true), (1, false)] {
        let (mut editor, edit) =
            rename_with_trace(json!({"window": {"showMessage": {}}, "workspace": {"applyEdit": true}}));
        assert_eq!(edit["changes"].as_object().unwrap().keys().collect::<Vec<_>>(), [&editor.uri("lamp.sctx")]);
        let question = editor.hear("window/showMessageRequest");
        assert_eq!(question["params"]["message"], "Use the new name in lamp.jsonl too?");
        if is_changed {
            editor.open("lamp.jsonl", &format!("{{}}\n{TRACE}"));
        }
        editor.reply(&question, question["params"]["actions"][choice].clone());
        if is_changed {
            assert!(editor.hear("window/showMessage").to_string().contains("lamp.jsonl has changed"));
        } else if choice == 0 {
            let changes = &editor.hear("workspace/applyEdit")["params"]["edit"]["changes"];
            assert_eq!(edited(TRACE, &changes[editor.uri("lamp.jsonl")]), TRACE.replace("burnTime", "life"));
        }
        editor.ask("shutdown", Json::Null);
        assert_eq!(editor.unread, Vec::<Json>::new());
    }
}

#[test]
fn an_editor_that_cannot_ask_gets_the_traces_as_edits_to_confirm() {
    let (editor, edit) = rename_with_trace(
        json!({"workspace": {"workspaceEdit": {"documentChanges": true, "changeAnnotationSupport": {}}}}),
    );
    let [chart, trace] = each(&edit["documentChanges"], "edits")[..] else { unreachable!("{edit}") };
    assert_eq!(edit["documentChanges"][1]["textDocument"], json!({"uri": editor.uri("lamp.jsonl"), "version": null}));
    assert_eq!(chart[0]["annotationId"], Json::Null);
    assert_eq!(edit["changeAnnotations"][trace[0]["annotationId"].as_str().unwrap()]["needsConfirmation"], true);
}
