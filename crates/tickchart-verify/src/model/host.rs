//! The code of the host: it sets any inputs, sends any signals and gives any answers.

use std::collections::BTreeSet;

use tickchart_program::{
    BinaryOp, Block, Constant, Expr, FunctionId, RegisterId, Role, RoutineId, SignalId, Stmt, Type, ValueType,
    Variable, VariableKind,
};

use super::{Channel, Host, Model, Source, SourceId, answer_types};
use crate::range::Range;
use crate::subject::add_register;

const COMPONENTS: [&str; 3] = [".x", ".y", ".z"];

/// Signals whose sends touch the same registers, so that their order matters.
struct Group {
    signals: Vec<SignalId>,
    touched: BTreeSet<RegisterId>,
    /// Whether a second send can do more than a single one.
    accumulates: bool,
}

fn component(ty: ValueType, cell: usize) -> &'static str {
    if ty.cells() > 1 { COMPONENTS[cell] } else { "" }
}

fn subscripts(shape: &[u32], mut element: u32) -> String {
    shape.iter().rev().fold(String::new(), |inner, length| {
        let index = element % length;
        element /= length;
        format!("[{index}]{inner}")
    })
}

impl Model {
    pub(super) fn step(&mut self, host: &Host) -> Block {
        self.answers =
            (0..self.program.functions.len()).map(|index| self.answer(FunctionId::new(index), host)).collect();
        let mut step = Block::new();
        for variable in self.program.outline.variables.clone() {
            self.set(&variable, host, &mut step);
        }
        let is_generator = |index: &usize| self.registers[*index].role == Role::Random;
        for generator in (0..self.registers.len()).filter(is_generator).collect::<Vec<_>>() {
            let seed = self.source("random()".to_owned(), Channel::Seed, self.scale(Type::Entity).all());
            step.push(self.choose(RegisterId::new(generator), seed));
        }
        for group in self.groups() {
            match group.signals[..] {
                [only] if !group.accumulates => self.send_once(only, host, &mut step),
                _ => (0..host.sends_per_tick).for_each(|_| self.send_any(&group.signals, host, &mut step)),
            }
        }
        step.extend(self.enter(self.program.entry_points.tick, host));
        step
    }

    fn enter(&self, routine: RoutineId, host: &Host) -> Block {
        vec![Stmt::Assign(self.fuel, Expr::int(host.loop_fuel as i32)), Stmt::Run(routine)]
    }

    fn source(&mut self, name: String, channel: Channel, range: Range) -> SourceId {
        self.sources.push(Source { name, channel, range, is_restricted: range != range.scale.inputs() });
        self.sources.len() as SourceId - 1
    }

    /// The first of `names` that has a declared range counts.
    fn range(&self, ty: ValueType, names: &[&str], host: &Host) -> Range {
        let scale = self.scale(ty.cell_type());
        let named = names.iter().find_map(|name| host.ranges.iter().rfind(|range| range.0 == *name));
        let declared = named.map(|range| (range.1, range.2));
        let range = match (ty, declared.or(host.default_range.filter(|_| ty == ValueType::Int))) {
            (ValueType::Int | ValueType::Enum(_), Some((low, high))) => {
                scale.span(low.ceil() as i64, high.floor() as i64)
            }
            (ValueType::Enum(id), None) => {
                scale.span(0, self.program.outline.enumerations[id.index()].values.len().max(1) as i64 - 1)
            }
            (_, Some((low, high))) if scale.ty == Type::Float => scale.floats(low, high),
            _ => scale.inputs(),
        };
        let all = scale.inputs();
        let low = range.low.clamp(all.low, all.high);
        scale.span(low, range.high.clamp(low, all.high))
    }

    fn choose(&mut self, register: RegisterId, source: SourceId) -> Stmt {
        self.answers.push(vec![source]);
        self.is_outside.get_mut(register.index()).into_iter().for_each(|is_outside| *is_outside = true);
        Stmt::Call { function: FunctionId::new(self.answers.len() - 1), arguments: Vec::new(), results: vec![register] }
    }

    fn answer(&mut self, id: FunctionId, host: &Host) -> Vec<SourceId> {
        let Some(original) = self.originals[id.index()] else {
            return vec![self.source("random()".to_owned(), Channel::Draw(id), self.scale(Type::Float).fractions())];
        };
        let function = self.program.functions[original.index()].clone();
        let cells = answer_types(&function).flat_map(|ty| std::iter::repeat_n(ty, ty.cells()));
        let source = |(cell, ty)| {
            self.source(function.name.clone(), Channel::Answer(id, cell), self.range(ty, &[&function.name], host))
        };
        cells.enumerate().map(source).collect()
    }

    fn set(&mut self, variable: &Variable, host: &Host, step: &mut Block) {
        let is_named = |name: &str| {
            name.strip_prefix(&variable.name).is_some_and(|rest| matches!(rest.get(..1), None | Some("." | "[")))
        };
        let is_free = match variable.kind {
            VariableKind::Data | VariableKind::Clock if !host.untouched.contains(&variable.name) => true,
            VariableKind::Data | VariableKind::Clock | VariableKind::Parameter => {
                host.ranges.iter().any(|range| is_named(&range.0))
            }
            VariableKind::Signal => {
                !self.program.outline.signals.iter().any(|signal| signal.send.is_some() && is_named(&signal.name))
            }
            VariableKind::Payload | VariableKind::DeltaTime => false,
        };
        for (cell, register) in variable.inbox.iter().flatten().enumerate().filter(|_| is_free) {
            for element in 0..variable.shape.iter().product() {
                let name = format!(
                    "{}{}{}",
                    variable.name,
                    subscripts(&variable.shape, element),
                    component(variable.ty, cell)
                );
                let source =
                    self.source(name.clone(), Channel::Input, self.range(variable.ty, &[&name, &variable.name], host));
                if variable.shape.is_empty() {
                    step.push(self.choose(*register, source));
                } else {
                    let value = add_register(&mut self.registers, variable.ty.cell_type(), Role::Temporary);
                    let store = Stmt::AssignAt(*register, Expr::int(element as i32), Expr::Read(value));
                    step.extend([self.choose(value, source), store]);
                    self.is_outside[register.index()] = true;
                }
            }
        }
    }

