//! The lens on each property, and the proofs that it starts.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use gen_lsp_types::{CodeLens, Command, MessageType, Position, Range};
use serde_json::json;
use tempfile::TempDir;
use tickchart::{Compilation, LoadOptions, Program};
use tickchart_ide::{Cancellation, Workspace};
use tickchart_verify::{Finding, Mistake, Options, Property, Verdict, Verifier};

use super::client::{self, Answer, Refusal, guarded};
use super::documents::Documents;
use super::inbox::{Event, Inbox};
use super::spawn;
use crate::verify::{place_of, trace_of};

pub const PROVE: &str = "tickchart.prove";
pub const COUNTEREXAMPLE: &str = "tickchart.counterexample";

#[derive(Default)]
pub struct Proofs {
    /// By path.
    charts: BTreeMap<String, Chart>,
    /// For the counterexamples that an editor opens as files.
    folder: Option<TempDir>,
}

#[derive(Default)]
pub struct Update<'a> {
    pub has_changed: bool,
    pub has_lost_proofs: bool,
    /// Why the chart's properties cannot be read.
    pub mistake: Option<&'a Mistake>,
}

/// The properties in one version of a chart.
struct Chart {
    compilation: Arc<Compilation>,
    mistake: Option<Mistake>,
    lenses: Vec<Lens>,
}

struct Lens {
    title: String,
    /// From 0.
    line: u32,
    /// The text of that line.
    source: String,
    proof: Option<Proof>,
}

/// Dropping it ends the search.
#[derive(Default)]
struct Proof {
    result: Arc<OnceLock<Answer<Finding>>>,
    cancellation: Cancellation,
}

impl Drop for Proof {
    fn drop(&mut self) {
        self.cancellation.set(true);
    }
}

/// What `tickchart verify` checks if it is given no options.
fn properties(program: &Program, cancellation: Cancellation) -> Result<(Verifier, Vec<Property>), Mistake> {
    let mut options = Options::default();
    options.cancellation = cancellation;
    let mut verifier = Verifier::new(program.clone(), &LoadOptions::default(), options);
    let mut stated = verifier.read_annotations()?;
    if !stated.goals.is_empty() {
        stated.properties.extend(verifier.no_soft_lock(&stated.goals)?);
    }
    Ok((verifier, stated.properties))
}

fn check(compilation: &Compilation, number: usize, cancellation: Cancellation) -> Answer<Finding> {
    let program = compilation.program.as_ref().ok_or_else(|| Refusal::failed("the chart has errors"))?;
    let (verifier, properties) = properties(program, cancellation).map_err(|it| Refusal::failed(it.message))?;
    Ok(verifier.check(properties.get(number).ok_or_else(no_such_property)?, &mut |_| {}))
}

fn no_such_property() -> Refusal {
    Refusal::failed("the chart has no such property now")
}

impl Chart {
    /// While the chart is broken, the `earlier` lenses stay on their lines, so that the text does not jump.
    fn new(path: &str, text: &str, compilation: Arc<Compilation>, earlier: Vec<Lens>) -> Self {
        let lines = || (0..).zip(text.lines());
        let stated = compilation.program.as_ref().map(|program| {
            let outline = &program.outline;
            if outline.annotations.is_empty() && !outline.states.iter().any(|state| state.is_violation) {
                return Ok(Vec::new());
            }
            let lens = |property: Property| {
                let line = place_of(&property, outline, |file| file == path).line.saturating_sub(1);
                let source = text.lines().nth(line as usize).unwrap_or_default().to_owned();
                Lens { title: property.title, line, source, proof: None }
            };
            Ok(properties(program, Cancellation::default())?.1.into_iter().map(lens).collect())
        });
        let moved = |lens: Lens| {
            let same = lines().filter(|(_, source)| *source == lens.source).map(|(line, _)| line);
            let line = same.min_by_key(|line: &u32| line.abs_diff(lens.line)).unwrap_or(lens.line);
            Lens { line, proof: None, ..lens }
        };
        match stated {
            Some(Ok(lenses)) => Self { compilation, mistake: None, lenses },
            broken => {
                let lenses = earlier.into_iter().map(moved).collect();
                Self { compilation, mistake: broken.and_then(Result::err), lenses }
            }
        }
    }
}

/// The text of a lens.
fn verdict(result: &Answer<Finding>) -> String {
    match result.as_ref().map(|finding| (&finding.verdict, finding.warnings.first())) {
        Ok((Verdict::Holds, None)) => "✓ Holds".to_owned(),
        Ok((Verdict::Holds, Some(warning))) => format!("✓ Holds, but {warning}"),
        Ok((Verdict::Fails(_), _)) => "✗ Fails: open the counterexample".to_owned(),
        Ok((Verdict::Undecided(reason), _)) | Err(Refusal { reason, .. }) => format!("? Undecided: {reason}"),
    }
}

impl Lens {
    fn finding(&self) -> Option<&Finding> {
        self.proof.as_ref()?.result.get()?.as_ref().ok()
    }

