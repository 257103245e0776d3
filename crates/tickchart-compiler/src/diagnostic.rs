//! Errors and warnings as data, and their rendering for people.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use tickchart_program::FileId;

use crate::{Sources, Span};

/// More text than this between a diagnostic's places is too slow to lay out a hundred times.
const EXCERPT_BYTES: usize = 256 << 10;

/// Whether a diagnostic stops the chart from compiling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    /// It does.
    Error,
    /// It does not, but the chart probably does something that its author did not mean.
    Warning,
}

/// A remark on a stretch of source text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    /// The text.
    pub span: Span,
    /// The remark; may be empty.
    pub message: String,
}

/// Other text for a stretch of source, which would cure a mistake.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rewrite {
    /// The stretch.
    pub span: Span,
    /// What to write there.
    pub text: String,
}

/// An error or a warning.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// The kind of mistake, such as `unknown-name`. Tools may rely on it.
    pub code: &'static str,
    /// What is wrong, in one line.
    pub message: String,
    /// Where it is wrong, then the other places that matter. Never empty.
    pub labels: Vec<Label>,
    /// What to do about it.
    pub help: Vec<String>,
    /// Cures that the help speaks of, where it takes the compiler to spell them. Any one of them is enough.
    pub rewrites: Vec<Rewrite>,
}

impl Diagnostic {
    pub(crate) fn error(code: &'static str, message: impl Into<String>, span: Span) -> Self {
        let labels = vec![Label { span, message: String::new() }];
        Self {
            severity: Severity::Error,
            code,
            message: message.into(),
            labels,
            help: Vec::new(),
            rewrites: Vec::new(),
        }
    }

    pub(crate) fn warning(code: &'static str, message: impl Into<String>, span: Span) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message, span) }
    }

    /// Sets the remark on the main place.
    pub(crate) fn here(mut self, message: impl Into<String>) -> Self {
        self.labels[0].message = message.into();
        self
    }

    /// Adds another place.
    pub(crate) fn also(mut self, span: Span, message: impl Into<String>) -> Self {
        self.labels.push(Label { span, message: message.into() });
        self
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.help.push(help.into());
        self
    }

    pub(crate) fn rewrite(mut self, span: Span, text: impl Into<String>) -> Self {
        self.rewrites.push(Rewrite { span, text: text.into() });
        self
    }

    /// The word that its help proposes for a misspelt one. In every format, that help ends in "did you mean `word`?".
    pub fn suggestion(&self) -> Option<&str> {
        self.help.iter().find_map(|help| help.rsplit_once("did you mean `")?.1.strip_suffix("`?"))
    }

    /// The main place.
    pub fn span(&self) -> Span {
        self.labels[0].span
    }

    /// The diagnostic with source excerpts. Its first line is `FILE:LINE:COLUMN: error: message`, which
    /// editors turn into a link. `colour` adds terminal escapes.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let (level, word) = match self.severity {
            Severity::Error => (Level::ERROR, "error"),
            Severity::Warning => (Level::WARNING, "warning"),
        };
        let place = sources.location(self.span());
        let path: String = sources.path(place.file).replace(char::is_control, "\u{fffd}");
        let heading = format!("{path}:{}:{}: {word}", place.line, place.column);
        let mut group = Group::with_title(level.with_name(heading).primary_title(&self.message).id(self.code));

        let mut files: Vec<FileId> = Vec::new();
        for label in &self.labels {
            if !files.contains(&label.span.file) {
                files.push(label.span.file);
            }
        }
        for file in files {
            let labels = self.labels.iter().enumerate().filter(|(_, label)| label.span.file == file);
            let all = labels.clone().map(|(_, label)| label.span).reduce(|a, b| a.min(b).to(a.max(b)));
            let Some(lines) = all.map(|all| sources.whole_lines(all)) else { continue };
            if !(1..=EXCERPT_BYTES).contains(&lines.range().len()) {
                // Without an excerpt, the other places are named.
                let others = labels.filter(|(index, _)| *index > 0).map(|(_, label)| {
                    let at = sources.location(label.span);
                    Level::NOTE.message(format!("{}:{}:{}: {}", sources.path(file), at.line, at.column, label.message))
                });
                group = group.elements(others);
                continue;
            }
            let annotations = labels.map(|(index, label)| {
                let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
                let range = (label.span.start - lines.start) as usize..(label.span.end - lines.start) as usize;
                kind.span(range).label(Some(label.message.as_str()).filter(|text| !text.is_empty()))
            });
            let snippet = Snippet::source(sources.slice(lines))
                .line_start(sources.location(lines).line as usize)
                .path(Some(sources.path(file)).filter(|_| file != place.file));
            group = group.element(snippet.annotations(annotations));
        }
        group = group.elements(self.help.iter().map(|help| Level::HELP.message(help)));
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}
