//! What the style asks for between two tokens.

/// Whether the second token starts a line. Comments keep their own line breaks, whatever this says.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Break {
    Never,
    /// If the author started one.
    Kept,
    /// With no blank line above.
    Line,
    /// With a blank line above, if the author left one.
    Item,
    /// With a blank line above.
    Paragraph,
}

#[derive(Clone, Copy)]
pub struct Gap {
    pub line_break: Break,
    /// Whether a space stands between the two if they share a line.
    pub is_spaced: bool,
    /// The level of the second token if it starts a line.
    pub level: usize,
    /// Whether that token ends a pair of brackets, so that comments above it lie one level deeper.
    pub closes: bool,
}

impl Gap {
    pub fn new(line_break: Break, level: usize) -> Self {
        Self { line_break, is_spaced: true, level, closes: false }
    }

    pub fn spaced(self, is_spaced: bool) -> Self {
        Self { is_spaced, ..self }
    }

    pub fn closing(self) -> Self {
        Self { closes: true, ..self }
    }
}
