//! Emitting signals.

use tickchart_program::{BinaryOp, Constant, Expr, SignalId, Stmt, ValueType};

use super::scope::Place;
use super::signals::{Delay, Field, Signal};
use super::values::Value;
use super::variables::VariableId;
use super::{Code, Elaborator, SiteKind};
use crate::flow::{Access, Class, Key, Update, reads};
use crate::sccharts::model::Ticks;
use crate::sccharts::syntax::ast::Argument;
use crate::{Span, fold};

impl<'a> Elaborator<'a> {
    pub(super) fn emit(
        &mut self,
        signal: usize,
        place: &Place,
        arguments: &'a [Argument],
        span: Span,
        code: &mut Code,
    ) -> Option<()> {
        let signal = self.signals[signal].clone();
        let address = self.address(place, span, code)?;
        let (address, values) = (address.as_ref(), self.payload_values(&signal, arguments, span, code)?);
        let key =
            |this: &Self, variable: VariableId, cell: usize| Key::new(this.variable(variable).registers[cell], address);
        let mut accesses =
            vec![Access { key: key(self, signal.presence, 0), class: Class::Update(Update::by(BinaryOp::Or)), span }];
        for (field, value) in signal.fields.iter().zip(&values) {
            for (at, cell) in value.cells.iter().enumerate() {
                let class = field.combiner.map_or(Class::initialise(cell), |op| Class::Update(Update::by(op)));
                accesses.push(Access { key: key(self, field.variable, at).pending(), class, span });
            }
        }
        let values: Vec<Value> = values.into_iter().map(|value| self.simplify(value, span, code)).collect();
        let mut statements = match &signal.delay {
            None => self.receive(&signal.mailbox(), address, &values),
            Some(Delay::OneTick(next)) => self.receive(next, None, &values),
            Some(Delay::Queued(queue)) => self.enqueue(queue, &values),
        };
        if signal.is_delayed() {
            // Nobody waits for it. Like updates with `=`, its emissions keep their written order where they can.
            accesses.clear();
            accesses.extend(signal.fields.first().map(|field| Access {
                key: key(self, field.variable, 0).pending(),
                class: Class::Update(Update::PLAIN),
                span,
            }));
        }
        accesses.extend(reads(values.iter().flat_map(|value| &value.cells).chain(address), span));
        statements.splice(..0, self.report_emission(&signal, address, values));
        self.writes += 1;
        code.push(self.flow.step(statements, accesses));
        Some(())
    }

    fn payload_values(
        &mut self,
        signal: &Signal,
        arguments: &'a [Argument],
        span: Span,
        code: &mut Code,
    ) -> Option<Vec<Value>> {
        let types: Vec<ValueType> = signal.fields.iter().map(|field| self.variable(field.variable).ty).collect();
        if let ([field], []) = (&signal.fields[..], arguments)
            && field.name.is_empty()
            && field.combiner.is_some()
            && let Some(neutral) = neutral(field.combiner?, types[0])
        {
            return Some(vec![neutral]);
        }
        let keeps_value = arguments.is_empty()
            && !signal.is_delayed()
            && matches!(&signal.fields[..], [field] if field.name.is_empty() && field.combiner.is_none());
        if keeps_value {
            return Some(Vec::new());
        }
        let names: Vec<&str> =
            signal.fields.iter().map(|field| if field.name.is_empty() { "value" } else { &field.name }).collect();
        self.check_arity(&self.variable(signal.presence).name.clone(), &names, arguments.len(), span)?;
        self.arguments(arguments, &types, code)
    }

    fn report_emission(&mut self, signal: &Signal, address: Option<&Expr>, values: Vec<Value>) -> Option<Stmt> {
        let first = signal.reported?;
        let cells: Vec<Expr> = match &signal.fields[..] {
            [kept] if values.is_empty() => {
                self.variable(kept.variable).registers.iter().map(|register| fold::read(*register, address)).collect()
            }
            _ => values.into_iter().flat_map(|value| value.cells).collect(),
        };
        let length = self.variable(signal.presence).length().unwrap_or(1) as i32;
        let report = |at: i32| Stmt::Emit(SignalId(first.0 + at as u32), cells.clone());
        match address {
            None => Some(report(0)),
            Some(Expr::Constant(Constant::Int(at))) => (0..length).contains(at).then(|| report(*at)),
            Some(index) => {
                self.builder.spend(length as usize * (1 + cells.len()));
                Some(Stmt::Switch(index.clone(), (0..length).map(|at| (at, vec![report(at)])).collect()))
            }
        }
    }

    /// Makes every read of a signal's value wait for all its emissions, its own region's too.
    pub(super) fn finish_signals(&mut self) {
        let fields: Vec<Field> = self
            .signals
            .iter()
            .filter(|signal| !signal.is_delayed())
            .flat_map(|signal| signal.fields.clone())
            .collect();
        for field in fields {
            let variable = self.variable(field.variable).clone();
            if !variable.is_read {
                // The host gets each emission, and nobody else looks.
                self.flow.last_write_wins.extend(variable.registers.iter().filter(|_| !field.name.is_empty()));
                continue;
            }
            for address in variable.addresses() {
                self.builder.spend(4);
                let accesses =
                    variable.registers.iter().map(|register| Key::new(*register, address.as_ref())).flat_map(|key| {
                        [(key.pending(), Class::Read), (key, Class::Initialise(0))].map(|(key, class)| Access {
                            key,
                            class,
                            span: variable.span,
                        })
                    });
                self.in_branch(variable.owner, SiteKind::Declaration, Ticks::Any, |this, code| {
                    code.push(this.flow.step(Vec::new(), accesses.collect()))
                });
            }
        }
    }
}

/// The value that changes nothing when it is combined with another.
fn neutral(op: BinaryOp, ty: ValueType) -> Option<Value> {
    let value = match (op, ty) {
        (BinaryOp::Add | BinaryOp::Or, _) => return Some(Value::zero(ty)),
        (BinaryOp::Multiply, _) => 1,
        (BinaryOp::And, _) => -1,
        (BinaryOp::Min, ValueType::Int) => i32::MAX,
        (BinaryOp::Max, ValueType::Int) => i32::MIN,
        _ => return None,
    };
    Value::int(value).converted(ty).ok()
}
