//! The page's files, embedded so that no path leads to the file system.

macro_rules! embed {
    ($($name:literal),* $(,)?) => { [$(($name, include_str!(concat!("../page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = &embed![
    "index.html",
    "style.css",
    "icon.svg",
    "diagram.js",
    "dom.js",
    "editors.js",
    "game.js",
    "host.js",
    "inspector.js",
    "main.js",
    "server.js",
    "source.js",
    "store.js",
    "timeline.js",
    "toolbar.js",
    "variables.js",
    "viewport.js",
];

/// One of the page's files.
pub struct PageFile {
    /// Its media type, without a character set. All files are UTF-8.
    pub media_type: &'static str,
    /// Its content.
    pub text: &'static str,
}

/// The file at this path below the page's address. The empty path is the page itself.
pub fn page_file(path: &str) -> Option<PageFile> {
    let wanted = if path.is_empty() { "index.html" } else { path };
    let (name, text) = FILES.iter().find(|(name, _)| *name == wanted)?;
    let media_type = match name.rsplit('.').next() {
        Some("html") => "text/html",
        Some("css") => "text/css",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript",
    };
    Some(PageFile { media_type, text })
}
