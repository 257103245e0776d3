//! `tickchart verify`.

use std::fs;
use std::path::PathBuf;

use serde_json::Value as Json;
use tickchart::program::{Outline, Program};
use tickchart_trace::defines_beside;
use tickchart_verify::{Counterexample, Mistake, Place, Property, Stated, Target, Text, Verdict, Verifier};

use crate::failure::{Failure, Outcome, cannot_write, complain, print};
use crate::linking::Linking;
use crate::load::{Compiling, parse_delta_time, path_ending_in};
use crate::searching::{Searching, counted, with_progress};

const UNDECIDED: u8 = 3;

/// A longer counterexample is shown without its middle.
const SHOWN_ROWS: usize = 30;

const EXAMPLES: &str = r#"Examples:
  tickchart verify elevator.sctx --invariant 'in(Moving) -> !doorsOpen'
  tickchart verify door.sctx --ltl 'G(in(Opening) -> F in(Open))' --trace broken.jsonl
  tickchart verify quest.sctx --goal Rewarded
  tickchart verify guard.sctx
  tickchart verify squad.sctx enemy.sctx enemy.sctx --link squad=Squad

Without a property, it checks those in the chart. If there are none, it makes a survey.

Exit status:
  0  all hold
  1  one fails, or the chart or a formula has an error
  2  bad usage, or a file cannot be read or written
  3  none fails, and one is undecided"#;

/// Prove properties, or find the inputs that break them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Verify {
    /// A source file or a .tick file; several are actors that message each other
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// A condition that must hold at the end of every tick
    #[arg(long, value_name = "CONDITION", allow_hyphen_values = true)]
    invariant: Vec<String>,
    /// A formula with G, F, X, U and R that must hold of every run
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    ltl: Vec<String>,
    /// A state or a condition; one of the goals must always stay within reach
    #[arg(long, value_name = "GOAL", allow_hyphen_values = true)]
    goal: Vec<String>,
    /// Also look for states and transitions that are never reached, faults that are, and soft-locks
    #[arg(long)]
    survey: bool,
    /// Write the first counterexample to this file
    #[arg(long, value_name = "OUT.jsonl", value_parser = path_ending_in("jsonl"))]
    trace: Option<PathBuf>,
    /// Judge formulas only on runs in which this condition is true again and again
    #[arg(long, value_name = "CONDITION", allow_hyphen_values = true)]
    fair: Vec<String>,
    /// For soft-locks, assume that a guard on a value computed from inputs can always go either way
    #[arg(long)]
    free_guards: bool,
    /// The delta time of every tick [default: 1/60]
    #[arg(long, value_name = "SECONDS", value_parser = parse_delta_time, allow_negative_numbers = true)]
    #[arg(default_value_t = tickchart_trace::DEFAULT_DELTA_TIME, hide_default_value = true)]
    dt: f64,
    #[command(flatten)]
    searching: Searching,
    #[command(flatten)]
    compiling: Compiling,
    #[command(flatten)]
    linking: Linking,
}

impl From<Mistake> for Failure {
    fn from(mistake: Mistake) -> Self {
        Self::Content(mistake.to_string())
    }
}

/// Prints the verdicts and keeps the score.
struct Tally<'a> {
    command: &'a Verify,
    has_failed: bool,
    has_trace: bool,
    is_undecided: bool,
}

impl Verify {
    fn verifier(&mut self) -> Outcome<(Verifier, Stated)> {
        let (defines, mut charts) = (self.compiling.defines.clone(), Vec::<Program>::new());
        let outputs: Vec<_> = self.trace.iter().chain(&self.linking.linked).map(PathBuf::as_path).collect();
        for (index, file) in self.files.iter().enumerate() {
            self.compiling.defines = [defines_beside(file)?, defines.clone()].concat();
            let earlier = self.files[..index].iter().position(|other| other == file);
            charts
                .push(earlier.map_or_else(|| self.compiling.program_for(file, &outputs), |it| Ok(charts[it].clone()))?);
        }
        if charts.len() == 1 && !self.linking.is_asked_for() {
            return self.searching.verifier(charts.remove(0), &self.compiling, self.dt);
        }
        let actors = self.linking.actors(&charts, self.trace.is_some())?;
        self.searching.verifier_of_actors(actors, &self.compiling, self.dt)
    }

