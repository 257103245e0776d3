//! Finds the assignment to a column that several cases of a switch have, such as the advance of a clock, so that one
//! loop serves them all.

use std::collections::BTreeMap;

use tickchart::native::Action;
use tickchart::program::{Expr, RegisterId};

use super::cells::{Cell, Cells};

pub type Case<'a> = (i32, &'a [Action]);

pub fn registers(target: RegisterId, value: &Expr) -> Vec<RegisterId> {
    let mut registers = vec![target];
    value.visit_reads(&mut |register| registers.push(register));
    registers
}

/// `==` takes 0.0 for -0.0, and the text does not.
fn text(action: &Action) -> String {
    format!("{action:?}")
}

/// Takes off the assignment that most cases begin with, and returns it with their keys.
pub fn take_shared_head<'a>(cells: Cells<'_>, cases: &mut [Case<'a>]) -> Option<(Vec<i32>, &'a Action)> {
    let mut sharers: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (position, (_, body)) in cases.iter().enumerate() {
        if let Some(head @ Action::Assign(register, index, _)) = body.first()
            && let Cell::Column(_) = cells.cell(*register, index)
        {
            sharers.entry(text(head)).or_default().push(position);
        }
    }
    let positions = sharers.into_values().max_by_key(Vec::len).filter(|positions| positions.len() > 1)?;
    let head = &cases[positions[0]].1[0];
    positions.iter().for_each(|position| cases[*position].1 = &cases[*position].1[1..]);
    Some((positions.iter().map(|position| cases[*position].0).collect(), head))
}

fn branches(action: &Action) -> Vec<&[Action]> {
    match action {
        Action::If(_, then, otherwise) => vec![then, otherwise],
        Action::Switch(_, cases) => cases.iter().map(|(_, body)| &body[..]).collect(),
        _ => Vec::new(),
    }
}

/// Whether `action` may run before or after the assignment to the first of `used`, which reads the others.
fn is_independent(action: &Action, used: &[RegisterId]) -> bool {
    let is_apart = match action {
        Action::Assign(to, index, value) => !used.contains(to) && !index.reads(used[0]) && !value.reads(used[0]),
        Action::If(condition, ..) => !condition.reads(used[0]),
        Action::Switch(tested, _) => *tested != used[0],
        _ => false,
    };
    is_apart && branches(action).into_iter().flatten().all(|inner| is_independent(inner, used))
}

/// A copy of `head` inside `body` that may as well run after all of it. One in an inner switch stays, since that may
/// share it among its own cases.
pub fn find_postponable<'a>(body: &'a [Action], head: &Action) -> Option<&'a Action> {
    let Action::Assign(target, _, value) = head else { return None };
    let used = registers(*target, value);
    match body.iter().rfind(|action| !is_independent(action, &used))? {
        Action::If(_, then, otherwise) => find_postponable(then, head).or_else(|| find_postponable(otherwise, head)),
        last => (last == head && text(last) == text(head)).then_some(last),
    }
}
