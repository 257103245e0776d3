//! Compiles the chart's file, and notices when it or an import is saved.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::{Value as Json, json};
use tickchart::program::{FileId, limits::COMPILED_BYTES};
use tickchart::{Compilation, Diagnostic, FileResolver, LoadOptions, Program, Resolver, Severity, Sources};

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
    /// A failure that has no place in the text.
    pub fn add_error(&mut self, message: &impl ToString) {
        self.errors = message.to_string();
        self.problems.push(json!({"isError": true, "message": self.errors, "help": [], "labels": []}));
    }
}

type Stamp = Option<(Option<SystemTime>, u64)>;

fn stamp(path: &Path) -> Stamp {
    fs::metadata(path).ok().map(|metadata| (metadata.modified().ok(), metadata.len()))
}

/// Notes all that the compiler looks for, since an import that is missing may come to be.
#[derive(Default)]
struct Stamps(Vec<(PathBuf, Stamp)>);

impl Stamps {
    fn note(&mut self, path: &Path) {
        self.0.push((path.to_owned(), stamp(path)));
    }
}

impl Resolver for Stamps {
    fn read(&mut self, path: &str) -> Result<Option<Vec<u8>>, String> {
        self.note(Path::new(path));
        FileResolver.read(path)
    }

    fn list(&mut self, folder: &str) -> Result<Vec<String>, String> {
        self.note(Path::new(if folder.is_empty() { "." } else { folder }));
        FileResolver.list(folder)
    }

    fn is_inside(&mut self, path: &str, folder: &str) -> bool {
        FileResolver.is_inside(path, folder)
    }
}

pub struct Watcher {
    path: PathBuf,
    options: LoadOptions,
    compiled: Stamps,
    seen: Vec<Stamp>,
}

impl Watcher {
    pub fn new(path: &Path, options: &LoadOptions) -> Self {
        Self { path: path.to_owned(), options: options.clone(), compiled: Stamps::default(), seen: Vec::new() }
    }

    /// Whether a file differs from what was compiled, and is as it was at the last call: an editor may save in steps.
    pub fn has_changed(&mut self) -> bool {
        let now: Vec<Stamp> = self.compiled.0.iter().map(|(path, _)| stamp(path)).collect();
        let differs = !now.iter().eq(self.compiled.0.iter().map(|(_, stamp)| stamp));
        std::mem::replace(&mut self.seen, now) == self.seen && differs
    }

    pub fn compile(&mut self) -> tickchart::Result<(Source, Option<Program>)> {
        self.compiled = Stamps::default();
        self.compiled.note(&self.path);
        let bytes = self.read().map_err(|source| tickchart::Error::Io { path: self.path.clone(), source })?;
        let Compilation { program, diagnostics, sources } =
            tickchart::compile_with(&self.path.to_string_lossy(), &bytes, &self.options, &mut self.compiled)?;
        let file = |(index, path): (usize, &str)| (path.to_owned(), sources.text(FileId::new(index)).to_owned());
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
        let source = Source {
            files: sources.paths().enumerate().map(file).collect(),
            problems: diagnostics.iter().map(|diagnostic| problem(diagnostic, &sources)).collect(),
            errors: errors.map(|error| error.render(&sources, false)).collect::<Vec<_>>().join("\n\n"),
        };
        Ok((source, program))
    }

    fn read(&self) -> std::io::Result<Vec<u8>> {
        let metadata = fs::metadata(&self.path)?;
        if !metadata.is_file() {
            return Err(std::io::Error::other("it is not a regular file"));
        } else if metadata.len() > COMPILED_BYTES as u64 {
            return Err(std::io::Error::other("it is too large to be a chart"));
        }
        fs::read(&self.path)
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
