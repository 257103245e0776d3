//! Telling the editor of mistakes.

use std::collections::BTreeMap;

use gen_lsp_types::{
    Code, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, PublishDiagnosticsParams, Range, Uri,
};
use serde_json::json;
use tickchart_ide::{Severity, TextRange, TextSize};
use tickchart_verify::Mistake;

use super::client;
use super::documents::Documents;
use super::positions::Text;

/// What the editor was last told of each open chart, by its path.
#[derive(Default)]
pub struct Published(BTreeMap<String, PublishDiagnosticsParams>);

impl Published {
    /// `mistake` is one in the chart's properties. Nothing is sent if the editor has it all, or if the work is cancelled.
    pub fn update(&mut self, documents: &Documents, path: &str, mistake: Option<&Mistake>) {
        let (Some(version), Ok(text)) = (documents.version(path), documents.text(path)) else { return };
        let mut diagnostics = Vec::new();
        if documents.is_chart(path) {
            let found = tickchart_ide::diagnostics(&documents.workspace, path);
            diagnostics.extend(found.iter().map(|it| diagnostic(documents, &text, it)));
            diagnostics.extend(mistake.filter(|it| it.place.file == path).and_then(|it| of_property(&text, it)));
        } else if !self.0.contains_key(path) {
            return;
        }
        let params = PublishDiagnosticsParams { uri: documents.uri(path), version: Some(version), diagnostics };
        if !documents.workspace.cancellation().is_set() && self.0.get(path) != Some(&params) {
            client::notify("textDocument/publishDiagnostics", json!(params));
            self.0.insert(path.to_owned(), params);
        }
    }

    pub fn clear(&mut self, path: &str, uri: Uri) {
        if self.0.remove(path).is_some() {
            client::notify("textDocument/publishDiagnostics", json!({"uri": uri, "diagnostics": []}));
        }
    }
}

/// Only a warning, since the chart runs in spite of it. It marks the word at the mistake's place.
fn of_property(text: &Text, Mistake { place, message, .. }: &Mistake) -> Option<Diagnostic> {
    let line = text.document.lines().line(place.line.checked_sub(1)?)?;
    let source = &text.document.text()[line];
    let (start, _) = source.char_indices().nth(place.column.checked_sub(1)? as usize)?;
    let word = source[start..].split(|it: char| !it.is_alphanumeric() && it != '_').next()?;
    let range = TextRange::at(line.start() + TextSize::of(&source[..start]), TextSize::of(word));
    Some(plain(text.range(range), Severity::Warning, "property", message.clone()))
}

fn plain(range: Range, severity: Severity, code: &str, message: String) -> Diagnostic {
    let severity = if severity == Severity::Error { DiagnosticSeverity::Error } else { DiagnosticSeverity::Warning };
    Diagnostic {
        range,
        severity: Some(severity),
        code: Some(Code::String(code.to_owned())),
        code_description: None,
        source: Some("tickchart".to_owned()),
        message: message.into(),
        tags: None,
        related_information: None,
        data: None,
    }
}

pub fn diagnostic(documents: &Documents, text: &Text, found: &tickchart_ide::Diagnostic) -> Diagnostic {
    let related = found.related.iter().flat_map(|(place, message)| {
        let location = documents.locations(std::slice::from_ref(place)).pop()?;
        Some(DiagnosticRelatedInformation { location, message: message.clone() })
    });
    let message = found.help.iter().fold(found.message.clone(), |message, help| message + "\nhelp: " + help);
    let diagnostic = plain(text.range(found.range), found.severity, found.code, message);
    Diagnostic { related_information: Some(related.collect()), ..diagnostic }
}
