//! The values that are told with one part of a guard.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;
use tickchart::program::{Constant, EnumId, Expr, Probe, ProbeId, ProbeKind, RegisterId, Role, Stmt, Type};
use tickchart::{Program, StateId, ValueType, VariableKind};

use super::guards::Guards;
use super::terms::{bare, comparison, decided_by, has_step};

/// A guard with more values than this is told in part.
pub const MOST_VALUES: usize = 256;
/// The registers that are searched for the names behind one part.
const MOST_SEARCHED: usize = 64;
/// How the keys of the fields of SCXML's `_event.data` begin.
const EVENT_DATA: &str = "#current .";

/// A position among the values of one call.
pub type Slot = usize;

#[derive(Default)]
pub struct Arguments(pub Vec<Expr>);

impl Arguments {
    pub fn push(&mut self, value: Expr) -> Slot {
        self.0.push(value);
        self.0.len() - 1
    }
}

/// An operand of a guard's `and`s and `or`s.
#[derive(Debug)]
pub struct Part {
    pub probe: ProbeId,
    pub slot: Slot,
    /// The named values that it is made from.
    pub details: Vec<(String, Operand)>,
    /// What it compares, unless the details say it all.
    pub comparison: Option<(Operand, &'static str, Operand)>,
    pub is_wait: bool,
    pub reads_clock: bool,
    /// The floats that it compares, if a small change of a detail changes them only a little.
    pub sides: Option<[Slot; 2]>,
    /// The innermost state that renews one of its values in each tick that it runs.
    pub renewed_by: StateId,
}

impl Part {
    /// How far apart its sides are.
    pub fn distance(&self, values: &[Json]) -> Option<f64> {
        let [left, right] = self.sides?.map(|slot| values[slot].as_f64());
        Some((left? - right?).abs())
    }
}

#[derive(Clone, Debug)]
pub struct Operand {
    /// One for each component.
    pub slots: Range<Slot>,
    pub ty: ValueType,
}

struct Variable<'a> {
    name: Cow<'a, str>,
    cells: Vec<RegisterId>,
    /// Whether it is a parameter, of the chart or of a signal. It is shown even if the guard has another name for it.
    is_parameter: bool,
}

pub struct Parts<'a> {
    program: &'a Program,
    guards: &'a Guards,
    variables: FxHashMap<RegisterId, Variable<'a>>,
    /// What each register without a name is worked out from.
    origins: FxHashMap<RegisterId, Vec<RegisterId>>,
}

