//! A program under construction, for the front ends whose code needs no scheduling: statechart XML, `.fsm` and
//! `.behavior`.

pub mod siblings;
mod state_stack;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
pub use state_stack::StateStack;
use tickchart_program::{
    Block, Delivery, EntryPoints, Expr, FaultId, FaultKind, FaultSite, FileId, Identity, Inbox, Mark, Owner, Phase,
    Probe, ProbeId, ProbeKind, Program, Region, RegionId, Register, RegisterId, Role, Signal, State, StateId, Stmt,
    Transition, TransitionId, Type, Variable, VariableKind,
};

use crate::builder::Builder;
use crate::report::Report;
use crate::{Diagnostic, Sources, Span, fold, suggest};

/// Characters of source text that a label or a message repeats.
const QUOTE_LENGTH: usize = 120;

/// The enumeration that names the events in queues.
pub const EVENT_NAMES: &str = "#event";

pub struct Draft<'a> {
    pub builder: Builder,
    pub sources: &'a Sources,
    /// Where the chart as a whole is blamed.
    head: Span,
}

/// What the host may do with a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Input,
    Output,
    Read,
}

impl<'a> Draft<'a> {
    /// Starts a chart that is named after its file. `former_name_syntax` is for the outline.
    pub fn new(file: FileId, sources: &'a Sources, former_name_syntax: &str) -> Self {
        let (mut builder, head) = (Builder::default(), Span::new(file, 0..0));
        let file_name = sources.path(file).rsplit(['/', '\\']).next().unwrap_or_default();
        let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem);
        let name = if stem.is_empty() { "Chart" } else { stem }.to_owned();
        let phase = builder.register(Register::new("#phase", Type::Int, Role::State));
        let outline = &mut builder.program.outline;
        outline.files = sources.paths().map(str::to_owned).collect();
        (outline.phase, outline.is_named_by_file) = (phase, true);
        former_name_syntax.clone_into(&mut outline.former_name_syntax);
        outline.states.push(State { name, location: sources.location(head), ..State::default() });
        Self { builder, sources, head }
    }

    pub fn head(&self) -> Span {
        self.head
    }

    pub fn phase(&self) -> RegisterId {
        self.builder.program.outline.phase
    }

    pub fn set_phase(&self, phase: Phase) -> Stmt {
        Stmt::Assign(self.phase(), Expr::int(phase as i32))
    }

    pub fn state(&self, state: StateId) -> &State {
        &self.builder.program.outline.states[state.index()]
    }

    pub fn state_mut(&mut self, state: StateId) -> &mut State {
        &mut self.builder.program.outline.states[state.index()]
    }

    pub fn region(&self, region: RegionId) -> &Region {
        &self.builder.program.outline.regions[region.index()]
    }

    pub fn set_initial(&mut self, state: StateId) {
        if let Some(region) = self.state(state).parent {
            self.builder.program.outline.regions[region.index()].initial = state;
        }
    }

    /// `key` tells it from the other regions of the chart.
    pub fn add_region(&mut self, parent: StateId, key: &str, span: Span) -> RegionId {
        let register = Register { scope: parent, ..Register::new(format!("#region {key}"), Type::Int, Role::State) };
        let (register, location) = (self.builder.register(register), self.sources.location(span));
        let regions = &mut self.builder.program.outline.regions;
        regions.push(Region { parent, register, location, ..Region::default() });
        let id = RegionId::new(regions.len() - 1);
        self.state_mut(parent).regions.push(id);
        id
    }

    /// `key` must be unique among the states, and not empty.
    pub fn add_state(&mut self, region: RegionId, name: &str, key: String, span: Span) -> StateId {
        let outline = &mut self.builder.program.outline;
        let (id, siblings) = (StateId::new(outline.states.len()), &mut outline.regions[region.index()].states);
        siblings.push(id);
        outline.states.push(State {
            name: name.to_owned(),
            path: name.to_owned(),
            key,
            parent: Some(region),
            number: siblings.len() as i32,
            location: self.sources.location(span),
            ..State::default()
        });
        id
    }

    /// The statement that makes a state the active one of its region.
    pub fn activate(&self, state: StateId) -> Stmt {
        match self.state(state).parent {
            Some(region) => Stmt::Assign(self.region(region).register, Expr::int(self.state(state).number)),
            None => self.set_phase(Phase::Running),
        }
    }

    pub fn arrival(&self, state: StateId) -> Block {
        vec![self.activate(state), Stmt::Mark(Mark::Entered(state))]
    }

    pub fn deactivate(&self, state: StateId) -> Stmt {
        match self.state(state).parent {
            Some(region) => Stmt::Assign(self.region(region).register, Expr::int(0)),
            None => self.set_phase(Phase::Stopped),
        }
    }

    pub fn departure(&self, state: StateId) -> Block {
        vec![Stmt::Mark(Mark::Exited(state)), self.deactivate(state)]
    }

    /// Gives a state the routines that the runtime enters and leaves it by.
    pub fn set_routines(&mut self, state: StateId, enter: Block, exit: Block) {
        let name = brief(&self.state(state).name);
        self.builder.spend(enter.len() + exit.len());
        self.state_mut(state).enter = self.builder.routine(&format!("enter {name}"), enter);
        self.state_mut(state).exit = self.builder.routine(&format!("exit {name}"), exit);
    }

    pub fn enter(&self, state: StateId) -> Stmt {
        Stmt::Run(self.state(state).enter)
    }

    pub fn exit(&self, state: StateId) -> Stmt {
        Stmt::Run(self.state(state).exit)
    }

    /// Code that does what `body` does and is cheap to copy. `verb` and `state` name it for readers.
    pub fn shared(&mut self, verb: &str, state: StateId, body: Block) -> Block {
        self.builder.spend(1 + body.len());
        if let [] | [Stmt::Run(_)] = body[..] {
            return body;
        }
        let name = format!("{verb} {}", brief(&self.state(state).name));
        vec![Stmt::Run(self.builder.routine(&name, body))]
    }

    pub fn add_transition(&mut self, source: StateId, target: StateId, trigger: String, span: Span) -> TransitionId {
        let (location, transitions) = (self.sources.location(span), &mut self.builder.program.outline.transitions);
        transitions.push(Transition { source, target, trigger, location, ..Transition::default() });
        TransitionId::new(transitions.len() - 1)
    }

    pub fn transition_mut(&mut self, transition: TransitionId) -> &mut Transition {
        &mut self.builder.program.outline.transitions[transition.index()]
    }

    /// Names a part of a guard for debuggers.
    pub fn probe(&mut self, transition: TransitionId, text: String, span: Span, part: Expr) -> Expr {
        self.probe_as(ProbeKind::Value, transition, text, span, part)
    }

    pub fn probe_as(
        &mut self,
        kind: ProbeKind,
        transition: TransitionId,
        text: String,
        span: Span,
        part: Expr,
    ) -> Expr {
        let (location, probes) = (self.sources.location(span), &mut self.builder.program.outline.probes);
        probes.push(Probe { transition, kind, text, location });
        Expr::Probe(ProbeId::new(probes.len() - 1), Box::new(part))
    }

    /// Shows a register to the host.
    pub fn expose(&mut self, name: &str, register: RegisterId, access: Access, span: Span) {
        let Register { ty, role, .. } = self.builder.program.registers[register.index()];
        self.builder.program.outline.variables.push(Variable {
            name: name.to_owned(),
            ty: ty.into(),
            shape: Vec::new(),
            kind: match role {
                Role::Event => VariableKind::Signal,
                Role::Clock => VariableKind::Clock,
                _ => VariableKind::Data,
            },
            is_output: access == Access::Output,
            registers: vec![register],
            inbox: (access == Access::Input).then(|| vec![register]),
            range: None,
            doc: String::new(),
            location: self.sources.location(span),
        });
    }

    /// An event that the host can send, and the bool that is true from then until the chart clears it.
    pub fn add_event(&mut self, name: &str, span: Span) -> RegisterId {
        let flag = self.builder.register(Register::new(format!("#event {name}"), Type::Bool, Role::Event));
        *self.builder.identity(flag) = Identity::new(Owner::State(StateId::ROOT), name).with_part("#inbox");
        let send = self.builder.routine(&format!("send {}", brief(name)), vec![set(flag, true)]);
        let location = self.sources.location(span);
        let overflow = Some(self.builder.fault(Signal::overflow(&brief(name), location)));
        self.builder.program.outline.signals.push(Signal {
            name: name.to_owned(),
            send: Some(send),
            delivery: Delivery::Each,
            inbox: Inbox { flags: vec![flag], overflow, ..Inbox::default() },
            location,
            ..Signal::default()
        });
        flag
    }

    /// Gives the root's variables, signals and events the names that they have had, as pairs of the present name and
    /// a former one. Call it once they all exist.
    pub fn add_former_names<'n>(&mut self, pairs: impl IntoIterator<Item = (&'n str, &'n str)>, are_events: bool) {
        let mut names = FxHashMap::<&str, Vec<String>>::default();
        for (name, former) in pairs.into_iter().collect::<BTreeSet<_>>() {
            names.entry(name).or_default().push(former.to_owned());
        }
        // In SCXML, `hit.*` stands for the events that begin with `hit`.
        let of = |name: &str| -> Vec<String> {
            let (stem, rest) = name.strip_suffix(".*").map_or((name, ""), |stem| (stem, ".*"));
            names.get(stem).into_iter().flatten().map(|former| format!("{former}{rest}")).collect()
        };
        let Program { registers, outline, .. } = &mut self.builder.program;
        for register in registers.iter_mut().filter(|register| (register.role == Role::Event) == are_events) {
            let own = register.identity.as_mut().filter(|identity| identity.owner == Owner::State(StateId::ROOT));
            own.into_iter().for_each(|identity| identity.former_names.extend(of(&identity.name)));
        }
        if are_events {
            outline.signals.iter_mut().for_each(|signal| signal.former_names = of(&signal.name));
            for events in outline.enumerations.iter_mut().filter(|it| it.name == EVENT_NAMES) {
                let each =
                    (0..).zip(&events.values).flat_map(|(at, name)| of(name).into_iter().map(move |it| (at, it)));
                events.former_names = each.collect();
            }
        }
    }

    /// Lets the way into the initial states see the events that `guards` read.
    pub fn await_on_entry<'e>(&mut self, guards: impl Iterator<Item = &'e Expr>) {
        let mut read = BTreeSet::new();
        guards.for_each(|guard| guard.visit_reads(&mut |register| _ = read.insert(register)));
        for Signal { inbox, .. } in &mut self.builder.program.outline.signals {
            inbox.is_seen_on_entry = inbox.flags.iter().any(|flag| read.contains(flag));
        }
    }

    pub fn fault(&mut self, kind: FaultKind, message: String, span: Span) -> FaultId {
        self.builder.fault(FaultSite { kind, message, location: self.sources.location(span) })
    }

    /// The error for a chart that has grown past a limit.
    pub fn excess(&self) -> Option<Diagnostic> {
        let excess = self.builder.excess(self.head)?;
        Some(Diagnostic::error("limit", excess.message, self.head).help("divide it into several charts"))
    }

    /// `start` is run only while the instance is reset.
    pub fn finish(mut self, start: Block, tick: Block, report: &mut Report) -> Option<Program> {
        let start = when(fold::equals(self.phase(), Phase::Reset as i32), start);
        let [init, start, tick] = [("init", Block::new()), ("start", start), ("tick", tick)]
            .map(|(name, body)| self.builder.routine(name, body));
        self.builder.program.entry_points = EntryPoints { init, start, tick };
        if let Some(excess) = self.excess() {
            report.push(excess);
        } else if !report.has_errors()
            && let Err(invalid) = self.builder.program.validate()
        {
            report.push(Diagnostic::error("limit", format!("the compiled chart cannot be run: {invalid}"), self.head));
        }
        (!report.has_errors()).then_some(self.builder.program)
    }
}

