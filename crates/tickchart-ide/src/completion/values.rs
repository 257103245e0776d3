//! What can stand in an expression or an effect of SCCharts.

use tickchart_compiler::analysis::Type;

use super::CompletionKind::{self, Keyword};
use super::{Cursor, Items};
use crate::DefinitionKind::{self, Chart, Constant, Enumeration, Function, Method, Record};
use crate::names::{Path, Role, without_indices};
use crate::signature::open_call;
use crate::syntax::escaped;
use crate::vocabulary::functions;
use crate::vocabulary::sctx::{EFFECTS, SIZES, VALUES};

/// The components of a vector, and what arrays and lists have.
pub fn built_in_members(cursor: &Cursor, path: &Path, items: &mut Items) {
    let Some((_, tokens)) = cursor.before.split_last().filter(|_| path.role == Role::Value) else { return };
    let Some(id) = cursor.names.last_of(without_indices(tokens)) else { return };
    let (owner, variable) = (cursor.names.get(id), CompletionKind::Name(DefinitionKind::Variable));
    if !owner.shape.is_empty() && !path.is_indexed {
        items.phrases(SIZES, variable);
        for (text, doc) in functions(true).into_iter().filter(|_| items.describe(id).is_list).collect::<Vec<_>>() {
            items.phrase(&text, doc, CompletionKind::Name(Method));
        }
    } else if let Some(ty @ (Type::Vec2 | Type::Vec3)) = &owner.ty {
        ["x", "y", "z"].iter().take(if *ty == Type::Vec2 { 2 } else { 3 }).for_each(|it| items.word(it, variable));
    }
}

pub fn effects(cursor: &Cursor, items: &mut Items) {
    for id in cursor.names.visible(Role::Value, cursor.anchor) {
        let (kind, description) = (cursor.names.get(id).kind, items.describe(id));
        if !matches!(kind, Chart | Constant | Enumeration) && !description.is_task && !description.is_input {
            items.name("", id, true);
        }
    }
    counters(cursor, items);
    items.phrases(EFFECTS, Keyword);
}

/// The counter of a `for` whose head is still being typed, which the analysis leaves out.
fn counters(cursor: &Cursor, items: &mut Items) {
    for head in cursor.line.windows(4).filter(|head| [head[0].text, head[1].text, head[2].text] == ["for", "(", "int"])
    {
        items.word(head[3].text, CompletionKind::Name(DefinitionKind::Variable));
    }
}

/// The type of the other side of a comparison or an assignment, or that of the parameter.
pub fn expected_type(cursor: &Cursor, items: &mut Items) -> Option<Type> {
    let names = cursor.names;
    let (last, rest) = cursor.before.split_last()?;
    if matches!(last.text, "=" | "==" | "!=") {
        let left = without_indices(rest);
        let declared = || names.last_of(&left[..left.len().checked_sub(1)?]).map(|id| names.get(id));
        let declared = declared().filter(|ty| ty.kind == Enumeration).map(|ty| Type::Enum(ty.name.clone()));
        return declared.or_else(|| names.get(names.last_of(left)?).ty.clone());
    }
    let call = open_call(cursor.before).filter(|_| matches!(last.text, "(" | ","))?;
    let (_, parameter) = items.describe(call.definition(names)?).parameters.into_iter().nth(call.position)?;
    let mut enumerations = names.all().map(|id| names.get(id)).filter(|it| it.kind == Enumeration);
    enumerations.find(|it| parameter.split(' ').any(|word| word == it.name)).map(|it| Type::Enum(it.name.clone()))
}

/// Those of the `expected` type come first.
pub fn values(cursor: &Cursor, expected: Option<Type>, items: &mut Items) {
    let (names, mut visible) = (cursor.names, cursor.names.visible(Role::Value, cursor.anchor));
    if let Some(Type::Enum(name)) = &expected
        && let Some(ty) = visible.iter().map(|id| names.get(*id)).find(|it| it.kind == Enumeration && it.name == *name)
    {
        ty.members.iter().for_each(|value| items.name(&format!("{}.", escaped(name)), *value, false));
    }
    let is_running = cursor.line.iter().any(|token| token.text == "runs") && open_call(cursor.line).is_none();
    let is_constant = cursor.line.first().is_some_and(|first| first.text == "const");
    visible.retain(|id| !is_constant || matches!(names.get(*id).kind, Constant | Enumeration));
    visible.retain(|id| names.get(*id).kind != Chart && items.describe(*id).is_task == is_running);
    visible.sort_by_key(|id| {
        (
            expected.is_some() && names.get(*id).ty != expected,
            matches!(names.get(*id).kind, Record | Enumeration | Function | Method),
        )
    });
    counters(cursor, items);
    items.names(visible);
    functions(false).iter().for_each(|(text, doc)| items.phrase(text, doc, CompletionKind::Name(Function)));
    items.phrases(VALUES, CompletionKind::Name(Constant));
}
