//! The page's requests that edit the chart. They yield changes of the text, which the host applies in its own way.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use tickchart::program::{FileId, Location, Outline, Region, StateId};
use tickchart_ide::gestures::{self, Gesture, Spot};
use tickchart_ide::{Change, Document, Language, Workspace, range_at};

use crate::request::from_json;
use crate::session::Session;
use crate::{Error, Result};

/// The paths of the requests that [`Studio::edit`](crate::Studio::edit) answers.
pub const EDITING_PATHS: [&str; 3] = ["gesture", "parts", "complete"];

/// What a request to edit comes to.
#[derive(Debug)]
pub struct Edited {
    /// For the page.
    pub answer: Json,
    /// For the host to apply. It touches only the chart and its imports, and is often empty.
    pub change: Change,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Performing {
    chart_revision: u64,
    gesture: Gesture,
    #[serde(default)]
    fixes: Vec<String>,
}

#[derive(Deserialize, Serialize)]
struct Completing {
    gesture: Gesture,
}

#[derive(Deserialize, Serialize)]
struct Reading {
    spot: Spot,
}

fn refused(reason: impl Into<String>) -> Error {
    Error::Refused(reason.into())
}

pub fn edit(session: &Session, workspace: &Workspace, main: &str, path: &str, body: &[u8]) -> Result<Edited> {
    if let Some(obstacle) = obstacle(session) {
        return Err(refused(obstacle));
    }
    let answer = match path {
        "gesture" => return perform(session, workspace, main, &read(session, body)?),
        "parts" => {
            check_texts(session, workspace)?;
            let parts = gestures::parts(workspace, &read::<Reading>(session, body)?.spot);
            json!(parts.ok_or_else(|| refused("this has no text of its own to edit"))?)
        }
        _ => {
            let found = gestures::completions(workspace, main, &read::<Completing>(session, body)?.gesture);
            json!({"wordBytes": u32::from(found.range.len()), "items": found.items})
        }
    };
    Ok(Edited { answer, change: Change::new() })
}

fn perform(session: &Session, workspace: &Workspace, main: &str, request: &Performing) -> Result<Edited> {
    if request.chart_revision != session.chart_revision {
        return Err(refused("the picture has changed meanwhile; try again"));
    }
    check_texts(session, workspace)?;
    let mut outcome = match gestures::perform_checked(workspace, main, &request.gesture, &request.fixes) {
        Ok(outcome) => outcome,
        Err(refusal) => return Ok(Edited { answer: json!({"refusal": refusal}), change: Change::new() }),
    };
    outcome.change.retain(|_, edits| !edits.is_empty());
    if let Some(other) = outcome.change.keys().find(|path| !is_shown_chart(session, path)) {
        return Err(refused(format!("this would change {other} too, which is not this chart or one of its imports")));
    }
    let answer = json!({"isChanged": !outcome.change.is_empty(), "subject": outcome.subject, "notes": outcome.notes});
    Ok(Edited { answer, change: outcome.change })
}

fn is_chart(path: &str) -> bool {
    Language::of(path) == Some(Language::Sctx)
}

fn is_shown_chart(session: &Session, path: &str) -> bool {
    is_chart(path) && session.source.files.iter().any(|(shown, _)| shown == path)
}

/// Refuses a request with a spot in any other file, so that none is opened because the page names it.
fn read<T: DeserializeOwned + Serialize>(session: &Session, body: &[u8]) -> Result<T> {
    let request = from_json(body)?;
    check_paths(session, &json!(request)).map(|()| request)
}

fn check_paths(session: &Session, request: &Json) -> Result<()> {
    match request {
        Json::Array(items) => items.iter().try_for_each(|item| check_paths(session, item)),
        Json::Object(fields) => match fields.get("path").and_then(Json::as_str) {
            Some(path) if !is_shown_chart(session, path) => Err(refused("this is not in the chart or its imports")),
            _ => fields.values().try_for_each(|field| check_paths(session, field)),
        },
        _ => Ok(()),
    }
}

fn check_texts(session: &Session, workspace: &Workspace) -> Result<()> {
    let differs = |(path, text): &&(String, String)| workspace.document(path).is_none_or(|it| it.text() != text);
    let changed = session.source.files.iter().filter(|(path, _)| is_chart(path)).find(differs);
    changed.map_or(Ok(()), |(path, _)| Err(refused(format!("`{path}` was changed elsewhere meanwhile"))))
}

/// Why there are no gestures, in a few words.
fn obstacle(session: &Session) -> Option<&'static str> {
    match session.source.files.first() {
        _ if session.game.is_some() => Some("A running game is only watched."),
        None => Some("A compiled chart has no text to edit."),
        Some((path, _)) if !is_chart(path) => Some("Only .sctx charts are edited in the picture."),
        Some(_) if !session.source.errors.is_empty() => Some("Editing waits until the text has no errors."),
        Some(_) => None,
    }
}

/// What the editing tools need beside the rest of the document. `page/edit-chart.js` has its shape.
pub fn facts(session: &Session) -> Json {
    let obstacle = obstacle(session);
    let Some(outline) = session.run.as_ref().filter(|_| obstacle.is_none()).map(|run| run.model().outline()) else {
        return json!({"obstacle": obstacle.unwrap_or_default(), "states": [], "regions": [], "transitions": []});
    };
    let documents: Vec<_> = session.source.files.iter().map(|(path, text)| Document::new(path, text)).collect();
    let region = |it: &Region| json!({"location": it.location, "isImplied": !is_written(it.location, &documents)});
    let kinds = outline.transitions.iter().map(|it| json!({"kind": format!("{:?}", it.kind).to_lowercase()}));
    json!({
        "obstacle": null,
        "states": (0..outline.states.len()).map(|at| state(outline, StateId::new(at))).collect::<Json>(),
        "regions": outline.regions.iter().map(region).collect::<Json>(),
        "transitions": kinds.collect::<Json>(),
    })
}

fn state(outline: &Outline, id: StateId) -> Json {
    let state = &outline.states[id.index()];
    let region = state.parent.map(|region| &outline.regions[region.index()]);
    json!({
        "isInitial": region.is_some_and(|region| region.initial == id),
        "isFinal": state.is_final,
        "isBranch": region.is_some_and(|region| region.is_tree),
    })
}

/// A region that is not written has the place of a state, a clause or a declaration.
fn is_written(region: Location, documents: &[Document]) -> bool {
    documents.get(region.file.index()).is_some_and(|document| {
        let head = range_at(document, Location { file: FileId::new(0), ..region }).unwrap_or_default();
        document.text()[head].split(|it: char| it.is_whitespace() || it == ':').any(|word| word == "region")
    })
}
