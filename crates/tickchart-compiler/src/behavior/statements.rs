//! Turns the statements of a checked script into steps.

use std::mem::replace;

use rustc_hash::FxHashMap;
use tickchart_program::{
    BinaryOp, Block, EnumId, Enumeration, Expr, Function, FunctionKind, Identity, Owner, Parameter, Register,
    RegisterId, Role, StateId, Stmt, Type,
};

use super::steps::{Action, Behavior, Change, ChangeKind, Loop, Point, Script, Step};
use super::values::Values;
use crate::analysis::behavior::script::{self, Declaration, Repeat, Statement, StatementKind, Variable};
use crate::draft::{Draft, set};
use crate::{Diagnostic, Span, fold};

/// Sums of delta times fall a little short, as ten times 0.1 does of 1. `after` in SCCharts allows the same.
const SHARE_OF_WAIT: f64 = 1.0 - 1.0 / 1_048_576.0;

/// Bytes of a statement's line that tell it from others.
const LINE_LENGTH: usize = 200;

/// The first name that a variable or a behavior had, so that renaming it changes no statement for saves.
type FirstNames<'a> = FxHashMap<&'a str, &'a str>;

/// Makes the steps of one behavior.
struct BehaviorBuilder<'c, 'a, 'd> {
    values: &'c mut Values<'a, 'd>,
    first_names: &'c mut FirstNames<'a>,
    name: &'a str,
    behavior: Behavior,
    is_in_sequence: bool,
    /// A name for each point, and the text by which saves and reloads find it again.
    points: Vec<String>,
    texts: Vec<String>,
    /// How many points there are of each kind.
    counts: FxHashMap<&'a str, usize>,
    loops: usize,
}

/// The error is that the script is too large.
pub fn steps<'a>(script: &'a script::Script, draft: &'a mut Draft<'_>) -> Result<Script, Diagnostic> {
    let region = draft.add_region(StateId::ROOT, "", script.behaviors[0].span);
    let mut states = Vec::new();
    for script::Behavior { name, span, former_names, .. } in &script.behaviors {
        let state = draft.add_state(region, name, format!("/{name}"), *span);
        draft.state_mut(state).former_names.clone_from(former_names);
        states.push(state);
    }
    draft.set_initial(states[0]);
    let mut first_names: FirstNames =
        script.behaviors.iter().filter_map(|it| Some((&*it.name, &**it.former_names.first()?))).collect();
    let (variables, registers) = (&script.variables, vec![None; script.variables.len()]);
    let mut values = Values { draft, variables, registers, guard_parts: Vec::new() };
    for Declaration { variable, .. } in &script.globals {
        let Variable { name, former_names, .. } = &variables[variable.0];
        first_names.insert(name, former_names.first().unwrap_or(name));
        values.register(*variable);
    }
    for Declaration { variable, value } in &script.globals {
        if let Some(start) = value.as_ref().and_then(|value| fold::evaluate(&values.value(value, &mut Block::new()))) {
            let register = values.register(*variable);
            values.draft.builder.program.registers[register.index()].reset = start;
        }
    }

    let mut behaviors = Vec::new();
    for (checked, state) in script.behaviors.iter().zip(states) {
        values.draft.excess().map_or(Ok(()), Err)?;
        behaviors.push(BehaviorBuilder::new(&mut values, &mut first_names, &checked.name, state).build(checked));
    }
    Ok(Script { region, behaviors, guard_parts: values.guard_parts })
}

const fn change(kind: ChangeKind, span: Span) -> Step {
    Step::Change(Change { kind, transition: None, span })
}

/// A call that is reported to the game.
pub fn command(draft: &mut Draft<'_>, name: &str, arguments: Vec<(Expr, Type)>) -> Stmt {
    let parameters = arguments.iter().map(|(_, ty)| Parameter::new("", (*ty).into())).collect();
    let function = Function { name: name.to_owned(), kind: FunctionKind::Command, parameters, result: None };
    let arguments = arguments.into_iter().map(|(value, _)| value).collect();
    Stmt::Call { function: draft.builder.function(function), arguments, results: Vec::new() }
}

impl<'c, 'a, 'd> BehaviorBuilder<'c, 'a, 'd> {
    fn new(values: &'c mut Values<'a, 'd>, first_names: &'c mut FirstNames<'a>, name: &'a str, state: StateId) -> Self {
        let (frame, begin, transition, sequence, actions, successors) = Default::default();
        let (point, waited, is_cancelled) = (RegisterId::default(), None, None);
        let behavior =
            Behavior { state, frame, begin, transition, sequence, point, waited, is_cancelled, actions, successors };
        let (points, counts) = (vec!["start".to_owned()], FxHashMap::default());
        Self {
            values,
            first_names,
            name,
            behavior,
            is_in_sequence: false,
            texts: points.clone(),
            points,
            counts,
            loops: 0,
        }
    }

