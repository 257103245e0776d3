//! Each question once. The tests of `tickchart-ide` go into what the answers are.

use serde_json::{Value as Json, json};

use super::editor::{Editor, each, position, range};
use super::{COUNTER, MAIN, project};
use crate::{Folder, LAMP};

fn lamp(capabilities: Json, text: &str) -> Editor {
    let mut editor = Editor::with(Folder::new(), json!({"textDocument": capabilities}), json!({}));
    editor.open("lamp.sctx", text);
    editor
}

#[test]
fn completion_replaces_the_word_and_has_snippets_only_for_those_who_want_them() {
    let text = LAMP.replace("go to Off", "go to O\n  sta");
    for has_snippets in [false, true] {
        let mut editor = lamp(json!({"completion": {"completionItem": {"snippetSupport": has_snippets}}}), &text);
        let states = editor.ask("textDocument/completion", editor.at("lamp.sctx", position(&text, "go to O|\n")));
        let off = states.as_array().unwrap().iter().find(|item| item["label"] == "Off").unwrap();
        assert_eq!(off["textEdit"], json!({"range": range(8, 56, 57), "newText": "Off"}));

        let words = editor.ask("textDocument/completion", editor.at("lamp.sctx", position(&text, "sta|\n")));
        assert_eq!(each(&words, "insertTextFormat").contains(&&json!(2)), has_snippets);
        assert_eq!(each(&words, "textEdit").iter().any(|edit| edit.to_string().contains('$')), has_snippets);
    }
}

#[test]
fn a_space_opens_the_list_only_where_it_is_short() {
    let mut editor = lamp(json!({}), LAMP);
    for (place, is_empty) in [("go to |On", false), ("lit = |true", true)] {
        let mut params = editor.at("lamp.sctx", position(LAMP, place));
        params["context"] = json!({"triggerKind": 2, "triggerCharacter": " "});
        assert_eq!(editor.ask("textDocument/completion", params) == json!([]), is_empty, "{place}");
    }
}

#[test]
fn hover_has_the_declaration_and_its_comment() {
    let mut editor = lamp(json!({}), LAMP);
    let hover = editor.ask("textDocument/hover", editor.at("lamp.sctx", position(LAMP, "after(burn|Time")));
    let shown = hover["contents"]["value"].as_str().unwrap();
    assert!(shown.starts_with("```sctx\n") && shown.contains("float burnTime"), "{shown}");
    assert!(shown.contains("Seconds until it goes out."), "{shown}");
    assert_eq!(hover["range"], range(8, 11, 19));
}

#[test]
fn signature_help_marks_the_parameter() {
    let text = "scchart A { output int n  method int add(int a, int b) { return a + b }  entry do n = add(1, 2) }";
    let mut editor = lamp(json!({}), text);
    let help = editor.ask("textDocument/signatureHelp", editor.at("lamp.sctx", position(text, "1, |2")));
    assert_eq!(each(&help["signatures"][0]["parameters"], "label"), ["int a", "int b"]);
    assert_eq!(help["activeParameter"], 1);
}

#[test]
fn definitions_and_references_cross_files_that_are_not_open() {
    let mut editor = Editor::new(project().with("deep/main.sctx", MAIN.replace("\"counter", "\"../counter")));
    let found = editor.ask("textDocument/definition", editor.at("main.sctx", position(MAIN, "size")));
    assert_eq!(found, json!([{"uri": editor.uri("counter.sctx"), "range": range(2, 12, 16)}]));

    let mut params = editor.at("counter.sctx", position(COUNTER, "size"));
    let marked = editor.ask("textDocument/documentHighlight", params.clone());
    assert_eq!(each(&marked, "range"), [&range(2, 12, 16), &range(5, 13, 17)]);
    params["context"] = json!({"includeDeclaration": false});
    let uses = editor.ask("textDocument/references", params);
    let mut uris: Vec<_> = each(&uses, "uri").into_iter().filter_map(Json::as_str).collect();
    uris.sort_unstable();
    assert_eq!(uris, ["counter.sctx", "deep/main.sctx", "main.sctx"].map(|name| editor.uri(name)));
}

#[test]
fn symbols_are_nested_or_flat_and_can_be_searched_for() {
    let mut editor = lamp(json!({"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}}), LAMP);
    let nested = editor.ask("textDocument/documentSymbol", editor.file("lamp.sctx"));
    assert_eq!(each(&nested, "name"), ["Lamp"]);
    assert_eq!(each(&nested[0]["children"], "name"), ["press", "burnTime", "lit", "Off", "On"]);

    let mut editor = Editor::new(project());
    let flat = editor.ask("textDocument/documentSymbol", editor.file("lamp.sctx"));
    assert_eq!(each(&flat, "name"), ["Lamp", "press", "burnTime", "lit", "Off", "On"]);
    let found = editor.ask("workspace/symbol", json!({"query": "cTng"}));
    assert_eq!((each(&found, "name"), &found[0]["containerName"]), (vec![&json!("Counting")], &json!("Counter")));
    assert_eq!(found[0]["location"], json!({"uri": editor.uri("counter.sctx"), "range": range(4, 16, 24)}));
}

#[test]
fn a_block_folds() {
    let mut editor = lamp(json!({}), LAMP);
    let folds = editor.ask("textDocument/foldingRange", editor.file("lamp.sctx"));
    assert!(folds.as_array().unwrap().contains(&json!({"startLine": 0, "endLine": 8})), "{folds}");
}

#[test]
fn colours_are_counted_from_the_name_before() {
    let mut editor = Editor::spawn(Folder::new());
    let server = editor.ask("initialize", json!({"capabilities": {}}));
    assert_eq!(server["serverInfo"], json!({"name": "tickchart", "version": env!("CARGO_PKG_VERSION")}));
    let legend = server["capabilities"]["semanticTokensProvider"]["legend"]["tokenTypes"].as_array().unwrap();
    let [chart, state] = ["class", "type"].map(|name| legend.iter().position(|it| it == name).unwrap());
    editor.open("a.sctx", "scchart A {\n  initial state Bee go to Bee\n}");
    let colours = editor.ask("textDocument/semanticTokens/full", editor.file("a.sctx"));
    assert_eq!(colours["data"], json!([0, 8, 1, chart, 1, 1, 16, 3, state, 1, 0, 10, 3, state, 0]));
}

#[test]
fn hints_keep_to_the_range_that_is_asked_for() {
    let mut editor =
        lamp(json!({}), "scchart A { input bool a, b\n  initial state S\n  if a go to S\n  if b go to S\n}");
    let mut params = editor.file("lamp.sctx");
    params["range"] = range(3, 0, 99);
    let hints = editor.ask("textDocument/inlayHint", params);
    assert_eq!(each(&hints, "position"), [&json!({"line": 3, "character": 2})]);
    assert!(hints[0]["label"].as_str().unwrap().contains('2'), "{hints}");
}
