//! Searches with more and more detail until there is a verdict.

use tickchart_program::{BinaryOp, Expr, Program, RegisterId, Role, Stmt, Type, UnaryOp};

use crate::instrumented::{Instrumented, Observed};
use crate::machine::code::Code;
use crate::model::slice::{Cause, Detail, Slice, TRIED_AT_MOST};
use crate::model::{Channel, Draws, Model};
use crate::replay::{Counterexample, Replay};
use crate::search::automaton::Automaton;
use crate::search::soft_lock::SoftLockOutcome;
use crate::search::{Budget, Explorer, Path, Stop, invariant, lasso, soft_lock};
use crate::statements::joined;
use crate::{Place, Verdict, Verifier};

/// The values that a sampled search tries wherever a proof had to guess. With none it takes no such tick.
const SAMPLES: [usize; 5] = [0, 1, 2, 3, 7];
const TICKS_PER_SAMPLING: u64 = 1 << 20;

pub enum Question {
    Invariant(Expr),
    Run(Automaton),
    /// Whether the condition can always still come true.
    Goal(Expr),
}

/// One question being decided.
pub struct Decider<'a, 'e> {
    pub verifier: &'a Verifier,
    pub instrumented: &'a Instrumented,
    pub budget: &'a mut Budget<'e>,
    /// What the last search took for granted.
    pub conditions: Vec<String>,
}

/// What one search has found.
struct Round {
    outcome: Result<Option<SoftLockOutcome>, Stop>,
    needed_caps: Vec<(RegisterId, f64)>,
    most_varied: Option<(RegisterId, usize)>,
    /// The counterexample, which may rest on guesses.
    path: Option<Path>,
}

impl Round {
    fn causes(&self) -> &[Cause] {
        match &self.outcome {
            Ok(Some(SoftLockOutcome { causes, .. })) | Err(Stop::Branching(causes)) => causes,
            _ => &[],
        }
    }

    fn refine(&self, model: &Model, detail: &mut Detail) -> bool {
        let needed_cap = |clock| self.needed_caps.iter().find(|cap| cap.0 == clock).map_or(0.0, |cap| cap.1);
        detail.refine(model, self.causes(), needed_cap)
    }
}

impl Decider<'_, '_> {
    pub fn decide(&mut self, question: &Question) -> Verdict {
        if joins_in_init(&self.verifier.program) {
            return Verdict::Undecided("a start value is a joined string, which a search does not work out".to_owned());
        }
        let conditions = match question {
            Question::Invariant(condition) | Question::Goal(condition) => std::slice::from_ref(condition),
            Question::Run(automaton) => &automaton.conditions[..],
        };
        let assumed: Vec<_> =
            self.verifier.assumptions.iter().chain(&self.verifier.has_room).map(|it| it.1.clone()).collect();
        let observed = self.instrumented.observe(&[&[joined(BinaryOp::And, &assumed)], conditions].concat());
        let model = Model::new(&observed, &self.verifier.host, Draws::Free);
        let routing = self.verifier.routing.iter().copied().map(Expr::Read);
        let followed: Vec<_> = conditions.iter().cloned().chain(routing).collect();
        let mut detail = Detail::new(&model, &followed, self.verifier.options.follows_everything);
        let (mut certain, mut trap) = (None, None);
        let round = loop {
            let mut round = self.search(question, &model, &detail);
            match &mut round.outcome {
                Ok(None) => return Verdict::Holds,
                Ok(Some(found)) => {
                    certain = found.certain.take().or(certain);
                    trap = found.trap.take().or(trap);
                }
                Err(_) => {}
            }
            if certain.as_ref().is_some_and(|(_, is_shortest)| *is_shortest) || !round.refine(&model, &mut detail) {
                break round;
            }
        };
        if let Some((path, is_shortest)) = certain {
            return match self.confirm(&observed, &model, &path, is_shortest) {
                Ok(counterexample) => Verdict::Fails(counterexample),
                Err(cause) => Verdict::Undecided(format!("a counterexample did not replay on the runtime: {cause}")),
            };
        }
        let conditions = self.conditions.clone();
        let found = match (question, trap) {
            (Question::Goal(_), Some(trap)) => match self.decide(&Question::Invariant(trap.unary(UnaryOp::Not))) {
                Verdict::Fails(counterexample) => Some(Counterexample { is_shortest: false, ..counterexample }),
                _ => None,
            },
            (Question::Goal(_), None) => None,
            _ => self.sample(question, &observed, &model, detail, round.path.as_ref()),
        };
        self.conditions = conditions;
        found.map_or_else(|| Verdict::Undecided(self.reason(question, &model, &round)), Verdict::Fails)
    }

    fn search(&mut self, question: &Question, model: &Model, detail: &Detail) -> Round {
        let slice = Slice::new(model, detail);
        let code = Code::new(model, &slice);
        self.conditions = self.verifier.conditions_of_search(model, &slice, &code);
        let trusts_guards = self.verifier.trusts_guards;
        let mut explorer = Explorer::new(model, &code, detail, self.budget);
        let (outcome, path) = match question {
            Question::Invariant(_) => of_path(invariant::search(&mut explorer)),
            Question::Run(automaton) => of_path(lasso::search(&mut explorer, automaton.clone())),
            Question::Goal(_) => {
                (soft_lock::search(&mut explorer, |cause| trusts_guards && matches!(cause, Cause::Free(_))), None)
            }
        };
        Round { outcome, path, needed_caps: explorer.needed_caps(), most_varied: explorer.most_varied() }
    }

    fn confirm(
        &self,
        observed: &Observed,
        model: &Model,
        path: &Path,
        is_shortest: bool,
    ) -> Result<Counterexample, String> {
        let options = &self.verifier.load_options;
        Replay { program: &self.verifier.program, options, observed, model }.confirm(path, is_shortest)
    }

