//! The charts of the repository, and those in the folder that `TICKCHART_CHARTS` names.

use std::fs;
use std::path::{Path, PathBuf};

use tickchart_compiler::{Options, Resolver};
use tickchart_ide::{Files, Language};
use tickchart_trace::defines_beside;

pub struct Disk;

impl Resolver for Disk {
    fn read(&mut self, path: &str) -> Result<Option<Vec<u8>>, String> {
        Ok(fs::read(path).ok())
    }

    fn list(&mut self, folder: &str) -> Result<Vec<String>, String> {
        let entries = fs::read_dir(folder).map_err(|error| error.to_string())?;
        Ok(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect())
    }
}

impl Files for Disk {
    fn options(&mut self, path: &str) -> Options {
        let mut options = Options::default();
        (options.root, options.defines) = (Some("/".to_owned()), defines_beside(Path::new(path)).unwrap());
        options
    }
}

fn collect(folder: &Path, charts: &mut Vec<PathBuf>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_string_lossy();
        if path.is_dir() && !path.is_symlink() && !name.starts_with('.') && !matches!(&*name, "target" | "node_modules")
        {
            collect(&path, charts);
        } else if matches!(Language::of(&name), Some(Language::Sctx | Language::Behavior)) {
            charts.push(path);
        }
    }
}

/// The `.sctx` and `.behavior` files, sorted.
pub fn charts() -> Vec<PathBuf> {
    let (root, mut charts) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), Vec::new());
    for folder in [".".into()].into_iter().chain(std::env::var_os("TICKCHART_CHARTS")) {
        let earlier = charts.len();
        collect(&root.join(folder).canonicalize().unwrap(), &mut charts);
        assert!(charts.len() > earlier);
    }
    charts.sort();
    charts
}