    fn build(mut self, written: &'a script::Behavior) -> Behavior {
        written.variables.iter().for_each(|declaration| self.declare(declaration));
        self.behavior.point = self.hidden("point", Type::Int, Role::ResumePoint);
        self.behavior.transition = self.steps(&written.transition);
        if let Some(sequence) = &written.sequence {
            self.is_in_sequence = true;
            self.behavior.sequence = self.steps(sequence);
            self.behavior.sequence.push(change(ChangeKind::Return, written.end));
        }
        // These come last, so that the other points have the numbers that version 1 snapshots hold.
        for action in &mut self.behavior.actions {
            action.done = self.points.len() as Point;
            self.points.push(format!("{} done", self.points[action.point as usize]));
            self.texts.push(format!("done:{}", self.texts[action.point as usize]));
        }
        let program = &mut self.values.draft.builder.program;
        let enumerations = &mut program.outline.enumerations;
        program.registers[self.behavior.point.index()].enumeration = Some(EnumId::new(enumerations.len()));
        enumerations.push(Enumeration {
            name: format!("#{} point", self.name),
            values: self.points,
            texts: self.texts,
            ..Enumeration::default()
        });
        self.behavior
    }

    fn add_to_frame(&mut self, key: String, identity: Identity, ty: Type, role: Role, value: Expr) -> RegisterId {
        // A behavior that is covered when a reload adds the variable gets this value.
        let reset = fold::evaluate(&value).unwrap_or(ty.zero());
        let register = Register { scope: self.behavior.state, reset, ..Register::new(key, ty, role) };
        let register = self.values.draft.builder.register(register.known_as(identity));
        self.behavior.frame.push(register);
        self.behavior.begin.push(Stmt::Assign(register, value));
        register
    }

    fn hidden(&mut self, what: &str, ty: Type, role: Role) -> RegisterId {
        let identity = Identity::new(Owner::State(self.behavior.state), format!("#{what}"));
        self.add_to_frame(format!("#{what} of {}", self.name), identity, ty, role, Expr::Constant(ty.zero()))
    }

    /// A register of the statement at `point`.
    fn hidden_at(&mut self, what: &str, point: Point, ty: Type) -> RegisterId {
        let register = self.hidden(&format!("{what} {}", self.points[point as usize]), ty, Role::ResumePoint);
        let identity = self.values.draft.builder.identity(register);
        (identity.name, identity.part) = (format!("#{}", self.texts[point as usize]), format!("#{what}"));
        register
    }

    fn declare(&mut self, Declaration { variable, value }: &Declaration) {
        let Variable { name, former_names, ty, .. } = &self.values.variables[variable.0];
        let value = value
            .as_ref()
            .map_or(Expr::Constant(ty.zero()), |value| self.values.value(value, &mut self.behavior.begin));
        self.first_names.insert(name, former_names.first().unwrap_or(name));
        let identity =
            Identity { former_names: former_names.clone(), ..Identity::new(Owner::State(self.behavior.state), name) };
        let register = self.add_to_frame(format!("{}.{name}", self.name), identity, *ty, Role::Data, value);
        self.values.registers[variable.0] = Some(register);
    }

