//! What the playground's workers run. `playground/src/requests.js` has the shapes of the requests and their answers.

mod positions;
mod proofs;
mod text;

use serde::Deserialize;
use serde_json::{Value as Json, json};
use tickchart::LoadOptions;
use tickchart_compiler::{clean_text, decode_text};
use tickchart_ide::starters::{STARTERS, Starter};
use tickchart_ide::{Change, Language, MemoryFiles, Workspace};
use tickchart_studio::{Edited, Studio};
use tickchart_trace::DEFAULT_DELTA_TIME;
use wasm_bindgen::prelude::wasm_bindgen;

/// The error is for the user.
type Answer<T = Json> = Result<T, String>;

#[wasm_bindgen(js_namespace = tickchartWorker)]
extern "C" {
    /// A trap follows, which does not tell its cause.
    fn panicked(message: &str);
    /// A proof has searched this many states.
    fn progressed(states: f64);
}

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "camelCase")]
enum Request {
    Text { path: String, question: text::Question },
    Compile { main: String },
    Post { main: String, path: String },
    Properties { main: String },
    Prove { main: String, number: usize },
    Starters,
    Decode,
    Main,
}

/// The files of one playground, and a simulation of one of them.
#[wasm_bindgen]
pub struct Engine {
    workspace: Workspace,
    studio: Studio,
}

#[wasm_bindgen]
impl Engine {
    /// With no files.
    pub fn create() -> Self {
        std::panic::set_hook(Box::new(|panic| panicked(&panic.to_string())));
        let studio = Studio::simulator(&LoadOptions::default(), DEFAULT_DELTA_TIME);
        Self { workspace: Workspace::new(MemoryFiles::default()), studio }
    }

    /// Adds or changes a file, or removes it if there is no text.
    #[wasm_bindgen(js_name = setText)]
    pub fn set_text(&mut self, path: &str, text: Option<String>) {
        match text {
            Some(text) => self.workspace.set_text(path, &text),
            None => self.workspace.close(path),
        }
    }

    /// Answers JSON with JSON. `body` is what the studio's page posted, or a file to decode.
    pub fn answer(&mut self, request: &str, body: &[u8]) -> Result<String, String> {
        let request = serde_json::from_str(request).map_err(|error| format!("this request is malformed: {error}"))?;
        let workspace = &self.workspace;
        let answer = match request {
            Request::Text { path, question } => text::answer(workspace, &path, question)?,
            Request::Compile { main } => {
                self.studio.set_compilation(&*compilation(workspace, &main)?);
                Json::Null
            }
            Request::Post { main, path } => self.post(&main, &path, body).map_err(|error| error.to_string())?,
            Request::Properties { main } => proofs::properties(&*compilation(workspace, &main)?)?,
            Request::Prove { main, number } => proofs::prove(&*compilation(workspace, &main)?, number)?,
            Request::Starters => STARTERS.iter().map(starter).collect(),
            Request::Decode => json!(clean_text(&decode_text(body)?)),
            Request::Main => {
                let charts = workspace.open_paths().filter(|path| Language::of(path).is_some());
                json!(charts.min_by_key(|path| workspace.importers(path).len()))
            }
        };
        Ok(answer.to_string())
    }

    fn post(&mut self, main: &str, path: &str, body: &[u8]) -> tickchart_studio::Result<Json> {
        let (answer, change) = match self.studio.edit(&self.workspace, main, path, body).transpose()? {
            Some(Edited { answer, change }) => (answer, change),
            None => (self.studio.answer(tickchart_studio::Request::parse(path, body)?)?, Change::new()),
        };
        Ok(json!({"answer": answer, "change": positions::change(&self.workspace, &change)}))
    }
}

fn compilation(workspace: &Workspace, main: &str) -> Answer<std::sync::Arc<tickchart::Compilation>> {
    workspace.compilation(main).ok_or_else(|| format!("`{main}` is no chart"))
}

fn starter(starter: &Starter) -> Json {
    let (name, trace) = (starter.name, starter.trace);
    let main = format!("{name}.{}", starter.extension);
    let files = json!([{"path": main, "text": starter.chart(&main)}, {"path": format!("{name}.jsonl"), "text": trace}]);
    json!({"title": starter.description, "project": {"main": main, "files": files}})
}
