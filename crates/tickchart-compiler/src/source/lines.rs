//! Finds the line and column of an offset in a text.

use std::ops::Range;

use line_index::{LineCol, LineIndex};

/// The lines of one text. Lines and columns start at 1, and columns count characters.
#[derive(Debug)]
pub(super) struct Lines {
    /// `LineIndex` walks over every non-ASCII character of a line for each query, which would make a file of one long
    /// line quadratic. So it indexes a copy of the text that has a `?` for each byte of such a character.
    index: LineIndex,
    /// The offsets of the bytes that continue a character, and so take no column.
    continuations: Vec<u32>,
}

impl Lines {
    pub fn new(text: &str) -> Self {
        if text.is_ascii() {
            return Self { index: LineIndex::new(text), continuations: Vec::new() };
        }
        let masked: String = text.bytes().map(|byte| if byte.is_ascii() { char::from(byte) } else { '?' }).collect();
        let continuations = (0..text.len() as u32).filter(|offset| !text.is_char_boundary(*offset as usize)).collect();
        Self { index: LineIndex::new(&masked), continuations }
    }

    pub fn line_and_column(&self, offset: u32) -> (u32, u32) {
        let LineCol { line, col: bytes } = self.index.line_col(offset.into());
        let characters_before = |offset: u32| offset - self.continuations.partition_point(|at| *at < offset) as u32;
        (line + 1, characters_before(offset) - characters_before(offset - bytes) + 1)
    }

    /// The offsets of the line that `offset` is in, without the line's end.
    pub fn line_around(&self, offset: u32) -> Range<u32> {
        let LineCol { line, col: bytes } = self.index.line_col(offset.into());
        let end = self.index.line(line + 1).map_or(self.index.len().into(), |next| u32::from(next.start()) - 1);
        offset - bytes..end
    }
}

#[cfg(test)]
mod tests {
    use super::Lines;

    #[test]
    fn every_offset_has_the_place_that_counting_gives() {
        for text in ["", "\n", "a\n\nbc", "é\n", "Tür “auf” 🚪 and more than sixteen bytes\n\n門 a\né"] {
            let lines = Lines::new(text);
            for offset in (0..=text.len()).filter(|offset| text.is_char_boundary(*offset)) {
                let (before, after) = text.split_at(offset);
                let start = before.rfind('\n').map_or(0, |end| end + 1);
                let end = offset + after.find('\n').unwrap_or(after.len());
                let place = (before.split('\n').count() as u32, before[start..].chars().count() as u32 + 1);
                assert_eq!(lines.line_and_column(offset as u32), place, "{text:?} at {offset}");
                assert_eq!(lines.line_around(offset as u32), start as u32..end as u32, "{text:?} at {offset}");
            }
        }
    }
}
