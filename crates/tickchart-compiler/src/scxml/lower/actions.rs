//! Executable content.

use tickchart_program::{Block, Expr, Function, FunctionKind, Parameter, Stmt, Type};

use super::Lowerer;
use crate::draft::{branch, brief};
use crate::scxml::expression::{Expression, Kind, Operator};
use crate::scxml::model::{Action, Place};

impl Lowerer<'_> {
    pub(super) fn actions(&mut self, actions: &[Action], place: Place) -> Block {
        let mut code = Block::new();
        for action in actions {
            self.draft.builder.spend(1);
            match action {
                Action::Assign(data, value) => {
                    self.assign(*data, value, &mut code);
                    code.extend(self.unsettle(self.watched.data[*data]));
                }
                Action::If(branches) => code.extend(self.branches(branches, place)),
                Action::Log(label, value) => self.log(label.as_deref(), value.as_ref(), &mut code),
                Action::Send(send) => self.send(send, place, &mut code),
                Action::Cancel(id) => self.cancel(id, &mut code),
            }
        }
        code
    }

    pub(super) fn assign(&mut self, data: usize, value: &Expression, code: &mut Block) {
        let name = format!("`{}`", brief(&self.chart.data[data].name));
        let value = self.typed(value, &name, self.types.data[data], code);
        code.push(Stmt::Assign(self.data[data], value));
    }

    fn branches(&mut self, branches: &[(Option<Expression>, Vec<Action>)], place: Place) -> Block {
        let Some(((condition, actions), rest)) = branches.split_first() else { return Block::new() };
        let mut code = Block::new();
        let holds = condition.as_ref().map_or(Expr::bool(true), |condition| self.test(condition, &mut code));
        code.extend(branch(holds, self.actions(actions, place), self.branches(rest, place)));
        code
    }

    fn log(&mut self, label: Option<&str>, value: Option<&Expression>, code: &mut Block) {
        let mut arguments: Vec<_> = label.map(|label| self.text(label)).into_iter().collect();
        if let Some(value) = value {
            self.add_parts(value, &mut arguments, code);
        }
        let parameters = arguments.iter().map(|value| Parameter::new("", self.type_of(value).into())).collect();
        let function = Function { name: "log".to_owned(), kind: FunctionKind::Either, parameters, result: None };
        code.push(Stmt::Call { function: self.draft.builder.function(function), arguments, results: Vec::new() });
    }

    /// No string is built: the parts that `+` would join become arguments of their own.
    fn add_parts(&mut self, value: &Expression, parts: &mut Vec<Expr>, code: &mut Block) {
        match &value.kind {
            Kind::Binary(Operator::Plus, operands) if self.is_text(value) => {
                operands.iter().for_each(|operand| self.add_parts(operand, parts, code));
            }
            _ => parts.push(self.value(value, code)),
        }
    }

    fn is_text(&self, value: &Expression) -> bool {
        match &value.kind {
            Kind::Text(_) | Kind::EventName => true,
            Kind::Data(data) => self.types.data[*data].0 == Type::String,
            Kind::Field(field) => self.types.fields[*field].0 == Type::String,
            Kind::Binary(Operator::Plus | Operator::And | Operator::Or, operands) => {
                operands.iter().rev().any(|operand| self.is_text(operand))
            }
            Kind::Conditional(operands) => self.is_text(&operands[1]),
            _ => false,
        }
    }
}
