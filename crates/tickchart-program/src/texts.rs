//! Finds out how long the strings in each register can be.

use std::cmp::Reverse;

use crate::{Constant, Expr, Program, RegisterId, Stmt, StringId, Type};

/// The host's strings count as long as the default capacity. A host that raises it knows its own strings.
const HOST_BYTES: u64 = 256;

/// What a register or an expression can hold. All is zero if that is no string.
#[derive(Clone, Copy, Default)]
pub(crate) struct Text {
    /// Those of the longest string.
    pub bytes: u64,
    /// Whether it may be something other than a literal.
    pub is_from_host: bool,
}

impl Text {
    fn or(self, other: Self) -> Self {
        Self { bytes: self.bytes.max(other.bytes), is_from_host: self.is_from_host || other.is_from_host }
    }
}

/// Where the value of an expression comes from.
enum Origin {
    Literal(StringId),
    Register(RegisterId),
}

fn visit_origins(expr: &Expr, visit: &mut impl FnMut(Origin)) {
    match expr {
        Expr::Constant(Constant::String(id)) => visit(Origin::Literal(*id)),
        Expr::Read(register) | Expr::ReadAt(register, _) => visit(Origin::Register(*register)),
        Expr::Probe(_, inner) => visit_origins(inner, visit),
        Expr::Select(_, then, otherwise) => [then, otherwise].into_iter().for_each(|it| visit_origins(it, visit)),
        _ => {}
    }
}

pub(crate) struct Texts<'a> {
    literals: &'a [String],
    registers: Vec<Text>,
}

impl<'a> Texts<'a> {
    pub fn new(program: &'a Program) -> Self {
        let is_string = |id: &RegisterId| program.registers[id.index()].ty == Type::String;
        let length = |id: StringId| program.strings[id.index()].len() as u64;
        let inboxes = program.outline.variables.iter().flat_map(|variable| variable.inbox.iter().flatten());
        let payloads = program.outline.signals.iter().flat_map(|signal| &signal.arguments);
        let mut given: Vec<RegisterId> = inboxes.chain(payloads).copied().filter(is_string).collect();
        let (mut seeds, mut copies) = (Vec::new(), Vec::new());
        for (index, register) in program.registers.iter().enumerate() {
            if let Constant::String(id) = register.reset {
                seeds.push((length(id), RegisterId::new(index)));
            }
        }
        for routine in &program.routines {
            Stmt::visit_all(&routine.body, &mut |statement| match statement {
                Stmt::Assign(to, value) | Stmt::AssignAt(to, _, value) if is_string(to) => {
                    visit_origins(value, &mut |origin| match origin {
                        Origin::Literal(id) => seeds.push((length(id), *to)),
                        Origin::Register(from) => copies.push((from, *to)),
                    });
                }
                Stmt::Call { results, .. } => given.extend(results.iter().copied().filter(is_string)),
                _ => {}
            });
        }
        copies.sort_unstable();
        seeds.extend(given.iter().map(|register| (HOST_BYTES, *register)));
        // With the longest first, each register is raised only once.
        seeds.sort_unstable_by_key(|(bytes, _)| Reverse(*bytes));

        let mut texts = Self { literals: &program.strings, registers: vec![Text::default(); program.registers.len()] };
        let seeds = seeds.into_iter().map(|(bytes, register)| (Text { bytes, is_from_host: false }, register));
        for (text, register) in seeds.chain(given.into_iter().map(|it| (Text { bytes: 0, is_from_host: true }, it))) {
            texts.spread(text, register, &copies);
        }
        texts
    }

    /// Lets `start`, and each register that it is copied to, hold `text`.
    fn spread(&mut self, text: Text, start: RegisterId, copies: &[(RegisterId, RegisterId)]) {
        let mut waiting = vec![start];
        while let Some(register) = waiting.pop() {
            let known = &mut self.registers[register.index()];
            if known.bytes < text.bytes || (text.is_from_host && !known.is_from_host) {
                *known = known.or(text);
                let own = &copies[copies.partition_point(|(from, _)| *from < register)..];
                waiting.extend(own.iter().take_while(|(from, _)| *from == register).map(|(_, to)| *to));
            }
        }
    }

    pub fn in_register(&self, register: RegisterId) -> Text {
        self.registers[register.index()]
    }

    pub fn of(&self, expr: &Expr) -> Text {
        let mut text = Text::default();
        visit_origins(expr, &mut |origin| {
            text = text.or(match origin {
                Origin::Literal(id) => Text { bytes: self.literals[id.index()].len() as u64, is_from_host: false },
                Origin::Register(register) => self.in_register(register),
            });
        });
        text
    }
}
