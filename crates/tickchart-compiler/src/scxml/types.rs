//! Infers a type for each datum and each field of `_event.data`. Lowering reports the uses that contradict it.

use tickchart_program::Type;

use super::expression::{Expression, Function, Kind, Operator};
use super::model::{Chart, Purpose};
use crate::Span;

/// Each type comes with the place that decided it, if one did.
pub struct Types {
    pub data: Vec<(Type, Option<Span>)>,
    pub fields: Vec<(Type, Option<Span>)>,
}

#[derive(Clone, Copy)]
enum Term {
    Known(Type),
    /// A datum, or after those a field.
    Slot(usize),
}

/// Stronger evidence is used first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    Stored,
    Computed,
    Likely,
    Tested,
    Printed,
}

const NUMBER: Term = Term::Known(Type::Float);
const BOOL: Term = Term::Known(Type::Bool);
const STRING: Term = Term::Known(Type::String);

struct Collector {
    first_field: usize,
    links: Vec<(Evidence, Term, Term, Span)>,
}

pub fn infer(chart: &Chart) -> Types {
    let mut collector = Collector { first_field: chart.data.len(), links: Vec::new() };
    for (_, purpose, expression) in chart.expressions() {
        match purpose {
            Purpose::Data(data) => collector.want(expression, Term::Slot(data), Evidence::Stored),
            Purpose::Field(field) => collector.want(expression, Term::Slot(chart.data.len() + field), Evidence::Stored),
            Purpose::Condition => collector.test(expression),
            Purpose::Name => collector.want(expression, STRING, Evidence::Computed),
            Purpose::Delay => collector.want(expression, NUMBER, Evidence::Likely),
            Purpose::Log => collector.print(expression),
        }
    }
    collector.links.sort_by_key(|(evidence, ..)| *evidence);

    // Union and find: a slot stands for itself, for another slot, or for a type.
    let count = chart.data.len() + chart.fields.len();
    let mut slots: Vec<(Term, Option<Span>)> = (0..count).map(|slot| (Term::Slot(slot), None)).collect();
    for (_, first, second, span) in collector.links {
        match (resolve(&mut slots, first).0, resolve(&mut slots, second).0) {
            (Term::Slot(open), other) | (other, Term::Slot(open)) => slots[open] = (other, Some(span)),
            _ => {}
        }
    }
    let mut types = (0..count).map(|slot| match resolve(&mut slots, Term::Slot(slot)) {
        (Term::Known(ty), span) => (ty, span),
        (Term::Slot(_), _) => (Type::Float, None),
    });
    Types { data: types.by_ref().take(chart.data.len()).collect(), fields: types.collect() }
}

fn resolve(slots: &mut [(Term, Option<Span>)], mut term: Term) -> (Term, Option<Span>) {
    while let Term::Slot(slot) = term {
        match slots[slot].0 {
            Term::Slot(next) if next != slot => {
                slots[slot] = slots[next];
                term = Term::Slot(next);
            }
            _ => return slots[slot],
        }
    }
    (term, None)
}

impl Collector {
    fn want(&mut self, expression: &Expression, wanted: Term, evidence: Evidence) {
        let found = self.term(expression);
        self.links.push((evidence, found, wanted, expression.span));
    }

    /// An expression of which only the truth matters.
    fn test(&mut self, expression: &Expression) {
        match &expression.kind {
            Kind::Binary(Operator::And | Operator::Or, operands) => operands.iter().for_each(|it| self.test(it)),
            _ => self.want(expression, BOOL, Evidence::Tested),
        }
    }

    /// Only a field is taken for text because it is printed: the game sets data as a number until told otherwise.
    fn print(&mut self, expression: &Expression) {
        let found = self.term(expression);
        self.hint_text(found, expression.span);
    }

    fn hint_text(&mut self, term: Term, span: Span) {
        if matches!(term, Term::Slot(slot) if slot >= self.first_field) {
            self.links.push((Evidence::Printed, term, STRING, span));
        }
    }

    /// The term of two values that should have the same type.
    fn same(&mut self, first: &Expression, second: &Expression, evidence: Evidence) -> Term {
        let terms = (self.term(first), self.term(second));
        self.links.push((evidence, terms.0, terms.1, first.span.to(second.span)));
        if let Term::Known(_) = terms.1 { terms.1 } else { terms.0 }
    }

    fn term(&mut self, expression: &Expression) -> Term {
        match &expression.kind {
            Kind::Number(_) => NUMBER,
            Kind::Bool(_) | Kind::EventIs(_) | Kind::In(_) => BOOL,
            Kind::Text(_) | Kind::EventName => STRING,
            Kind::Data(data) => Term::Slot(*data),
            Kind::Field(field) => Term::Slot(self.first_field + field),
            Kind::Call(Function::Not | Function::ToBool, operands) => {
                operands.iter().for_each(|operand| self.test(operand));
                BOOL
            }
            Kind::Call(function, operands) => {
                operands.iter().for_each(|operand| self.want(operand, NUMBER, Evidence::Computed));
                if matches!(function, Function::IsNan | Function::IsFinite) { BOOL } else { NUMBER }
            }
            Kind::Conditional(operands) => {
                self.test(&operands[0]);
                self.same(&operands[1], &operands[2], Evidence::Computed)
            }
            Kind::Binary(operator, operands) => self.binary(*operator, operands),
        }
    }

    fn binary(&mut self, operator: Operator, [left, right]: &[Expression; 2]) -> Term {
        match operator {
            Operator::And | Operator::Or => {
                let term = self.same(left, right, Evidence::Likely);
                self.links.push((Evidence::Tested, term, BOOL, left.span));
                term
            }
            Operator::Loose(_) | Operator::Strict(_) => {
                self.same(left, right, Evidence::Computed);
                BOOL
            }
            Operator::Plus => {
                let terms = [left, right].map(|operand| (self.term(operand), operand.span));
                if terms.iter().any(|(term, _)| matches!(term, Term::Known(Type::String))) {
                    // In a delay such as `wait + 's'`, the other part is a number.
                    if right.literal().and_then(super::duration::unit).is_none() {
                        terms.into_iter().for_each(|(term, span)| self.hint_text(term, span));
                    }
                    return STRING;
                }
                self.links.extend(terms.map(|(term, span)| (Evidence::Likely, term, NUMBER, span)));
                NUMBER
            }
            Operator::Numeric(op) | Operator::Bitwise(op) => {
                [left, right].into_iter().for_each(|operand| self.want(operand, NUMBER, Evidence::Computed));
                if op.is_comparison() { BOOL } else { NUMBER }
            }
        }
    }
}
