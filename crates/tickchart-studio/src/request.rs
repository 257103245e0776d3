//! What the page posts, and how each kind is answered.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use tickchart_trace::Trace;

use crate::command::Command;
use crate::session::Session;
use crate::view::{Known, view};
use crate::{Error, Result, editing};

/// A request of the page, for [`Studio::answer`](crate::Studio::answer).
pub struct Request<'a>(Kind<'a>);

enum Kind<'a> {
    View(Known),
    Command(Command),
    SaveTest,
    /// The name only tells the format and appears in errors. No file is opened.
    LoadTrace {
        name: &'a str,
        bytes: &'a [u8],
    },
}

impl<'a> Request<'a> {
    /// Reads what the page posted to `path`, below its own address.
    pub fn parse(path: &'a str, body: &'a [u8]) -> Result<Self> {
        Ok(Self(match (path, path.strip_prefix("trace/")) {
            ("view", _) => Kind::View(from_json(body)?),
            ("command", _) => Kind::Command(from_json(body)?),
            ("test", _) => Kind::SaveTest,
            (_, Some(name)) => Kind::LoadTrace { name, bytes: body },
            (_, None) => return Err(Error::Refused(format!("the studio has no request `{path}`"))),
        }))
    }

    /// If this asks for the view, the [revision](crate::Studio::revision) that the page has already. The page asks
    /// again as soon as it is answered, so hold the answer back while the studio is at that revision.
    pub fn known_revision(&self) -> Option<u64> {
        if let Kind::View(known) = &self.0 { Some(known.revision) } else { None }
    }

    pub(crate) fn answer(self, session: &mut Session) -> Result<Json> {
        match self.0 {
            Kind::View(known) => {
                let mut view = view(session, &known);
                if let Some(document) = view["document"].as_object_mut() {
                    document.insert("editing".to_owned(), editing::facts(session));
                }
                Ok(view)
            }
            Kind::Command(command) => Ok(json!({"isStopped": session.change(|session| command.apply(session))?})),
            Kind::SaveTest => Ok(json!({"text": session.run()?.to_test()?})),
            Kind::LoadTrace { name, bytes } => {
                let trace = Trace::read(Path::new(name), bytes)?;
                session.change(|session| session.load_trace(trace)).map(|()| json!({}))
            }
        }
    }
}

pub(crate) fn from_json<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    serde_json::from_slice(body).map_err(|error| Error::Refused(format!("this request is malformed: {error}")))
}
