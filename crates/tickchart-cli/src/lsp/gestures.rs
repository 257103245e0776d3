//! The studio's gestures, as edits that the editor makes and can undo.

use std::collections::HashMap;

use lsp_server::{RequestId, Response};
use serde_json::{Value as Json, json};
use tickchart_studio::Edited;

use super::capabilities::Capabilities;
use super::client::{self, Answer, Refusal};
use super::documents::Documents;
use super::edits::workspace_edit;

/// The page's requests with their answers, by the id of the edit that the editor has been asked for.
#[derive(Default)]
pub struct Gestures(HashMap<RequestId, (RequestId, Json)>);

impl Gestures {
    /// Responds to the request `id`, once the editor has made the change if there is one.
    pub fn apply(
        &mut self,
        documents: &Documents,
        capabilities: &Capabilities,
        id: RequestId,
        edited: Edited,
    ) -> Answer<()> {
        if edited.change.is_empty() {
            client::respond(id, Ok(edited.answer));
        } else if capabilities.has("workspace.applyEdit") {
            let edit = workspace_edit(documents, capabilities, &edited.change)?;
            let asked = client::request("workspace/applyEdit", json!({"label": "Edit the diagram", "edit": edit}));
            self.0.insert(asked, (id, edited.answer));
        } else {
            return Err(Refusal::failed("this editor takes no edits from a language server"));
        }
        Ok(())
    }

    /// Takes any response of the editor.
    pub fn hear(&mut self, response: &Response) {
        if let Some((id, answer)) = self.0.remove(&response.id) {
            let is_applied = response.response_result.as_ref().is_ok_and(|result| result["applied"] == true);
            let refusal = || Refusal::failed("the editor did not make the change; the text may have changed meanwhile");
            client::respond(id, is_applied.then_some(answer).ok_or_else(refusal));
        }
    }
}
