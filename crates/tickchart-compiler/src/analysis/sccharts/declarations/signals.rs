//! Declaring signals.

use tickchart_program::{BinaryOp, Delivery, Role, StateId, ValueType, VariableKind};

use super::identities::inside;
use super::interface::{expose, exposure, queue_capacity};
use super::variables::variable_in;
use super::{Declared, Destination};
use crate::Diagnostic;
use crate::analysis::DefinitionKind;
use crate::analysis::sccharts::ast::Combiner;
use crate::analysis::sccharts::chart::{Exposure, Field, Item, Purpose, Signal, Variable, VariableId};
use crate::analysis::sccharts::code::host_calls::{check_cells, parameter_types};
use crate::analysis::sccharts::context::{Context, Env};
use crate::analysis::sccharts::types::{operand_type, symbol};

/// Returns the variable of its presence.
pub fn declare_signal<'a>(
    cx: &mut Context<'a>,
    env: Env,
    declared: Declared<'a>,
    ty: Option<ValueType>,
    shape: Vec<u32>,
    into: &Destination,
) -> Option<VariableId> {
    let capacity = match declared.annotation("Queued") {
        Some(queued) => Some(queue_capacity(cx, queued)?),
        None => None,
    };
    let presence = Variable { shape, ..variable_in(into, declared, ValueType::Bool, Role::Event) };
    let fields = fields(cx, env, declared, ty, capacity.is_some(), &presence)?;
    let (modifiers, position) = (declared.declaration.modifiers, cx.tables.signals.len());
    let presence = cx.add_variable(Variable { purpose: Purpose::Presence(position), ..presence });

    let is_host = into.is_host() && into.owner == StateId::ROOT;
    let is_input = is_host && modifiers.input;
    let capacity = capacity.filter(|_| is_input || modifiers.delayed);
    let folds = declared.annotation("Latest").is_some() || fields.iter().any(|field| field.combiner.is_some());
    let delivery = is_input.then_some(match capacity {
        Some(_) => Delivery::Queued,
        None if folds => Delivery::Folded,
        None => Delivery::Each,
    });
    let exposure = exposure(declared, VariableKind::Signal, into, is_host);
    if let Some(exposure) = &exposure {
        let is_private = declared.member.is_some_and(|member| member.is_private);
        expose(cx, presence, exposure.clone(), is_private);
        for field in &fields {
            let name = format!("{}{}", exposure.name, suffix(&field.name));
            expose(cx, field.variable, Exposure { name, kind: VariableKind::Payload, ..exposure.clone() }, is_private);
        }
    }
    let exposure = exposure.filter(|exposure| exposure.is_input || exposure.is_output);
    let (is_delayed, is_output) = (modifiers.delayed, modifiers.output);
    cx.tables.signals.push(Signal {
        presence,
        fields,
        is_delayed,
        capacity,
        delivery,
        is_output,
        is_emitted: false,
        exposure,
    });
    cx.items.push(Item::Signal(position));
    Some(presence)
}

/// What follows a signal's name in that of its value or its parameter.
fn suffix(field: &str) -> String {
    if field.is_empty() { "_val".to_owned() } else { format!(".{field}") }
}

fn fields<'a>(
    cx: &mut Context<'a>,
    env: Env,
    declared: Declared<'a>,
    ty: Option<ValueType>,
    is_queued: bool,
    presence: &Variable,
) -> Option<Vec<Field>> {
    let (variable, span) = (declared.variable, declared.name().span);
    let named = parameter_types(cx, env, &variable.parameters)?.into_iter().zip(&variable.parameters);
    let written: Vec<_> = match ty {
        Some(_) if !variable.parameters.is_empty() => {
            let diagnostic = Diagnostic::error("signal-parameters", "a signal has either a type or parameters", span);
            return cx.fail(diagnostic.help("write `signal int hit` or `signal hit(int damage)`"));
        }
        Some(ty) => vec![(ty, None)],
        None => named.map(|(ty, parameter)| (ty, Some(parameter))).collect(),
    };
    check_cells(cx, written.iter().map(|(ty, _)| ty.cells()).sum(), span)?;
    if let Some(combiner) = variable.combiner.filter(|_| written.is_empty()) {
        let diagnostic = Diagnostic::error("combine", "this signal has no value to combine", combiner.span);
        return cx
            .fail(diagnostic.help("to count its emissions, write `signal int name combine +` and emit `name(1)`"));
    }
    let mut fields = Vec::new();
    for (ty, parameter) in written {
        let combiner = match parameter.and_then(|parameter| parameter.combiner).or(variable.combiner) {
            Some(written) => Some(combiner(cx, written, ty, is_queued)?),
            None => None,
        };
        let (name, former_names) = parameter.map(|it| (it.name.clone(), it.former_names.clone())).unwrap_or_default();
        let (shown, identity) = match parameter {
            None => (presence.name.clone(), presence.identity.with_part("_val")),
            Some(_) => {
                cx.recorder.define(&name.text, name.span, DefinitionKind::Parameter, None);
                cx.recorder.saved(name.span);
                cx.recorder.member(variable.name.span, name.span);
                cx.recorder.declare_type(name.span, ty, &[], &cx.outline.enumerations);
                (format!("{}.{}", presence.name, name.text), inside(&presence.identity, &name.text, &former_names))
            }
        };
        let (key, purpose) = (presence.key.followed_by(&suffix(&name.text)), Purpose::Payload);
        let variable = cx.add_variable(Variable { name: shown, key, identity, ty, purpose, ..presence.clone() });
        fields.push(Field { name: name.text, span: name.span, former_names, variable, combiner });
    }
    Some(fields)
}

fn combiner(cx: &mut Context, Combiner { op, span }: Combiner, ty: ValueType, is_queued: bool) -> Option<BinaryOp> {
    let op = match (ty, op) {
        (ValueType::Bool, BinaryOp::Add | BinaryOp::Max) => BinaryOp::Or,
        (ValueType::Bool, BinaryOp::Multiply | BinaryOp::Min) => BinaryOp::And,
        _ => op,
    };
    let picks_one = matches!((ty, op), (ValueType::Enum(_), BinaryOp::Min | BinaryOp::Max));
    let (message, help) = match operand_type(op, ty, ty) == Some(ty) || picks_one {
        true if !is_queued => return Some(op),
        true => (
            "a queued signal does not combine".to_owned(),
            "each send gets a tick of its own; remove `combine` or `@Queued`",
        ),
        false => (
            format!("`{}` cannot combine {}", symbol(op), cx.type_name(ty)),
            "give only the numbers a `combine`: `signal hit(int damage combine +, entity by)`; or use `@Queued`",
        ),
    };
    cx.fail(Diagnostic::error("combine", message, span).help(help))
}
