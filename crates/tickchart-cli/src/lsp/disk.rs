//! The saved files, and their URIs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::Uri;
use ignore::{DirEntry, WalkBuilder};
use parking_lot::Mutex;
use serde_json::Value as Json;
use tickchart_compiler::{Options, beside};
use tickchart_ide::Language;
use tickchart_trace::defines_beside;
use url::Url;

/// What saved charts are compiled with. Its clones share the host constants from the editor's settings.
#[derive(Clone, Default)]
pub struct Disk(Arc<Mutex<Vec<(String, String)>>>);

impl Disk {
    /// Takes an object of names and values. Anything else leaves them as they are.
    pub fn set_defines(&self, defines: &Json) {
        let literal = |value: &Json| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        if let Some(defines) = defines.as_object() {
            *self.0.lock() = defines.iter().map(|(name, value)| (name.clone(), literal(value))).collect();
        }
    }

    pub fn options(&self, path: &str) -> Options {
        let mut options = Options::default();
        options.root = Some("/".to_owned());
        // If the file beside the chart cannot be read, the chart reports the constants that it lacks.
        options.defines = [defines_beside(Path::new(path)).unwrap_or_default(), self.0.lock().clone()].concat();
        options
    }
}

/// As the workspace spells it. Editors differ in the case of a drive's letter.
fn spelt(path: &Path) -> String {
    let mut path = beside("", &path.to_string_lossy());
    if let Some(drive) = path.get_mut(..2).filter(|start| start.ends_with(':')) {
        drive.make_ascii_uppercase();
    }
    path
}

/// `None` unless it is the URI of a file.
pub fn path_of(uri: &Uri) -> Option<String> {
    let url = Url::parse(&uri.0).ok().filter(|url| url.scheme() == "file")?;
    Some(spelt(&url.to_file_path().ok()?))
}

pub fn uri_of(path: impl AsRef<Path>) -> Uri {
    let path = path.as_ref();
    Uri(Url::from_file_path(path).map_or_else(|()| path.to_string_lossy().into_owned(), String::from))
}

/// The files below `folders` whose names are those of charts, but for hidden ones and those that git would ignore.
pub fn walk(folders: &BTreeSet<String>) -> BTreeSet<String> {
    let is_cache = |entry: &DirEntry| {
        let is_in_unity_project = || entry.path().with_file_name("ProjectSettings").is_dir();
        entry.file_name() == "node_modules" || entry.file_name() == "Library" && is_in_unity_project()
    };
    let entries = folders.iter().map(PathBuf::from).flat_map(|folder| {
        WalkBuilder::new(folder).require_git(false).filter_entry(move |entry| !is_cache(entry)).build().flatten()
    });
    let charts = entries.filter(|entry| Language::of(&entry.file_name().to_string_lossy()).is_some());
    charts.map(|entry| spelt(entry.path())).collect()
}
