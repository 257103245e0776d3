//! The formatter: its style, and that it changes nothing but white space.

#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests")]

#[path = "../shared/corpus.rs"]
mod corpus;
mod every_chart;
mod files;
mod limits;
mod style;

use tickchart_ide::format::{edits, format};
use tickchart_ide::{Document, apply};
use tickchart_syntax::Kind;

/// The lines of each comment, without their margins.
fn comments(document: &Document) -> Vec<Vec<&str>> {
    let comments = document.tree().unwrap().root().all_tokens().filter(|token| token.kind == Kind::Comment);
    comments.map(|comment| comment.text.lines().map(str::trim).collect()).collect()
}

/// Formats a text, and checks what must hold for any.
#[track_caller]
fn formatted(path: &str, text: &str) -> String {
    let before = Document::new(path, text);
    let changes = edits(&before).unwrap_or_else(|error| panic!("{path}: {error}\n{text}"));
    let is_blank = |text: &str| text.trim().is_empty();
    assert!(changes.iter().all(|edit| is_blank(&edit.text) && is_blank(&before.text()[edit.range])), "{path}");
    let after = Document::new(path, &apply(before.text(), &changes));
    let again = format(&after).unwrap();
    let difference = after.text().lines().zip(again.lines()).find(|(once, twice)| once != twice);
    assert!(again == after.text(), "{path} changes again at {difference:?}:\n{text}\n{}", after.text());
    assert_eq!(comments(&after), comments(&before), "{path}");
    again
}