impl<'a> Parts<'a> {
    pub fn new(program: &'a Program, guards: &'a Guards) -> Self {
        let (outline, mut variables) = (&program.outline, FxHashMap::default());
        let mut add = |name: Cow<'a, str>, cells: &[RegisterId], is_parameter| {
            for cell in cells {
                let signal = name.strip_suffix("_val").filter(|_| program.registers[cell.index()].role == Role::Event);
                let name = signal.map_or_else(|| name.clone(), |signal| format!("val({signal})").into());
                variables.insert(*cell, Variable { name, cells: cells.to_vec(), is_parameter });
            }
        };
        for it in &outline.variables {
            add(
                it.name.as_str().into(),
                &it.registers,
                matches!(it.kind, VariableKind::Parameter | VariableKind::Payload),
            );
        }
        outline.locals.iter().for_each(|local| add(local.name.as_str().into(), &[local.register], false));
        for (id, register) in (0..).map(RegisterId).zip(&program.registers) {
            register
                .key
                .strip_prefix(EVENT_DATA)
                .inspect(|field| add(format!("_event.data.{field}").into(), &[id], true));
        }
        let mut origins = FxHashMap::<_, Vec<_>>::default();
        for routine in &program.routines {
            Stmt::visit_all(&routine.body, &mut |statement| {
                for register in decided_by(statement).iter().filter(|it| !variables.contains_key(it)) {
                    let known = origins.entry(*register).or_default();
                    statement.expressions().for_each(|expr| expr.visit_reads(&mut |read| known.push(read)));
                }
            });
        }
        Self { program, guards, variables, origins }
    }

    pub fn part(&self, probe: ProbeId, expr: &Expr, arguments: &mut Arguments) -> Option<Part> {
        let Probe { text, kind, .. } = &self.program.outline.probes[probe.index()];
        if self.type_of(expr) != Type::Bool || arguments.0.len() >= 2 * MOST_VALUES {
            return None;
        }
        let (slot, renewed_by) = (arguments.push(expr.clone()), self.renewer(expr, *kind));
        let is_wait = *kind == ProbeKind::Timeout || text.trim_start_matches('(').starts_with("cooldown(");
        let mut reads_clock = false;
        expr.visit_reads(&mut |id| reads_clock |= self.program.registers[id.index()].role == Role::Clock);
        let mut part =
            Part { probe, slot, reads_clock, details: Vec::new(), comparison: None, is_wait, sides: None, renewed_by };
        if *kind == ProbeKind::Event || arguments.0.len() >= MOST_VALUES {
            return Some(part);
        }
        let plain = self.guards.plain.get(&probe);
        let compared = comparison(plain.filter(|_| is_wait).unwrap_or(expr), is_wait);
        let enumeration = compared.and_then(|(left, _, right)| self.compared_enumeration([left, right], text));
        let is_side =
            |value: &Expr| compared.is_some_and(|(left, _, right)| [left, right].map(bare).contains(&bare(value)));
        let operand = |value: &Expr, arguments: &mut Arguments| {
            let names = enumeration.filter(|_| is_side(value)).or_else(|| self.enumeration(value));
            let slot = arguments.push(value.clone());
            Operand { slots: slot..slot + 1, ty: names.map_or_else(|| self.type_of(value).into(), ValueType::Enum) }
        };

        let mut told: Vec<(&str, Expr)> = Vec::new();
        expr.visit_probes(&mut |inner, value| {
            told.push((&self.program.outline.probes[inner.index()].text, value.clone()))
        });
        let probed = told.len();
        for register in self.variables_behind(expr) {
            let variable = &self.variables[&register];
            if told.iter().all(|(_, value)| *bare(value) != Expr::Read(register)) {
                told.extend(variable.name_in(text).map(|name| (name, Expr::Read(register))));
            }
        }
        for (position, (name, value)) in told.iter().enumerate() {
            if name == text || part.details.iter().any(|(known, _)| known == name) || arguments.0.len() >= MOST_VALUES {
                continue;
            }
            let vector = if let Expr::Read(id) = value { self.variables.get(id) } else { None };
            let operand = match vector.filter(|it| position >= probed && it.cells.len() > 1) {
                Some(Variable { cells, .. }) => {
                    arguments.0.extend(cells.iter().copied().map(Expr::Read));
                    Operand { slots: arguments.0.len() - cells.len()..arguments.0.len(), ty: ValueType::Float }
                }
                None => operand(value, arguments),
            };
            part.details.push(((*name).to_owned(), operand));
        }

        let Some((left, op, right)) = compared else { return Some(part) };
        let [first, second] = [left, right].map(|side| operand(side, arguments));
        let is_smooth = self.type_of(left) == Type::Float && (is_wait || plain.is_some_and(|it| !has_step(it)));
        part.sides = is_smooth.then_some([first.slots.start, second.slots.start]);
        let is_told = |side: &Expr| match bare(side) {
            Expr::Constant(_) => true,
            // The number of a state means nothing to the author.
            Expr::Read(id) if self.program.registers[id.index()].role == Role::State => true,
            side => told.iter().any(|(_, value)| bare(value) == side),
        };
        let is_news = !(is_told(left) && is_told(right)) && (is_wait || matches!(bare(expr), Expr::Binary(..)));
        part.comparison = op.symbol().filter(|_| is_news).map(|symbol| (first, symbol, second));
        Some(part)
    }

    /// The named registers that `expr` is worked out from. Of what was worked out earlier, such as the time of a wait,
    /// only the chart's parameters count, since the rest may have changed.
    fn variables_behind(&self, expr: &Expr) -> Vec<RegisterId> {
        let (mut pending, mut seen, mut found) = (Vec::new(), FxHashSet::default(), Vec::new());
        expr.visit_reads(&mut |read| pending.push((read, false)));
        let mut position = 0;
        while let Some((id, is_earlier)) = pending.get(position).copied().filter(|_| position < MOST_SEARCHED) {
            let register = &self.program.registers[id.index()];
            position += 1;
            if self.variables.contains_key(&id) {
                found.extend(
                    (register.length.is_none() && (!is_earlier || register.role == Role::Parameter)).then_some(id),
                );
            } else if seen.insert(id) {
                let origins = self.origins.get(&id).into_iter().flatten().take(MOST_SEARCHED);
                pending.extend(origins.map(|origin| (*origin, is_earlier || register.is_persistent())));
            }
        }
        found
    }

    /// A state clears its signals, and moves on what `pre` remembers, as its tick begins.
    fn renewer(&self, expr: &Expr, kind: ProbeKind) -> StateId {
        let mut innermost = StateId::ROOT;
        expr.visit_reads(&mut |id| {
            let register = &self.program.registers[id.index()];
            let is_memory =
                register.role == Role::Data && kind != ProbeKind::Timeout && !self.variables.contains_key(&id);
            if is_memory || register.role == Role::Event {
                innermost = innermost.max(register.scope);
            }
        });
        innermost
    }

    fn enumeration(&self, expr: &Expr) -> Option<EnumId> {
        match bare(expr) {
            Expr::Read(id) | Expr::ReadAt(id, _) => self.program.registers[id.index()].enumeration,
            Expr::Select(_, then, otherwise) => self.enumeration(then).or_else(|| self.enumeration(otherwise)),
            _ => None,
        }
    }

    /// A temporary has no enum, but the other side may have one, or be one of its values.
    fn compared_enumeration(&self, sides: [&Expr; 2], text: &str) -> Option<EnumId> {
        let spelled = |side: &Expr| {
            let Expr::Constant(Constant::Int(number)) = bare(side) else { return None };
            let mut all = self.program.outline.declared_enumerations().iter();
            let position = all.position(|it| {
                let Some(name) = it.values.get(*number as usize).map(|value| format!("{}.{value}", it.name)) else {
                    return false;
                };
                let text = text.trim_matches(['(', ')']);
                text.ends_with(&name) || text.starts_with(&name)
            });
            position.map(EnumId::new)
        };
        let are_ints = self.type_of(sides[0]) == Type::Int;
        sides.into_iter().filter(|_| are_ints).find_map(|side| self.enumeration(side).or_else(|| spelled(side)))
    }

    fn type_of(&self, expr: &Expr) -> Type {
        expr.type_of(&self.program.registers)
    }
}

impl Variable<'_> {
    /// How `text` names it, if it does. Inside a record, `p.x` is only `x`.
    fn name_in(&self, text: &str) -> Option<&str> {
        let is_in_whole = self.name.rsplit_once('.').is_some_and(|(whole, _)| has_word(text, whole));
        let mut names = std::iter::successors(Some(&*self.name), |name| Some(name.split_once('.')?.1));
        names.find(|name| is_in_whole || has_word(text, name)).or(self.is_parameter.then_some(&self.name))
    }
}

fn has_word(text: &str, word: &str) -> bool {
    let is_letter = |character: char| character.is_alphanumeric() || character == '_';
    let stands_alone = |at: usize| !text[..at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter);
    !word.is_empty() && text.match_indices(word).any(|(at, _)| stands_alone(at))
}
