//! Completion in SCCharts.

use tickchart_compiler::analysis::{DefinitionId, Type};
use tickchart_syntax::{Kind, TextRange, Token};

use super::CompletionKind::{self, Annotation, Keyword};
use super::{Cursor, Items};
use crate::DefinitionKind::{self, Chart, Constant, Enumeration, Function, Label, Method, Record, Signal, State};
use crate::names::{Path, Role, without_indices};
use crate::signature::open_call;
use crate::syntax::{escaped, nodes_around};
use crate::vocabulary::functions;
use crate::vocabulary::sctx::{
    ACTIONS, ANNOTATIONS, ARRIVALS, ARROWS, CHART_ANNOTATIONS, CLAUSES, DECLARATIONS, EFFECTS, FILE, SIZES, STATEMENTS,
    STATES, TRANSITIONS, TYPES, VALUES,
};

/// What the innermost braces hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Enclosure {
    File,
    Body,
    Equations,
    Statements,
    Members,
    EnumValues,
}

pub fn complete(cursor: &Cursor, items: &mut Items) {
    let (names, path, enclosure) = (cursor.names, Path::ending(cursor.before), enclosure(cursor));
    let visible = |kinds: &[DefinitionKind]| -> Vec<DefinitionId> {
        names
            .visible(Role::Value, cursor.anchor)
            .into_iter()
            .filter(|id| kinds.contains(&names.get(*id).kind))
            .collect()
    };
    if path.role != Role::Value || !path.owners.is_empty() {
        items.names(names.following(&path, cursor.anchor));
        return built_in_members(cursor, &path, items);
    }
    match cursor.back(0) {
        "@" if enclosure == Enclosure::File => items.phrases(CHART_ANNOTATIONS, Annotation),
        "@" => items.phrases(ANNOTATIONS, Annotation),
        "go" | "abort" | "join" | "fail" => items.keywords(&["to"]),
        "initial" | "final" | "failed" | "connector" | "violation" => items.keywords(&["state", "final", "connector"]),
        "state" => missing_states(cursor, items),
        "to" if let Some(chart) = bound_chart(cursor) => formals(chart, items),
        "to" => values(cursor, Some(Type::Entity), items),
        "send" => visible(&[Signal]).into_iter().for_each(|id| items.name("", id, true)),
        "runs" => {
            let tasks: Vec<_> = visible(&[Function]).into_iter().filter(|id| items.describe(*id).is_task).collect();
            items.names(tasks);
        }
        "goto" => items.names(names.all().filter(|id| names.get(*id).kind == Label)),
        "ref" => items.names(visible(&[Enumeration, Chart])),
        "combine" => items.keywords(&["+", "*", "min", "max", "|", "&"]),
        word @ ("input" | "output" | "const" | "static" | "global" | "delayed" | "signal" | "extern" | "method") => {
            items.keywords(match word {
                "input" | "output" | "delayed" => &["signal"],
                "extern" => &["task", "void"],
                "method" => &["void"],
                _ => &[],
            });
            types(visible(&[Enumeration]), items);
        }
        "scchart" | "region" | "enum" | "struct" | "class" | "void" | "task" | "import" | "#" => {}
        word if TYPES.iter().any(|(name, _)| *name == word) => {}
        _ if enclosure == Enclosure::EnumValues => {}
        "do" | ";" if !cursor.line.is_empty() && enclosure == Enclosure::Body => effects(cursor, items),
        "(" | "," if is_declaring(cursor) && open_call(cursor.line).is_some() => types(visible(&[Enumeration]), items),
        "," if is_declaring(cursor) && open_call(cursor.line).is_none() => {}
        _ if expects_value(cursor) => values(cursor, expected_type(cursor, items), items),
        _ if let Some(head) = open_item(cursor).filter(|_| enclosure != Enclosure::Statements) => rest_of(head, items),
        _ => match enclosure {
            Enclosure::File => items.phrases(FILE, Keyword),
            Enclosure::Equations => values(cursor, None, items),
            Enclosure::Statements => {
                effects(cursor, items);
                items.phrases(STATEMENTS, Keyword);
                types(visible(&[Enumeration]), items);
            }
            _ => {
                let tables =
                    [TRANSITIONS, STATES, ARROWS, ACTIONS].into_iter().filter(|_| enclosure == Enclosure::Body);
                tables.chain([DECLARATIONS]).for_each(|table| items.phrases(table, Keyword));
                items.keywords(if enclosure == Enclosure::Body { &["do"] } else { &[] });
                types(visible(&[Enumeration]), items);
            }
        },
    }
}

fn enclosure(cursor: &Cursor) -> Enclosure {
    let root = cursor.names.document.tree().map(|tree| tree.root());
    let around = root.map(|root| nodes_around(root, TextRange::empty(cursor.anchor))).unwrap_or_default();
    let enclosure = around.windows(2).rev().find_map(|pair| match (pair[0].kind(), pair[1].kind()) {
        _ if pair[1].range().start() == cursor.anchor => None,
        (_, Kind::Block) => Some(Enclosure::Statements),
        (_, Kind::Enumeration) if pair[1].has("{") => Some(Enclosure::EnumValues),
        (Kind::Record, Kind::Body) => Some(Enclosure::Members),
        (_, Kind::Body) if pair[0].has("dataflow") => Some(Enclosure::Equations),
        (_, Kind::Body) => Some(Enclosure::Body),
        _ => None,
    });
    let depth: i64 =
        cursor.before.iter().map(|token| i64::from(token.text == "{") - i64::from(token.text == "}")).sum();
    enclosure.unwrap_or(if depth > 0 { Enclosure::Body } else { Enclosure::File })
}

