//! The page counts lines from 0, and columns in UTF-16.

use serde_json::{Value as Json, json};
use tickchart_ide::{Change, Document, Edit, TextRange, TextSize, WideEncoding, WideLineCol, Workspace};

/// A line and a column.
pub type Position = (u32, u32);

pub fn offset(document: &Document, (line, col): Position) -> TextSize {
    let lines = document.lines();
    let found = lines.to_utf8(WideEncoding::Utf16, WideLineCol { line, col }).and_then(|at| lines.offset(at));
    document.clamp(found.unwrap_or(TextSize::of(document.text())))
}

pub fn position(document: &Document, offset: TextSize) -> Position {
    let lines = document.lines();
    let wide = lines.to_wide(WideEncoding::Utf16, lines.line_col(document.clamp(offset)));
    wide.map_or((0, 0), |WideLineCol { line, col }| (line, col))
}

pub fn range(document: &Document, range: TextRange) -> [Position; 2] {
    [range.start(), range.end()].map(|offset| position(document, offset))
}

pub fn edits(document: &Document, edits: &[Edit]) -> Json {
    edits.iter().map(|edit| json!({"range": range(document, edit.range), "text": edit.text})).collect()
}

pub fn change(workspace: &Workspace, change: &Change) -> Json {
    let document = |path| workspace.document(path).unwrap_or_else(|| Document::new(path, "").into());
    change.iter().map(|(path, list)| json!({"path": path, "edits": edits(&document(path), list)})).collect()
}
