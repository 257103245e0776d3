//! The workspace as the editor sees it: by URIs, versions, lines and columns.

use std::collections::BTreeMap;

use gen_lsp_types::{
    DidChangeTextDocumentParams, Location, TextDocumentContentChangeEvent as ContentChange, TextDocumentItem,
    TextDocumentPositionParams, Uri,
};
use tickchart::{FileResolver, Resolver};
use tickchart_compiler::beside;
use tickchart_ide::{Language, Place, TextSize, Workspace};

use super::client::{Answer, Refusal};
use super::disk;
use super::positions::{BYTE_ORDER_MARK, Encoding, Text, line_ending};

pub struct Documents {
    pub workspace: Workspace,
    encoding: Encoding,
    /// By path.
    open: BTreeMap<String, Open>,
}

struct Open {
    uri: Uri,
    version: i32,
    /// With the editor's own line endings.
    text: String,
}

/// A path for a buffer that is no file, such as `untitled:Untitled-1`. Two in one folder can import each other.
fn unsaved_path(uri: &Uri) -> String {
    let (scheme, rest) = uri.0.split_once(':').unwrap_or(("", &uri.0));
    let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
    beside("", &format!("{scheme}://{query}/{path}"))
}

impl Documents {
    pub fn new(workspace: Workspace, encoding: Encoding) -> Self {
        Self { workspace, encoding, open: BTreeMap::new() }
    }

    /// Gives its path.
    pub fn open(&mut self, TextDocumentItem { uri, language_id, version, text }: TextDocumentItem) -> String {
        let mut path = self.path(&uri);
        let as_language = format!("{path}.{}", String::from(language_id).trim_start_matches("tickchart-"));
        if Language::of(&path).is_none() && Language::of(&as_language).is_some() {
            path = as_language;
        }
        self.workspace.set_text(&path, &text);
        self.open.insert(path.clone(), Open { uri, version, text });
        path
    }

    /// Gives its path, if it is open.
    pub fn change(&mut self, params: DidChangeTextDocumentParams) -> Option<String> {
        let path = self.path(&params.text_document.text_document_identifier.uri);
        let open = self.open.get_mut(&path)?;
        open.version = params.text_document.version;
        for change in params.content_changes {
            match change {
                ContentChange::TextDocumentContentChangeWholeDocument(whole) => open.text = whole.text,
                ContentChange::TextDocumentContentChangePartial(part) => {
                    let [start, end] =
                        [part.range.start, part.range.end].map(|it| self.encoding.offset(&open.text, it));
                    open.text.replace_range(start.min(end)..start.max(end), &part.text);
                }
            }
        }
        self.workspace.set_text(&path, &open.text);
        Some(path)
    }

    /// Gives its path, if it was open.
    pub fn close(&mut self, uri: &Uri) -> Option<String> {
        let (path, _) = self.open.remove_entry(&self.path(uri))?;
        self.workspace.close(&path);
        Some(path)
    }

    pub fn path(&self, uri: &Uri) -> String {
        let open = self.open.iter().find(|(_, open)| open.uri == *uri).map(|(path, _)| path.clone());
        open.or_else(|| disk::path_of(uri)).unwrap_or_else(|| unsaved_path(uri))
    }

    /// In the editor's own spelling, if the file is open.
    pub fn uri(&self, path: &str) -> Uri {
        self.open.get(path).map_or_else(|| disk::uri_of(path), |open| open.uri.clone())
    }

    /// `None` if the file is not open.
    pub fn version(&self, path: &str) -> Option<i32> {
        self.open.get(path).map(|open| open.version)
    }

    pub fn line_ending(&self, path: &str) -> &'static str {
        match self.open.get(path) {
            Some(open) => line_ending(open.text.as_bytes()),
            None => line_ending(&FileResolver.read(path).ok().flatten().unwrap_or_default()),
        }
    }

    pub fn text(&self, path: &str) -> Answer<Text> {
        let document = self.workspace.document(path).ok_or_else(|| Refusal::failed(format!("cannot read {path}")))?;
        let has_mark = self.open.get(path).is_some_and(|open| open.text.starts_with(BYTE_ORDER_MARK));
        Ok(Text { document, encoding: self.encoding, has_mark })
    }

    /// The path and the text.
    pub fn file(&self, uri: &Uri) -> Answer<(String, Text)> {
        let path = self.path(uri);
        self.text(&path).map(|text| (path, text))
    }

    /// The path, the text and the offset.
    pub fn cursor(&self, params: &TextDocumentPositionParams) -> Answer<(String, Text, TextSize)> {
        let (path, text) = self.file(&params.text_document.uri)?;
        let offset = text.offset(params.position);
        Ok((path, text, offset))
    }

    /// A file that is not open is read once for each run of places in it.
    pub fn locations(&self, places: &[Place]) -> Vec<Location> {
        let in_file = |places: &[Place]| {
            let (text, uri) = (self.text(&places[0].path).ok()?, self.uri(&places[0].path));
            Some(places.iter().map(|it| Location { uri: uri.clone(), range: text.range(it.range) }).collect::<Vec<_>>())
        };
        places.chunk_by(|a, b| a.path == b.path).filter_map(in_file).flatten().collect()
    }

    /// Any file may end in `.xml`, so there its first element tells, also while the rest is broken.
    pub fn is_chart(&self, path: &str) -> bool {
        if !path.to_ascii_lowercase().ends_with(".xml") {
            return Language::of(path).is_some();
        }
        self.workspace.document(path).is_some_and(|document| {
            let uncommented = document.text().split("-->").filter_map(|part| part.split("<!--").next());
            let mut tags = uncommented.flat_map(|part| part.split('<').skip(1));
            let root = tags.find(|tag| !tag.starts_with(['?', '!'])).unwrap_or_default();
            let name = root.split(|it: char| it.is_whitespace() || matches!(it, '>' | '/')).next().unwrap_or_default();
            matches!(name.rsplit(':').next(), Some("scxml" | "state" | "parallel"))
        })
    }
}
