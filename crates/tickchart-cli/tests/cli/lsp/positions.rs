//! Lines and columns, in every encoding and with every line ending.

use serde_json::{Value as Json, json};

use super::editor::{Editor, each, range};
use crate::Folder;

const BEFORE: &str = "/* ü€😀 */ go to ";

fn width(encoding: &str, text: &str) -> u32 {
    (match encoding {
        "utf-8" => text.len(),
        "utf-16" => text.encode_utf16().count(),
        _ => text.chars().count(),
    }) as u32
}

#[test]
fn they_are_right_in_both_directions() {
    for encoding in ["utf-8", "utf-16", "utf-32"] {
        let capabilities = json!({"general": {"positionEncodings": ["ebcdic", encoding]}});
        let mut editor = Editor::spawn(Folder::new());
        let server = editor.ask("initialize", json!({"capabilities": capabilities}));
        assert_eq!(server["capabilities"]["positionEncoding"], encoding);
        for (ending, mark) in [("\n", ""), ("\r\n", "\u{feff}"), ("\r", "")] {
            let head = format!("{mark}scchart A {{ /* 😀 */ initial state ");
            editor.open("a.sctx", &format!("{head}Here{ending}{ending}{BEFORE}Hxre{ending}}}"));
            let (declared, used) = (width(encoding, &head), width(encoding, BEFORE));
            assert_eq!(each(&editor.latest_diagnostics(), "range"), [&range(2, used, used + 4)]);

            editor.change("a.sctx", range(2, used + 1, used + 2), "e");
            assert_eq!(editor.latest_diagnostics(), json!([]));
            let params = editor.at("a.sctx", json!({"line": 0, "character": declared}));
            let marked = editor.ask("textDocument/documentHighlight", params);
            assert_eq!(each(&marked, "range"), [&range(0, declared, declared + 4), &range(2, used, used + 4)]);
        }
    }
}

#[test]
fn odd_ranges_are_brought_into_the_text() {
    let at = |line: u32, character: u32| json!({"line": line, "character": character});
    let mut editor = Editor::new(Folder::new());
    let mut after = |range: Json, text: &str| {
        editor.open("a.sctx", "scchart A { /*😀*/ initial state B\r\n}");
        editor.change("a.sctx", range, text);
        let symbols = editor.ask("textDocument/documentSymbol", editor.file("a.sctx"));
        each(&symbols, "name").into_iter().filter_map(Json::as_str).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(after(range(0, 15, 15), "*/ state Half /*"), "A Half B");
    assert_eq!(after(range(0, 900, u32::MAX), "ee"), "A Bee");
    assert_eq!(after(range(0, 34, 33), "Turned"), "A Turned");
    assert_eq!(after(json!({"start": at(7, 0), "end": at(u32::MAX, 3)}), " scchart End {}"), "A B End");
}

#[test]
fn a_saved_file_in_utf_16_gets_its_own_line_endings() {
    let chart = "\u{feff}scchart A {\r\n/* ü😀 */ initial   state B }";
    let bytes: Vec<u8> = chart.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut editor = Editor::new(Folder::new().with("a.sctx", bytes));
    let mut params = editor.file("a.sctx");
    params["options"] = json!({"tabSize": 2, "insertSpaces": true});
    let edits = editor.ask("textDocument/formatting", params);
    let inserted: String = each(&edits, "newText").into_iter().filter_map(Json::as_str).collect();
    assert!(inserted.contains("\r\n") && !inserted.replace("\r\n", "").contains('\n'), "{inserted:?}");
    let symbols = editor.ask("textDocument/documentSymbol", editor.file("a.sctx"));
    assert_eq!(symbols[1]["location"]["range"], range(1, 26, 27));
}
