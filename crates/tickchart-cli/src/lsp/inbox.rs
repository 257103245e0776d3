//! What waits for the server, and which of its work a new message makes pointless.

use std::collections::VecDeque;

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId};
use parking_lot::{Condvar, Mutex};
use serde::Deserialize;
use tickchart_ide::Cancellation;

use super::client::Refusal;

pub enum Event {
    Message(Message),
    /// A request that was cancelled while it waited.
    Cancelled(RequestId, Refusal),
    /// Why a frame is no message.
    Unreadable(String),
    /// The walk through the project is done.
    Walked,
    /// A proof has come to its end.
    Proved,
    /// Standard input has ended.
    Closed,
}

pub struct Inbox {
    state: Mutex<State>,
    has_event: Condvar,
    cancellation: Cancellation,
}

#[derive(Default)]
struct State {
    events: VecDeque<Event>,
    work: Work,
    /// A question interrupts the work after an edit only once, so that a stream of them cannot hold it up for ever.
    has_given_way: bool,
}

/// What the server is busy with.
#[derive(Default)]
enum Work {
    /// It runs to its end.
    #[default]
    Whole,
    Question(RequestId),
    Cancelled(Refusal),
    /// What follows from edits, such as diagnostics.
    Background,
}

/// Whether its answer is about one version of the texts, and so of no use after an edit.
fn is_question(request: &Request) -> bool {
    request.method.starts_with("textDocument/") || request.method == "workspace/symbol"
}

impl Inbox {
    /// It sets `cancellation` while the server's work is of no more use.
    pub fn new(cancellation: Cancellation) -> Self {
        Self { state: Mutex::default(), has_event: Condvar::new(), cancellation }
    }

    pub fn push(&self, event: Event) {
        let mut state = self.state.lock();
        let interrupts = match &event {
            Event::Message(Message::Notification(notification)) => state.hear(notification),
            Event::Message(Message::Request(request)) if is_question(request) => {
                matches!(state.work, Work::Background) && !std::mem::replace(&mut state.has_given_way, true)
            }
            Event::Closed => matches!(state.work, Work::Background),
            _ => false,
        };
        if interrupts {
            self.cancellation.set(true);
        }
        state.events.push_back(event);
        self.has_event.notify_one();
    }

    /// If there is no event, it waits for one, unless there is background work to do meanwhile.
    pub fn next(&self, has_background_work: bool) -> Option<Event> {
        let mut state = self.state.lock();
        self.has_event.wait_while(&mut state, |state| state.events.is_empty() && !has_background_work);
        self.cancellation.set(false);
        let event = state.events.pop_front();
        state.work = match &event {
            Some(Event::Message(Message::Request(request))) if is_question(request) => {
                Work::Question(request.id.clone())
            }
            Some(_) => Work::Whole,
            None => Work::Background,
        };
        event
    }

    /// Ends the work on a request. If that was cancelled, its answer may be incomplete, and this is to be sent instead.
    pub fn finish(&self) -> Option<Refusal> {
        if let Work::Cancelled(refusal) = std::mem::take(&mut self.state.lock().work) { Some(refusal) } else { None }
    }
}

impl State {
    /// Whether the present work is to stop.
    fn hear(&mut self, notification: &Notification) -> bool {
        match &*notification.method {
            "textDocument/didChange" => {
                self.has_given_way = false;
                let refusal = Refusal::new(ErrorCode::ContentModified, "the text has changed");
                self.cancel(|_| true, &refusal) || matches!(self.work, Work::Background)
            }
            "$/cancelRequest" => RequestId::deserialize(&notification.params["id"]).is_ok_and(|cancelled| {
                self.cancel(|id| *id == cancelled, &Refusal::new(ErrorCode::RequestCanceled, "it was cancelled"))
            }),
            _ => false,
        }
    }

    /// Whether the present work is among the questions that are cancelled.
    fn cancel(&mut self, is_meant: impl Fn(&RequestId) -> bool, refusal: &Refusal) -> bool {
        for event in &mut self.events {
            if let Event::Message(Message::Request(request)) = event
                && is_question(request)
                && is_meant(&request.id)
            {
                *event = Event::Cancelled(request.id.clone(), refusal.clone());
            }
        }
        let is_present = matches!(&self.work, Work::Question(id) if is_meant(id));
        if is_present {
            self.work = Work::Cancelled(refusal.clone());
        }
        is_present
    }
}
