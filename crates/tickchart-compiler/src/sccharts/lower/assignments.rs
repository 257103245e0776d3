//! Assignments, and what each is to the scheduler.

use tickchart_program::{BinaryOp, Expr};

use super::context::{Code, Context, Env};
use super::expressions::value;
use super::places::{Element, element, operand, read};
use super::temporaries::{Prelude, freeze};
use crate::analysis::sccharts::formulas::{Value, arithmetic};
use crate::analysis::sccharts::typed::{self, Operand, Place, Source, Target};
use crate::analysis::sccharts::types::update_type;
use crate::depth::Bounded;
use crate::flow::{Access, Class, Key, Update, reads};
use crate::sccharts::model::SubjectKind;
use crate::{Span, fold};

/// What the store of one element costs to schedule and to load, in the units of [`crate::limits::WORK`].
const ELEMENT_WORK: usize = 16;

pub fn assign(cx: &mut Context, env: Env, target: &Target, source: &typed::Expr, span: Span, code: &mut Code) -> Value {
    let element = element(cx, env, &target.place, target.span, code);
    let value = value(cx, Env { old_value: Some(&element.value()), ..env }, source, code);
    store(cx, env, &element, target.op, value, [span, source.span], code);
    Value::NOTHING
}

pub fn copy(cx: &mut Context, env: Env, copy: &(Target, Source, Span), span: Span, code: &mut Code) -> Value {
    copy_part(cx, env, copy, (&copy.0.place, &copy.1), span, code);
    Value::NOTHING
}

/// Copies `from`, a part of the whole copy's source, `to` a part of its target.
fn copy_part(
    cx: &mut Context,
    env: Env,
    whole @ &(Target { span: target_span, op, .. }, _, source_span): &(Target, Source, Span),
    (to, from): (&Place, &Source),
    span: Span,
    code: &mut Code,
) -> Option<()> {
    cx.proceed(source_span)?;
    let Some(room) = cx.tables.shape_of(to).first() else {
        let value = match from {
            Source::Place(place) => read(cx, env, place, source_span, code),
            Source::Operand(known) => operand(cx, *known, source_span),
        };
        let element = element(cx, env, to, target_span, code);
        store(cx, env, &element, op, value, [span, source_span], code);
        return Some(());
    };
    let array = if let Source::Place(place) = from {
        cx.tables.shape_of(place).first().map(|length| (place, length))
    } else {
        None
    };
    for index in (0..*array.map_or(room, |(_, length)| length) as i32).map(Operand::int) {
        let part = array.map_or_else(|| from.clone(), |(place, _)| Source::Place(place.element(index)));
        copy_part(cx, env, whole, (&to.element(index), &part), span, code)?;
    }
    Some(())
}

/// The spans are those of the whole assignment and of its right side.
pub fn store(
    cx: &mut Context,
    env: Env,
    element: &Element,
    op: Option<BinaryOp>,
    mut value: Value,
    [span, value_span]: [Span; 2],
    code: &mut Code,
) {
    let (registers, address) = (&element.registers, element.address.as_ref());
    if let Some(op) = op {
        let ty = update_type(element.ty, value.ty);
        value = arithmetic(op, element.value(), value.converted(ty), &mut Prelude { cx, env, span, code });
    }
    value = value.converted(element.ty);
    // The components change together, so none may see another's new value.
    let crosses = |(at, cell): (usize, &Expr)| {
        reads([cell], span).iter().any(|read| registers[..at].contains(&read.key.register))
    };
    if value.cells.iter().enumerate().skip(1).any(crosses) {
        value = freeze(cx, env, value, value_span, code);
    }

    let (mut statements, mut accesses) = (Vec::new(), reads(address, span));
    let storage = &mut cx.storages[element.storage];
    storage.is_written = true;
    for (register, cell) in registers.iter().zip(value.cells) {
        let key = Key::new(*register, address);
        let (own, others): (Vec<Access>, Vec<Access>) =
            reads([&cell], span).into_iter().partition(|read| read.key == key);
        let class = match own.len() {
            1 => Class::Update(op.map_or(Update::PLAIN, Update::by)),
            _ => Class::initialise(&cell),
        };
        accesses.extend(others);
        accesses.push(Access {
            key: if storage.kind == SubjectKind::Payload { key.pending() } else { key },
            class,
            span,
        });
        statements.push(fold::write(*register, address, cell));
    }
    cx.writes += 1;
    // An array is assigned element by element, so a few letters can stand for many of these.
    cx.builder.spend(if address.is_some() { ELEMENT_WORK * statements.len() } else { 0 });
    code.push(cx.flow.step(statements, accesses));
}
