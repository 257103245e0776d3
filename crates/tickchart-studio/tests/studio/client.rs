//! Stands in for the page.

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};
use tempfile::TempDir;
use tickchart::LoadOptions;
use tickchart_studio::{Request, Studio};

pub fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples")
}

pub fn example(name: &str) -> String {
    fs::read_to_string(examples().join(name)).unwrap()
}

pub struct Client {
    studio: RefCell<Studio>,
    chart: PathBuf,
    options: LoadOptions,
    pub folder: TempDir,
}

impl Client {
    pub fn new(chart: &Path, options: &LoadOptions, delta_time: f64, folder: TempDir) -> Self {
        let mut studio = Studio::simulator(options, delta_time);
        studio.set_source(tickchart::compile_file(chart, options));
        Self { studio: RefCell::new(studio), chart: chart.to_owned(), options: options.clone(), folder }
    }

    /// Simulates the first of these files.
    pub fn of_files(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        Self::new(&folder.path().join(files[0].0), &LoadOptions::default(), 1.0, folder)
    }

    pub fn of_example(name: &str) -> Self {
        Self::of_files(&[(name, &example(name))])
    }

    pub fn post(&self, path: &str, body: &str) -> Result<Json, String> {
        let answer = Request::parse(path, body.as_bytes()).and_then(|request| self.studio.borrow_mut().answer(request));
        answer.map_err(|error| error.to_string())
    }

    pub fn command(&self, command: Json) -> Result<Json, String> {
        self.post("command", &command.to_string())
    }

    /// One tick of a second.
    pub fn step(&self, inputs: Json) -> View {
        self.command(json!({"do": "step", "count": 1, "dt": 1, "inputs": inputs})).unwrap();
        self.view()
    }

    /// Ticks of a second without inputs. Tells whether a breakpoint stopped them.
    pub fn run(&self, count: u32) -> bool {
        self.command(json!({"do": "step", "count": count, "dt": 1, "inputs": {}})).unwrap()["isStopped"] == true
    }

    /// Gives a command that has no fields.
    pub fn press(&self, name: &str) -> View {
        self.command(json!({"do": name})).unwrap();
        self.view()
    }

    pub fn tune(&self, name: &str, value: Json) -> Result<Json, String> {
        self.command(json!({"do": "tune", "name": name, "value": value}))
    }

    pub fn seek(&self, frame: u64) -> View {
        self.command(json!({"do": "seek", "frame": frame})).unwrap();
        self.view()
    }

    pub fn view(&self) -> View {
        View(self.post("view", "{}").unwrap())
    }

    /// Saves a file, and compiles the chart again.
    pub fn edit(&self, name: &str, text: &str) -> View {
        fs::write(self.folder.path().join(name), text).unwrap();
        self.studio.borrow_mut().set_source(tickchart::compile_file(&self.chart, &self.options));
        self.view()
    }

    pub fn saved_test(&self) -> Result<String, String> {
        self.post("test", "").map(|answer| answer["text"].as_str().unwrap().to_owned())
    }
}

pub fn items(list: &Json) -> impl Iterator<Item = &Json> {
    list.as_array().into_iter().flatten()
}

pub struct View(pub Json);

impl View {
    pub fn table(&self, name: &str) -> &Json {
        &self.0["document"]["chart"][name]
    }

    fn state_name(&self, id: &Json) -> &str {
        self.table("states")[id.as_u64().unwrap() as usize]["name"].as_str().unwrap()
    }

    /// The state with this path.
    pub fn state(&self, path: &str) -> &Json {
        items(self.table("states")).find(|state| state["path"] == path).unwrap()
    }

    /// The triggers of a list of transitions.
    pub fn triggers(&self, ids: &Json) -> Vec<&str> {
        let transition = |id: &Json| &self.table("transitions")[id.as_u64().unwrap() as usize];
        items(ids).map(|id| transition(id)["trigger"].as_str().unwrap()).collect()
    }

    pub fn active(&self) -> Vec<&str> {
        items(&self.0["frame"]["active"]).map(|id| self.state_name(id)).collect()
    }

    pub fn value(&self, name: &str) -> &Json {
        let index = items(self.table("variables")).position(|variable| variable["name"] == name);
        index.map_or(&Json::Null, |index| &self.0["frame"]["values"][index])
    }

    pub fn frames(&self) -> u64 {
        self.0["history"]["end"].as_u64().unwrap()
    }

    /// What the page says of a branch, or of another state with clauses.
    pub fn standing(&self, state: &str) -> &str {
        let standing = items(&self.0["frame"]["standings"]).find(|it| self.state_name(&it["state"]) == state);
        standing.unwrap()["sentence"].as_str().unwrap()
    }

    /// The states whose tasks wait for an answer.
    pub fn running(&self) -> Vec<&str> {
        items(&self.0["frame"]["running"]).map(|id| self.state_name(id)).collect()
    }

    /// `verdict: sentence` for the last transition with this title.
    pub fn why_titled(&self, title: &str) -> String {
        let titled = items(self.table("transitions")).enumerate().filter(|(_, it)| it["title"] == title);
        self.explanation(titled.last().unwrap().0)
    }

    /// `verdict: sentence` for the first transition between two states.
    pub fn why(&self, source: &str, target: &str) -> String {
        let ends = |it: &Json| [&it["source"], &it["target"]].map(|id| self.state_name(id));
        let id = items(self.table("transitions")).position(|transition| ends(transition) == [source, target]).unwrap();
        self.explanation(id)
    }

    fn explanation(&self, id: usize) -> String {
        let explanation = items(&self.0["frame"]["explanations"]).find(|it| it["transition"] == id);
        explanation.map_or("inactive".to_owned(), |it| {
            format!("{}: {}", it["verdict"].as_str().unwrap(), it["sentence"].as_str().unwrap())
        })
    }
}