    /// The statements that a routine may run, with those of the routines that it runs.
    fn statements(&self, routine: RoutineId) -> Vec<&Stmt> {
        let (mut statements, mut seen, mut pending) = (Vec::new(), BTreeSet::new(), vec![routine]);
        while let Some(routine) = pending.pop() {
            Stmt::visit_all(&self.routines[routine.index()], &mut |statement| match statement {
                Stmt::Run(callee) => pending.extend(seen.insert(*callee).then_some(*callee)),
                _ => statements.push(statement),
            });
        }
        statements
    }

    fn groups(&mut self) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        for (index, signal) in self.program.outline.signals.iter().enumerate() {
            let mut group = Group { signals: vec![SignalId::new(index)], touched: BTreeSet::new(), accumulates: false };
            let Some(send) = signal.send else { continue };
            for statement in self.statements(send) {
                let mut touch = |register: RegisterId, is_read: bool| {
                    if self.registers[register.index()].is_persistent() {
                        group.touched.insert(register);
                        group.accumulates |= is_read;
                    }
                };
                statement.expressions().for_each(|expr| expr.visit_reads(&mut |register| touch(register, true)));
                // The signals of an array each write an element of their own.
                if !matches!(statement, Stmt::AssignAt(_, Expr::Constant(_), _)) || !signal.name.ends_with(']') {
                    statement.written().iter().for_each(|register| touch(*register, false));
                }
                group.accumulates |= statement.blocks().next().is_some();
            }
            for other in groups.extract_if(.., |other| !other.touched.is_disjoint(&group.touched)).collect::<Vec<_>>() {
                group.signals.extend(other.signals);
                group.touched.extend(other.touched);
            }
            group.signals.sort_unstable();
            groups.push(group);
        }
        // What a send writes is an input like any other.
        groups.iter().flat_map(|group| &group.touched).for_each(|register| self.is_outside[register.index()] = true);
        groups
    }

    fn payload(&mut self, id: SignalId, host: &Host) -> Block {
        let (signal, mut block) = (self.program.outline.signals[id.index()].clone(), Block::new());
        for parameter in &signal.parameters {
            let whole = match &*parameter.name {
                "" => format!("{}_val", signal.name),
                name => format!("{}.{name}", signal.name),
            };
            for cell in 0..parameter.cells() {
                let name = format!("{whole}{}", component(parameter.ty, cell % parameter.ty.cells()));
                let range = self.range(parameter.ty, &[&name, &whole, &signal.name], host);
                let source = self.source(name, Channel::Payload(id, block.len()), range);
                block.push(self.choose(signal.arguments[block.len()], source));
            }
        }
        block
    }

    /// Where it can, it leaves open whether the signal was sent until the chart asks.
    fn send_once(&mut self, id: SignalId, host: &Host, step: &mut Block) {
        let signal = &self.program.outline.signals[id.index()];
        let Some((send, name)) = signal.send.map(|send| (send, signal.name.clone())) else { return };
        let is_sent = add_register(&mut self.registers, Type::Bool, Role::Temporary);
        let source = self.source(name, Channel::Send(vec![id]), self.scale(Type::Bool).all());
        step.push(self.choose(is_sent, source));

        let (mut rest, body) = (self.payload(id, host), &self.routines[send.index()]);
        let written: BTreeSet<_> = body.iter().flat_map(Stmt::written).collect();
        let is_plain = written.len() == body.len() && body.iter().all(|statement| statement.written().len() == 1);
        for statement in body {
            match statement {
                Stmt::Assign(flag, Expr::Constant(Constant::Bool(true)))
                    if is_plain && self.registers[flag.index()].is_persistent() =>
                {
                    step.push(Stmt::Assign(*flag, Expr::Read(*flag).binary(BinaryOp::Or, Expr::Read(is_sent))));
                }
                _ => rest.push(statement.clone()),
            }
        }
        step.push(Stmt::If(Expr::Read(is_sent), rest, Block::new()));
    }

    fn send_any(&mut self, signals: &[SignalId], host: &Host, step: &mut Block) {
        let which = add_register(&mut self.registers, Type::Int, Role::Temporary);
        let name = self.program.outline.signals[signals[0].index()].name.clone();
        let range = self.scale(Type::Int).span(0, signals.len() as i64);
        let source = self.source(name, Channel::Send(signals.to_vec()), range);
        self.rationed.push(source);
        let mut cases = Vec::new();
        for (id, number) in signals.iter().zip(1..) {
            let send = self.program.outline.signals[id.index()].send.map(|send| self.enter(send, host));
            cases.push((number, [self.payload(*id, host), send.unwrap_or_default()].concat()));
        }
        step.extend([self.choose(which, source), Stmt::Switch(Expr::Read(which), cases)]);
    }
}
