//! A tick program in Promela, SPIN's language. It shares no code with the verifier.
//!
//! Floats count in ticks, so they may only be clocks and inputs that are compared with constants. Such an input takes
//! one value between each two constants, and a clock stops at the last.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use tickchart_program::{BinaryOp, Constant, Expr, Program, RegisterId, Role, Stmt, Type, UnaryOp, VariableKind};

pub struct Translation<'a> {
    program: &'a Program,
    ticks_per_second: f64,
    /// For each register, the values from which on a comparison with a constant comes out differently.
    cuts: BTreeMap<RegisterId, BTreeSet<i64>>,
    read: BTreeSet<RegisterId>,
}

fn bare(expr: &Expr) -> &Expr {
    if let Expr::Probe(_, inner) = expr { bare(inner) } else { expr }
}

fn number(expr: &Expr) -> Option<f64> {
    match bare(expr) {
        Expr::Constant(Constant::Float(value)) => Some(*value),
        Expr::Binary(BinaryOp::Multiply, left, right) => Some(number(left)? * number(right)?),
        _ => None,
    }
}

fn pick(name: &str, values: impl IntoIterator<Item = i64>) -> String {
    format!("if {} fi;\n", values.into_iter().map(|value| format!(":: {name} = {value} ")).collect::<String>())
}

impl<'a> Translation<'a> {
    pub fn new(program: &'a Program, delta_time: f64) -> Self {
        let mut translation =
            Self { program, ticks_per_second: 1.0 / delta_time, cuts: BTreeMap::new(), read: BTreeSet::new() };
        for routine in &program.routines {
            Stmt::visit_all(&routine.body, &mut |statement| {
                statement.expressions().for_each(|expr| translation.scan(expr))
            });
        }
        translation
    }

    fn constant(&self, expr: &Expr) -> Option<i64> {
        match bare(expr) {
            Expr::Constant(Constant::Bool(value)) => Some((*value).into()),
            Expr::Constant(Constant::Int(value)) => Some((*value).into()),
            _ => number(expr).map(|seconds| (seconds * self.ticks_per_second).ceil() as i64),
        }
    }

    fn scan(&mut self, expr: &Expr) {
        if let Expr::Binary(op, left, right) = expr
            && let (Expr::Read(register), Some(bound)) = (bare(left), self.constant(right))
        {
            self.cuts.entry(*register).or_default().extend(match op {
                BinaryOp::Less | BinaryOp::GreaterOrEqual => vec![bound],
                BinaryOp::LessOrEqual | BinaryOp::Greater => vec![bound + 1],
                BinaryOp::Equal | BinaryOp::NotEqual => vec![bound, bound + 1],
                _ => vec![],
            });
        }
        expr.visit_reads(&mut |register| _ = self.read.insert(register));
        expr.operands().for_each(|operand| self.scan(operand));
    }

    /// A condition in C's syntax, with `in(State)`.
    pub fn condition(&mut self, text: &str) -> String {
        let (outline, mut result, mut rest) = (&self.program.outline, String::new(), text);
        while let Some(start) = rest.find(char::is_alphabetic) {
            result += &rest[..start];
            rest = &rest[start..];
            if let Some((name, after)) = rest.strip_prefix("in(").and_then(|rest| rest.split_once(')')) {
                let state = outline.states.iter().find(|state| state.name == name).unwrap();
                result +=
                    &format!("(r{} == {})", outline.regions[state.parent.unwrap().index()].register.0, state.number);
                rest = after;
                continue;
            }
            let (name, after) =
                rest.split_at(rest.find(|letter: char| !letter.is_alphanumeric()).unwrap_or(rest.len()));
            let variable = outline.variables.iter().find(|variable| variable.name == name).unwrap();
            self.read.insert(variable.registers[0]);
            result += &match outline.signals.iter().position(|signal| signal.name == name && signal.send.is_some()) {
                Some(signal) => format!("sent{signal}"),
                None => format!("r{}", variable.registers[0].0),
            };
            rest = after;
        }
        result + rest
    }

    fn expr(&self, expr: &Expr) -> String {
        use BinaryOp::*;
        if let Some(value) = self.constant(expr) {
            return format!("({value})");
        }
        match bare(expr) {
            Expr::Read(register) => format!("r{}", register.0),
            Expr::DeltaTime => "dt".to_owned(),
            Expr::Unary(UnaryOp::Not, operand) => format!("(!{})", self.expr(operand)),
            Expr::Select(test, yes, no) => format!("({} -> {} : {})", self.expr(test), self.expr(yes), self.expr(no)),
            Expr::Binary(op, left, right) => {
                let arithmetic = [Add, Subtract, Multiply, Divide, Remainder, And, Or, Xor];
                let comparisons = [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual];
                let index = arithmetic.iter().chain(&comparisons).position(|known| known == op);
                let sign = "+ - * / % & | ^ == != < <= > >=".split(' ').nth(index.unwrap()).unwrap();
                format!("({} {sign} {})", self.expr(left), self.expr(right))
            }
            other => panic!("no translation for {other:?}"),
        }
    }

    fn block(&self, block: &[Stmt]) -> String {
        block.iter().map(|statement| self.statement(statement)).collect()
    }

