//! Source files and positions in them.

mod encoding;

use std::ops::Range;

pub use encoding::decode_text;
use tickchart_program::{FileId, Location};

use crate::{Diagnostic, limits};

/// A range of bytes in the decoded text of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub(crate) file: FileId,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    pub(crate) fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    /// From the start of this span to the end of `last`.
    pub(crate) fn to(self, last: Self) -> Self {
        Self { end: if last.file == self.file { last.end.max(self.end) } else { self.end }, ..self }
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Bytes between two entries of [`File::characters_before`].
const STRIDE: usize = 64;

#[derive(Debug)]
struct File {
    path: String,
    text: String,
    line_starts: Vec<u32>,
    /// Keeps finding a column cheap in a file that is one long line.
    characters_before: Vec<u32>,
}

fn count_characters(bytes: &[u8]) -> u32 {
    bytes.iter().filter(|byte| **byte & 0xc0 != 0x80).count() as u32
}

impl File {
    fn new(path: &str, text: String) -> Self {
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect();
        let mut characters_before = vec![0];
        let mut total = 0;
        for chunk in text.as_bytes().chunks(STRIDE) {
            total += count_characters(chunk);
            characters_before.push(total);
        }
        Self { path: path.to_owned(), text, line_starts, characters_before }
    }

    fn character_at(&self, offset: u32) -> u32 {
        let chunk = offset as usize / STRIDE;
        self.characters_before[chunk] + count_characters(&self.text.as_bytes()[chunk * STRIDE..offset as usize])
    }

    fn line_and_column(&self, offset: u32) -> (u32, u32) {
        let line = self.line_starts.partition_point(|start| *start <= offset);
        (line as u32, self.character_at(offset) - self.character_at(self.line_starts[line - 1]) + 1)
    }
}

/// The files of one compilation.
#[derive(Debug, Default)]
pub struct Sources {
    files: Vec<File>,
    bytes: usize,
}

impl Sources {
    /// Decodes a file. One that is refused is added as empty, so that the error has a place to point at.
    pub(crate) fn add(&mut self, path: &str, bytes: &[u8]) -> Result<FileId, Diagnostic> {
        let file = FileId::new(self.files.len());
        self.bytes += bytes.len();
        let too_large = |what: &str, limit: usize| {
            Diagnostic::error("limit", format!("{what} larger than {} MiB", limit >> 20), Span::new(file, 0..0))
                .help("check that this is the file you meant; a chart of a thousand states is about 100 KiB")
        };
        let decoded = if bytes.len() > limits::FILE_BYTES {
            Err(too_large("this file is", limits::FILE_BYTES))
        } else if self.bytes > limits::TOTAL_BYTES {
            Err(too_large("with this file, the chart's files are", limits::TOTAL_BYTES))
        } else {
            decode_text(bytes).map_err(|cause| {
                Diagnostic::error("encoding", cause, Span::new(file, 0..0)).help("save the file as UTF-8 text")
            })
        };
        let (text, outcome) = match decoded {
            Ok(text) => (text, Ok(file)),
            Err(diagnostic) => (String::new(), Err(diagnostic)),
        };
        self.files.push(File::new(path, text));
        outcome
    }

    /// The paths of the files, the main one first.
    pub fn paths(&self) -> impl ExactSizeIterator<Item = &str> {
        self.files.iter().map(|file| file.path.as_str())
    }

    /// The path of a file.
    pub fn path(&self, file: FileId) -> &str {
        &self.files[file.index()].path
    }

    /// The decoded text of a file.
    pub fn text(&self, file: FileId) -> &str {
        &self.files[file.index()].text
    }

    /// The text that a span covers.
    pub fn slice(&self, span: Span) -> &str {
        &self.text(span.file)[span.range()]
    }

    /// A span widened to the lines that it touches, without the last line's end.
    pub(crate) fn whole_lines(&self, span: Span) -> Span {
        let (file, at) = (&self.files[span.file.index()], self.location(span));
        let end = file.line_starts.get(at.end_line as usize).map_or(file.text.len() as u32, |next| next - 1);
        Span { start: file.line_starts[at.line as usize - 1], end, ..span }
    }

    /// The lines and columns that a span covers.
    pub fn location(&self, span: Span) -> Location {
        let file = &self.files[span.file.index()];
        let (line, column) = file.line_and_column(span.start);
        let (end_line, end_column) = file.line_and_column(span.end);
        Location { file: span.file, line, column, end_line, end_column }
    }
}