    pub fn execute(mut self) -> Outcome {
        let (mut verifier, mut stated) = self.verifier()?;
        self.fair.iter().try_for_each(|text| verifier.fair(&Text::new("--fair", text)))?;
        if self.free_guards {
            verifier.assume_free_guards();
        }
        if !(self.invariant.is_empty() && self.ltl.is_empty() && self.goal.is_empty()) {
            stated.properties.clear();
            stated.goals = self.goal.iter().map(|text| Text::new("--goal", text)).collect();
            for text in &self.invariant {
                stated.properties.push(verifier.invariant(&Text::new("--invariant", text))?);
            }
            for text in &self.ltl {
                stated.properties.push(verifier.ltl(&Text::new("--ltl", text))?);
            }
        }
        let surveys = self.survey || stated.properties.is_empty() && stated.goals.is_empty();
        let soft_lock = if surveys || !stated.goals.is_empty() { verifier.no_soft_lock(&stated.goals)? } else { None };

        let mut tally = Tally { command: &self, has_failed: false, has_trace: false, is_undecided: false };
        stated.properties.iter().chain(&soft_lock).try_for_each(|property| tally.check(&verifier, property))?;
        if surveys {
            tally.survey(&verifier)?;
            if soft_lock.is_none() {
                say("The chart has no end, so there is no search for soft-locks; name a state with --goal.")?;
            }
        }
        match (tally.has_failed, tally.is_undecided) {
            (false, false) => Ok(()),
            (has_failed, _) => Err(Failure::Reported(if has_failed { 1 } else { UNDECIDED })),
        }
    }
}

/// A reader that has had enough must not turn a failure into exit status 0.
fn say(line: impl std::fmt::Display) -> Outcome {
    print(line).or_else(|failure| if matches!(failure, Failure::Reported(0)) { Ok(()) } else { Err(failure) })
}

fn assuming(conditions: &[String]) -> String {
    if conditions.is_empty() { String::new() } else { format!("; assuming {}", conditions.join("; ")) }
}

/// Where a property is stated, or the chart's name if that is not in a file that `is_shown`.
pub fn place_of(property: &Property, outline: &Outline, is_shown: impl Fn(&str) -> bool) -> Place {
    if is_shown(&property.place.file) {
        return property.place.clone();
    }
    let location = outline.states[0].location;
    Place { file: outline.files[location.file.index()].clone(), line: location.line, column: location.column }
}

/// The counterexample to the property with this title, as a `.jsonl` file.
pub fn trace_of(run: &Counterexample, title: &str) -> String {
    run.to_trace(&format!("{}{title}", tickchart_trace::Notes::PROPERTY))
}

