//! Resolves the names in a script, and turns its statements into steps.

use std::mem::replace;

use rustc_hash::FxHashMap;
use tickchart_program::{
    BinaryOp, Block, EnumId, Enumeration, Expr, Function, FunctionKind, Identity, Owner, Parameter, Register,
    RegisterId, Role, StateId, Stmt, Type,
};

use super::ast::{self, Declaration, Expression, File, Name, Repeat, Statement, StatementKind};
use super::steps::{Action, Behavior, Change, ChangeKind, Loop, Point, Script, Step};
use super::values::{Values, Variable};
use crate::draft::{Access, Draft, brief, set, suggesting};
use crate::report::Report;
use crate::suggest::listing;
use crate::{Diagnostic, Span, fold};

/// Sums of delta times fall a little short, as ten times 0.1 does of 1. `after` in SCCharts allows the same.
const SHARE_OF_WAIT: f64 = 1.0 - 1.0 / 1_048_576.0;

/// Bytes of a statement's line that tell it from others.
const LINE_LENGTH: usize = 200;

/// Checks one behavior.
struct Checker<'c, 'a, 'd> {
    values: &'c mut Values<'a, 'd>,
    file: &'a File,
    numbers: &'c FxHashMap<&'a str, usize>,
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

fn twice(name: &Name, first: Span) -> Diagnostic {
    Diagnostic::error("duplicate-name", format!("`{}` is declared twice", brief(&name.text)), name.span)
        .also(first, "the first is here")
        .help("rename one of them")
}

pub fn check<'a>(file: &'a File, draft: &'a mut Draft<'_>, report: &'a mut Report) -> Option<Script> {
    let region = draft.add_region(StateId::ROOT, "", file.behaviors[0].name.span);
    let (mut numbers, mut states) = (FxHashMap::default(), Vec::new());
    for (index, ast::Behavior { name, former_names, .. }) in file.behaviors.iter().enumerate() {
        let first = *numbers.entry(name.text.as_str()).or_insert(index);
        if first != index {
            report.push(twice(name, file.behaviors[first].name.span));
        }
        states.push(draft.add_state(region, &name.text, format!("/{}", name.text), name.span));
        draft.state_mut(states[index]).former_names.clone_from(former_names);
    }
    draft.set_initial(states[0]);
    let locals = file.behaviors.iter().rev().flat_map(|behavior| &behavior.variables);
    let all_locals = locals.map(|local| (local.name.text.as_str(), local.name.span)).collect();
    let (globals, locals, guard_parts) = Default::default();
    let renamed = file.behaviors.iter().filter_map(|it| Some((&*it.name.text, &**it.former_names.first()?)));
    let mut values = Values { draft, report, globals, locals, all_locals, first_names: renamed.collect(), guard_parts };
    declare_globals(&file.globals, &mut values);

    let mut behaviors = Vec::new();
    for (written, state) in file.behaviors.iter().zip(states) {
        if let Some(excess) = values.draft.excess() {
            values.report.push(excess);
            return None;
        }
        behaviors.push(Checker::new(&mut values, file, &numbers, written, state).check(written));
    }
    (!values.report.has_errors()).then_some(Script { region, behaviors, guard_parts: values.guard_parts })
}

