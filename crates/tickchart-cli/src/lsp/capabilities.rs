//! What the editor can do, and what the server tells it that it can.

use serde_json::{Value as Json, json};
use tickchart_ide::WideEncoding;

use super::kinds::{TOKEN_MODIFIERS, TOKEN_TYPES};
use super::positions::Encoding;
use super::proofs::{COUNTEREXAMPLE, PROVE};

/// The parameters of `initialize`. They stay JSON, so that one odd capability does not spoil the rest.
pub struct Capabilities(pub Json);

impl Capabilities {
    fn get(&self, path: &str) -> &Json {
        path.split('.').fold(&self.0["capabilities"], |object, key| &object[key])
    }

    /// Whether a capability, such as `workspace.applyEdit`, is `true` or an object.
    pub fn has(&self, path: &str) -> bool {
        matches!(self.get(path), Json::Bool(true) | Json::Object(_))
    }

    /// One of the `initializationOptions`.
    pub fn option(&self, name: &str) -> &Json {
        &self.0["initializationOptions"][name]
    }

    /// The first that the editor offers, with its name.
    pub fn encoding(&self) -> (&str, Encoding) {
        let offered = self.get("general.positionEncodings").as_array().into_iter().flatten();
        let mut known = offered.filter_map(Json::as_str).filter_map(|name| Some((name, Encoding::named(name)?)));
        known.next().unwrap_or(("utf-16", Encoding::Wide(WideEncoding::Utf16)))
    }

    /// The result of `initialize`.
    pub fn answer(&self) -> Json {
        json!({
            "serverInfo": {"name": "tickchart", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": self.encoding().0,
                "textDocumentSync": {"openClose": true, "change": 2, "save": true},
                "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
                "completionProvider": {"triggerCharacters": [".", "@", "\"", "/", "(", " "]},
                "hoverProvider": true,
                "signatureHelpProvider": {"triggerCharacters": ["(", ","]},
                "definitionProvider": true,
                "referencesProvider": true,
                "documentHighlightProvider": true,
                "documentSymbolProvider": true,
                "workspaceSymbolProvider": true,
                "foldingRangeProvider": true,
                "semanticTokensProvider": {
                    "legend": {"tokenTypes": TOKEN_TYPES, "tokenModifiers": TOKEN_MODIFIERS},
                    "full": true,
                },
                "inlayHintProvider": true,
                "codeActionProvider": {"codeActionKinds": ["quickfix"]},
                "documentFormattingProvider": true,
                "renameProvider": {"prepareProvider": true},
                "codeLensProvider": {},
                "executeCommandProvider": {"commands": [PROVE, COUNTEREXAMPLE]},
            },
        })
    }
}

/// The parameters of the request that asks the editor to tell of changes to all that a chart can read.
pub fn watched_files() -> Json {
    let method = "workspace/didChangeWatchedFiles";
    let watchers = json!([{"globPattern": "**/*.{sctx,behavior,scxml,scmx,xml,fsm,hostconsts,h,hpp}"}]);
    json!({"registrations": [{"id": method, "method": method, "registerOptions": {"watchers": watchers}}]})
}
