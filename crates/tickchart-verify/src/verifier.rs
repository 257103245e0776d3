//! Properties and their verdicts.

use tickchart::LoadOptions;
use tickchart_compiler::Cancellation;
use tickchart_program::{BinaryOp, Expr, Mark, Precision, Program, RegisterId, StateId, UnaryOp};

use crate::actors::{Actor, Actors};
use crate::conditions::NO_INTERFERENCE;
use crate::decide::{Decider, Question};
use crate::formula::{Formula, Parsed, find_state, parse};
use crate::instrumented::{Instrumented, Occurrence};
use crate::model::Host;
use crate::search::Budget;
use crate::search::automaton::Automaton;
use crate::statements::joined;
use crate::{Counterexample, Mistake, Place, Text};

/// A check that only yields a warning, or is one of many, gets this share of the ticks.
pub(crate) const SMALL_SHARE: u64 = 32;

/// What a search for a warning may take even after the quickest proof.
const TICKS_FOR_WARNINGS: u64 = 1 << 15;

/// How to verify. Start from [`default`](Self::default) and set the fields that differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The delta time of every tick. Default 1/60.
    pub delta_time: f64,
    /// The most sends in one tick of one signal, or to the one queue of an SCXML chart. Default 1.
    pub sends_per_tick: u32,
    /// The bytes that a search may fill. Default 1 GiB.
    pub memory: usize,
    /// The ticks that the searches for one property may run. Default 100 million.
    pub max_ticks: u64,
    /// For tests and measurements: follows every value that can influence the property from the first search on.
    pub follows_everything: bool,
    /// Once this is set, from any thread, a search soon ends undecided.
    pub cancellation: Cancellation,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            delta_time: tickchart_trace::DEFAULT_DELTA_TIME,
            sends_per_tick: 1,
            memory: 1 << 30,
            max_ticks: 100_000_000,
            follows_everything: false,
            cancellation: Cancellation::default(),
        }
    }
}

/// How far a check has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// The states of the latest search.
    pub states: u64,
    /// The ticks of all searches so far.
    pub ticks: u64,
    /// The memory of the latest search.
    pub bytes: usize,
}

/// The answer to a question.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// A complete search has found nothing against it.
    Holds,
    /// The runtime has replayed a run that breaks it.
    Fails(Counterexample),
    /// Neither; the text says why, and what would help.
    Undecided(String),
}

/// A verdict with its small print.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The verdict.
    pub verdict: Verdict,
    /// What it takes for granted, such as the delta time.
    pub conditions: Vec<String>,
    /// Why a property that holds may mean less than it seems to.
    pub warnings: Vec<String>,
    /// The work that it took.
    pub progress: Progress,
}

/// Something to check, made by a [`Verifier`] and only for that one.
pub struct Property {
    /// For people.
    pub title: String,
    /// Where it is stated.
    pub place: Place,
    pub(crate) claim: Claim,
    pub(crate) premises: Vec<(String, Expr)>,
}

pub(crate) enum Claim {
    Invariant(Expr),
    Temporal(Formula),
    Reachable(Expr),
    Unsupported(&'static str),
}

/// A chart, and what is assumed of its host.
pub struct Verifier {
    pub(crate) program: Program,
    pub(crate) load_options: LoadOptions,
    pub(crate) options: Options,
    pub(crate) instrumented: Instrumented,
    pub(crate) host: Host,
    /// Each with its text.
    pub(crate) assumptions: Vec<(String, Expr)>,
    pub(crate) fairness: Vec<(String, Expr)>,
    pub(crate) trusts_guards: bool,
    /// If the program is made of several charts: those, and what that takes for granted.
    pub(crate) actors: Vec<Actor>,
    pub(crate) actor_conditions: Vec<String>,
    pub(crate) has_room: Option<(String, Expr)>,
    /// See [`Actors::routing`].
    pub(crate) routing: Vec<RegisterId>,
}

impl Verifier {
    /// `program` must be valid.
    pub fn new(mut program: Program, load_options: &LoadOptions, options: Options) -> Self {
        if load_options.single_precision {
            program.precision = Precision::Single;
        }
        program.steady_clocks();
        let Options { delta_time, sends_per_tick, .. } = options;
        Self {
            host: Host {
                delta_time,
                sends_per_tick,
                loop_fuel: load_options.loop_fuel.min(i32::MAX as u32),
                ..Host::default()
            },
            instrumented: Instrumented::new(program.clone()),
            load_options: load_options.clone(),
            assumptions: Vec::new(),
            fairness: Vec::new(),
            trusts_guards: false,
            actors: Vec::new(),
            actor_conditions: Vec::new(),
            has_room: None,
            routing: Vec::new(),
            program,
            options,
        }
    }