fn declare_globals<'a>(globals: &'a [(Access, Declaration)], values: &mut Values<'a, '_>) {
    let mut initialised = Vec::new();
    for (access, Declaration { ty, name, former_names, value }) in globals {
        let register = values.draft.builder.register(Register::new(&name.text, *ty, Role::Data));
        values.draft.builder.identity(register).former_names.clone_from(former_names);
        values.first_names.insert(&name.text, former_names.first().unwrap_or(&name.text));
        values.draft.expose(&name.text, register, *access, name.span);
        let variable = Variable { register, is_input: *access == Access::Input, declared: Some(name.span) };
        if let Some(first) = values.globals.insert(&name.text, variable).and_then(|first| first.declared) {
            values.report.push(twice(name, first));
        }
        initialised.extend(value.as_ref().map(|value| (register, *ty, value)));
    }
    for (register, ty, written) in initialised {
        let Some(value) = values.converted(written, ty, &mut Block::new()) else { continue };
        match fold::evaluate(&value) {
            Some(constant) => values.draft.builder.program.registers[register.index()].reset = constant,
            None => values.report.push(
                Diagnostic::error("not-constant", "an input or an output must start with a constant", written.span)
                    .help("use `set` at the start of a sequence"),
            ),
        }
    }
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

impl<'c, 'a, 'd> Checker<'c, 'a, 'd> {
    fn new(
        values: &'c mut Values<'a, 'd>,
        file: &'a File,
        numbers: &'c FxHashMap<&'a str, usize>,
        written: &'a ast::Behavior,
        state: StateId,
    ) -> Self {
        values.locals = FxHashMap::default();
        let (frame, begin, transition, sequence, actions, successors) = Default::default();
        let (point, waited, is_cancelled) = (RegisterId::default(), None, None);
        let behavior =
            Behavior { state, frame, begin, transition, sequence, point, waited, is_cancelled, actions, successors };
        let (name, points, counts) = (&written.name.text, vec!["start".to_owned()], FxHashMap::default());
        Self {
            values,
            file,
            numbers,
            name,
            behavior,
            is_in_sequence: false,
            texts: points.clone(),
            points,
            counts,
            loops: 0,
        }
    }

    fn check(mut self, written: &'a ast::Behavior) -> Behavior {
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

    fn declare(&mut self, Declaration { ty, name, former_names, value }: &'a Declaration) {
        let value = value.as_ref().and_then(|value| self.values.converted(value, *ty, &mut self.behavior.begin));
        let key = format!("{}.{}", self.name, name.text);
        self.values.first_names.insert(&name.text, former_names.first().unwrap_or(&name.text));
        let identity = Identity {
            former_names: former_names.clone(),
            ..Identity::new(Owner::State(self.behavior.state), &name.text)
        };
        let register = self.add_to_frame(key, identity, *ty, Role::Data, value.unwrap_or(Expr::Constant(ty.zero())));
        let variable = Variable { register, is_input: false, declared: Some(name.span) };
        if let Some(first) = self.values.locals.insert(&name.text, variable).and_then(|first| first.declared) {
            self.values.report.push(twice(name, first));
        }
    }

    /// `span` is the statement's first word.
    fn point(&mut self, kind: &'a str, span: Span) -> Point {
        let rest = &self.values.draft.sources.text(span.file)[span.range().end..];
        let start = &rest[..rest.floor_char_boundary(LINE_LENGTH)];
        let line = start.split(['\n', '\r']).next().unwrap_or_default();
        let words = line.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty());
        let words = words.map(|word| self.values.first_names.get(word).copied().unwrap_or(word));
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
            let last = self.statement(statement, &mut code).unwrap_or_default();
            self.values.draft.builder.spend(4);
            steps.extend(code.into_iter().map(Step::Run).chain(last));
        }
        steps
    }

    fn inner(&mut self, statement: &'a Statement) -> Vec<Step> {
        self.steps(std::slice::from_ref(statement))
    }

    /// `code` gets what runs before the steps.
    fn statement(&mut self, Statement { kind, span }: &'a Statement, code: &mut Block) -> Option<Vec<Step>> {
        let step = match kind {
            StatementKind::Block(statements) => return Some(self.steps(statements)),
            StatementKind::Set(name, value) => {
                let register = self.values.writable(name)?;
                Step::Run(Stmt::Assign(register, self.values.converted(value, self.values.type_of(register), code)?))
            }
            StatementKind::If(condition, then, otherwise) => {
                let test = self.values.guard(condition, code);
                let then = self.inner(then);
                let otherwise = otherwise.as_ref().map(|otherwise| self.inner(otherwise)).unwrap_or_default();
                Step::If { test: test?, span: condition.span, then, otherwise }
            }
            StatementKind::Loop(repeat, body) => self.repeat(repeat, body, *span, code)?,
            StatementKind::Idle(time) => self.idle(time, *span, code)?,
            StatementKind::Log(arguments) => Step::Run(self.call("log", arguments, code)?),
            StatementKind::Action(name, arguments) => self.action(name, arguments, *span, code)?,
            StatementKind::Stack(name) => {
                let (target, point) =
                    (self.successor(name, true)?, self.is_in_sequence.then(|| self.point("stack", *span)));
                change(ChangeKind::Stack(target, point), span.to(name.span))
            }
            StatementKind::Switch(name) => {
                let target = self.successor(name, false)?;
                change(ChangeKind::Switch(target), span.to(name.span))
            }
            StatementKind::Return => change(ChangeKind::Return, *span),
        };
        Some(vec![step])
    }

    fn successor(&mut self, name: &Name, pushes: bool) -> Option<usize> {
        let target = self.numbers.get(name.text.as_str()).copied();
        if target.is_none() && !self.values.report.is_full() {
            let known = || self.file.behaviors.iter().map(|behavior| behavior.name.text.as_str());
            let message = format!("there is no behavior `{}`", brief(&name.text));
            let usual = || format!("add it, or use one of {}", listing(known()));
            let error = Diagnostic::error("unknown-state", message, name.span);
            self.values.report.push(suggesting(error, &name.text, known(), usual));
        }
        self.behavior.successors.extend(target.map(|target| (target, pushes)));
        target
    }

    fn require_sequence(&mut self, what: &str, span: Span) {
        if !self.is_in_sequence {
            let error = Diagnostic::error("misplaced", format!("{what} cannot be in `transition`"), span);
            self.values.report.push(error.help("that section runs to its end in every tick; move this to `sequence`"));
        }
    }

    fn repeat(&mut self, repeat: &'a Repeat, body: &'a Statement, span: Span, code: &mut Block) -> Option<Step> {
        self.require_sequence("a loop", span);
        let (point, mut prepare, mut count_down) = (self.point("do", span), Block::new(), None);
        let test = match repeat {
            Repeat::Forever => Some(Expr::bool(true)),
            Repeat::While(condition) => self.values.condition(condition, &mut prepare),
            Repeat::Times(count) => self.values.converted(count, Type::Int, code).map(|count| {
                let left = self.hidden_at("passes left in", point, Type::Int);
                code.push(Stmt::Assign(left, count));
                count_down = Some(Step::Run(fold::update(left, BinaryOp::Subtract, Expr::int(1))));
                Expr::Read(left).binary(BinaryOp::Greater, Expr::int(0))
            }),
        };
        let outer_loops = replace(&mut self.loops, 0);
        let body = count_down.into_iter().chain(self.inner(body)).collect();
        let has_loops = replace(&mut self.loops, outer_loops + 1) > 0;
        let has_waited = has_loops.then(|| self.hidden_at("wait in", point, Type::Bool));
        Some(Step::Loop(Loop { point, prepare, test: test?, body, has_waited }))
    }

    fn idle(&mut self, time: &'a Expression, span: Span, code: &mut Block) -> Option<Step> {
        self.require_sequence("`idle`", span);
        let time = self.values.converted(time, Type::Float, code)?;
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
        Some(Step::Idle(point, fold::not(Expr::Read(waited).binary(BinaryOp::Less, length))))
    }

    fn call(&mut self, name: &str, arguments: &'a [Expression], code: &mut Block) -> Option<Stmt> {
        let arguments: Vec<_> = arguments.iter().map(|argument| self.values.value(argument, code)).collect();
        Some(command(self.values.draft, name, arguments.into_iter().collect::<Option<_>>()?))
    }

    fn action(&mut self, name: &'a str, arguments: &'a [Expression], span: Span, code: &mut Block) -> Option<Step> {
        if let Some(keyword) = jumbled_keyword(name) {
            let warning = Diagnostic::warning("unknown-name", format!("`{name}` is an action of the game"), span);
            self.values.report.push(warning.help(format!("did you mean `{keyword}`?")));
        }
        if !self.is_in_sequence {
            return self.call(name, arguments, code).map(Step::Run);
        }
        let mut issue = Block::new();
        let call = self.call(name, arguments, &mut issue)?;
        issue.push(call);
        let known = self.behavior.is_cancelled;
        let is_cancelled = known.unwrap_or_else(|| self.hidden("cancelled action", Type::Bool, Role::ResumePoint));
        self.behavior.is_cancelled = Some(is_cancelled);
        issue.push(set(is_cancelled, false));
        let point = self.point(name, span);
        self.behavior.actions.push(Action { name: self.values.draft.builder.string(name), point, done: 0 });
        Some(Step::Action(point, issue))
    }
}

/// The keyword that has the same letters. Any wider search would suspect real actions, such as `sit` and `stalk`.
fn jumbled_keyword(action: &str) -> Option<&'static str> {
    let letters = |word: &str| {
        let mut letters = word.to_ascii_lowercase().into_bytes();
        letters.sort_unstable();
        letters
    };
    let keywords = ["idle", "log", "stack", "switch", "return", "begin", "else", "sequence", "transition", "variable"];
    keywords.into_iter().find(|keyword| keyword.len() == action.len() && letters(keyword) == letters(action))
}
