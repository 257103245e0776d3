//! What each path gives. No path leads to the file system.

use std::path::Path;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use tickchart_trace::Trace;

use crate::command::Command;
use crate::http::{Request, Response};
use crate::session::Shared;
use crate::view::{Known, view};
use crate::{Error, Result};

macro_rules! embed {
    ($($name:literal),* $(,)?) => { [$(($name, include_str!(concat!("../page/", $name)))),*] };
}

const PAGE: &[(&str, &str)] = &embed![
    "index.html",
    "style.css",
    "icon.svg",
    "diagram.js",
    "dom.js",
    "editors.js",
    "game.js",
    "inspector.js",
    "main.js",
    "server.js",
    "source.js",
    "store.js",
    "timeline.js",
    "transport.js",
    "variables.js",
    "viewport.js",
];

pub fn answer(shared: &Arc<Shared>, request: &Request) -> Response {
    let outcome = match (request.is_post, &*request.path) {
        (false, "") => return file("index.html"),
        (false, name) => return file(name),
        (true, "view") => parse(request).map(|known: Known| view(&shared.after(known.revision), &known)),
        (true, "command") => {
            parse(request).and_then(|command: Command| command.execute(shared)).map(|stop| json!({"isStopped": stop}))
        }
        (true, "test") => shared.after(0).run().and_then(|run| run.to_test()).map(|text| json!({"text": text})),
        (true, path) => match path.strip_prefix("trace/") {
            Some(name) => load_trace(shared, name, &request.body),
            None => return not_found(),
        },
    };
    match outcome {
        Ok(json) => Response { media_type: "application/json", ..Response::text("200 OK", &json) },
        Err(error) => Response::text("422 Unprocessable Content", &error),
    }
}

fn parse<T: DeserializeOwned>(request: &Request) -> Result<T> {
    serde_json::from_slice(&request.body).map_err(|error| Error::Refused(format!("this request is malformed: {error}")))
}

/// `name` only tells the format, and appears in errors.
fn load_trace(shared: &Shared, name: &str, bytes: &[u8]) -> Result<Json> {
    let trace = Trace::read(Path::new(name), bytes)?;
    shared.change(|session| session.load_trace(trace)).map(|()| json!({}))
}

fn file(name: &str) -> Response {
    let Some((_, text)) = PAGE.iter().find(|(known, _)| *known == name) else { return not_found() };
    let media_type = match name.rsplit('.').next() {
        Some("html") => "text/html",
        Some("css") => "text/css",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript",
    };
    Response { media_type, ..Response::text("200 OK", text) }
}

fn not_found() -> Response {
    Response::text("404 Not Found", "the studio has nothing of that name")
}
