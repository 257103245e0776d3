//! Finds the outputs that changed by adding code to the program, so that it is as fast as any other code.

use tickchart_program::{BinaryOp, Expr, RegisterId, SignalId, Stmt, Type, ValueType, VariableKind};

use super::{Plan, Watch};
use crate::EventKind;

/// The longest output that gets code for each element, and the most elements that get it in all.
const LONGEST_SPELT_OUT: u32 = 64;
const MOST_SPELT_OUT: u32 = 4096;

/// What an `Emit` stands for whose id is beyond the program's signals.
pub(crate) enum Change {
    Report(EventKind, ValueType),
    /// Copies a whole variable to these registers.
    Remember(u32, Vec<RegisterId>),
    /// Reports each element that differs from its copy.
    Compare(u32, Vec<RegisterId>),
}

impl Plan<'_> {
    pub(super) fn watch_outputs(&mut self) {
        let outline = &self.program.outline;
        let (mut before, mut after, mut spelt_out) = (Vec::new(), Vec::new(), 0);
        for (index, variable) in outline.variables.iter().enumerate() {
            if !variable.is_output || matches!(variable.kind, VariableKind::Signal | VariableKind::Payload) {
                continue;
            }
            let copies: Vec<RegisterId> = variable.registers.iter().map(|register| self.add_copy(*register)).collect();
            let elements: u32 = variable.shape.iter().product();
            if elements > LONGEST_SPELT_OUT || spelt_out + elements > MOST_SPELT_OUT {
                // Reading the copies gives them their offsets in the frame.
                let uses = copies.iter().map(|copy| Expr::ReadAt(*copy, Box::new(Expr::int(0)))).collect();
                before.push(self.emit(Change::Remember(index as u32, copies.clone()), uses));
                after.push(self.emit(Change::Compare(index as u32, copies), Vec::new()));
                continue;
            }
            spelt_out += elements;
            for element in 0..elements {
                let read = |register: &RegisterId| Expr::ReadAt(*register, Box::new(Expr::int(element as i32)));
                let pairs = || variable.registers.iter().zip(&copies);
                before.extend(pairs().map(|(now, copy)| Stmt::AssignAt(*copy, Expr::int(element as i32), read(now))));
                let differences = pairs().map(|(now, copy)| differs(read(now), read(copy), variable.ty.cell_type()));
                let Some(changed) = differences.reduce(|a, b| a.binary(BinaryOp::Or, b)) else { continue };
                let report = Change::Report(EventKind::Changed { variable: index as u32, element }, variable.ty);
                let report = self.emit(report, variable.registers.iter().map(read).collect());
                after.push(Stmt::If(changed, vec![report], vec![]));
            }
        }
        let watch = Watch { before: self.add_routine(before), after: self.add_routine(after) };
        self.tick = self.add_routine([watch.before, self.tick, watch.after].map(Stmt::Run).into());
        self.watch = Some(watch);
    }

    fn emit(&mut self, change: Change, payload: Vec<Expr>) -> Stmt {
        self.changes.push(change);
        Stmt::Emit(SignalId::new(self.program.outline.signals.len() + self.changes.len() - 1), payload)
    }

    fn add_copy(&mut self, register: RegisterId) -> RegisterId {
        self.locations.push(self.locations[register.index()]);
        RegisterId::new(self.locations.len() - 1)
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
