//! Runs once what several branches begin or end with. Lanes pay for every branch that some instance takes.

use super::fold::{is_same, take};
use crate::{BinaryOp, Block, Expr, Stmt};

/// Each statement of a head is checked against the whole condition, so their number is bounded.
const LONGEST_HEAD: usize = 16;

pub(super) fn merge(block: &mut Block) {
    for mut statement in std::mem::replace(block, Block::with_capacity(block.len())) {
        statement.blocks_mut().for_each(merge);
        share_condition(&mut statement);
        let mut after = Block::new();
        if let Stmt::If(condition, then, otherwise) = &mut statement {
            let is_movable = |(a, b): &(&Stmt, &Stmt)| a.is_same_assignment(b) && !condition.reads(a.written()[0]);
            let heads = then.iter().zip(otherwise.iter()).take(LONGEST_HEAD).take_while(is_movable).count();
            block.extend(then.drain(..heads));
            otherwise.drain(..heads);
            let tails =
                then.iter().rev().zip(otherwise.iter().rev()).take_while(|(a, b)| a.is_same_assignment(b)).count();
            after = then.split_off(then.len() - tails);
            otherwise.truncate(otherwise.len() - tails);
        }
        block.push(statement);
        block.append(&mut after);
    }
}

/// Turns `if a & b {x} else if a {y}` into `if a { if b {x} else {y} }`.
fn share_condition(statement: &mut Stmt) {
    let Stmt::If(condition, then, otherwise) = statement else { return };
    let (Expr::Binary(BinaryOp::And, left, right), [Stmt::If(next, second, rest)]) =
        (&mut *condition, &mut otherwise[..])
    else {
        return;
    };
    // The first branch moves a level down, where only the second is known to fit.
    if !rest.is_empty() || then.iter().any(|inner| inner.blocks().next().is_some()) || second.is_empty() {
        return;
    }
    let own = if is_same(left, next) {
        right
    } else if is_same(right, next) {
        left
    } else {
        return;
    };
    *then = vec![Stmt::If(take(own), std::mem::take(then), std::mem::take(second))];
    *condition = take(next);
    otherwise.clear();
}

impl Stmt {
    /// Whether both are an [`Assign`](Self::Assign) of the same bits to the same register. `==` takes 0.0 for -0.0.
    pub fn is_same_assignment(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Assign(a, a_value), Self::Assign(b, b_value)) if a == b && is_same(a_value, b_value))
    }
}
