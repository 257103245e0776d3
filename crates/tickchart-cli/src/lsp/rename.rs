//! Renaming, and the offer to update the traces too.
//!
//! If the editor can put a question, the charts change at once and the question follows. An edit that needs
//! confirmation would make VS Code hold back the charts too, for its preview.

use std::collections::HashMap;
use std::sync::Arc;

use gen_lsp_types::{ChangeAnnotation, MessageType, RenameParams, TextDocumentPositionParams, WorkspaceEdit};
use lsp_server::{RequestId, Response};
use serde_json::json;
use tickchart_ide::rename::{self, Rename};
use tickchart_ide::{Change, Document};

use super::capabilities::Capabilities;
use super::client::{self, Answer, Refusal};
use super::documents::Documents;
use super::edits::{add_change, workspace_edit};

const ANNOTATION: &str = "traces";
const YES: &str = "Update";

/// The edits to the traces, with the texts that they were made for.
pub struct Offer {
    question: String,
    traces: Change,
    texts: Vec<(String, Arc<Document>)>,
}

/// The offers that wait for an answer, by the id of the question.
#[derive(Default)]
pub struct Offers(HashMap<RequestId, Offer>);

pub fn prepare(documents: &Documents, params: TextDocumentPositionParams) -> Answer {
    let (path, text, at) = documents.cursor(&params)?;
    let (range, name) = rename::prepare(&documents.workspace, &path, at).map_err(Refusal::failed)?;
    Ok(json!({"range": text.range(range), "placeholder": name}))
}

/// The offer is to be made after the response.
pub fn rename(
    documents: &Documents,
    capabilities: &Capabilities,
    params: RenameParams,
) -> Answer<(WorkspaceEdit, Option<Offer>)> {
    let (path, _, at) = documents.cursor(&params.text_document_position_params)?;
    let renamed = rename::rename(&documents.workspace, &path, at, &params.new_name);
    let Rename { charts, traces, notes } = renamed.map_err(Refusal::failed)?;
    let mut edit = workspace_edit(documents, capabilities, &charts)?;
    if !notes.is_empty() {
        client::show(MessageType::Info, notes.join(" "));
    }
    if traces.is_empty() {
        return Ok((edit, None));
    }
    let names: Vec<_> = traces.keys().filter_map(|path| path.rsplit('/').next()).collect();
    let label = format!("Use the new name in {}", names.join(", "));
    if capabilities.has("window.showMessage") && capabilities.has("workspace.applyEdit") {
        let text = |path: &String| Some((path.clone(), documents.workspace.document(path)?));
        let texts = traces.keys().filter_map(text).collect();
        return Ok((edit, Some(Offer { question: format!("{label} too?"), traces, texts })));
    }
    let annotation = capabilities.has("workspace.workspaceEdit.changeAnnotationSupport").then_some(ANNOTATION);
    let asking = ChangeAnnotation { label, needs_confirmation: Some(true), description: None };
    edit.change_annotations = annotation.map(|id| [(id.to_owned(), asking)].into());
    add_change(&mut edit, documents, capabilities, &traces, annotation)?;
    Ok((edit, None))
}

impl Offers {
    pub fn make(&mut self, offer: Offer) {
        let actions = json!([{"title": YES}, {"title": "Leave"}]);
        let params = json!({"type": MessageType::Info, "message": offer.question, "actions": actions});
        self.0.insert(client::request("window/showMessageRequest", params), offer);
    }

    /// Takes any response of the editor.
    pub fn hear(&mut self, documents: &Documents, capabilities: &Capabilities, response: Response) -> Answer<()> {
        let is_taken = response.response_result.is_ok_and(|choice| choice["title"] == YES);
        let Some(Offer { traces, texts, .. }) = self.0.remove(&response.id).filter(|_| is_taken) else { return Ok(()) };
        let is_unchanged = |(path, old): &(String, Arc<Document>)| {
            documents.workspace.document(path).is_some_and(|new| new.text() == old.text())
        };
        if let Some((path, _)) = texts.iter().find(|trace| !is_unchanged(trace)) {
            client::show(
                MessageType::Warning,
                format_args!("No trace was updated, since {path} has changed meanwhile."),
            );
        } else {
            let edit = workspace_edit(documents, capabilities, &traces)?;
            client::request("workspace/applyEdit", json!({"label": "Rename in traces", "edit": edit}));
        }
        Ok(())
    }
}