    /// For several actors. The game sends each signal at most once in a tick, whatever `options` say.
    pub fn of_actors(actors: Actors, load_options: &LoadOptions, options: Options) -> Self {
        let routing = actors.routing();
        let Actors { program, members, conditions, has_room } = actors;
        let verifier = Self::new(program, load_options, Options { sends_per_tick: 1, ..options });
        Self { actors: members, actor_conditions: conditions, has_room, routing, ..verifier }
    }

    /// The chart.
    pub fn program(&self) -> &Program {
        &self.program
    }

    pub(crate) fn condition(&mut self, text: &Text, otherwise: &str) -> Result<(Expr, Vec<(String, Expr)>), Mistake> {
        match parse(text, &mut self.instrumented)? {
            Parsed { formula: Formula::Now(condition), premises } => Ok((condition, premises)),
            _ => Err(text.wrong(format!("this speaks of several ticks; {otherwise}"))),
        }
    }

    /// That a condition holds at the end of every tick.
    pub fn invariant(&mut self, text: &Text) -> Result<Property, Mistake> {
        let (condition, premises) = self.condition(text, "state it with --ltl or `@LTL`")?;
        Ok(Property {
            title: text.text.clone(),
            place: text.place.clone(),
            claim: Claim::Invariant(condition),
            premises,
        })
    }

    /// That a formula of linear temporal logic holds of every fair run.
    pub fn ltl(&mut self, text: &Text) -> Result<Property, Mistake> {
        let Parsed { formula, premises } = parse(text, &mut self.instrumented)?;
        Ok(Property { title: text.text.clone(), place: text.place.clone(), claim: Claim::Temporal(formula), premises })
    }

    /// That the chart can always still reach one of the `goals`, each a state's name or a condition. Without any, the
    /// goal is its end; `None` if it has no way to finish.
    pub fn no_soft_lock(&mut self, goals: &[Text]) -> Result<Option<Property>, Mistake> {
        let (mut names, mut conditions) = (Vec::new(), Vec::new());
        for goal in goals {
            let name = goal.text.trim();
            let is_state = find_state(&self.program, &self.instrumented.qualified(name)).ok();
            conditions.push(match is_state.filter(|state| !self.program.outline.states[state.index()].is_connector) {
                Some(state) => joined(BinaryOp::Or, &[self.instrumented.is_in(state), self.entered(state)]),
                None => self.condition(goal, "a goal is a state or a condition")?.0,
            });
            names.push(format!("`{name}`"));
        }
        let outline = &self.program.outline;
        let has_end = |states: &[StateId]| states.iter().any(|state| outline.states[state.index()].is_final);
        let can_finish = |root: StateId| {
            let regions = || outline.states[root.index()].regions.iter().map(|it| &outline.regions[it.index()]);
            regions().any(|region| has_end(&region.states))
                && regions().all(|region| region.is_final || has_end(&region.states))
        };
        let all_can_finish = !self.actors.is_empty() && self.actors.iter().all(|actor| can_finish(actor.root));
        if goals.is_empty() && (can_finish(StateId::ROOT) || all_can_finish) {
            conditions.push(self.instrumented.is_finished());
            names.push("its end".to_owned());
        }
        Ok((!conditions.is_empty()).then(|| Property {
            title: format!("the chart can always still reach {}", names.join(" or ")),
            place: goals
                .first()
                .map_or_else(|| Place::of(outline, outline.states[0].location), |goal| goal.place.clone()),
            claim: Claim::Reachable(joined(BinaryOp::Or, &conditions)),
            premises: Vec::new(),
        }))
    }

