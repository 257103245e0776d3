//! Assignments, and what each is to the scheduler.

use tickchart_program::{BinaryOp, Expr, Role, ValueType};

use super::scope::{Meaning, Place};
use super::values::{Value, is_number};
use super::variables::Purpose;
use super::{Code, Elaborator};
use crate::flow::{Access, Class, Key, Update, reads};
use crate::sccharts::syntax::ast::{self, ExprKind};
use crate::{Diagnostic, Span, fold};

/// What the store of one element costs to schedule and to load, in the units of [`crate::limits::WORK`].
const ELEMENT_WORK: usize = 16;

/// An assignment without its right side.
#[derive(Clone, Copy)]
pub struct Assignment {
    pub op: Option<BinaryOp>,
    pub target: Span,
    pub span: Span,
    /// It is a declaration's, which may also set the value of a signal.
    pub is_initialiser: bool,
}

impl Assignment {
    pub fn initialiser(name: Span) -> Self {
        Self { op: None, target: name, span: name, is_initialiser: true }
    }
}

impl<'a> Elaborator<'a> {
    pub(super) fn assign(
        &mut self,
        target: Meaning<'a>,
        how: Assignment,
        value: &'a ast::Expr,
        code: &mut Code,
    ) -> Option<()> {
        self.proceed(how.span)?;
        let parts = match &target {
            Meaning::Record(_, inputs) if !inputs.is_empty() && matches!(value.kind, ExprKind::List(_)) => {
                Some(inputs.to_vec())
            }
            other => self.elements(other),
        };
        let Some(parts) = parts else {
            let place = self.writable(target, how)?;
            let address = self.address(&place, how.target, code)?;
            let cells =
                self.registers_of(&place).iter().map(|register| fold::read(*register, address.as_ref())).collect();
            let outer = self.assigned.replace(Value { ty: self.type_of(&place), cells });
            let result = self.value(value, Some(self.type_of(&place)), code);
            self.assigned = outer;
            return self.store_at(&place, address, how, result?, value.span, code);
        };
        let sources: Vec<Meaning> = match &value.bare().kind {
            ExprKind::List(items) => {
                self.check_count(items.len(), parts.len(), value.span)?;
                for (part, item) in parts.into_iter().zip(items) {
                    item.as_ref().and_then(|item| self.assign(part, how, item, code));
                }
                return Some(());
            }
            ExprKind::Range(first, last) => self.range(first, last, parts.len(), value.span)?,
            _ => match self.array_named_by(value, code) {
                Some(array) => self.elements(&array)?,
                None => {
                    let fill = self.value(value, None, code)?;
                    vec![Meaning::Constant(self.freeze(fill, value.span, code)); parts.len()]
                }
            },
        };
        self.check_count(sources.len(), parts.len(), value.span)?;
        parts.into_iter().zip(sources).try_for_each(|(part, source)| self.copy(part, how, source, value.span, code))
    }

    /// Assigns a value or an array; a single value goes to every element.
    pub(super) fn copy(
        &mut self,
        target: Meaning<'a>,
        how: Assignment,
        source: Meaning<'a>,
        span: Span,
        code: &mut Code,
    ) -> Option<()> {
        self.proceed(span)?;
        let Some(parts) = self.elements(&target) else {
            let (place, value) = (self.writable(target, how)?, self.read(source, span, code)?);
            let address = self.address(&place, how.target, code)?;
            return self.store_at(&place, address, how, value, span, code);
        };
        let sources = self.elements(&source).unwrap_or_else(|| vec![source; parts.len()]);
        self.check_count(sources.len(), parts.len(), span)?;
        parts.into_iter().zip(sources).try_for_each(|(part, source)| self.copy(part, how, source, span, code))
    }

