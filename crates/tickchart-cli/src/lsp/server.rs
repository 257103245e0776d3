//! Which part of the server deals with each message.

use std::collections::VecDeque;
use std::sync::Arc;

use gen_lsp_types::{
    CodeLensParams, DidChangeWatchedFilesParams, DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, DidSaveTextDocumentParams, ExecuteCommandParams, MessageType, Uri, WorkspaceFolder,
};
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId};
use serde::Deserialize;
use serde_json::{Value as Json, from_value, json};
use tickchart_ide::Workspace;

use super::capabilities::{Capabilities, watched_files};
use super::client::{self, Answer, Refusal, guarded};
use super::diagnostics::Published;
use super::disk::{self, Disk};
use super::documents::Documents;
use super::gestures::Gestures;
use super::inbox::{Event, Inbox};
use super::project::Project;
use super::proofs::{COUNTEREXAMPLE, PROVE, Proofs, Update};
use super::rename::{self, Offer, Offers};
use super::studios::{Job, Post, Studios};
use super::{cursor, edits, outline};

const REFRESH_LENSES: (&str, &str) = ("workspace.codeLens.refreshSupport", "workspace/codeLens/refresh");

/// What an editor asks for again only when it is told to, or when the file itself is edited.
const REFRESH_ALL: [(&str, &str); 3] = [
    REFRESH_LENSES,
    ("workspace.semanticTokens.refreshSupport", "workspace/semanticTokens/refresh"),
    ("workspace.inlayHint.refreshSupport", "workspace/inlayHint/refresh"),
];

pub struct Server {
    inbox: Arc<Inbox>,
    capabilities: Capabilities,
    disk: Disk,
    documents: Documents,
    project: Project,
    proofs: Proofs,
    studios: Studios,
    published: Published,
    offers: Offers,
    gestures: Gestures,
    /// The paths whose diagnostics, proofs and studio may be out of date, the most urgent first.
    stale: VecDeque<String>,
    /// The path of the latest edit.
    edited: String,
}

enum Reply {
    Now(Json),
    WithOffer(Json, Offer),
    /// The response is sent elsewhere.
    FromStudio,
}

fn uris(folders: Vec<WorkspaceFolder>) -> Vec<Uri> {
    folders.into_iter().map(|folder| folder.uri).collect()
}

impl Server {
    pub fn new(inbox: &Arc<Inbox>, workspace: Workspace, disk: Disk, capabilities: Capabilities) -> Self {
        disk.set_defines(capabilities.option("defines"));
        let documents = Documents::new(workspace, capabilities.encoding().1);
        let (project, proofs, studios, published, offers, gestures, stale, edited) = Default::default();
        Self {
            inbox: Arc::clone(inbox),
            capabilities,
            disk,
            documents,
            project,
            proofs,
            studios,
            published,
            offers,
            gestures,
            stale,
            edited,
        }
    }

    pub fn find_charts(&mut self) -> Answer<()> {
        let params = &self.capabilities.0;
        let mut folders = uris(Vec::deserialize(&params["workspaceFolders"]).unwrap_or_default());
        folders.extend(Uri::deserialize(&params["rootUri"]));
        self.project.change_folders(&folders, &[], &self.inbox)?;
        self.project.glance(&mut self.documents.workspace);
        Ok(())
    }

