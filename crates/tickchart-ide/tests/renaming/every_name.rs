//! Renames the names of the repository's charts, and renames them back. `TICKCHART_CHARTS` names a further folder.
//!
//! Each chart has a few of its names tried. `TICKCHART_SEED_FACTOR=1000` tries them all.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde_json::Value;
use tickchart::{Chart, LoadOptions};
use tickchart_compiler::analysis::DefinitionKind;
use tickchart_ide::rename::{Rename, prepare, rename};
use tickchart_ide::{TextSize, Workspace};
use tickchart_program::{FileId, Program};
use tickchart_test_support::random::chosen_seeds;
use tickchart_trace::{DEFAULT_DELTA_TIME, Player, Trace, traces_beside};
use tickchart_verify::Verifier;

use crate::corpus::{Disk, charts};

const FRESH: &str = "fresh_0";
const NAMES_PER_CHART: u64 = 3;

fn program(workspace: &Workspace, path: &str) -> Option<Program> {
    workspace.compilation(path)?.program.clone()
}

fn load(program: &Program) -> Chart {
    Chart::from_program(program.clone(), &LoadOptions::default()).unwrap()
}

/// For each trace beside the chart, whether it passes.
fn replay(workspace: &Workspace, path: &str, program: &Program) -> Vec<bool> {
    let passes = |trace: &PathBuf| {
        // A save of the first format knows what is inside a state by keys, which former names do not reach.
        let document =
            workspace.document(trace.to_str()?).filter(|it| !it.text().starts_with("{\"version\":1,\"save\""))?;
        let mut player = Player::new(load(program), DEFAULT_DELTA_TIME).ok()?;
        player.replay(Trace::read(trace, document.text().as_bytes()).ok()?).ok()
    };
    traces_beside(Path::new(path)).unwrap().iter().map(|trace| passes(trace).is_some()).collect()
}

fn has_readable_properties(program: &Program) -> bool {
    program.outline.annotations.is_empty() || {
        let mut verifier = Verifier::new(program.clone(), &LoadOptions::default(), Default::default());
        verifier.read_annotations().is_ok_and(|stated| verifier.no_soft_lock(&stated.goals).is_ok())
    }
}

fn without_former_name(text: &str) -> String {
    let forms = ["@Was \"{}\"\n", "@Was \"{}\" ", " was \"{}\"", "\"{}\", "];
    forms.iter().fold(text.to_owned(), |text, form| text.replace(&form.replace("{}", FRESH), ""))
}

/// A script's statements are known by their text with each variable's oldest name, so `old` stands in for that.
fn without_positions(json: &mut Value, old: &str) {
    match json {
        Value::Object(members) => {
            members.retain(|key, _| key != "location" && !key.starts_with("former_"));
            members.values_mut().for_each(|it| without_positions(it, old));
        }
        Value::Array(items) => items.iter_mut().for_each(|it| without_positions(it, old)),
        Value::String(text) => *text = text.replace(FRESH, old),
        _ => {}
    }
}

fn essence(program: &Program, old: &str) -> Value {
    let mut json = serde_json::to_value(program).unwrap();
    without_positions(&mut json, old);
    json
}

fn difference<'a>(a: &'a str, b: &'a str) -> Option<(&'a str, &'a str)> {
    a.lines().zip(b.lines()).find(|(a, b)| a != b)
}

struct Subject<'a> {
    workspace: Workspace,
    path: &'a str,
    chart: Chart,
    essence: Value,
    passing: Vec<bool>,
    has_readable_properties: bool,
}

