//! Expressions. Each becomes code that runs first, and a value that has no effects.

use tickchart_program::{BinaryOp, Expr, Probe, ProbeId, ProbeKind, StateId, UnaryOp, ValueType};

use super::calls::Wanted;
use super::scope::Meaning;
use super::values::{Value, common_type, is_vector};
use super::{Code, Elaborator, SiteKind};
use crate::flow::NodeId;
use crate::sccharts::int_out_of_range;
use crate::sccharts::model::{Computed, SubjectKind};
use crate::sccharts::syntax::ast::{self, ExprKind, Name, Prefix, Step};
use crate::suggest::closest;
use crate::{Diagnostic, Span, fold};

impl<'a> Elaborator<'a> {
    /// `hint` settles the type of what has none of its own: `null`, `{…}`, and a host function's result.
    pub(super) fn value(&mut self, expr: &'a ast::Expr, hint: Option<ValueType>, code: &mut Code) -> Option<Value> {
        let span = expr.span;
        self.deeper(span, |this| match &expr.kind {
            ExprKind::Bool(value) => Some(Value::bool(Expr::bool(*value))),
            ExprKind::Int(value) => match i32::try_from(*value) {
                Ok(value) => Some(Value::int(value)),
                Err(_) => this.fail(int_out_of_range(span)),
            },
            ExprKind::Float(value) => Some(Value::float(Expr::float(*value))),
            ExprKind::String(text) => Some(this.string(text)),
            ExprKind::Null => {
                Some(Value::zero(hint.filter(|ty| *ty == ValueType::String).unwrap_or(ValueType::Entity)))
            }
            ExprKind::Place(place) => {
                this.with_meaning(place, code, &mut |this, meaning, code| this.read(meaning, span, code))
            }
            ExprKind::Call(..) | ExprKind::HostCall(..) | ExprKind::Host(_) | ExprKind::Randomize(_) => {
                this.call(expr, Wanted::Value(hint), code)
            }
            ExprKind::Random => Some(this.random(code)),
            ExprKind::Pre(..) | ExprKind::Val(_) => {
                this.with_sampled(expr, code, &mut |this, meaning, code| this.read(meaning, span, code))
            }
            ExprKind::List(_) | ExprKind::Range(..) => this.list_as_vector(expr, hint, code),
            ExprKind::InState(region, state) => this.in_state_test(region.as_ref(), state),
            ExprKind::Prefix(prefix, operand) => this.prefix(*prefix, operand, hint, code),
            ExprKind::Binary(op, left, right) => this.binary(*op, [left, right], hint, span, code),
            ExprKind::ShortCircuit(op, left, right) => this.short_circuit(*op, left, right, code),
            ExprKind::Conditional(condition, then, otherwise) => {
                let condition = this.condition(condition, code);
                this.conditional(condition, span, hint, then, otherwise.as_deref(), code)
            }
            ExprKind::Initially(first, later) => this.initially(first, later, hint, span, code),
            ExprKind::FollowedBy(first, later) => this.followed_by(first, later, hint, span, code),
            ExprKind::Parenthesised(inner) => this.value(inner, hint, code),
        })
    }

    pub(super) fn value_as(&mut self, expr: &'a ast::Expr, ty: ValueType, code: &mut Code) -> Option<Value> {
        let value = self.value(expr, Some(ty), code)?;
        self.convert(value, ty, expr.span)
    }

    pub(super) fn computed(
        &mut self,
        span: Span,
        step: impl FnOnce(&mut Self, &mut Code) -> Option<Expr>,
    ) -> Option<Computed> {
        let mut code = Code::new();
        let value = step(self, &mut code)?;
        Some(Computed { code: self.flow.sequence(code), value, span })
    }