    fn counterexample(&self) -> Option<String> {
        let Verdict::Fails(run) = &self.finding()?.verdict else { return None };
        Some(trace_of(run, &self.title))
    }
}

impl Proofs {
    /// Gives up the proofs of an earlier version.
    fn chart(&mut self, workspace: &Workspace, path: &str) -> Option<&mut Chart> {
        let compilation = workspace.compilation(path)?;
        if !self.charts.get(path).is_some_and(|chart| Arc::ptr_eq(&chart.compilation, &compilation)) {
            let document = workspace.document(path)?;
            let earlier = self.charts.remove(path).map(|chart| chart.lenses).unwrap_or_default();
            self.charts.insert(path.to_owned(), Chart::new(path, document.text(), compilation, earlier));
        }
        self.charts.get_mut(path)
    }

    /// Looks at the chart's newest version.
    pub fn update(&mut self, workspace: &Workspace, path: &str) -> Update<'_> {
        let has_proofs = |chart: &Chart| chart.lenses.iter().any(|lens| lens.proof.is_some());
        let earlier = self.charts.get(path).map(|chart| (Arc::clone(&chart.compilation), has_proofs(chart)));
        let Some(chart) = self.chart(workspace, path) else { return Update::default() };
        let replaced = earlier.filter(|(compilation, _)| !Arc::ptr_eq(compilation, &chart.compilation));
        Update {
            has_changed: replaced.is_some(),
            has_lost_proofs: replaced.is_some_and(|(_, had_proofs)| had_proofs),
            mistake: chart.mistake.as_ref(),
        }
    }

    pub fn close(&mut self, path: &str) {
        self.charts.remove(path);
    }

    pub fn lenses(&mut self, documents: &Documents, path: &str) -> Vec<CodeLens> {
        let code_lens = |(number, lens): (usize, &Lens)| {
            let title = match &lens.proof {
                Some(proof) => proof.result.get().map_or_else(|| "Proving…".to_owned(), verdict),
                None => "Prove".to_owned(),
            };
            let has_failed = lens.finding().is_some_and(|finding| matches!(finding.verdict, Verdict::Fails(_)));
            let command = Command {
                title,
                tooltip: lens.finding().map(|finding| format!("Assuming {}", finding.conditions.join("; "))),
                command: if has_failed { COUNTEREXAMPLE } else { PROVE }.to_owned(),
                arguments: Some(vec![json!(documents.uri(path)), json!(number)]),
            };
            let start = Position { line: lens.line, character: 0 };
            CodeLens { range: Range { start, end: start }, command: Some(command), data: None }
        };
        let lenses = self.chart(&documents.workspace, path).map_or(&[][..], |chart| &chart.lenses);
        lenses.iter().enumerate().map(code_lens).collect()
    }

    /// Starts a proof, which ends in [`Event::Proved`]. With `tells`, the user also gets its verdict as a message.
    pub fn prove(
        &mut self,
        workspace: &Workspace,
        path: &str,
        number: usize,
        inbox: &Arc<Inbox>,
        tells: bool,
    ) -> Answer<()> {
        let chart = self.chart(workspace, path).ok_or_else(no_such_property)?;
        if chart.compilation.program.is_none() || chart.mistake.is_some() {
            return Err(Refusal::failed("the chart has mistakes, so nothing can be proved yet"));
        }
        let lens = chart.lenses.get_mut(number).ok_or_else(no_such_property)?;
        if lens.proof.is_some() {
            return Ok(());
        }
        let (proof, compilation, inbox) = (Proof::default(), Arc::clone(&chart.compilation), Arc::clone(inbox));
        let (result, cancellation, title) = (Arc::clone(&proof.result), proof.cancellation.clone(), lens.title.clone());
        let started = spawn(move || {
            let result = result.get_or_init(|| guarded(|| check(&compilation, number, cancellation.clone())));
            if tells && !cancellation.is_set() {
                client::show(MessageType::Info, format_args!("{title}: {}", verdict(result)));
            }
            inbox.push(Event::Proved);
        });
        started.map(|_| lens.proof = Some(proof)).map_err(Refusal::failed)
    }

    /// As a trace in JSON Lines.
    pub fn counterexample(&mut self, workspace: &Workspace, path: &str, number: usize) -> Answer<String> {
        let trace = self.chart(workspace, path).and_then(|chart| chart.lenses.get(number)?.counterexample());
        trace.ok_or_else(|| Refusal::failed("there is no counterexample for the present text; prove it again"))
    }

    /// Puts a counterexample in a file that lasts as long as the server.
    pub fn write(&mut self, path: &str, number: usize, trace: &str) -> std::io::Result<PathBuf> {
        let folder = self.folder.take().map_or_else(|| TempDir::with_prefix("tickchart-"), Ok)?;
        let stem = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
        let file = self.folder.insert(folder).path().join(format!("{stem}-{}.jsonl", number + 1));
        fs::write(&file, trace).map(|()| file)
    }
}
