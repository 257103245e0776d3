//! How a workspace reaches the files that are not open.

use std::collections::BTreeMap;

use tickchart_compiler::{Options, Resolver, folder_of};

/// The saved files.
pub trait Files: Resolver + Send {
    /// What the chart in `path` is compiled with. By default it may import from anywhere.
    fn options(&mut self, _path: &str) -> Options {
        let mut options = Options::default();
        options.root = Some("/".to_owned());
        options
    }
}

/// Texts by their paths, for a host that has no files.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(pub BTreeMap<String, String>);

impl Resolver for MemoryFiles {
    fn read(&mut self, path: &str) -> Result<Option<Vec<u8>>, String> {
        Ok(self.0.get(path).map(|text| text.clone().into_bytes()))
    }

    fn list(&mut self, folder: &str) -> Result<Vec<String>, String> {
        Ok(names_in(folder, self.0.keys()).collect())
    }
}

impl Files for MemoryFiles {}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The names of those `paths` that lie directly in `folder`.
pub(crate) fn names_in<'a>(folder: &str, paths: impl Iterator<Item = &'a String>) -> impl Iterator<Item = String> {
    paths.filter(move |path| folder_of(path) == folder).map(|path| file_name(path).to_owned())
}
