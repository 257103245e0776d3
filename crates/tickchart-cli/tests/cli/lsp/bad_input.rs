//! Nothing stops the server, and work that is of no more use is dropped.

use serde_json::{Value as Json, json};

use super::editor::{Editor, each, position, range};
use super::{COUNTER, MAIN, project};
use crate::{Folder, LAMP};

const INTERNAL_ERROR: i32 = -32603;

const QUESTIONS: [&str; 15] = [
    "completion",
    "hover",
    "signatureHelp",
    "definition",
    "references",
    "documentHighlight",
    "documentSymbol",
    "foldingRange",
    "semanticTokens/full",
    "inlayHint",
    "codeAction",
    "formatting",
    "prepareRename",
    "rename",
    "codeLens",
];

/// Parameters that fit each of the questions.
fn question(editor: &Editor, name: &str, range: Json) -> Json {
    json!({
        "textDocument": {"uri": editor.uri(name)},
        "position": range["end"],
        "range": range,
        "context": {"includeDeclaration": true, "diagnostics": [], "triggerKind": 1},
        "options": {"tabSize": 2, "insertSpaces": true},
        "newName": "Other",
    })
}

#[test]
fn requests_out_of_order_are_refused() {
    let mut editor = Editor::spawn(Folder::new());
    let hover = editor.at("lamp.sctx", position(LAMP, "Lamp"));
    editor.open("lamp.sctx", "dropped");
    assert_eq!(editor.refusal("textDocument/hover", hover.clone())["code"], -32002);
    editor.ask("initialize", Json::Null);
    assert_eq!(editor.refusal("initialize", json!({}))["code"], -32600);
    assert_ne!(editor.ask("textDocument/hover", hover.clone()), Json::Null);
    editor.ask("shutdown", Json::Null);
    assert_eq!(editor.refusal("textDocument/hover", hover)["code"], -32600);
    editor.notify("exit", Json::Null);
    assert_eq!(editor.end(), Some(0));
}

#[test]
fn it_ends_with_its_input_and_tells_an_exit_without_a_shutdown() {
    assert_eq!(Editor::spawn(Folder::new()).end(), Some(0));
    let mut editor = Editor::new(Folder::new());
    editor.notify("exit", Json::Null);
    assert_eq!(editor.end(), Some(1));
}

#[test]
fn what_makes_no_sense_is_refused_or_logged() {
    let mut editor = Editor::new(Folder::new());
    for frame in [&b"{\"jsonrpc\": "[..], b"", b"[]", b"\xff\xfe", "[".repeat(100_000).as_bytes()] {
        editor.write(frame);
        assert!(editor.hear("window/logMessage").to_string().contains("this is no message"));
    }
    editor.change("lamp.sctx", range(0, 0, 0), "lost");
    assert!(editor.hear("window/logMessage").to_string().contains("not open"));
    editor.reply(&json!({"id": 77}), Json::Null);
    assert_eq!(editor.refusal("textDocument/dance", json!({}))["code"], -32601);
    assert_eq!(editor.refusal("textDocument/hover", json!({"position": 3}))["code"], -32602);
    assert_eq!(editor.refusal("workspace/executeCommand", json!({"command": "tickchart.prove"}))["code"], -32602);
    assert_eq!(editor.refusal("textDocument/documentSymbol", editor.file("missing.sctx"))["code"], -32803);
    assert_eq!(editor.ask("textDocument/documentSymbol", editor.file("lamp.sctx"))[0]["name"], "Lamp");
}

#[test]
fn huge_and_deep_texts_get_an_error_and_answers() {
    let nested = |open: &str, close: &str| format!("{}{}", open.repeat(3000), close.repeat(3000));
    let mut editor = Editor::new(Folder::new());
    for (name, text) in [
        ("huge.sctx", format!("// {}", "x".repeat(20 << 20))),
        ("states.sctx", format!("scchart A {{ {} }}", nested("initial state S { ", "}"))),
        ("terms.sctx", format!("scchart A {{ int a = {} }}", nested("(1 + ", ")"))),
        ("deep.scxml", format!("<scxml>{}</scxml>", nested("<state>", "</state>"))),
    ] {
        editor.open(name, &text);
        assert_ne!(editor.latest_diagnostics(), json!([]));
        for method in QUESTIONS {
            let error = editor.refusal(&format!("textDocument/{method}"), question(&editor, name, range(0, 0, 2000)));
            assert_ne!(error["code"], INTERNAL_ERROR, "{name}: {method}");
        }
        editor.notify("textDocument/didClose", editor.file(name));
    }
}