impl Subject<'_> {
    /// What kind of outcome the name had, or what went wrong.
    fn try_name(&self, at: TextSize, old: &str, kind: DefinitionKind) -> Result<&'static str, String> {
        let (before, path) = (&self.workspace, self.path);
        let require = |holds: bool, failure: &str| if holds { Ok(()) } else { Err(failure.to_owned()) };
        let Rename { charts, traces, notes } = match rename(before, path, at, FRESH) {
            Err(reason) if reason.contains("meaning of its own") && matches!(old, "deltaT" | "sleepT" | "done") => {
                return Ok("refused: the runtime goes by this name");
            }
            outcome => outcome?,
        };
        let after = before.after(&charts).after(&traces);
        let renamed = program(&after, path).ok_or("it does not compile")?;
        require(has_readable_properties(&renamed) == self.has_readable_properties, "a property is lost")?;
        let is_guess = notes.iter().any(|note| note.contains("the order of the list decided"));
        let passes = replay(&after, path, &renamed) == self.passing;
        require(passes, if is_guess { "a trace fails after a guess" } else { "a trace fails" })?;
        let renamed = load(&renamed);
        let losses = renamed.check_saves(&self.chart).map_err(|error| error.to_string())?;
        let is_told = kind == DefinitionKind::Function && notes.iter().any(|note| note.contains("save"));
        require(losses.is_empty() || is_told, &format!("a save loses {losses:?}"))?;

        let text = after.document(path).unwrap();
        let places = text.text().match_indices(FRESH).map(|(at, _)| TextSize::new(at as u32));
        let at = places.into_iter().find(|at| prepare(&after, path, *at).is_ok()).ok_or("the new name is nowhere")?;
        let undoing = rename(&after, path, at, old)?;
        let back = after.after(&undoing.charts).after(&undoing.traces);
        let restored = program(&back, path).ok_or("renamed back, it does not compile")?;
        let again = load(&restored);
        let fit = [&self.chart, &renamed].iter().all(|saved| again.check_saves(saved).is_ok_and(|it| it.is_empty()));
        require(fit || is_told, "renamed back, a save loses something")?;
        if text.text().contains(&format!("input float {FRESH} was"))
            && !before.document(path).unwrap().text().contains(&format!("float {old}"))
        {
            return Ok("renamed and back: an undeclared input, which gains a declaration");
        }
        for path in charts.keys().chain(traces.keys()).chain(undoing.charts.keys()).chain(undoing.traces.keys()) {
            let [first, last] = [before, &back].map(|it| without_former_name(it.document(path).unwrap().text()));
            require(first == last, &format!("renamed back, {path} differs: {:?}", difference(&first, &last)))?;
        }
        if essence(&restored, old) != self.essence {
            let [first, last] = [&self.essence, &essence(&restored, old)].map(|it| format!("{it:#}"));
            return Err(format!("renamed back, the program differs: {:?}", difference(&first, &last)));
        }
        Ok(if losses.is_empty() { "renamed and back" } else { "renamed and back: an action, whose wait a save loses" })
    }
}

fn try_chart(path: &str, all: &[PathBuf]) -> Vec<Result<&'static str, String>> {
    let mut workspace = Workspace::new(Disk);
    let project = all.iter().filter(|other| other.starts_with(Path::new(path).parent().unwrap()));
    project.for_each(|other| workspace.file_changed(other.to_str().unwrap()));
    let Some(program) = program(&workspace, path) else {
        println!("{path} does not compile");
        return vec![Ok("skipped: a chart that does not compile")];
    };
    let analysis = workspace.analysis(path).unwrap();
    let mut names: Vec<_> = analysis.index.definitions.iter().filter(|it| it.span.file() == FileId(0)).collect();
    // A file without a chart is given one.
    names.retain(|it| it.name != "Declarations");
    let seeds = chosen_seeds(NAMES_PER_CHART);
    fastrand::Rng::with_seed(seeds.start).shuffle(&mut names);
    let subject = Subject {
        path,
        chart: load(&program),
        essence: essence(&program, FRESH),
        passing: replay(&workspace, path, &program),
        has_readable_properties: has_readable_properties(&program),
        workspace,
    };
    let is_example = Path::new(path).parent().is_some_and(|folder| folder.ends_with("examples"));
    assert!(!is_example || (subject.has_readable_properties && !subject.passing.contains(&false)), "{path}");
    let outcomes = names.into_iter().zip(seeds).map(|(it, _)| {
        let outcome = subject.try_name(TextSize::new(it.span.range().start as u32), &it.name, it.kind);
        outcome.map_err(|failure| format!("{path}: {:?} `{}`: {failure}", it.kind, it.name))
    });
    outcomes.collect()
}

#[test]
fn any_name_can_be_renamed_and_renamed_back() {
    let charts = charts();
    let (waiting, outcomes) = (Mutex::new(charts.iter()), Mutex::new(Vec::new()));
    let work = || {
        while let Some(path) = { waiting.lock().unwrap().next() } {
            let found = try_chart(path.to_str().unwrap(), &charts);
            outcomes.lock().unwrap().extend(found);
        }
    };
    std::thread::scope(|scope| drop([scope.spawn(work), scope.spawn(work)]));
    let (mut counts, mut failures) = (BTreeMap::<&str, usize>::new(), Vec::new());
    for outcome in outcomes.into_inner().unwrap() {
        outcome.map_or_else(|failure| failures.push(failure), |kind| *counts.entry(kind).or_default() += 1);
    }
    println!("{} charts: {counts:#?}", charts.len());
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(counts["renamed and back"] * 10 > counts.values().sum::<usize>() * 9);
}
