//! Lists: their length, their indices, their methods and assigning to them whole.

use tickchart_program::{BinaryOp, ValueType};

use super::assignments::{Assignment, check_count, copy, writable};
use super::calls::{Wanted, arguments, check_arity};
use super::expressions::{arithmetic, convert, value_as};
use super::places::{array_named_by, element, length};
use crate::analysis::sccharts::ast::{self, ExprKind as Written};
use crate::analysis::sccharts::chart::{ListPart, VariableId};
use crate::analysis::sccharts::constants::define;
use crate::analysis::sccharts::context::{Context, Env};
use crate::analysis::sccharts::formulas::Builtin;
use crate::analysis::sccharts::scopes::Meaning;
use crate::analysis::sccharts::typed::{Argument, Expr, ExprKind, Keeping, ListOperation, Operand, Place, Target};
use crate::{Diagnostic, Span};

/// The methods of a list, each with its parameters.
pub const METHODS: [(&str, &[&str]); 7] = [
    ("add", &["value"]),
    ("insert", &["index", "value"]),
    ("remove", &["value"]),
    ("removeAt", &["index"]),
    ("clear", &[]),
    ("contains", &["value"]),
    ("indexOf", &["value"]),
];

/// The variables of the elements and of the length, if this is a whole list.
pub fn list_of(cx: &Context, meaning: &Meaning) -> Option<[VariableId; 2]> {
    let Meaning::Place(place) = meaning else { return None };
    let ListPart::Elements(length) = cx.variable(place.variable).list else { return None };
    place.indices.is_empty().then_some([place.variable, length])
}

/// `length`, `capacity` or a method of an array or a list with room for `capacity`. Otherwise the names that it has.
pub fn member<'a>(cx: &Context, array: &Meaning, capacity: usize, name: &str) -> Result<Meaning<'a>, Vec<String>> {
    let method = METHODS.iter().position(|(known, _)| *known == name);
    match (list_of(cx, array), name, method) {
        (Some([_, length]), "length", _) => Ok(Meaning::Place(length.into())),
        (_, "length" | "capacity", _) => Ok(Meaning::Constant(Operand::int(capacity as i32))),
        (Some([list, _]), _, Some(method)) => Ok(Meaning::ListMethod(list, method)),
        (list, ..) => {
            let methods = METHODS.iter().filter(|_| list.is_some()).map(|(name, _)| *name);
            Err(["length", "capacity"].into_iter().chain(methods).map(str::to_owned).collect())
        }
    }
}

/// A save from a chart with more room can hold a length that is too great.
pub fn read_length(variable: VariableId, capacity: u32, span: Span) -> Expr {
    let stored = Expr::value(ExprKind::Read(variable.into()), ValueType::Int, span);
    let arguments =
        [stored, Operand::int(capacity as i32).at(span)].map(|value| Argument { value, ty: ValueType::Int });
    Expr::value(ExprKind::Builtin(Builtin::Pair(BinaryOp::Min), arguments.into()), ValueType::Int, span)
}

/// An index that is out of range unless it is below the list's length.
pub fn within(
    cx: &mut Context,
    length: VariableId,
    index: Operand,
    span: Span,
    before: &mut Vec<Expr>,
) -> Option<Operand> {
    let length = Expr::value(ExprKind::Read(length.into()), ValueType::Int, span);
    let is_below = arithmetic(cx, BinaryOp::Less, [index.at(span), length], span)?;
    let choice = ExprKind::Choice(Box::new([is_below, index.at(span), Operand::int(-1).at(span)]));
    Some(define(cx, Expr::value(choice, ValueType::Int, span), Keeping::Cheap, before))
}

fn operation(list: VariableId, operation: ListOperation, span: Span) -> Expr {
    let result = matches!(operation, ListOperation::Find(_)).then_some(ValueType::Int);
    Expr { kind: ExprKind::List(list, Box::new(operation)), result, span }
}

