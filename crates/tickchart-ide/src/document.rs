//! One file's text, with its lines and its tree.

use std::sync::OnceLock;

use line_index::LineIndex;
use tickchart_compiler::limits::FILE_BYTES;
use tickchart_syntax::{TextSize, Tree, behavior, sctx};

/// What a file is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// `.sctx`.
    Sctx,
    /// `.behavior`.
    Behavior,
    /// SCXML, or statechart XML.
    Xml,
    /// `.fsm`.
    Fsm,
}

impl Language {
    /// It goes by the extension, in any letter case.
    pub fn of(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "sctx" => Self::Sctx,
            "behavior" => Self::Behavior,
            "scxml" | "scmx" | "xml" => Self::Xml,
            "fsm" => Self::Fsm,
            _ => return None,
        })
    }
}

/// One version of a file.
#[derive(Debug)]
pub struct Document {
    language: Option<Language>,
    text: String,
    lines: OnceLock<LineIndex>,
    tree: OnceLock<Option<Tree>>,
}

impl Document {
    /// The path only tells the language.
    pub fn new(path: &str, text: &str) -> Self {
        let text = tickchart_compiler::clean_text(text);
        Self { language: Language::of(path), text, lines: OnceLock::new(), tree: OnceLock::new() }
    }

    /// `None` for what is no chart, such as a trace.
    pub fn language(&self) -> Option<Language> {
        self.language
    }

    /// As the compiler sees it: without a byte order mark, and with `\n` at the end of each line.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Turns offsets into lines and columns, and back.
    pub fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }

    /// Only `.sctx` and `.behavior` files have one.
    pub fn tree(&self) -> Option<&Tree> {
        let parse = || match self.language.filter(|_| self.text.len() <= FILE_BYTES)? {
            Language::Sctx => Some(sctx::parse(&self.text)),
            Language::Behavior => Some(behavior::parse(&self.text)),
            Language::Xml | Language::Fsm => None,
        };
        self.tree.get_or_init(parse).as_ref()
    }

    /// The nearest start of a character, or the end of the text, that is not after `offset`.
    pub fn clamp(&self, offset: TextSize) -> TextSize {
        TextSize::new(self.text.floor_char_boundary(offset.into()) as u32)
    }
}