impl Tally<'_> {
    fn check(&mut self, verifier: &Verifier, property: &Property) -> Outcome {
        let finding = with_progress(&property.title, |report| verifier.check(property, report));
        let (title, assuming, outline) = (&property.title, assuming(&finding.conditions), &verifier.program().outline);
        let place = place_of(property, outline, |file| outline.files.iter().any(|it| it == file));
        match &finding.verdict {
            Verdict::Holds => {
                say(format_args!("holds: {title}\n  {}{assuming}", counted(finding.progress.states, "state")))?
            }
            Verdict::Fails(run) => self.fail(&place, title, &assuming, run)?,
            Verdict::Undecided(reason) => {
                self.is_undecided = true;
                say(format_args!("undecided: {title}\n  {reason}"))?;
                finding.conditions.first().map_or(Ok(()), |_| say(format_args!("  {}", &assuming[2..])))?;
            }
        }
        finding.warnings.iter().for_each(|warning| complain(format_args!("{place}: warning: {warning}")));
        Ok(())
    }

    fn fail(&mut self, place: &Place, title: &str, assuming: &str, run: &Counterexample) -> Outcome {
        self.has_failed = true;
        let length = match (run.loop_start, run.is_shortest) {
            (Some(start), _) => {
                format!("{}, then a loop of {}", counted(start as u64, "tick"), run.ticks.len() - start)
            }
            (None, true) => format!("a shortest run takes {}", counted(run.ticks.len() as u64, "tick")),
            (None, false) => format!("a run of {}, perhaps not the shortest", counted(run.ticks.len() as u64, "tick")),
        };
        say(format_args!("fails: {title}\n  {length}{assuming}\n{}", table(run)))?;
        complain(format_args!("{place}: error: this does not hold: {title}"));
        if let Some(path) = self.command.trace.as_ref().filter(|_| !self.has_trace) {
            self.has_trace = true;
            fs::write(path, trace_of(run, title)).map_err(|error| cannot_write(path, error))?;
            say(format_args!(
                "  to watch it: tickchart studio {} --trace {}",
                self.command.linking.linked.as_ref().unwrap_or(&self.command.files[0]).display(),
                path.display()
            ))?;
        }
        Ok(())
    }

    fn survey(&mut self, verifier: &Verifier) -> Outcome {
        let (program, targets) = (verifier.program(), Target::all(verifier.program()));
        let survey = with_progress("the survey", |report| verifier.survey(&targets, report));
        let (assuming, is_fault) = (assuming(&survey.conditions), |target: &Target| matches!(target, Target::Fault(_)));
        let (faults, parts) = targets.iter().partition::<Vec<Target>, _>(|target| is_fault(target));
        let is_open = |target: &Target| survey.undecided.iter().any(|open| open.0 == *target);

        let never: Vec<_> = survey.unreachable.iter().filter(|target| !is_fault(target)).collect();
        if !never.is_empty() {
            self.has_failed = true;
            say(format_args!(
                "fails: every state and transition can be reached\n  {} of {} cannot{assuming}",
                never.len(),
                parts.len()
            ))?;
        } else if !parts.iter().any(is_open) {
            say(format_args!("holds: every state and transition can be reached\n  {} in all{assuming}", parts.len()))?;
        }
        for target in never {
            complain(format_args!(
                "{}: error: {} can never be reached",
                target.place(program),
                target.describe(program)
            ));
        }
        for (target, run) in survey.runs.iter().filter(|run| is_fault(&run.0)) {
            self.fail(
                &target.place(program),
                &format!("{} is never raised", target.describe(program)),
                &assuming,
                run,
            )?;
        }
        if faults.iter().all(|fault| survey.unreachable.contains(fault)) {
            say(format_args!(
                "holds: no fault is ever raised\n  {} could raise one{assuming}",
                counted(faults.len() as u64, "place")
            ))?;
        }
        for (target, reason) in &survey.undecided {
            self.is_undecided = true;
            say(format_args!(
                "undecided: whether {} at {} can be reached\n  {reason}",
                target.describe(program),
                target.place(program)
            ))?;
        }
        Ok(())
    }
}

fn inputs(tick: &Json) -> String {
    let fields = |key: &str| tick[key].as_object().into_iter().flatten();
    let set = fields("set").map(|(name, value)| format!("{name} = {value}"));
    let sent = tick["send"].as_array().into_iter().flatten().map(|send| match send.as_str() {
        Some(name) => name.to_owned(),
        None => format!("{}({})", send["name"].as_str().unwrap_or_default(), send["data"]),
    });
    let answered = fields("returns").map(|(name, values)| format!("{name}() gives {values}"));
    let seeded = tick.get("seed").map(|seed| format!("seed {seed}"));
    let started = tick.get("start").map(|_| "start, with no tick".to_owned());
    set.chain(sent).chain(answered).chain(seeded).chain(started).collect::<Vec<_>>().join(", ")
}

/// A row for each stretch of ticks with the same inputs and states.
fn table(run: &Counterexample) -> String {
    let active = |tick: &Json| {
        let names = tick["expect"]["active"].as_array().into_iter().flatten().filter_map(Json::as_str);
        names.collect::<Vec<_>>().join(", ")
    };
    let ticks: Vec<_> = run.ticks.iter().map(|tick| (inputs(tick), active(tick))).enumerate().collect();
    let mut rows = vec![["tick", "active after it", "inputs"].map(str::to_owned)];
    for stretch in ticks.chunk_by(|a, b| a.1 == b.1 && run.loop_start != Some(b.0)) {
        let ((first, (inputs, active)), last) = (&stretch[0], stretch[stretch.len() - 1].0);
        if run.loop_start == Some(*first) {
            rows.push(["loop:", "", ""].map(str::to_owned));
        }
        let ticks = if *first == last { first.to_string() } else { format!("{first}-{last}") };
        rows.push([ticks, active.clone(), inputs.clone()]);
    }
    if rows.len() > SHOWN_ROWS {
        rows.splice(SHOWN_ROWS / 2..rows.len() - SHOWN_ROWS / 2, [["…", "", ""].map(str::to_owned)]);
    }
    let [ticks, states] = [0, 1].map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |[tick, active, inputs]: &[String; 3]| {
        format!("  {tick:ticks$}  {active:states$}  {inputs}").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