/// Whether the line declares something, and has come to no `=`.
fn is_declaring(cursor: &Cursor) -> bool {
    let is_head =
        |word: &str| TYPES.iter().any(|(name, _)| *name == word) || matches!(word, "signal" | "extern" | "method");
    let rest = cursor.line.iter().rev().take_while(|token| !matches!(token.text, "=" | "{" | "if" | "do" | "state"));
    let rest: Vec<&Token> = rest.collect();
    rest.windows(2).any(|pair| is_head(pair[1].text) && pair[0].text != "(")
        && !cursor.line.iter().any(|token| token.text == "=")
}

fn expects_value(cursor: &Cursor) -> bool {
    match cursor.before.last() {
        Some(last) if last.text == "{" => matches!(cursor.back(1), "=" | "," | "("),
        Some(last) if last.kind == Kind::Punctuation => {
            !matches!(last.text, ")" | "]" | "}" | ";" | "++" | "--") && (last.text != ":" || !cursor.line.is_empty())
        }
        Some(last) => matches!(last.text, "if" | "while" | "return" | "fby" | "period" | "ode"),
        None => false,
    }
}

/// The tokens of the state, the transition or the action that this line is in the middle of.
fn open_item<'a>(cursor: &Cursor<'a>) -> Option<&'a [Token<'a>]> {
    let is_head = |at: &usize| match cursor.line[*at].text {
        "state" => cursor.line.get(at + 1).is_none_or(|next| next.text != "("),
        "if" | "do" => {
            !cursor.line[..*at].iter().rev().take_while(|it| !matches!(it.text, "{" | "}" | "to")).any(begins_action)
        }
        "to" => cursor.line[..*at].last().is_some_and(|word| matches!(word.text, "go" | "abort" | "join" | "fail")),
        "scchart" | "immediate" | "{" | "}" => true,
        _ => begins_action(&cursor.line[*at]),
    };
    let item = &cursor.line[(0..cursor.line.len()).rfind(is_head)?..];
    (!matches!(item[0].text, "{" | "}")).then_some(item)
}

fn begins_action(token: &Token) -> bool {
    matches!(token.text, "entry" | "exit" | "during" | "resume" | "suspend")
}

fn rest_of(item: &[Token], items: &mut Items) {
    let has = |word: &str| item.iter().any(|token| token.text == word);
    match item[0].text {
        "state" | "scchart" => items.phrases(CLAUSES, Keyword),
        "to" => items.phrases(ARRIVALS, Keyword),
        "immediate" => {
            items.keywords(&["if", "do", "during", "suspend"]);
            items.phrases(ARROWS, Keyword);
        }
        "if" | "do" => {
            items.phrases(ARROWS, Keyword);
            items.keywords(if has("do") { &[] } else { &["do"] });
        }
        _ if has("do") => {}
        "suspend" => items.keywords(if has("if") { &[] } else { &["if"] }),
        _ => items.keywords(if has("if") { &["do"] } else { &["do", "if"] }),
    }
}

fn types(enumerations: Vec<DefinitionId>, items: &mut Items) {
    items.phrases(TYPES, CompletionKind::Type);
    items.names(enumerations);
}

/// The states that transitions lead to, but that are not written yet.
fn missing_states(cursor: &Cursor, items: &mut Items) {
    let analysis = cursor.names.analysis;
    for missing in analysis.diagnostics.iter().filter(|diagnostic| diagnostic.code == "unknown-state") {
        items.word(analysis.sources.slice(missing.span()), CompletionKind::Name(State));
    }
}

fn bound_chart(cursor: &Cursor) -> Option<DefinitionId> {
    open_call(cursor.before)?.definition(cursor.names).filter(|id| cursor.names.get(*id).kind == Chart)
}

fn formals(chart: DefinitionId, items: &mut Items) {
    for (name, _) in items.describe(chart).parameters {
        items.word(&escaped(&name), CompletionKind::Name(DefinitionKind::Parameter));
    }
}

/// The components of a vector, and what arrays and lists have.
fn built_in_members(cursor: &Cursor, path: &Path, items: &mut Items) {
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

fn effects(cursor: &Cursor, items: &mut Items) {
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
fn expected_type(cursor: &Cursor, items: &mut Items) -> Option<Type> {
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
fn values(cursor: &Cursor, expected: Option<Type>, items: &mut Items) {
    let (names, mut visible) = (cursor.names, cursor.names.visible(Role::Value, cursor.anchor));
    if let Some(Type::Enum(name)) = &expected
        && let Some(ty) = visible.iter().map(|id| names.get(*id)).find(|it| it.kind == Enumeration && it.name == *name)
    {
        ty.members.iter().for_each(|value| items.name(&format!("{}.", escaped(name)), *value, false));
    }
    let is_running = cursor.line.iter().any(|token| token.text == "runs") && open_call(cursor.line).is_none();
    visible.retain(|id| names.get(*id).kind != Chart && items.describe(*id).is_task == is_running);
    visible.sort_by_key(|id| (expected.is_some() && names.get(*id).ty != expected, matches!(names.get(*id).kind, Record | Enumeration | Function | Method)));
    counters(cursor, items);
    items.names(visible);
    functions(false).iter().for_each(|(text, doc)| items.phrase(text, doc, CompletionKind::Name(Function)));
    items.phrases(VALUES, CompletionKind::Name(Constant));
}
