//! Replaces a file so that it has its old content or the new one at every moment.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// New content that lies ready beside a file, with its permissions. Dropping it leaves the file alone.
pub struct Replacement {
    path: PathBuf,
    content: NamedTempFile,
}

impl Replacement {
    /// A link to the file stays a link.
    pub fn prepare(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        let path = path.canonicalize()?;
        let permissions = fs::metadata(&path)?.permissions();
        if permissions.readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        let mut content = NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        content.write_all(bytes)?;
        content.as_file().set_permissions(permissions)?;
        content.as_file().sync_all()?;
        Ok(Self { path, content })
    }

    pub fn finish(self) -> io::Result<()> {
        self.content.persist(&self.path).map(drop).map_err(|failure| failure.error)
    }
}
