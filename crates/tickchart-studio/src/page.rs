//! The page's files, embedded so that no path leads to the file system.

use include_dir::{Dir, include_dir};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/page");

/// One of the page's files.
pub struct PageFile {
    /// Its media type, without a character set. All files are UTF-8.
    pub media_type: &'static str,
    /// Its content.
    pub text: &'static str,
}

/// The file at this path below the page's address. The empty path is the page itself.
pub fn page_file(path: &str) -> Option<PageFile> {
    let name = if path.is_empty() { "index.html" } else { path };
    let text = FILES.files().find(|file| file.path().as_os_str() == name)?.contents_utf8()?;
    let media_type = match name.rsplit('.').next() {
        Some("html") => "text/html",
        Some("css") => "text/css",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript",
    };
    Some(PageFile { media_type, text })
}
