//! Lines of code, indented.

use crate::escape;

/// Adds a formatted line to a [`Writer`].
#[macro_export]
macro_rules! emit {
    ($writer:expr, $($format:tt)+) => {
        $writer.line(format!($($format)+))
    };
}

/// Collects the text of one file.
#[derive(Clone, Debug)]
pub struct Writer {
    text: String,
    indentation: &'static str,
    depth: usize,
    wants_blank: bool,
    is_at_block_start: bool,
}

impl Writer {
    /// `indentation` is one level's worth, such as four spaces or a tab.
    pub fn new(indentation: &'static str) -> Self {
        Self { text: String::new(), indentation, depth: 0, wants_blank: false, is_at_block_start: true }
    }

    /// Adds each line of `code` at the present depth.
    pub fn line(&mut self, code: impl AsRef<str>) {
        if std::mem::take(&mut self.wants_blank) && !self.is_at_block_start {
            self.text.push('\n');
        }
        self.is_at_block_start = false;
        for line in code.as_ref().lines() {
            if !line.is_empty() {
                self.text.push_str(&self.indentation.repeat(self.depth));
            }
            self.text.push_str(line);
            self.text.push('\n');
        }
    }

    /// Asks for one empty line. There is none at the start or the end of a block, and never two in a row.
    pub fn blank(&mut self) {
        self.wants_blank = true;
    }

    /// Adds the author's `text` as comment lines that start with `prefix`, such as `//`. Empty text adds nothing.
    pub fn comment(&mut self, prefix: &str, text: &str) {
        for line in escape::comment_lines(text) {
            self.line(format!("{prefix} {line}").trim_end());
        }
    }

    /// Writes `body` one level deeper.
    pub fn indented(&mut self, body: impl FnOnce(&mut Self)) {
        self.depth += 1;
        self.is_at_block_start = true;
        body(self);
        self.depth -= 1;
        self.is_at_block_start = false;
    }

    /// Writes `body` one level deeper, between the lines `open` and `close`.
    pub fn block(&mut self, open: impl AsRef<str>, close: &str, body: impl FnOnce(&mut Self)) {
        self.line(open);
        self.indented(body);
        self.wants_blank = false;
        self.line(close);
    }

    /// Adds a line one level further out, such as `public:`.
    pub fn label(&mut self, code: &str) {
        let depth = self.depth;
        self.depth = depth.saturating_sub(1);
        self.line(code);
        (self.depth, self.is_at_block_start) = (depth, true);
    }

    /// The whole text.
    pub fn finish(self) -> String {
        self.text
    }
}
