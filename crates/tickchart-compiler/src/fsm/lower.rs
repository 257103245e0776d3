//! Gives the variables their types, and writes the code of a table.

use rustc_hash::FxHashMap;
use tickchart_program::{
    BinaryOp, Block, Expr, FaultKind, FileId, Mark, Phase, Program, Register, RegisterId, Role, StateId, Stmt, Type,
    UnaryOp,
};

use super::ini::Text;
use super::table::{Condition, Output, State, Table};
use super::values::Operand;
use crate::draft::{Access, Draft, StateStack, branch, brief, suggesting, switch};
use crate::report::Report;
use crate::{Diagnostic, Options, Sources, Span, fold};

const STATE_TIME: &str = "STATE_TIME";

struct Lowering<'a> {
    draft: Draft<'a>,
    states: Vec<StateId>,
    variables: FxHashMap<&'a str, RegisterId>,
    /// `None` if nothing is pushed.
    stack: Option<StateStack>,
    stack_depth: u32,
}

fn conditions<'t, 'a>(table: &'t Table<'a>) -> impl Iterator<Item = &'t Condition<'a>> {
    table.states.iter().flat_map(|state| &state.conditions)
}

pub fn lower<'a>(
    table: &Table<'a>,
    file: FileId,
    sources: &'a Sources,
    options: &Options,
    report: &mut Report,
) -> Option<Program> {
    let mut draft = Draft::new(file, sources, "NEW_NAME = {}` under `[WAS]");
    let region = draft.add_region(StateId::ROOT, "", Span::new(file, 0..0));
    let add = |state: &State<'_>| {
        let id = draft.add_state(region, state.name.text, format!("/{}", state.name.text), state.name.span);
        draft.state_mut(id).is_final = state.is_final;
        id
    };
    let states: Vec<StateId> = table.states.iter().map(add).collect();
    draft.set_initial(states[table.initial]);
    let variables = declare_variables(table, &mut draft, report);
    add_former_names(table, &states, &variables, &mut draft, report);
    warn_of_unused_parts(table, report);
    draft.excess().into_iter().for_each(|excess| report.push(excess));
    if report.has_errors() {
        return None;
    }
    let pushes = conditions(table).any(|condition| matches!(condition.output, Output::Push(_)));
    let stack_depth = options.stack_depth();
    let stack = pushes.then(|| StateStack::new(&mut draft, region, stack_depth));
    let mut lowering = Lowering { draft, states, variables, stack, stack_depth };
    lowering.add_routines();
    let reactions: Vec<Block> =
        table.states.iter().enumerate().map(|(index, state)| lowering.reaction(index, state)).collect();

    let Lowering { mut draft, states, variables, stack, .. } = lowering;
    let clock = variables.get(STATE_TIME).map(|clock| fold::update(*clock, BinaryOp::Add, Expr::DeltaTime));
    let mut step: Block =
        clock.into_iter().chain(switch(draft.region(region).register, (1..).zip(reactions))).collect();
    if let Some(stack) = stack {
        step = stack.around(&mut draft, step, |draft, state| vec![draft.enter(state)]);
    }
    let start = vec![draft.enter(StateId::ROOT), draft.enter(states[table.initial])];
    let tick = switch(draft.phase(), [(Phase::Reset as i32, start.clone()), (Phase::Running as i32, step)]);
    draft.finish(start, tick, report)
}

impl Lowering<'_> {
    fn add_routines(&mut self) {
        let draft = &mut self.draft;
        let forget = self.stack.as_ref().map(StateStack::clear).unwrap_or_default();
        let (enter, exit) = ([forget, draft.arrival(StateId::ROOT)].concat(), draft.departure(StateId::ROOT));
        draft.set_routines(StateId::ROOT, enter, exit);
        for state in self.states.iter().copied() {
            let mut enter = draft.arrival(state);
            enter.extend(self.variables.get(STATE_TIME).map(|clock| Stmt::Assign(*clock, Expr::float(0.0))));
            enter.extend(draft.state(state).is_final.then(|| draft.set_phase(Phase::Finished)));
            draft.set_routines(state, enter, draft.departure(state));
        }
    }

    /// A later tick in one state.
    fn reaction(&mut self, index: usize, state: &State<'_>) -> Block {
        let source = self.states[index];
        if state.is_final {
            // Only a forced transition or a reload leaves the chart running here.
            return vec![self.draft.set_phase(Phase::Finished)];
        }
        let choices: Vec<_> = state.conditions.iter().filter_map(|condition| self.choice(source, condition)).collect();
        let stay = vec![Stmt::Mark(Mark::Stayed(source))];
        let body = choices.into_iter().rev().fold(stay, |otherwise, (test, then)| branch(test, then, otherwise));
        self.draft.shared("run", source, body)
    }

    /// The test of a condition, and what follows if it holds.
    fn choice(&mut self, source: StateId, condition: &Condition<'_>) -> Option<(Expr, Block)> {
        let (test, span) = (self.test(condition), condition.output_span);
        let draft = &mut self.draft;
        let target = match condition.output {
            Output::Go(target) | Output::Push(target) => self.states[target],
            Output::Pop => self.stack.as_mut()?.connector(draft, "POP", span),
        };
        let transition = draft.add_transition(source, target, condition.text.clone(), span);
        let test = draft.probe(transition, condition.text.clone(), condition.variable.span, test);
        draft.builder.spend(8);
        let leave = [Stmt::Mark(Mark::Exited(source)), Stmt::Mark(Mark::Taken(transition))];
        let then = |last: &[Stmt]| [&leave, last].concat();
        Some(match (condition.output, &mut self.stack) {
            (Output::Pop, Some(stack)) => (test.binary(BinaryOp::And, stack.has_entries()), then(&[stack.pop()])),
            (Output::Push(_), Some(stack)) => {
                draft.transition_mut(transition).effects = "PUSH".to_owned();
                let [from, to] = [source, target].map(|state| brief(&draft.state(state).name));
                let message =
                    format!("`{from}` cannot push `{to}`: the stack is full, with {} states", self.stack_depth);
                let full = Stmt::Fault(draft.fault(FaultKind::QueueFull, message, span));
                let push = then(&[stack.push(draft, source, span), draft.enter(target)]);
                (test, branch(stack.is_full(), vec![full, Stmt::Mark(Mark::Stayed(source))], push))
            }
            _ => (test, then(&[draft.enter(target)])),
        })
    }

    fn test(&self, condition: &Condition<'_>) -> Expr {
        let read = |name: Text<'_>| Expr::Read(self.variables[name.text]);
        let left = read(condition.variable);
        let right = match condition.value {
            Operand::Number(number) => Expr::float(number),
            Operand::Bool(truth) => Expr::bool(truth),
            Operand::Variable(name) => read(name),
        };
        let is_order = !matches!(condition.comparison, BinaryOp::Equal | BinaryOp::NotEqual);
        if is_order && self.draft.builder.type_of(&left) == Type::Bool {
            return left.unary(UnaryOp::ToInt).binary(condition.comparison, right.unary(UnaryOp::ToInt));
        }
        left.binary(condition.comparison, right)
    }
}

