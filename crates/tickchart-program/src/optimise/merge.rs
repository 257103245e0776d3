//! Runs once what several branches begin or end with. Lanes pay for every branch that some instance takes.

use super::fold::is_same;
use crate::{Block, Expr, RegisterId, Stmt};

pub(super) fn merge(block: &mut Block) {
    for mut statement in std::mem::replace(block, Block::with_capacity(block.len())) {
        statement.blocks_mut().for_each(merge);
        let mut after = Block::new();
        if let Stmt::If(condition, then, otherwise) = &mut statement {
            let is_movable = |(a, b): &(&Stmt, &Stmt)| is_same_assignment(a, b) && !reads(condition, a.written()[0]);
            let heads = then.iter().zip(otherwise.iter()).take_while(is_movable).count();
            block.extend(then.drain(..heads));
            otherwise.drain(..heads);
            let tails =
                then.iter().rev().zip(otherwise.iter().rev()).take_while(|(a, b)| is_same_assignment(a, b)).count();
            after = then.split_off(then.len() - tails);
            otherwise.truncate(otherwise.len() - tails);
        }
        block.push(statement);
        block.append(&mut after);
    }
}

fn is_same_assignment(a: &Stmt, b: &Stmt) -> bool {
    matches!((a, b), (Stmt::Assign(a, a_value), Stmt::Assign(b, b_value)) if a == b && is_same(a_value, b_value))
}

fn reads(expr: &Expr, register: RegisterId) -> bool {
    let mut is_read = false;
    expr.visit_reads(&mut |read| is_read |= read == register);
    is_read
}