    /// The values of several expressions, each as it was when its turn came.
    pub(super) fn values(
        &mut self,
        expressions: &[&'a ast::Expr],
        hint: impl Fn(usize, &[Value]) -> Option<ValueType>,
        code: &mut Code,
    ) -> Option<Vec<Value>> {
        let (mut values, mut frozen, mut failed): (Vec<Value>, usize, bool) = (Vec::new(), 0, false);
        for (position, expr) in expressions.iter().enumerate() {
            let (writes, mut own) = (self.writes, Code::new());
            let value = self.value(expr, hint(position, &values), &mut own);
            if self.writes != writes {
                for (earlier, expr) in values.iter_mut().zip(expressions).skip(frozen) {
                    *earlier = self.freeze(earlier.clone(), expr.span, code);
                }
                frozen = values.len();
            }
            code.append(&mut own);
            failed |= value.is_none();
            values.extend(value);
        }
        (!failed).then_some(values)
    }

    pub(super) fn condition(&mut self, expr: &'a ast::Expr, code: &mut Code) -> Option<Expr> {
        let value = self.value(expr, Some(ValueType::Bool), code)?;
        if matches!(value.ty, ValueType::Float | ValueType::String) || is_vector(value.ty) {
            let (text, ty) = (self.quote(expr.span), self.type_name(value.ty));
            let help = match value.ty {
                ValueType::Float => format!("compare it: `{text} > 0`"),
                ValueType::String => format!("compare it: `{text} != \"\"`"),
                _ => format!("compare it: `length({text}) > 0`"),
            };
            return self.fail(Diagnostic::error("type", format!("{ty} is no condition"), expr.span).help(help));
        }
        let cell = self.convert(value, ValueType::Bool, expr.span)?.into_cell();
        Some(if matches!(expr.bare().kind, ExprKind::ShortCircuit(..)) { cell } else { self.probe(cell, expr.span) })
    }

    /// Names a part of a transition's trigger, so that a debugger can show its value.
    pub(super) fn probe(&mut self, cell: Expr, span: Span) -> Expr {
        let in_trigger = self.site.kind == SiteKind::Trigger && self.frames.is_empty();
        match self.site.transition {
            Some(transition) if in_trigger && fold::evaluate(&cell).is_none() => {
                let probe = Probe {
                    transition,
                    kind: self.probe_kind(&cell, span),
                    text: self.text(span),
                    location: self.location(span),
                };
                self.outline().probes.push(probe);
                Expr::Probe(ProbeId::new(self.outline().probes.len() - 1), Box::new(cell))
            }
            _ => cell,
        }
    }

    fn probe_kind(&mut self, cell: &Expr, span: Span) -> ProbeKind {
        let is_signal = |register| self.model.names.get(register).is_some_and(|it| it.kind == SubjectKind::Signal);
        match cell {
            Expr::Read(register) | Expr::ReadAt(register, _) if is_signal(register) => ProbeKind::Event,
            Expr::Binary(BinaryOp::GreaterOrEqual, clock, _)
                if self.behaviour(self.site.state).deadlines.last().is_some_and(|last| {
                    last.clock == **clock && (span.start..=span.end).contains(&last.span.start)
                }) =>
            {
                ProbeKind::Timeout
            }
            _ => ProbeKind::Value,
        }
    }

    /// An int that is known when compiling. `what` names it in the error.
    pub(super) fn constant_int(&mut self, expr: &'a ast::Expr, what: &str) -> Option<i32> {
        let mut code = Code::new();
        let value = self.value(expr, Some(ValueType::Int), &mut code)?;
        match fold::evaluate(&value.cells[0]).filter(|_| code.is_empty()) {
            Some(tickchart_program::Constant::Int(value)) => Some(value),
            _ => self.fail(
                Diagnostic::error("not-constant", format!("{what} must be a constant int"), expr.span)
                    .help("write a whole number, or a name that is declared `const int`"),
            ),
        }
    }

    fn prefix(
        &mut self,
        prefix: Prefix,
        operand: &'a ast::Expr,
        hint: Option<ValueType>,
        code: &mut Code,
    ) -> Option<Value> {
        match prefix {
            Prefix::Not => Some(Value::bool(fold::not(self.condition(operand, code)?))),
            Prefix::Complement => {
                let value = self.value(operand, Some(ValueType::Int), code)?;
                self.arithmetic(BinaryOp::Xor, value, Value::int(-1), operand.span, code)
            }
            Prefix::Negate => {
                let value = self.value(operand, hint, code)?;
                let value = self.number_or_vector(value, operand.span)?;
                let ty = value.ty;
                Some(value.map(ty, |cell| fold::unary(UnaryOp::Negate, cell)))
            }
        }
    }

    /// With bools and enums as ints.
    pub(super) fn number_or_vector(&mut self, value: Value, span: Span) -> Option<Value> {
        let ty = match value.ty {
            ValueType::Bool | ValueType::Int | ValueType::Enum(_) => ValueType::Int,
            vector if is_vector(vector) => vector,
            _ => ValueType::Float,
        };
        self.convert(value, ty, span)
    }

    fn short_circuit(
        &mut self,
        op: BinaryOp,
        left: &'a ast::Expr,
        right: &'a ast::Expr,
        code: &mut Code,
    ) -> Option<Value> {
        let mut right_code = Code::new();
        let (a, b) = (self.condition(left, code), self.condition(right, &mut right_code));
        let (a, b) = (a?, b?);
        self.note_junction(op, [left.bare().span, right.bare().span]);
        if right_code.is_empty() {
            return Some(Value::bool(fold::binary(op, a, b)));
        }
        let result = [self.builder.temporary(tickchart_program::Type::Bool)];
        self.copy_to(&result, Value::bool(a), left.span, code);
        self.copy_to(&result, Value::bool(b), right.span, &mut right_code);
        let rest = self.flow.sequence(right_code);
        let (then, otherwise) = if op == BinaryOp::And { (rest, NodeId::EMPTY) } else { (NodeId::EMPTY, rest) };
        code.push(self.flow.branch(Expr::Read(result[0]), None, then, otherwise));
        Some(Value::of_registers(ValueType::Bool, &result))
    }

    /// A `condition` of `None` has had an error, and the parts are only checked.
    pub(super) fn conditional(
        &mut self,
        condition: Option<Expr>,
        span: Span,
        hint: Option<ValueType>,
        then: &'a ast::Expr,
        otherwise: Option<&'a ast::Expr>,
        code: &mut Code,
    ) -> Option<Value> {
        let (mut then_code, mut else_code) = (Code::new(), Code::new());
        let a = self.value(then, hint, &mut then_code);
        let b = match (otherwise, &self.assigned) {
            (Some(otherwise), _) => self.value(otherwise, hint.or(a.as_ref().map(|a| a.ty)), &mut else_code),
            (None, Some(target)) => Some(target.clone()),
            (None, None) => self.fail(
                Diagnostic::error("syntax", "this `?` needs a `:` part", span)
                    .help("only in an assignment can it be left out, to keep the old value"),
            ),
        };
        self.choose(condition?, [(a?, then_code), (b?, else_code)], span, code)
    }

    /// The first of two values if `condition` holds, else the second. Only the chosen one's code runs.
    pub(super) fn choose(
        &mut self,
        condition: Expr,
        [a, b]: [(Value, Code); 2],
        span: Span,
        code: &mut Code,
    ) -> Option<Value> {
        let Some(ty) = common_type(a.0.ty, b.0.ty) else {
            let message = format!("one choice is {}, the other {}", self.type_name(a.0.ty), self.type_name(b.0.ty));
            return self.fail(Diagnostic::error("type", message, span).help("give both the same type"));
        };
        let mut choices = [(self.convert(a.0, ty, span)?, a.1), (self.convert(b.0, ty, span)?, b.1)];
        if choices.iter().all(|(_, code)| code.is_empty()) {
            let [(a, _), (b, _)] = choices;
            let condition =
                if is_vector(ty) { self.simplify(Value::bool(condition), span, code).into_cell() } else { condition };
            let cells = a.cells.into_iter().zip(b.cells).map(|(a, b)| condition.clone().select(a, b)).collect();
            return Some(Value { ty, cells });
        }
        let result = self.temporaries(ty);
        let [then, otherwise] = choices.each_mut().map(|(value, code)| {
            self.copy_to(&result, value.clone(), span, code);
            self.flow.sequence(code.drain(..))
        });
        code.push(self.flow.branch(condition, Some(span), then, otherwise));
        Some(Value::of_registers(ty, &result))
    }

    fn list_as_vector(&mut self, list: &'a ast::Expr, hint: Option<ValueType>, code: &mut Code) -> Option<Value> {
        let items: Option<Vec<&ast::Expr>> = match &list.kind {
            ExprKind::List(items) => items.iter().map(Option::as_ref).collect(),
            _ => None,
        };
        match (hint, items) {
            (Some(ty), Some(items)) if is_vector(ty) && items.len() == ty.cells() => self.vector(ty, &items, code),
            _ => self.fail(
                Diagnostic::error("type", "this list does not fit here", list.span)
                    .help("a list gives an array its elements, a vector its components, or an instance its inputs"),
            ),
        }
    }

    pub(super) fn vector(&mut self, ty: ValueType, components: &[&'a ast::Expr], code: &mut Code) -> Option<Value> {
        let values = self.values(components, |_, _| Some(ValueType::Float), code)?;
        let floats =
            values.into_iter().zip(components).map(|(value, expr)| self.convert(value, ValueType::Float, expr.span));
        Some(Value { ty, cells: floats.map(|value| value.map(Value::into_cell)).collect::<Option<_>>()? })
    }

    /// `state(Region.State)`: the nearest state of that name in a region of an enclosing state.
    fn in_state_test(&mut self, region: Option<&Name>, name: &Name) -> Option<Value> {
        let start = self.scope_at(self.scope).state;
        let outline = &self.builder.program.outline;
        let candidates: Vec<StateId> = std::iter::successors(Some(start), |state| self.parent(*state))
            .flat_map(|state| &self.state(state).regions)
            .map(|id| &outline.regions[id.index()])
            .filter(|candidate| region.is_none_or(|region| region.text == candidate.name))
            .flat_map(|region| region.states.iter().copied())
            .collect();
        self.builder.spend(candidates.len() >> 4);
        let Some(found) = candidates.iter().map(|id| self.state(*id)).find(|state| state.name == name.text) else {
            let near = closest(&name.text, candidates.iter().map(|id| self.state(*id).name.as_str()));
            let help = near.map_or("it must be in a region of a state around this place".to_owned(), |near| {
                format!("did you mean `{near}`?")
            });
            return self.fail(
                Diagnostic::error("unknown-state", format!("there is no state `{}` here", name.text), name.span)
                    .help(help),
            );
        };
        let (region, number) = (found.parent?.index(), found.number);
        self.model.regions[region].is_observed = true;
        Some(Value::bool(fold::equals(self.outline().regions[region].register, number)))
    }

    /// The whole array that an expression names, if it names one.
    pub(super) fn array_named_by(&mut self, expr: &'a ast::Expr, code: &mut Code) -> Option<Meaning<'a>> {
        let ExprKind::Place(place) = &expr.bare().kind else { return None };
        // Followed first without its indices, so that nothing is compiled twice if it is a single value.
        let mut meaning = self.find(&place.name.text)?.meaning.clone();
        for step in &place.steps {
            meaning = match (step, meaning) {
                (Step::Index(_), Meaning::Elements(elements)) => elements.first()?.clone(),
                (Step::Index(_), Meaning::Place(place)) if !self.shape_of(&place).is_empty() => {
                    Meaning::Place(place.element(Expr::int(0)))
                }
                (Step::Member(name), Meaning::Record(scope, _)) => self.own_symbol(scope, &name.text)?.meaning.clone(),
                _ => return None,
            };
        }
        self.is_array(&meaning).then(|| self.meaning(place, code).unwrap_or(Meaning::Broken))
    }

    pub(super) fn is_array(&self, meaning: &Meaning<'a>) -> bool {
        match meaning {
            Meaning::Place(place) => !self.shape_of(place).is_empty(),
            other => matches!(other, Meaning::Elements(_)),
        }
    }
}
