//! The chart's file and its imports: shows them when they change, and edits them for the page.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Value as Json, json};
use tickchart::program::FileId;
use tickchart::{Compilation, LoadOptions};
use tickchart_compiler::{Options, beside, decode_text};
use tickchart_ide::format::saved_like;
use tickchart_ide::{Change, Workspace, apply};
use tickchart_studio::{EDITING_PATHS, Studio};

use super::rewrites::{History, Rewrite};
use super::shared::Shared;
use super::watcher::{Watcher, read};
use crate::saved_files::SavedFiles;

pub struct ChartFile {
    pub watcher: Watcher,
    options: Options,
    /// What the studio was last given, unless the file could not be read.
    shown: Option<Compilation>,
    history: History,
}

/// Whether the page posts to this path to edit.
pub fn is_for_editing(path: &str) -> bool {
    EDITING_PATHS.contains(&path) || matches!(path, "undo" | "redo")
}

impl ChartFile {
    /// Mistakes in the source are for the page to show. Only a file that cannot be read is an error.
    pub fn open(mut watcher: Watcher, options: &LoadOptions, studio: &mut Studio) -> tickchart::Result<Self> {
        let compilation = watcher.compile()?;
        studio.set_compilation(&compilation);
        let mut compiling = Options::default();
        compiling.defines.clone_from(&options.defines);
        compiling.root = options.root.as_ref().map(|root| root.to_string_lossy().into_owned());
        Ok(Self { watcher, options: compiling, shown: Some(compilation), history: History::default() })
    }

    /// Shows the files as they are now. The watcher also reports the studio's own writes, which are on show already.
    pub fn reload(&mut self, shared: &Shared) {
        match (self.watcher.compile(), self.shown.take()) {
            (Ok(new), old) => {
                if old.is_none_or(|old| !is_same(&old, &new)) {
                    shared.update(|studio| studio.set_compilation(&new));
                }
                self.shown = Some(new);
            }
            (failure, _) => shared.update(|studio| studio.set_source(failure)),
        }
    }

    /// Answers a request for which [`is_for_editing`] holds.
    pub fn edit(&mut self, shared: &Shared, path: &str, body: &[u8]) -> Result<Json, String> {
        let answer = match path {
            "undo" => self.history.undo().map(|()| json!({}))?,
            "redo" => self.history.redo().map(|()| json!({}))?,
            _ => {
                let (workspace, contents) = self.snapshot();
                let main = self.watcher.path().to_string_lossy();
                let edited = shared.update(|studio| studio.edit(&workspace, &main, path, body));
                let edited = edited.ok_or("this is no request to edit")?.map_err(|error| error.to_string())?;
                if edited.change.is_empty() {
                    return Ok(edited.answer);
                }
                self.history.perform(rewrites(&edited.change, contents)?)?;
                edited.answer
            }
        };
        self.reload(shared);
        Ok(answer)
    }

    /// Reads each file once, so that a change is made for the very bytes that it replaces.
    fn snapshot(&self) -> (Workspace, Contents) {
        let options = self.options.clone();
        let (mut workspace, mut contents) =
            (Workspace::new(SavedFiles(move |_: &str| options.clone())), Contents::new());
        for path in self.shown.iter().flat_map(|shown| shown.sources.paths()) {
            if let Ok(bytes) = read(Path::new(path))
                && let Ok(text) = decode_text(&bytes)
            {
                workspace.set_text(path, &text);
                contents.insert(path.to_owned(), (bytes, text));
            }
        }
        // The charts beside them may use them too. The main file's path is spelt as it was given.
        let main = beside("", &self.watcher.path().to_string_lossy());
        let neighbours: BTreeSet<String> = contents.keys().flat_map(|path| workspace.neighbours(path)).collect();
        neighbours.iter().filter(|path| **path != main).for_each(|path| workspace.file_changed(path));
        (workspace, contents)
    }
}

/// Each file's bytes and text, by its path.
type Contents = BTreeMap<String, (Vec<u8>, String)>;

fn rewrites(change: &Change, mut contents: Contents) -> Result<Vec<Rewrite>, String> {
    let rewrite = |(path, edits): (&String, &Vec<_>)| {
        let (old, text) = contents.remove(path).ok_or_else(|| format!("cannot read `{path}`"))?;
        let new = saved_like(&old, &apply(&text, edits)).map_err(|error| format!("`{path}`: {error}"))?;
        Ok(Rewrite { path: path.clone(), old, new })
    };
    change.iter().map(rewrite).collect()
}

fn is_same(old: &Compilation, new: &Compilation) -> bool {
    let has_same_text = |file: FileId| old.sources.text(file) == new.sources.text(file);
    old.sources.paths().eq(new.sources.paths())
        && (0..new.sources.paths().count()).map(FileId::new).all(has_same_text)
        && (&old.diagnostics, &old.program) == (&new.diagnostics, &new.program)
}