/// `owner` is the list's name where the call has it.
pub fn call<'a>(
    cx: &mut Context<'a>,
    env: Env,
    (list, method, owner): (VariableId, usize, Span),
    written: &'a [ast::Argument],
    (wanted, span): (Wanted, Span),
) -> Option<Expr> {
    let ((name, parameters), ty) = (METHODS[method], cx.variable(list).ty);
    check_arity(cx, name, parameters, written.len(), span)?;
    let types: Vec<_> = parameters.iter().map(|it| if *it == "index" { ValueType::Int } else { ty }).collect();
    let given = arguments(cx, env, written, &types)?.into_iter().map(|it| convert(cx, it.value, it.ty));
    let mut given = given.collect::<Option<Vec<Expr>>>()?;
    let change = match name {
        "contains" | "indexOf" if wanted == Wanted::Effect => {
            let diagnostic = Diagnostic::error("no-effect", "this value is not used", span);
            return cx.fail(diagnostic.help(format!("test it: `if {} …`", cx.quote(span))));
        }
        "indexOf" => return Some(operation(list, ListOperation::Find(given.pop()?), span)),
        "contains" => {
            let found = operation(list, ListOperation::Find(given.pop()?), span);
            return arithmetic(cx, BinaryOp::GreaterOrEqual, [found, Operand::int(0).at(span)], span);
        }
        "remove" => ListOperation::Remove(given.pop()?),
        "removeAt" => ListOperation::RemoveAt(given.pop()?),
        "clear" => ListOperation::Clear,
        _ => {
            let value = given.pop()?;
            ListOperation::Insert(given.pop(), value)
        }
    };
    writable(cx, Meaning::Place(list.into()), Assignment { op: None, target: owner, span, is_initialiser: false })?;
    Some(operation(list, change, span))
}

/// `list = {a, b}`, or `list = other` for a list or an array.
pub fn assign<'a>(
    cx: &mut Context<'a>,
    env: Env,
    [list, length_variable]: [VariableId; 2],
    how: Assignment,
    written: &'a ast::Expr,
) -> Option<Expr> {
    let (target, ty, span) = (Meaning::Place(list.into()), cx.variable(list).ty, written.span);
    let (room, mut steps) = (length(cx, &target)?, Vec::new());
    let array = array_named_by(cx, env, written, &mut steps);
    let count = match (&written.bare().kind, array) {
        (_, Some(Meaning::Broken)) => return None,
        (Written::List(items), _) if how.op.is_none() && items.iter().all(Option::is_some) => {
            check_count(cx, items.len(), room, span)?;
            // A value may read an element that an earlier one is about to replace.
            let mut values = Vec::new();
            for item in items.iter().flatten() {
                let value = value_as(cx, env, item, ty)?;
                values.push(define(cx, value, Keeping::Frozen, &mut steps));
            }
            steps.extend((!how.is_initialiser).then(|| operation(list, ListOperation::Clear, span)));
            for (at, value) in values.into_iter().enumerate() {
                steps.push(copy(cx, env, element(&target, at), how, Meaning::Constant(value), span)?);
            }
            Operand::int(items.len() as i32).at(span)
        }
        (_, Some(source)) if how.op.is_none() => {
            let (given, count) = (length(cx, &source)? as u32, list_of(cx, &source));
            steps.push(copy(cx, env, target, how, source, span)?);
            count.map_or(Operand::int(given as i32).at(span), |[_, count]| read_length(count, given, span))
        }
        _ => {
            let name = cx.quote(how.target);
            let message = format!("`{name}` is a list, so it takes `=` with its elements or with another list");
            let help = format!("write `{name} = {{a, b}}`, `{name}.add(a)` or `{name}.clear()`");
            return cx.fail(Diagnostic::error("list", message, how.span).help(help));
        }
    };
    let length = Target { place: Place::from(length_variable), span: how.target, op: None };
    steps.push(Expr::effect(ExprKind::Assign(Box::new((length, count))), how.span));
    Some(Expr::effect(ExprKind::Sequence(steps), how.span))
}