    pub(crate) fn entered(&mut self, state: StateId) -> Expr {
        self.instrumented.happened(Occurrence::Mark(Mark::Entered(state)))
    }

    /// Decides a property. `report` hears of its progress many times a second.
    pub fn check(&self, property: &Property, report: &mut dyn FnMut(&Progress)) -> Finding {
        let fair: Vec<_> = self.fairness.iter().map(|fair| fair.1.clone()).collect();
        let over_runs = |formula| Automaton::new(formula, &fair).map(Question::Run);
        let question = match &property.claim {
            Claim::Invariant(condition) => Some(Question::Invariant(condition.clone())),
            Claim::Temporal(Formula::Always(inner))
                if fair.is_empty()
                    && let Formula::Now(condition) = &**inner =>
            {
                Some(Question::Invariant(condition.clone()))
            }
            Claim::Temporal(formula) => over_runs(formula),
            Claim::Reachable(goal) => Some(Question::Goal(goal.clone())),
            Claim::Unsupported(reason) => return Finding::undecided(reason),
        };
        let Some(question) = question else { return Finding::undecided("the formula is too large; split it") };
        let mut finding = self.ask(&self.instrumented, &question, self.options.max_ticks, report);
        if !matches!(finding.verdict, Verdict::Holds) {
            return finding;
        }

        // In a large chart, showing that a premise can come true may be far harder than the proof was.
        let most_ticks = (self.options.max_ticks / SMALL_SHARE).min(TICKS_FOR_WARNINGS + 4 * finding.progress.ticks);
        let mut holds = |question: Question| {
            matches!(self.ask(&self.instrumented, &question, most_ticks, report).verdict, Verdict::Holds)
        };
        let never = Formula::Now(Expr::bool(false));
        if (!self.assumptions.is_empty() || self.has_room.is_some()) && holds(Question::Invariant(Expr::bool(false))) {
            finding.warnings.push("no first tick meets the assumptions, so everything holds".to_owned());
        } else if matches!(question, Question::Run(_)) && !fair.is_empty() && over_runs(&never).is_some_and(&mut holds)
        {
            finding.warnings.push("no run is fair, so every formula holds".to_owned());
        } else {
            let unmet = property
                .premises
                .iter()
                .filter(|(_, premise)| holds(Question::Invariant(premise.clone().unary(UnaryOp::Not))));
            finding
                .warnings
                .extend(unmet.map(|(text, _)| format!("the premise `{text}` is never true, so it asks for nothing")));
        }
        finding
    }

    pub(crate) fn ask(
        &self,
        instrumented: &Instrumented,
        question: &Question,
        most_ticks: u64,
        report: &mut dyn FnMut(&Progress),
    ) -> Finding {
        let (memory, cancellation) = (self.options.memory, &self.options.cancellation);
        let mut budget = Budget { memory, most_ticks, cancellation, progress: Progress::default(), report };
        let mut decider = Decider { verifier: self, instrumented, budget: &mut budget, conditions: Vec::new() };
        let verdict = decider.decide(question);
        let mut conditions = self.standing_conditions();
        conditions.extend(decider.conditions);
        match question {
            Question::Run(_) => {
                conditions.extend(self.fairness.iter().map(|fair| format!("`{}` again and again", fair.0)))
            }
            Question::Goal(_) if self.trusts_guards => {
                conditions.push("guards on computed values going either way".to_owned())
            }
            _ => {}
        }
        conditions.push(NO_INTERFERENCE.to_owned());
        Finding { verdict, conditions, warnings: Vec::new(), progress: budget.progress }
    }
}

impl Finding {
    fn undecided(reason: &str) -> Self {
        let verdict = Verdict::Undecided(reason.to_owned());
        Self { verdict, conditions: Vec::new(), warnings: Vec::new(), progress: Progress::default() }
    }
}
