//! Changes for the editor to make: quick fixes and formatting.

use gen_lsp_types::{
    AnnotatedTextEdit, CodeAction, CodeActionKind, CodeActionParams, DocumentChange, DocumentFormattingParams,
    OptionalVersionedTextDocumentIdentifier, TextDocumentEdit, TextDocumentIdentifier, TextEdit, WorkspaceEdit,
};
use tickchart_ide::{self as ide, Change, Edit, Fix, Language};

use super::capabilities::Capabilities;
use super::client::{self, Answer};
use super::diagnostics::diagnostic;
use super::documents::Documents;

/// In the order of the text, and with the file's own line endings.
fn text_edits(documents: &Documents, path: &str, edits: &[Edit]) -> Answer<Vec<TextEdit>> {
    let (text, ending, mut edits) = (documents.text(path)?, documents.line_ending(path), Vec::from_iter(edits));
    edits.sort_by_key(|edit| (edit.range.start(), edit.range.end()));
    let edit = |edit: &Edit| TextEdit { range: text.range(edit.range), new_text: edit.text.replace('\n', ending) };
    Ok(edits.into_iter().map(edit).collect())
}

/// Adds a change to `whole`. It names the version of each open file, so that an editor refuses it for another.
pub fn add_change(
    whole: &mut WorkspaceEdit,
    documents: &Documents,
    capabilities: &Capabilities,
    change: &Change,
    annotation: Option<&str>,
) -> Answer<()> {
    for (path, edits) in change {
        let (uri, edits) = (documents.uri(path), text_edits(documents, path, edits)?);
        if !capabilities.has("workspace.workspaceEdit.documentChanges") {
            whole.changes.get_or_insert_default().insert(uri, edits);
            continue;
        }
        let annotated = |text_edit: TextEdit| match annotation {
            Some(id) => AnnotatedTextEdit { annotation_id: id.to_owned(), text_edit }.into(),
            None => text_edit.into(),
        };
        let text_document = OptionalVersionedTextDocumentIdentifier {
            version: documents.version(path),
            text_document_identifier: TextDocumentIdentifier { uri },
        };
        let edit = TextDocumentEdit { text_document, edits: edits.into_iter().map(annotated).collect() };
        whole.document_changes.get_or_insert_default().push(DocumentChange::TextDocumentEdit(edit));
    }
    Ok(())
}

pub fn workspace_edit(documents: &Documents, capabilities: &Capabilities, change: &Change) -> Answer<WorkspaceEdit> {
    let mut edit = WorkspaceEdit::default();
    add_change(&mut edit, documents, capabilities, change, None).map(|()| edit)
}

pub fn fixes(documents: &Documents, capabilities: &Capabilities, params: CodeActionParams) -> Answer<Vec<CodeAction>> {
    let (path, text) = documents.file(&params.text_document.uri)?;
    let is_wanted = |kind: &CodeActionKind| matches!(kind, CodeActionKind::Empty | CodeActionKind::QuickFix);
    if !documents.is_chart(&path) || params.context.only.is_some_and(|kinds| !kinds.iter().any(is_wanted)) {
        return Ok(Vec::new());
    }
    let action = |fix: Fix| {
        Ok(CodeAction {
            title: fix.title,
            kind: Some(CodeActionKind::QuickFix),
            diagnostics: Some(vec![diagnostic(documents, &text, &fix.diagnostic)]),
            is_preferred: Some(fix.is_preferred),
            edit: Some(workspace_edit(documents, capabilities, &fix.change)?),
            ..CodeAction::default()
        })
    };
    ide::fixes(&documents.workspace, &path, text.span(params.range)).into_iter().map(action).collect()
}

/// A file with syntax errors is left as it is. That is no error, which an editor would show at each save.
pub fn format(documents: &Documents, params: DocumentFormattingParams) -> Answer<Option<Vec<TextEdit>>> {
    let (path, text) = documents.file(&params.text_document.uri)?;
    if !matches!(text.document.language(), Some(Language::Sctx | Language::Behavior)) {
        return Ok(None);
    }
    let edits = ide::format::edits(&text.document).map_err(|cause| client::log(format_args!("{path}: {cause}")));
    edits.ok().map(|edits| text_edits(documents, &path, &edits)).transpose()
}