    /// `span` is the statement's first word.
    fn point(&mut self, kind: &'a str, span: Span) -> Point {
        let rest = &self.values.draft.sources.text(span.file)[span.range().end..];
        let start = &rest[..rest.floor_char_boundary(LINE_LENGTH)];
        let line = start.split(['\n', '\r']).next().unwrap_or_default();
        let words = line.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty());
        let words = words.map(|word| self.first_names.get(word).copied().unwrap_or(word));
        self.texts.push([kind].into_iter().chain(words).collect::<Vec<_>>().join(" "));
        let count = self.counts.entry(kind).or_default();
        *count += 1;
        self.points.push(format!("{kind}_{count}"));
        self.points.len() as Point - 1
    }

    fn steps(&mut self, statements: &'a [Statement]) -> Vec<Step> {
        let mut steps = Vec::new();
        for statement in statements {
            let mut code = Block::new();
            let last = self.statement(statement, &mut code);
            self.values.draft.builder.spend(4);
            steps.extend(code.into_iter().map(Step::Run).chain(last));
        }
        steps
    }

    /// `code` gets what runs before the steps.
    fn statement(&mut self, Statement { kind, span }: &'a Statement, code: &mut Block) -> Vec<Step> {
        vec![match kind {
            StatementKind::Block(statements) => return self.steps(statements),
            StatementKind::Set(variable, value) => {
                Step::Run(Stmt::Assign(self.values.register(*variable), self.values.value(value, code)))
            }
            StatementKind::If(condition, branches) => {
                let test = self.values.guard(condition, code);
                let [then, otherwise] = branches.each_ref().map(|branch| self.steps(branch));
                Step::If { test, span: condition.span, then, otherwise }
            }
            StatementKind::Loop(repeat, body) => self.repeat(repeat, body, *span, code),
            StatementKind::Idle(time) => self.idle(time, *span, code),
            StatementKind::Log(arguments) => Step::Run(self.call("log", arguments, code)),
            StatementKind::Action(name, arguments) => self.action(name, arguments, *span, code),
            StatementKind::Stack(target, name) => {
                self.behavior.successors.push((*target, true));
                change(
                    ChangeKind::Stack(*target, self.is_in_sequence.then(|| self.point("stack", *span))),
                    span.to(*name),
                )
            }
            StatementKind::Switch(target, name) => {
                self.behavior.successors.push((*target, false));
                change(ChangeKind::Switch(*target), span.to(*name))
            }
            StatementKind::Return => change(ChangeKind::Return, *span),
        }]
    }

    fn repeat(&mut self, repeat: &Repeat, body: &'a [Statement], span: Span, code: &mut Block) -> Step {
        let (point, mut prepare, mut count_down) = (self.point("do", span), Block::new(), None);
        let test = match repeat {
            Repeat::Forever => Expr::bool(true),
            Repeat::While(condition) => self.values.value(condition, &mut prepare),
            Repeat::Times(count) => {
                let (count, left) =
                    (self.values.value(count, code), self.hidden_at("passes left in", point, Type::Int));
                code.push(Stmt::Assign(left, count));
                count_down = Some(Step::Run(fold::update(left, BinaryOp::Subtract, Expr::int(1))));
                Expr::Read(left).binary(BinaryOp::Greater, Expr::int(0))
            }
        };
        let outer_loops = replace(&mut self.loops, 0);
        let body = count_down.into_iter().chain(self.steps(body)).collect();
        let has_loops = replace(&mut self.loops, outer_loops + 1) > 0;
        let has_waited = has_loops.then(|| self.hidden_at("wait in", point, Type::Bool));
        Step::Loop(Loop { point, prepare, test, body, has_waited })
    }

    fn idle(&mut self, time: &script::Expr, span: Span, code: &mut Block) -> Step {
        let time = self.values.value(time, code);
        let waited = self.behavior.waited.unwrap_or_else(|| self.hidden("idle time", Type::Float, Role::Clock));
        self.behavior.waited = Some(waited);
        code.push(Stmt::Assign(waited, Expr::float(0.0)));
        let point = self.point("idle", span);
        // A constant stays in the code, so that a reload changes the waits that have begun.
        let length = fold::evaluate_number(&time).map(|time| Expr::float(time * SHARE_OF_WAIT)).unwrap_or_else(|| {
            let length = self.hidden_at("length of", point, Type::Float);
            code.push(Stmt::Assign(length, time.binary(BinaryOp::Multiply, Expr::float(SHARE_OF_WAIT))));
            Expr::Read(length)
        });
        // Written so that a length that is not a number ends the wait.
        Step::Idle(point, fold::not(Expr::Read(waited).binary(BinaryOp::Less, length)))
    }

    fn call(&mut self, name: &str, arguments: &[script::Expr], code: &mut Block) -> Stmt {
        let arguments = arguments.iter().map(|argument| (self.values.value(argument, code), argument.ty)).collect();
        command(self.values.draft, name, arguments)
    }

    fn action(&mut self, name: &'a str, arguments: &[script::Expr], span: Span, code: &mut Block) -> Step {
        if !self.is_in_sequence {
            return Step::Run(self.call(name, arguments, code));
        }
        let mut issue = Block::new();
        let call = self.call(name, arguments, &mut issue);
        issue.push(call);
        let known = self.behavior.is_cancelled;
        let is_cancelled = known.unwrap_or_else(|| self.hidden("cancelled action", Type::Bool, Role::ResumePoint));
        self.behavior.is_cancelled = Some(is_cancelled);
        issue.push(set(is_cancelled, false));
        let point = self.point(name, span);
        self.behavior.actions.push(Action { name: self.values.draft.builder.string(name), point, done: 0 });
        Step::Action(point, issue)
    }
}
