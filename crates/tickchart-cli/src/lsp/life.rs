//! The server from `initialize` to `exit`.

use std::sync::Arc;

use lsp_server::{ErrorCode, Message, Request};
use serde_json::Value as Json;
use tickchart_ide::Workspace;

use super::capabilities::Capabilities;
use super::client::{self, Refusal, guarded, report};
use super::disk::Disk;
use super::inbox::{Event, Inbox};
use super::server::Server;
use crate::failure::{Failure, Outcome};

/// Returns when the editor says `exit`, or has gone.
pub fn serve(inbox: &Arc<Inbox>, workspace: Workspace, disk: Disk) -> Outcome {
    let not_yet = Refusal::new(ErrorCode::ServerNotInitialized, "`initialize` comes first");
    let initialize = match refuse_until(inbox, Some("initialize"), &not_yet) {
        Ok(request) => request,
        Err(End::Closed) => return Ok(()),
        Err(End::Exit) => return Err(Failure::Reported(1)),
    };
    let capabilities = Capabilities(initialize.params);
    client::respond(initialize.id, Ok(capabilities.answer()));
    let mut server = Server::new(inbox, workspace, disk, capabilities);
    report(server.find_charts());
    let shutdown = loop {
        match inbox.next(server.is_behind()) {
            Some(Event::Closed) => return Ok(()),
            Some(Event::Message(Message::Notification(it))) if it.method == "exit" => return Err(Failure::Reported(1)),
            Some(Event::Message(Message::Request(request))) if request.method == "shutdown" => break request.id,
            Some(event) => report(guarded(|| server.handle(event))),
            None => report(guarded(|| server.catch_up())),
        }
    };
    drop(server);
    client::respond(shutdown, Ok(Json::Null));
    let _: Result<_, End> = refuse_until(inbox, None, &Refusal::new(ErrorCode::InvalidRequest, "it has shut down"));
    Ok(())
}

enum End {
    Exit,
    Closed,
}

/// Refuses every request until the `wanted` one comes.
fn refuse_until(inbox: &Inbox, wanted: Option<&str>, refusal: &Refusal) -> Result<Request, End> {
    loop {
        match inbox.next(false) {
            Some(Event::Message(Message::Request(request))) if Some(&*request.method) == wanted => return Ok(request),
            Some(Event::Message(Message::Request(Request { id, .. })) | Event::Cancelled(id, _)) => {
                client::respond(id, Err(refusal.clone()));
            }
            Some(Event::Message(Message::Notification(it))) if it.method == "exit" => return Err(End::Exit),
            Some(Event::Closed) => return Err(End::Closed),
            _ => {}
        }
    }
}