/// Whatever `send` writes has been read before the server takes up any of it: the server is stuck in long answers that
/// nobody reads, and more than a pipe holds is written afterwards.
fn at_once<T>(editor: &mut Editor, send: impl FnOnce(&mut Editor) -> T) -> T {
    let long = "x".repeat(1 << 20);
    let stuck = [(); 2].map(|()| editor.request(&long, Json::Null));
    let sent = send(editor);
    editor.notify(&long, Json::Null);
    stuck.into_iter().for_each(|id| drop(editor.response(id)));
    sent
}

#[test]
fn an_edit_or_the_editor_cancels_a_request() {
    let mut editor = Editor::new(Folder::new());
    editor.open("lamp.sctx", LAMP);
    let hover = editor.at("lamp.sctx", position(LAMP, "Lamp"));
    let ids = at_once(&mut editor, |editor| {
        let outdated = editor.request("textDocument/hover", hover.clone());
        let traces = editor.request("tickchart/traces", json!({}));
        editor.change("lamp.sctx", range(9, 1, 1), " ");
        let [unwanted, wanted] = [(); 2].map(|()| editor.request("textDocument/hover", hover.clone()));
        editor.notify("$/cancelRequest", json!({"id": unwanted}));
        [outdated, traces, unwanted, wanted]
    });
    assert_eq!(json!(ids.map(|id| editor.response(id)["error"]["code"].take())), json!([-32801, null, -32800, null]));
}

#[test]
fn a_burst_of_keystrokes_is_checked_once_and_after_the_request_that_follows_it() {
    let mut editor = Editor::new(Folder::new());
    editor.open("lamp.sctx", LAMP);
    editor.latest_diagnostics();
    let hover = at_once(&mut editor, |editor| {
        (0..20).for_each(|column| editor.change("lamp.sctx", range(10, column, column), "x"));
        editor.request("textDocument/hover", editor.at("lamp.sctx", position(LAMP, "Lamp")))
    });
    assert_eq!(editor.take(|_| true)["id"], hover);
    assert_eq!(editor.take(|_| true)["params"]["version"], editor.version);
}

#[test]
fn a_storm_of_random_messages_gets_one_answer_for_each_request() {
    let mut random = fastrand::Rng::with_seed(22);
    let names =
        ["main.sctx", "counter.sctx", "a.behavior", "a.fsm", "a.scxml", "a.jsonl", "untitled:1", "file://?:%", ":"];
    let texts =
        [MAIN, COUNTER, LAMP, "", "😀", "\r", "\r\n", "\"", "/*", "{", "}", "\u{feff}", "\0", "@Invariant \"a\""];
    let mut editor = Editor::new(project());
    for _ in 0..150 {
        let mut ids = Vec::new();
        for _ in 0..random.usize(1..12) {
            let (name, text) =
                (names[random.usize(..names.len()).min(random.usize(..names.len()))], random.choice(texts));
            let mut at = || json!({"line": random.u32(..8), "character": random.u32(..30)});
            let range = json!({"start": at(), "end": at()});
            let mut params = question(&editor, name, range.clone());
            if random.u8(..10) == 0 {
                params[random.choice(["textDocument", "position", "range", "context"]).unwrap()] = json!([-1]);
            }
            match random.u8(..16) {
                0 | 1 => editor.open_as(name, "sctx", random.choice(&texts[..4]).unwrap()),
                2 | 3 => editor.change(name, range, text.unwrap()),
                4 => editor.notify(random.choice(["textDocument/didClose", "textDocument/didSave"]).unwrap(), params),
                5 => editor.notify("$/cancelRequest", json!({"id": ids.last()})),
                6 => ids.push(editor.request("workspace/symbol", json!({"query": text}))),
                _ => ids.push(editor.request(&format!("textDocument/{}", random.choice(QUESTIONS).unwrap()), params)),
            }
        }
        ids.into_iter().for_each(|id| assert_ne!(editor.response(id)["error"]["code"], INTERNAL_ERROR));
    }
    editor.open("lamp.sctx", &LAMP.replace("go to On", "go to No"));
    assert_eq!(each(&editor.latest_diagnostics(), "code"), ["unknown-state"]);
    let odd = editor.unread.iter().find(|it| it["method"].is_null() || it.to_string().contains("has a bug"));
    assert_eq!(odd, None);
}
