//! Reads charts from the file system.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use tickchart_program::{is_compiled, limits::COMPILED_BYTES};

use crate::{Error, Result};

#[cfg(feature = "compiler")]
const SOURCE_BYTES: usize = tickchart_compiler::limits::FILE_BYTES;
/// Enough to tell that a file is not a compiled chart.
#[cfg(not(feature = "compiler"))]
const SOURCE_BYTES: usize = 64;

/// Opening a pipe can wait for ever, and a device can be endless.
fn open_regular(path: &Path) -> io::Result<File> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file"));
    }
    File::open(path)
}

/// Reads one byte more than `limit`, so that whoever takes the bytes sees that there are too many.
fn read_up_to(file: &File, limit: usize, bytes: &mut Vec<u8>) -> io::Result<()> {
    file.take((limit + 1 - bytes.len()) as u64).read_to_end(bytes).map(drop)
}

/// Reads a chart's source or compiled form.
pub(crate) fn read_chart(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        let (file, mut bytes) = (open_regular(path)?, Vec::new());
        read_up_to(&file, SOURCE_BYTES, &mut bytes)?;
        if is_compiled(&bytes) {
            read_up_to(&file, COMPILED_BYTES, &mut bytes)?;
        }
        Ok(bytes)
    };
    read().map_err(|source| Error::Io { path: path.to_owned(), source })
}

/// Finds a chart's imports in the file system. It reads only regular files, and follows links to tell where a file lies.
#[cfg(feature = "compiler")]
#[derive(Clone, Copy, Debug, Default)]
pub struct FileResolver;

#[cfg(feature = "compiler")]
impl crate::Resolver for FileResolver {
    fn read(&mut self, path: &str) -> Result<Option<Vec<u8>>, String> {
        let mut bytes = Vec::new();
        match open_regular(Path::new(path)).and_then(|file| read_up_to(&file, SOURCE_BYTES, &mut bytes)) {
            Ok(()) => Ok(Some(bytes)),
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
            Err(error) => Err(error.to_string()),
        }
    }

    fn list(&mut self, folder: &str) -> Result<Vec<String>, String> {
        let entries = fs::read_dir(if folder.is_empty() { "." } else { folder }).map_err(|error| error.to_string())?;
        // Looking behind a link here would tell a mod what there is outside its folder.
        let files = entries.flatten().filter(|entry| entry.file_type().is_ok_and(|it| it.is_file() || it.is_symlink()));
        let mut names: Vec<String> = files.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort_unstable();
        Ok(names)
    }

    fn is_inside(&mut self, path: &str, folder: &str) -> bool {
        // Merely looking at `//server/share` would make Windows sign in there.
        if path.starts_with("//") && !folder.starts_with("//") {
            return false;
        }
        let [path, folder] = [path, folder].map(|it| destination(Path::new(if it.is_empty() { "." } else { it })));
        path.zip(folder).is_some_and(|(path, folder)| path.starts_with(folder))
    }
}

/// Where `path` leads once its links are followed, be there a file or not. `None` if that cannot be told.
#[cfg(feature = "compiler")]
fn destination(path: &Path) -> Option<std::path::PathBuf> {
    /// As many as Linux follows.
    const LINKS: usize = 40;
    /// Each part of a path takes a call to the system, and no system opens a longer one.
    const BYTES: usize = 4096;

    let mut path = std::path::absolute(path).ok()?;
    for _ in 0..LINKS {
        if path.as_os_str().len() > BYTES {
            return None;
        }
        let mut ancestors: Vec<&Path> = path.ancestors().collect();
        ancestors.reverse();
        let existing = ancestors[..ancestors.partition_point(|it| it.exists())].last()?;
        let (known, mut missing) = (existing.canonicalize().ok()?, path.strip_prefix(existing).ok()?.components());
        let Some(first) = missing.next() else { return Some(known) };
        match fs::read_link(known.join(first)) {
            Ok(target) => path = known.join(target).components().chain(missing).collect(),
            Err(_) => return Some(known.join(first).join(missing)),
        }
    }
    None
}
