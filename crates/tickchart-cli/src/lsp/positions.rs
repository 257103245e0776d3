//! Between the protocol's lines and columns, and offsets in bytes.

use std::sync::Arc;

use gen_lsp_types::{Position, Range};
use tickchart_ide::{Document, TextRange, TextSize, WideEncoding};

pub const BYTE_ORDER_MARK: char = '\u{feff}';

/// What a column counts.
#[derive(Clone, Copy)]
pub enum Encoding {
    Utf8,
    Wide(WideEncoding),
}

impl Encoding {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "utf-8" => Some(Self::Utf8),
            "utf-16" => Some(Self::Wide(WideEncoding::Utf16)),
            "utf-32" => Some(Self::Wide(WideEncoding::Utf32)),
            _ => None,
        }
    }

    pub fn measure(self, text: &str) -> u32 {
        match self {
            Self::Utf8 => text.len() as u32,
            Self::Wide(wide) => wide.measure(text) as u32,
        }
    }

    /// The offset of a column in the first line of `text`. One inside a character gives its start, and one past the
    /// line gives its end.
    fn column_offset(self, text: &str, column: u32) -> usize {
        let mut passed = 0;
        let end = text.char_indices().find(|(_, character)| {
            passed += self.measure(character.encode_utf8(&mut [0; 4]));
            passed > column || matches!(character, '\r' | '\n')
        });
        end.map_or(text.len(), |(offset, _)| offset)
    }

    /// In a text as the editor has it, with any line endings.
    pub fn offset(self, text: &str, position: Position) -> usize {
        let ends_line = |(at, end): &(usize, &str)| *end == "\n" || !text[at + 1..].starts_with('\n');
        let starts = text.match_indices(['\r', '\n']).filter(ends_line).map(|(at, _)| at + 1);
        let start = std::iter::once(0).chain(starts).nth(position.line as usize).unwrap_or(text.len());
        start + self.column_offset(&text[start..], position.character)
    }
}

/// A document of the workspace, with the way that the editor counts in it.
pub struct Text {
    pub document: Arc<Document>,
    pub encoding: Encoding,
    /// The editor's first line starts with a byte order mark, which the document leaves out.
    pub has_mark: bool,
}

impl Text {
    fn skipped_columns(&self, line: u32) -> u32 {
        if self.has_mark && line == 0 { self.encoding.measure(BYTE_ORDER_MARK.encode_utf8(&mut [0; 4])) } else { 0 }
    }

    pub fn offset(&self, Position { line, character }: Position) -> TextSize {
        let text = self.document.text();
        let Some(start) = self.document.lines().line(line).map(TextRange::start) else { return TextSize::of(text) };
        let column = character.saturating_sub(self.skipped_columns(line));
        start + TextSize::new(self.encoding.column_offset(&text[start.into()..], column) as u32)
    }

    /// The ends may come in either order.
    pub fn span(&self, range: Range) -> TextRange {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        TextRange::new(start.min(end), start.max(end))
    }

    pub fn position(&self, offset: TextSize) -> Position {
        let lines = self.document.lines();
        let place = lines.line_col(self.document.clamp(offset));
        let column = match self.encoding {
            Encoding::Utf8 => place.col,
            Encoding::Wide(wide) => lines.to_wide(wide, place).map_or(place.col, |wide| wide.col),
        };
        Position { line: place.line, character: column + self.skipped_columns(place.line) }
    }

    pub fn range(&self, range: TextRange) -> Range {
        Range { start: self.position(range.start()), end: self.position(range.end()) }
    }
}

/// How the first line of a file ends, be it in UTF-16 or not.
pub fn line_ending(bytes: &[u8]) -> &'static str {
    let start = bytes.iter().position(|byte| matches!(byte, b'\r' | b'\n')).unwrap_or(bytes.len());
    match bytes[start..] {
        [b'\r', b'\n', ..] | [b'\r', 0, b'\n', ..] => "\r\n",
        [b'\r', ..] => "\r",
        _ => "\n",
    }
}