    fn statement(&self, statement: &Stmt) -> String {
        let branch = |test: String, body: &[Stmt]| format!(":: {test} -> {}skip\n", self.block(body));
        match statement {
            Stmt::Assign(register, value) => {
                let (value, declared) = (self.expr(value), &self.program.registers[register.index()]);
                let last = self.cuts.get(register).and_then(|cuts| cuts.last()).copied().unwrap_or(0);
                match declared.role {
                    Role::Clock => format!("r{} = ({value} > {last} -> {last} : {value});\n", register.0),
                    Role::Data if !self.read.contains(register) => String::new(),
                    _ => format!("r{} = {value};\n", register.0),
                }
            }
            Stmt::If(test, yes, no) => {
                format!("if\n{}{}fi;\n", branch(self.expr(test), yes), branch("else".into(), no))
            }
            Stmt::Switch(value, cases) => {
                let cases = cases.iter().map(|(key, body)| branch(format!("{} == {key}", self.expr(value)), body));
                format!("if\n{}:: else -> skip\nfi;\n", cases.collect::<String>())
            }
            Stmt::Run(routine) => self.block(&self.program.routines[routine.index()].body),
            Stmt::Mark(_) | Stmt::Emit(..) | Stmt::Fault(_) => String::new(),
            other => panic!("no translation for {other:?}"),
        }
    }

    /// A process whose every step is a tick followed by `observe`. `ranges` gives all values of some inputs.
    ///
    /// In the first tick the signals are either all set, or all sent and so left to a second reaction with no time.
    pub fn process(&self, ranges: &[(&str, i64, i64)], observe: &str) -> String {
        let (program, mut text) = (self.program, String::new());
        let (mut inputs, mut sends, mut clear) = (String::new(), String::new(), String::new());
        for (index, register) in program.registers.iter().enumerate() {
            let ty = if register.ty == Type::Bool { "bool" } else { "short" };
            text += &format!("{ty} r{index} = {};\n", self.constant(&Expr::Constant(register.reset)).unwrap());
            if !register.is_persistent() {
                clear += &format!("r{index} = 0;\n");
            }
        }
        for variable in program.outline.variables.iter().filter(|variable| variable.kind == VariableKind::Data) {
            let Some(register) = variable.inbox.as_ref().map(|inbox| inbox[0]) else { continue };
            let cuts = self.cuts.get(&register).cloned().unwrap_or_default();
            let values: Vec<_> = match ranges.iter().find(|range| range.0 == variable.name) {
                Some((_, low, high)) => (*low..=*high).collect(),
                None if variable.ty.cell_type() == Type::Bool => vec![0, 1],
                None => [cuts.first().map_or(0, |first| first - 1)].into_iter().chain(cuts).collect(),
            };
            inputs += &pick(&format!("r{}", register.0), values);
            clear += &format!("r{} = 0;\n", register.0);
        }
        let mut any = "false".to_owned();
        for (index, signal) in program.outline.signals.iter().enumerate() {
            let Some(send) = signal.send else { continue };
            text += &format!("bool sent{index};\n");
            inputs += &pick(&format!("sent{index}"), [0, 1]);
            sends += &format!("if :: sent{index} -> {}skip :: else -> skip fi;\n", self.statement(&Stmt::Run(send)));
            clear += &format!("sent{index} = 0;\n");
            any += &format!(" || sent{index}");
        }
        let [init, tick] =
            [program.entry_points.init, program.entry_points.tick].map(|id| self.statement(&Stmt::Run(id)));
        let (mut keep, mut join) = (String::new(), String::new());
        for variable in program.outline.variables.iter().filter(|it| it.kind == VariableKind::Signal && it.is_output) {
            let register = variable.registers[0].0;
            text += &format!("bool kept{register};\n");
            keep += &format!("kept{register} = r{register};\n");
            join += &format!("r{register} = r{register} | kept{register}; kept{register} = 0;\n");
        }
        text += "bool early; bit dt = 1;\n";
        inputs += &format!("if :: r{} == 0 && ({any}) -> early = 1 :: true fi;\n", program.outline.phase.0);
        let reactions = format!(
            "do :: true ->\nif :: early -> skip :: else -> {sends}skip fi;\n{tick}\
             if :: early -> {keep}early = 0; dt = 0 :: else -> break fi\nod;\ndt = 1;\n{join}"
        );
        let step = format!("atomic {{\n{inputs}d_step {{\nskip;\n{reactions}{observe}{clear}}};\nskip\n}}");
        text + &format!("active proctype chart() {{\nd_step {{ {init}skip }};\nskip;\ndo\n:: {step}\nod\n}}\n")
    }
}

pub fn run(folder: &Path, program: impl AsRef<std::ffi::OsStr>, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).current_dir(folder).output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{arguments:?} failed:\n{text}");
    text
}

/// Builds SPIN's verifier for a model, as `pan` in the folder.
pub fn build(folder: &Path, model: &str, flags: &[&str]) {
    std::fs::write(folder.join("model.pml"), model).unwrap();
    run(folder, "spin", &["-a", "model.pml"]);
    run(folder, "cc", &[flags, &["-w", "-DNOREDUCE", "-o", "pan", "pan.c"]].concat());
}

/// Whether a complete search of `pan` found no error, and its report.
pub fn search(folder: &Path, arguments: &[&str]) -> (bool, String) {
    let report = run(folder, folder.join("pan"), &[arguments, &["-n", "-m1000000"]].concat());
    let holds = report.contains("errors: 0");
    assert!(holds || report.contains("errors: 1"), "{report}");
    assert!(!holds || !(report.contains("too small") || report.contains("not completed")), "{report}");
    (holds, report)
}
