//! Runs once what several cases of a switch begin with, such as the advance of a clock. Lanes pay for each case,
//! while the scalar executor would only pay for the extra test.

use tickchart_program::{BinaryOp, Constant, Expr, RegisterId, Stmt};

pub(super) type Case<'a> = (i32, &'a [Stmt]);

/// Removes a computation from the start of several cases, and returns it with their keys.
pub(super) fn take_shared_head<'a>(value: &Expr, cases: &mut [Case<'a>]) -> Option<(Vec<i32>, &'a Stmt)> {
    let Expr::Read(tested) = value else { return None };
    // What many cases share is likely to be in one of these.
    let samples = [cases.first(), cases.get(cases.len() / 2), cases.last()].map(|case| case?.1.first());
    samples.into_iter().flatten().find_map(|head| {
        if !matches!(head, Stmt::Assign(register, Expr::Unary(..) | Expr::Binary(..)) if register != tested) {
            return None;
        }
        let shares = |(_, body): &Case<'_>| body.first().is_some_and(|first| first.is_same_assignment(head));
        let keys: Vec<i32> = cases.iter().filter(|case| shares(case)).map(|(key, _)| *key).collect();
        if runs(&keys).count() > 4 || keys.len() < 2 || keys.len() * 2 < cases.len() {
            return None;
        }
        cases.iter_mut().filter(|case| shares(case)).for_each(|(_, body)| *body = &body[1..]);
        Some((keys, head))
    })
}

/// Whether `statement` may run before or after the assignment to the first of `used`, which reads the others.
fn is_independent(statement: &Stmt, used: &[RegisterId]) -> bool {
    !matches!(statement, Stmt::Run(_))
        && !statement.written().iter().any(|to| used.contains(to))
        && !statement.expressions().any(|expr| expr.reads(used[0]))
        && statement.blocks().flatten().all(|inner| is_independent(inner, used))
}

/// A copy of `head` inside `body` that may as well run after all of it. One in an inner switch stays, since that may
/// share it among its own cases.
pub(super) fn find_postponable<'a>(body: &'a [Stmt], head: &Stmt) -> Option<&'a Stmt> {
    let mut used = head.written().to_vec();
    head.expressions().for_each(|expr| expr.visit_reads(&mut |read| used.push(read)));
    match body.iter().rfind(|statement| !is_independent(statement, &used))? {
        Stmt::If(_, then, otherwise) => find_postponable(then, head).or_else(|| find_postponable(otherwise, head)),
        last => last.is_same_assignment(head).then_some(last),
    }
}

fn runs(keys: &[i32]) -> impl Iterator<Item = &[i32]> {
    keys.chunk_by(|a, b| a.checked_add(1) == Some(*b))
}

/// Whether `value` is one of the `keys`.
pub(super) fn is_among(value: &Expr, keys: &[i32]) -> Expr {
    let test = |op, key| value.clone().binary(op, Expr::int(key));
    let tests = runs(keys).map(|run| match *run {
        [low, .., high] => test(BinaryOp::GreaterOrEqual, low).binary(BinaryOp::And, test(BinaryOp::LessOrEqual, high)),
        _ => test(BinaryOp::Equal, run[0]),
    });
    tests.reduce(|a, b| a.binary(BinaryOp::Or, b)).unwrap_or(Expr::Constant(Constant::Bool(false)))
}
