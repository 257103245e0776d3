//! Finds the outputs that changed by adding code to the program, so that it is as fast as any other code.

use tickchart_program::{BinaryOp, Expr, RegisterId, SignalId, Stmt, Type, VariableKind};

use super::{Prepared, Watch};
use crate::EventKind;

impl Prepared<'_> {
    pub(super) fn watch_outputs(&mut self) {
        let outline = &self.program.outline;
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for (index, variable) in outline.variables.iter().enumerate() {
            if !variable.is_output || matches!(variable.kind, VariableKind::Signal | VariableKind::Payload) {
                continue;
            }
            let copies: Vec<RegisterId> = variable.registers.iter().map(|register| self.add_copy(*register)).collect();
            for element in 0..variable.shape.iter().product() {
                let read = |register: &RegisterId| Expr::ReadAt(*register, Box::new(Expr::int(element as i32)));
                let pairs = || variable.registers.iter().zip(&copies);
                before.extend(pairs().map(|(now, copy)| Stmt::AssignAt(*copy, Expr::int(element as i32), read(now))));
                let differences = pairs().map(|(now, copy)| differs(read(now), read(copy), variable.ty.cell_type()));
                let Some(changed) = differences.reduce(|a, b| a.binary(BinaryOp::Or, b)) else { continue };
                let report = SignalId::new(outline.signals.len() + self.changes.len());
                self.changes.push((EventKind::Changed { variable: index as u32, element }, variable.ty));
                after.push(Stmt::If(
                    changed,
                    vec![Stmt::Emit(report, variable.registers.iter().map(read).collect())],
                    vec![],
                ));
            }
        }
        let watch = Watch { before: self.add_routine(before), after: self.add_routine(after) };
        self.tick = self.add_routine([watch.before, self.tick, watch.after].map(Stmt::Run).into());
        self.watch = Some(watch);
    }

    fn add_copy(&mut self, register: RegisterId) -> RegisterId {
        self.homes.push(self.homes[register.index()]);
        RegisterId::new(self.homes.len() - 1)
    }
}

fn differs(now: Expr, before: Expr, ty: Type) -> Expr {
    let unequal = now.clone().binary(BinaryOp::NotEqual, before.clone());
    if ty != Type::Float {
        return unequal;
    }
    // A NaN that stays one has not changed.
    let is_number = |value: Expr| value.clone().binary(BinaryOp::Equal, value);
    unequal.binary(BinaryOp::And, is_number(now).binary(BinaryOp::Or, is_number(before)))
}