    pub fn handle(&mut self, event: Event) -> Answer<()> {
        match event {
            Event::Message(Message::Request(request)) => {
                let id = request.id.clone();
                let reply = guarded(|| self.answer(request));
                match self.inbox.finish().map_or(reply, Err) {
                    Ok(Reply::Now(result)) => client::respond(id, Ok(result)),
                    Ok(Reply::WithOffer(result, offer)) => {
                        client::respond(id, Ok(result));
                        self.offers.make(offer);
                    }
                    Ok(Reply::FromStudio) => {}
                    Err(refusal) => client::respond(id, Err(refusal)),
                }
            }
            Event::Message(Message::Notification(notification)) => self.hear(notification)?,
            Event::Message(Message::Response(response)) => {
                self.gestures.hear(&response);
                self.offers.hear(&self.documents, &self.capabilities, response)?
            }
            Event::Cancelled(id, refusal) => client::respond(id, Err(refusal)),
            Event::Unreadable(cause) => client::log(format_args!("this is no message: {cause}")),
            Event::Walked => {
                self.project.glance(&mut self.documents.workspace);
                self.invalidate(None);
            }
            Event::Proved => self.refresh(&[REFRESH_LENSES]),
            Event::Closed => {}
        }
        Ok(())
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> Answer<Reply> {
        let Self { capabilities, documents, project, .. } = self;
        Ok(Reply::Now(match &*method {
            "textDocument/completion" => json!(cursor::completion(documents, capabilities, from_value(params)?)?),
            "textDocument/hover" => json!(cursor::hover(documents, from_value(params)?)?),
            "textDocument/signatureHelp" => json!(cursor::signature(documents, capabilities, from_value(params)?)?),
            "textDocument/definition" => json!(cursor::definition(documents, from_value(params)?)?),
            "textDocument/documentHighlight" => json!(cursor::highlights(documents, from_value(params)?)?),
            "textDocument/references" => {
                project.wait(&mut documents.workspace);
                json!(cursor::references(documents, from_value(params)?)?)
            }
            "workspace/symbol" => {
                project.wait(&mut documents.workspace);
                json!(outline::search(documents, project, from_value(params)?))
            }
            "textDocument/documentSymbol" => outline::symbols(documents, capabilities, from_value(params)?)?,
            "textDocument/foldingRange" => json!(outline::folds(documents, from_value(params)?)?),
            "textDocument/semanticTokens/full" => outline::colours(documents, from_value(params)?)?,
            "textDocument/inlayHint" => json!(outline::hints(documents, from_value(params)?)?),
            "textDocument/codeAction" => json!(edits::fixes(documents, capabilities, from_value(params)?)?),
            "textDocument/formatting" => json!(edits::format(documents, from_value(params)?)?),
            "textDocument/prepareRename" => rename::prepare(documents, from_value(params)?)?,
            "textDocument/rename" => {
                project.walk_again(&mut documents.workspace);
                match rename::rename(documents, capabilities, from_value(params)?)? {
                    (edit, Some(offer)) => return Ok(Reply::WithOffer(json!(edit), offer)),
                    (edit, None) => json!(edit),
                }
            }
            "textDocument/codeLens" => {
                let path = documents.path(&from_value::<CodeLensParams>(params)?.text_document.uri);
                json!(self.proofs.lenses(documents, &path))
            }
            "workspace/executeCommand" => return self.execute(id, from_value(params)?),
            "tickchart/studio" => {
                let post: Post = from_value(params)?;
                let path = documents.path(&post.uri);
                if post.is_for_editing() {
                    let edited = self.studios.edit(&documents.workspace, &path, &post)?;
                    return self.gestures.apply(documents, capabilities, id, edited).map(|()| Reply::FromStudio);
                }
                return self.studios.send(&documents.workspace, &path, Job::Post(id, post)).map(|()| Reply::FromStudio);
            }
            "tickchart/traces" => {
                project.walk_again(&mut documents.workspace);
                project.traces(documents)
            }
            "initialize" => return Err(Refusal::new(ErrorCode::InvalidRequest, "it has been initialised already")),
            _ => return Err(Refusal::new(ErrorCode::MethodNotFound, format!("there is no request `{method}`"))),
        }))
    }

    fn execute(&mut self, id: RequestId, params: ExecuteCommandParams) -> Answer<Reply> {
        let (uri, number): (Uri, usize) = from_value(json!(params.arguments))?;
        let (workspace, path) = (&self.documents.workspace, self.documents.path(&uri));
        match &*params.command {
            PROVE => {
                self.proofs.prove(workspace, &path, number, &self.inbox, !self.capabilities.has(REFRESH_LENSES.0))?;
                self.refresh(&[REFRESH_LENSES]);
            }
            COUNTEREXAMPLE => {
                let trace = self.proofs.counterexample(workspace, &path, number)?;
                if self.capabilities.option("studio") == true {
                    return self.studios.send(workspace, &path, Job::Show(id, uri, trace)).map(|()| Reply::FromStudio);
                }
                let written = self.proofs.write(&path, number, &trace);
                let file = written.map_err(|error| Refusal::failed(format!("cannot write the trace: {error}")))?;
                if self.capabilities.has("window.showDocument.support") {
                    client::request("window/showDocument", json!({"uri": disk::uri_of(file), "takeFocus": true}));
                } else {
                    client::show(MessageType::Info, format_args!("The counterexample is in {}", file.display()));
                }
            }
            other => return Err(Refusal::new(ErrorCode::InvalidParams, format!("there is no command `{other}`"))),
        }
        Ok(Reply::Now(Json::Null))
    }

    fn hear(&mut self, Notification { method, params }: Notification) -> Answer<()> {
        let Self { documents, project, .. } = self;
        match &*method {
            "initialized" if self.capabilities.has("workspace.didChangeWatchedFiles.dynamicRegistration") => {
                client::request("client/registerCapability", watched_files());
            }
            "textDocument/didOpen" => {
                let path = documents.open(from_value::<DidOpenTextDocumentParams>(params)?.text_document);
                project.add_neighbours(&path, &mut documents.workspace);
                self.invalidate(Some(path));
            }
            "textDocument/didChange" => {
                let path = documents.change(from_value(params)?);
                self.invalidate(Some(path.ok_or_else(|| Refusal::failed("a file that is not open was changed"))?));
            }
            "textDocument/didClose" => {
                let uri = from_value::<DidCloseTextDocumentParams>(params)?.text_document.uri;
                if let Some(path) = documents.close(&uri) {
                    self.proofs.close(&path);
                    if disk::path_of(&uri).as_ref() != Some(&path) {
                        // No saved file takes its place.
                        self.studios.close(&path);
                    }
                    self.published.clear(&path, uri);
                    self.invalidate(None);
                }
            }
            "textDocument/didSave" => {
                let path = documents.path(&from_value::<DidSaveTextDocumentParams>(params)?.text_document.uri);
                project.file_changed(path.clone(), &mut documents.workspace);
                self.invalidate(Some(path));
            }
            "workspace/didChangeWatchedFiles" => {
                let changes = from_value::<DidChangeWatchedFilesParams>(params)?.changes;
                for path in changes.iter().filter_map(|change| disk::path_of(&change.uri)) {
                    project.file_changed(path, &mut documents.workspace);
                }
                self.invalidate(None);
            }
            "workspace/didChangeWorkspaceFolders" => {
                let event = from_value::<DidChangeWorkspaceFoldersParams>(params)?.event;
                project.change_folders(&uris(event.added), &uris(event.removed), &self.inbox)?;
            }
            "workspace/didChangeConfiguration" => {
                self.disk.set_defines(&params["settings"]["tickchart"]["defines"]);
                self.invalidate(None);
            }
            "tickchart/closeStudio" => self.studios.close(&documents.path(&Uri::deserialize(&params["uri"])?)),
            _ => {}
        }
        Ok(())
    }

    /// Any chart may depend on any file. Looking at one that does not costs little, since the workspace keeps results.
    fn invalidate(&mut self, edited: Option<String>) {
        let paths = self.documents.workspace.open_paths().chain(self.studios.paths());
        let fresh: Vec<_> = paths.filter(|path| !self.stale.iter().any(|it| it == path)).map(str::to_owned).collect();
        self.stale.extend(fresh);
        if let Some(edited) = edited {
            self.stale.retain(|path| *path != edited);
            self.stale.push_front(edited.clone());
            self.edited = edited;
        }
    }

    pub fn is_behind(&self) -> bool {
        !self.stale.is_empty()
    }

    /// Brings one path up to date, unless a message interrupts that.
    pub fn catch_up(&mut self) -> Answer<()> {
        let Some(path) = self.stale.pop_front() else { return Ok(()) };
        let workspace = &self.documents.workspace;
        let Update { has_changed, has_lost_proofs, mistake } = self.proofs.update(workspace, &path);
        self.published.update(&self.documents, &path, mistake);
        self.studios.update(workspace, &path);
        if has_changed && path != self.edited {
            self.refresh(&REFRESH_ALL);
        } else if has_lost_proofs {
            self.refresh(&[REFRESH_LENSES]);
        }
        if workspace.cancellation().is_set() {
            self.stale.push_front(path);
        }
        Ok(())
    }

    /// Takes each request with the capability that it needs.
    fn refresh(&self, requests: &[(&str, &str)]) {
        for (_, method) in requests.iter().filter(|(capability, _)| self.capabilities.has(capability)) {
            client::request(method, Json::Null);
        }
    }
}
