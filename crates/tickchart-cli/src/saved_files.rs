//! The file system, for a workspace.

use tickchart::{FileResolver, Resolver};
use tickchart_compiler::Options;
use tickchart_ide::Files;

/// With what gives each chart its options.
pub struct SavedFiles<F>(pub F);

impl<F> Resolver for SavedFiles<F> {
    fn read(&mut self, path: &str) -> Result<Option<Vec<u8>>, String> {
        FileResolver.read(path)
    }

    fn list(&mut self, folder: &str) -> Result<Vec<String>, String> {
        FileResolver.list(folder)
    }

    fn is_inside(&mut self, path: &str, folder: &str) -> bool {
        FileResolver.is_inside(path, folder)
    }
}

impl<F: FnMut(&str) -> Options + Send> Files for SavedFiles<F> {
    fn options(&mut self, path: &str) -> Options {
        self.0(path)
    }
}
