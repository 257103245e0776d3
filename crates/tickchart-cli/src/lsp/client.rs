//! Writing to the editor, which any thread may do.

use std::fmt::Display;
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicI32, Ordering};

use gen_lsp_types::MessageType;
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use serde_json::{Value as Json, json};

pub type Answer<T = Json> = Result<T, Refusal>;

/// Why a request has no result.
#[derive(Clone)]
pub struct Refusal {
    code: ErrorCode,
    pub reason: String,
}

impl Refusal {
    pub fn new(code: ErrorCode, reason: impl Display) -> Self {
        Self { code, reason: reason.to_string() }
    }

    /// For a request that is well formed, but cannot be met.
    pub fn failed(reason: impl Display) -> Self {
        Self::new(ErrorCode::RequestFailed, reason)
    }
}

impl From<serde_json::Error> for Refusal {
    fn from(error: serde_json::Error) -> Self {
        Self::new(ErrorCode::InvalidParams, error)
    }
}

/// Keeps a fault in one piece of work from ending the server.
pub fn guarded<T>(work: impl FnOnce() -> Answer<T>) -> Answer<T> {
    let reason = "Tickchart has a bug here; the server's log says where";
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Refusal::new(ErrorCode::InternalError, reason)))
}

/// For what goes wrong outside a request.
pub fn report(outcome: Answer<()>) {
    outcome.unwrap_or_else(|refusal| log(refusal.reason));
}

/// An editor that has gone also closes standard input, which ends the server.
fn send(message: impl Into<Message>) {
    let _ = message.into().write(&mut io::stdout().lock());
}

pub fn respond(id: RequestId, answer: Answer) {
    send(match answer {
        Ok(result) => Response { id, response_result: Ok(result) },
        Err(Refusal { code, reason }) => Response::new_err(id, code as i32, reason),
    });
}

pub fn notify(method: &str, params: Json) {
    send(Notification { method: method.to_owned(), params });
}

pub fn request(method: &str, params: Json) -> RequestId {
    static NEXT_ID: AtomicI32 = AtomicI32::new(1);
    let id = RequestId::from(NEXT_ID.fetch_add(1, Ordering::Relaxed));
    send(Request { id: id.clone(), method: method.to_owned(), params });
    id
}

/// For the user.
pub fn show(kind: MessageType, message: impl Display) {
    notify("window/showMessage", json!({"type": kind, "message": message.to_string()}));
}

/// For the editor's log.
pub fn log(message: impl Display) {
    notify("window/logMessage", json!({"type": MessageType::Error, "message": message.to_string()}));
}