    /// The values of `{first to last}`.
    pub(super) fn range(
        &mut self,
        first: &'a ast::Expr,
        last: &'a ast::Expr,
        room: usize,
        span: Span,
    ) -> Option<Vec<Meaning<'a>>> {
        let (first, last) =
            (self.constant_int(first, "the start of a range")?, self.constant_int(last, "the end of a range")?);
        self.check_count(first.abs_diff(last) as usize + 1, room, span)?;
        Some(counting(first, last).map(|value| Meaning::Constant(Value::int(value))).collect())
    }

    pub(super) fn check_count(&mut self, given: usize, room: usize, span: Span) -> Option<()> {
        if given <= room {
            return Some(());
        }
        let diagnostic =
            Diagnostic::error("type", format!("these are {given} values, but there is room for {room}"), span);
        self.fail(diagnostic.help("remove some, or declare more elements"))
    }

    pub(super) fn writable(&mut self, target: Meaning<'a>, how: Assignment) -> Option<Place> {
        let (what, help) = match target {
            Meaning::Place(place) => match self.variable(place.variable).purpose {
                Purpose::Presence(_) | Purpose::Payload(_) if how.is_initialiser => {
                    return self.payload(place, how.target);
                }
                Purpose::Presence(signal) if !self.signals[signal].fields.is_empty() => {
                    ("a signal", "emit it with its value: `do {}(…)`")
                }
                Purpose::Presence(_) => ("a signal", "emit it, `do {}`, or declare it as a `bool`"),
                Purpose::Payload(_) => ("a signal's value", "emit the signal with the new value"),
                _ if self.variable(place.variable).role == Role::Parameter && !how.is_initialiser => {
                    ("a parameter", "only the host sets a `@Param`; copy it to a variable, and change that")
                }
                _ => return Some(place),
            },
            Meaning::Broken => return None,
            Meaning::Constant(_) => ("a constant", "declare it without `const`, or bind a variable to it"),
            Meaning::Record(..) | Meaning::Elements(_) => ("a record", "assign its members one by one: `{}.name = …`"),
            _ => ("no variable", "assign to a variable"),
        };
        let name = self.quote(how.target);
        let diagnostic =
            Diagnostic::error("not-assignable", format!("`{name}` is {what}, so it cannot be assigned"), how.target);
        self.fail(diagnostic.help(help.replace("{}", &name)))
    }

    fn store_at(
        &mut self,
        place: &Place,
        address: Option<Expr>,
        how: Assignment,
        mut value: Value,
        span: Span,
        code: &mut Code,
    ) -> Option<()> {
        let (ty, registers, address) = (self.type_of(place), self.registers_of(place), address.as_ref());
        if let Some(op) = how.op {
            if ty == ValueType::Int && is_number(value.ty) {
                value = self.convert(value, ty, span)?;
            }
            let old = Value { ty, cells: registers.iter().map(|register| fold::read(*register, address)).collect() };
            value = self.arithmetic(op, old, value, how.span, code)?;
        }
        value = self.convert(value, ty, span)?;
        // The components change together, so none may see another's new value.
        let crosses = |(at, cell): (usize, &Expr)| {
            reads([cell], span).iter().any(|read| registers[..at].contains(&read.key.register))
        };
        if value.cells.iter().enumerate().any(crosses) {
            value = self.freeze(value, span, code);
        }

        let (mut statements, mut accesses) = (Vec::new(), reads(address, how.span));
        let variable = self.variable_mut(place.variable);
        variable.is_written = true;
        let (is_payload, is_clock) = (matches!(variable.purpose, Purpose::Payload(_)), variable.role == Role::Clock);
        for (register, cell) in registers.into_iter().zip(value.cells) {
            let key = Key::new(register, address);
            let (own, others): (Vec<Access>, Vec<Access>) =
                reads([&cell], how.span).into_iter().partition(|read| read.key == key);
            let class = match (own.len(), how.op) {
                (1, Some(op)) => Class::Update(Update::by(op)),
                (1, None) => Class::Update(Update::PLAIN),
                _ => Class::initialise(&cell),
            };
            accesses.extend(others);
            accesses.push(Access { key: if is_payload { key.pending() } else { key }, class, span: how.span });
            statements.push(fold::write(register, address, cell));
        }
        if is_clock {
            self.note_clock_use(place.variable, how.target);
        }
        self.writes += 1;
        // An array is assigned element by element, so a few letters can stand for many of these.
        self.builder.spend(if address.is_some() { ELEMENT_WORK * statements.len() } else { 0 });
        code.push(self.flow.step(statements, accesses));
        Some(())
    }
}

/// From `first` to `last`, both included, upwards or downwards.
pub fn counting(first: i32, last: i32) -> impl Iterator<Item = i32> {
    (first..=last).chain((last..=first).rev().filter(move |_| last < first))
}