/// The variables that are compared with `true`, `false` or another such, each with a place where it is.
fn find_bools<'a>(table: &Table<'a>) -> FxHashMap<&'a str, Span> {
    let (mut partners, mut waiting) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
    for Condition { variable, value, value_span, .. } in conditions(table) {
        match value {
            Operand::Bool(_) => waiting.push((variable.text, *value_span)),
            Operand::Variable(other) => {
                partners.entry(variable.text).or_default().push((other.text, variable.span));
                partners.entry(other.text).or_default().push((variable.text, other.span));
            }
            Operand::Number(_) => {}
        }
    }
    waiting.reverse();
    let mut bools = FxHashMap::default();
    while let Some((name, span)) = waiting.pop() {
        bools.entry(name).or_insert(span);
        waiting.extend(partners.remove(name).unwrap_or_default());
    }
    bools
}

fn declare_variables<'a>(
    table: &Table<'a>,
    draft: &mut Draft<'_>,
    report: &mut Report,
) -> FxHashMap<&'a str, RegisterId> {
    let (bools, mut variables) = (find_bools(table), FxHashMap::default());
    if let Some(span) = bools.get(STATE_TIME) {
        let error = Diagnostic::error("type", "`STATE_TIME` is compared with a bool", *span);
        report.push(error.help("it is the number of seconds since the state was entered"));
    }
    for condition in conditions(table) {
        let (name, span) = (condition.variable.text, condition.value_span);
        if let (Operand::Number(_), Some(as_bool)) = (condition.value, bools.get(name).filter(|_| name != STATE_TIME)) {
            let error =
                Diagnostic::error("type", format!("the bool `{}` is compared with a number", brief(name)), span);
            report.push(error.also(*as_bool, "this makes it a bool").help("compare it with only one of the two kinds"));
        }
        let other = if let Operand::Variable(other) = condition.value { Some(other) } else { None };
        for Text { text, span } in [condition.variable].into_iter().chain(other) {
            variables.entry(text).or_insert_with(|| {
                let (role, access) =
                    if text == STATE_TIME { (Role::Clock, Access::Read) } else { (Role::Data, Access::Input) };
                if text != STATE_TIME && text.eq_ignore_ascii_case(STATE_TIME) {
                    let warning = Diagnostic::warning("implicit-input", format!("`{text}` is an input"), span);
                    report.push(warning.help("the built-in timer is `STATE_TIME`, in capitals"));
                }
                let ty = if bools.contains_key(text) { Type::Bool } else { Type::Float };
                let register = draft.builder.register(Register::new(text, ty, role));
                draft.expose(text, register, access, span);
                register
            });
        }
    }
    variables
}

fn add_former_names(
    table: &Table<'_>,
    states: &[StateId],
    variables: &FxHashMap<&str, RegisterId>,
    draft: &mut Draft<'_>,
    report: &mut Report,
) {
    let names = || table.states.iter().map(|state| state.name.text);
    let states: FxHashMap<&str, StateId> = names().zip(states.iter().copied()).collect();
    for (name, former) in &table.former_names {
        if let Some(state) = states.get(name.text) {
            draft.state_mut(*state).former_names.push((*former).to_owned());
        } else if !variables.contains_key(name.text) && !report.is_full() {
            let error =
                Diagnostic::error("was", format!("there is no state or variable `{}`", brief(name.text)), name.span);
            let usual = || "the present name comes first: `NEW_NAME = OLD_NAME`".to_owned();
            report.push(suggesting(error, name.text, names(), usual));
        }
    }
    draft.add_former_names(table.former_names.iter().map(|(name, former)| (name.text, *former)), false);
}

fn warn_of_unused_parts(table: &Table<'_>, report: &mut Report) {
    let pushes = conditions(table).any(|condition| matches!(condition.output, Output::Push(_)));
    for state in &table.states {
        let mut never = |condition: &Condition<'_>, why: &str| {
            let warning = Diagnostic::warning("never-taken", "this transition is never taken", condition.output_span);
            report.push(warning.help(why));
        };
        for condition in &state.conditions {
            if state.is_final {
                never(condition, "a `FINAL` state's conditions are not tried");
            } else if matches!(condition.output, Output::Pop) && !pushes {
                never(condition, "nothing in this file is pushed, so there is no state to go back to");
            }
        }
    }
}
