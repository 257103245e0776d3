//! Source files and positions in them.

mod encoding;
mod lines;

use std::ops::Range;

pub use encoding::{clean_text, decode_text};
use lines::Lines;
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

    /// Whether a byte of a file is in it, or just after it.
    pub(crate) fn touches(self, file: FileId, offset: usize) -> bool {
        self.file == file && (self.start as usize..=self.end as usize).contains(&offset)
    }

    /// The file.
    pub fn file(self) -> FileId {
        self.file
    }

    /// The bytes, counted in [`Sources::text`].
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Debug)]
struct File {
    path: String,
    text: String,
    lines: Lines,
    /// The code page that it seems to be in, if that is not the one it was read as.
    other_code_page: Option<&'static str>,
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
            encoding::decode(bytes).map_err(|cause| {
                Diagnostic::error("encoding", cause, Span::new(file, 0..0)).help("save the file as UTF-8 text")
            })
        };
        let ((text, other_code_page), outcome) = match decoded {
            Ok(decoded) => (decoded, Ok(file)),
            Err(diagnostic) => (Default::default(), Err(diagnostic)),
        };
        self.files.push(File { path: path.to_owned(), lines: Lines::new(&text), text, other_code_page });
        outcome
    }

    /// One for each file that seems to be in another code page, at its first character outside ASCII.
    pub(crate) fn encoding_warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.files.iter().enumerate().filter_map(|(index, file)| {
            let message = format!("this text is read as Windows-1252, but looks like {}", file.other_code_page?);
            let (at, first) = file.text.char_indices().find(|(_, character)| !character.is_ascii())?;
            let span = Span::new(FileId::new(index), at..at + first.len_utf8());
            Some(Diagnostic::warning("encoding", message, span).help("save the file as UTF-8 text"))
        })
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
        let lines = &self.files[span.file.index()].lines;
        Span { start: lines.line_around(span.start).start, end: lines.line_around(span.end).end, ..span }
    }

    /// The lines and columns that a span covers.
    pub fn location(&self, span: Span) -> Location {
        let lines = &self.files[span.file.index()].lines;
        let (line, column) = lines.line_and_column(span.start);
        let (end_line, end_column) = lines.line_and_column(span.end);
        Location { file: span.file, line, column, end_line, end_column }
    }
}
