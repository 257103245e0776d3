//! Records a run of a chart, opens it in the studio, and reads each tick as the page would.

use std::collections::HashMap;

use serde_json::{Value as Json, json};
use tempfile::NamedTempFile;
use tickchart::{Chart, Instance, LoadOptions, NoImports};
use tickchart_studio::{Request, Studio};
use tickchart_test_support::chances::Key;
use tickchart_trace::Recording;

pub struct Viewer {
    studio: Studio,
    /// For each transition. That of an implied one is empty.
    pub keys: Vec<Key>,
}

pub struct Run {
    recording: Recording,
    file: NamedTempFile,
}

impl Run {
    pub fn new(chart: &mut Chart, instance: Instance) -> Self {
        let file = NamedTempFile::new().unwrap();
        Self { recording: Recording::new(chart, instance, file.reopen().unwrap()).unwrap(), file }
    }
}

impl Viewer {
    pub fn new(name: &str, source: &str, options: &LoadOptions) -> Self {
        let compilation = tickchart::compile_with(name, source.as_bytes(), options, &mut NoImports).unwrap();
        let (outline, mut keys, mut counts) =
            (&compilation.program.as_ref().unwrap().outline, Vec::<Key>::new(), HashMap::new());
        for transition in &outline.transitions {
            keys.push(match transition.branch_of {
                Some(first) => keys[first.index()].clone(),
                None if transition.is_implied => Key::default(),
                None => {
                    let count = counts.entry(transition.source).and_modify(|count| *count += 1).or_insert(0);
                    (outline.states[transition.source.index()].name.clone(), *count)
                }
            });
        }
        let mut studio = Studio::simulator(options, 1.0);
        studio.set_compilation(&compilation);
        Self { studio, keys }
    }

    fn post(&mut self, path: &str, body: &[u8]) -> Json {
        self.studio.answer(Request::parse(path, body).unwrap()).unwrap()
    }

    /// The frames of the run's ticks.
    pub fn frames(&mut self, run: Run, chart: &mut Chart) -> Vec<Json> {
        run.recording.finish(chart).unwrap();
        self.post("trace/run.jsonl", &std::fs::read(run.file.path()).unwrap());
        let view = self.post("view", b"{}");
        let (history, revision) = (&view["history"], &view["chartRevision"]);
        let known = json!({"chartRevision": revision, "epoch": history["epoch"], "end": history["end"]}).to_string();
        let frames = (0..history["end"].as_u64().unwrap()).map(|frame| {
            self.post("command", json!({"do": "seek", "frame": frame}).to_string().as_bytes());
            self.post("view", known.as_bytes())["frame"].take()
        });
        let frames: Vec<Json> = frames.filter(|frame| frame["cause"] == "tick").collect();
        frames.iter().for_each(|frame| assert_eq!(frame["remark"], Json::Null, "the studio plays the run otherwise"));
        frames
    }
}