    /// Looks for a real counterexample where the proof has found one that rests on guesses, or has run out of room.
    fn sample(
        &mut self,
        question: &Question,
        observed: &Observed,
        model: &Model,
        mut detail: Detail,
        guessed: Option<&Path>,
    ) -> Option<Counterexample> {
        // The runtime can confirm a few ticks, but not that a loop goes on for ever.
        let finite = guessed.filter(|path| path.loop_start.is_none());
        if let Some(counterexample) = finite.and_then(|path| self.confirm(observed, model, path, true).ok()) {
            return Some(counterexample);
        }
        let (seeded, most_ticks) = (Model::new(observed, &self.verifier.host, Draws::Seeded), self.budget.most_ticks);
        let found = SAMPLES.into_iter().find_map(|samples| {
            let model = if samples == 0 { model } else { &seeded };
            detail.samples = Some(samples);
            self.budget.most_ticks = self.budget.progress.ticks + TICKS_PER_SAMPLING.min(most_ticks / 16);
            loop {
                let round = self.search(question, model, &detail);
                if !round.refine(model, &mut detail) {
                    let path = round.path?;
                    let is_shortest = finite.is_some_and(|guessed| guessed.steps.len() == path.steps.len());
                    return self
                        .confirm(observed, model, &path, is_shortest)
                        .ok()
                        .filter(|_| path.guesses().is_empty());
                }
            }
        });
        self.budget.most_ticks = most_ticks;
        found
    }

    fn reason(&self, question: &Question, model: &Model, round: &Round) -> String {
        let states = self.budget.progress.states;
        let mut reason = match &round.outcome {
            Err(Stop::Memory) => {
                format!("{states} states have filled the memory cap of {} MiB (--memory)", self.budget.memory >> 20)
            }
            Err(Stop::Ticks) if self.budget.cancellation.is_set() => return "the search was cancelled".to_owned(),
            Err(Stop::Ticks) => {
                format!("the search has run its {} ticks (--max-ticks), with {states} states", self.budget.most_ticks)
            }
            Err(Stop::Formula) => return "the formula can fail in too many ways; split it".to_owned(),
            Err(Stop::Branching(_)) => {
                "one tick can go in millions of ways; narrow the inputs with --range or --assume".to_owned()
            }
            Ok(_) => {
                let Some(cause) = round.causes().last() else {
                    return "the assumptions leave some state with no next tick, so its future is open; assume only things about inputs".to_owned();
                };
                return explain(model, *cause, matches!(question, Question::Goal(_)));
            }
        };
        if let Some((register, count)) = round.most_varied {
            reason += &format!(
                "; `{}` has had the most values, {count}; {}",
                model.name_of(register),
                bounding(model, register)
            );
        }
        reason
    }
}

/// A search starts from one known instance, so there it cannot take a joined string to be any.
fn joins_in_init(program: &Program) -> bool {
    let (bodies, mut joins): (Vec<_>, _) = (program.routines.iter().map(|routine| &routine.body).collect(), false);
    for (body, is_reached) in bodies.iter().zip(Stmt::reachable(&bodies, [program.entry_points.init])) {
        Stmt::visit_all(body, &mut |statement| joins |= is_reached && matches!(statement, Stmt::Join { .. }));
    }
    joins
}

/// A path without guesses is certain, and a shortest one too, since the model has all runs of the chart.
fn of_path(found: Result<Option<Path>, Stop>) -> (Result<Option<SoftLockOutcome>, Stop>, Option<Path>) {
    let path = match found {
        Ok(Some(path)) => path,
        other => return (other.map(|_| None), None),
    };
    let causes = path.guesses();
    let certain = causes.is_empty().then(|| (path.clone(), true));
    (Ok(Some(SoftLockOutcome { causes, certain, trap: None })), Some(path))
}

fn bounding(model: &Model, register: RegisterId) -> String {
    match model.registers[register.index()].role {
        Role::Clock => "a larger --dt gives it fewer".to_owned(),
        _ => format!("bound it with --range {}=LOW..HIGH", model.name_of(register)),
    }
}

fn explain(model: &Model, cause: Cause, is_about_goal: bool) -> String {
    match cause {
        Cause::Free(source) | Cause::Untried(source) => {
            let source = &model.sources[source as usize];
            let name = &source.name;
            let remedy = match (&source.channel, source.range.scale.ty) {
                _ if is_about_goal => "if such a test can always go either way, say so with --free-guards".to_owned(),
                (Channel::Draw(_) | Channel::Seed, _) => "compare it with a constant".to_owned(),
                (_, Type::Int) => {
                    format!("give it at most {TRIED_AT_MOST} values with --range {name}=LOW..HIGH or `@AssumeRange`")
                }
                (_, Type::Float) => {
                    format!(
                        "narrow it with --range {name}=LOW..HIGH or `@AssumeRange`, or make the test's result an input"
                    )
                }
                _ => "make the test's result an input".to_owned(),
            };
            format!(
                "it turns on a test of a value that comes from `{name}`, which has too many values to try; {remedy}"
            )
        }
        Cause::Joined(fault) => {
            let place = Place::of(&model.program.outline, model.program.faults[fault.index()].location);
            format!("it turns on the string that is joined at {place}, which is not worked out; test its parts")
        }
        Cause::Unbounded(register) | Cause::Capped(register) | Cause::Widened(register) | Cause::Dropped(register) => {
            let remedy = match model.registers[register.index()].role {
                Role::Clock => "compare it only with fixed times, or give a larger --dt".to_owned(),
                _ => bounding(model, register),
            };
            format!(
                "it turns on `{}`, which takes more values than a search can tell apart; {remedy}",
                model.name_of(register)
            )
        }
    }
}
