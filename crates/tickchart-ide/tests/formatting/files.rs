//! Files as people save them, and files that are refused.

use tickchart_ide::format::{FormatError, format_file};

const BEFORE: &str = "// Tür €\nscchart A{initial state B \"ä\nö\"}";
const AFTER: &str = "// Tür €\nscchart A {\n  initial state B \"ä\nö\"\n}\n";

#[test]
fn the_encoding_the_mark_and_the_line_ending_stay() {
    let encodings: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.chars().map(|character| u8::try_from(character).unwrap_or(0x80)).collect(),
    ];
    for encode in encodings {
        for ending in ["\n", "\r\n", "\r"] {
            let [before, after] = [BEFORE, AFTER].map(|text| encode(&text.replace('\n', ending)));
            assert_eq!(format_file("a.sctx", &before), Ok(after));
        }
    }
}

#[test]
fn bytes_in_another_code_page_stay() {
    let comment: Vec<u8> = b"// ".iter().copied().chain(0x80..=0xff).chain([0x82, 0xa0, b'\n']).collect();
    let [before, after] = ["scchart A{}", "scchart A {}\n"].map(|chart| [&comment, chart.as_bytes()].concat());
    assert_eq!(format_file("a.sctx", &before), Ok(after));
}

#[test]
fn what_cannot_be_formatted_is_refused() {
    assert_eq!(format_file("a.fsm", b"[STATE_0]"), Err(FormatError::Language));
    assert!(matches!(format_file("a.sctx", b"s\0c\0c\0h"), Err(FormatError::Encoding(_))));
    let error = format_file("a.SCTX", b"scchart A {\n  state 1\n}").unwrap_err();
    assert_eq!(error.to_string(), "line 2 has a syntax error: expected the state's name, found `1`");
}
