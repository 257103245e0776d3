//! The chart's text and the mistakes in it, as the page shows them.

use serde_json::{Value as Json, json};
use tickchart::program::FileId;
use tickchart::{Compilation, Diagnostic, Severity, Sources};

/// The files that the page may show: only ever those that the compiler read, or that the game sent.
#[derive(Clone, Default)]
pub struct Source {
    /// Each path with its text.
    pub files: Vec<(String, String)>,
    pub problems: Vec<Json>,
    /// The errors, as the command line prints them.
    pub errors: String,
}

impl Source {
    pub fn new(Compilation { diagnostics, sources, .. }: &Compilation) -> Self {
        let file = |(index, path): (usize, &str)| (path.to_owned(), sources.text(FileId::new(index)).to_owned());
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
        Self {
            files: sources.paths().enumerate().map(file).collect(),
            problems: diagnostics.iter().map(|diagnostic| problem(diagnostic, sources)).collect(),
            errors: errors.map(|error| error.render(sources, false)).collect::<Vec<_>>().join("\n\n"),
        }
    }

    /// Adds an error that has no place in the text.
    pub fn add_error(&mut self, message: &impl ToString) {
        self.errors = message.to_string();
        self.problems.push(json!({"isError": true, "message": self.errors, "help": [], "labels": []}));
    }
}

fn problem(diagnostic: &Diagnostic, sources: &Sources) -> Json {
    let labels = diagnostic.labels.iter();
    json!({
        "isError": diagnostic.severity == Severity::Error,
        "message": diagnostic.message,
        "help": diagnostic.help,
        "labels": labels
            .map(|label| json!({"location": sources.location(label.span), "message": label.message}))
            .collect::<Json>(),
    })
}