pub const fn set(flag: RegisterId, value: bool) -> Stmt {
    Stmt::Assign(flag, Expr::bool(value))
}

/// An `if`, or less where that does the same.
pub fn branch(condition: Expr, then: Block, otherwise: Block) -> Block {
    if condition == Expr::bool(true) || (then.is_empty() && otherwise.is_empty()) {
        then
    } else if condition == Expr::bool(false) {
        otherwise
    } else {
        vec![Stmt::If(condition, then, otherwise)]
    }
}

pub fn when(condition: Expr, then: Block) -> Block {
    branch(condition, then, Block::new())
}

/// A switch without its empty cases. The keys must ascend.
pub fn switch(register: RegisterId, cases: impl IntoIterator<Item = (i32, Block)>) -> Block {
    let cases: Vec<_> = cases.into_iter().filter(|(_, body)| !body.is_empty()).collect();
    if cases.is_empty() { Block::new() } else { vec![Stmt::Switch(Expr::Read(register), cases)] }
}

/// The start of a text on one line, for a label or a message.
pub fn brief(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(QUOTE_LENGTH)];
    let mut line = String::with_capacity(start.len());
    start.split_whitespace().for_each(|word| line.extend([if line.is_empty() { "" } else { " " }, word]));
    line + if start.len() < text.len() { "…" } else { "" }
}

/// Adds the likeliest of the `known` names as help, or else `otherwise`.
pub fn suggesting<'n>(
    diagnostic: Diagnostic,
    written: &str,
    known: impl IntoIterator<Item = &'n str>,
    otherwise: impl FnOnce() -> String,
) -> Diagnostic {
    diagnostic.help(suggest::closest(written, known).map_or_else(otherwise, |name| format!("did you mean `{name}`?")))
}
