//! Completion in SCCharts.

use tickchart_compiler::analysis::{DefinitionId, Type};
use tickchart_syntax::{Kind, Node, TextRange, Token};

use super::CompletionKind::{self, Annotation, Keyword};
use super::values::{built_in_members, effects, expected_type, values};
use super::{Cursor, Items};
use crate::DefinitionKind::{self, Chart, Enumeration, Function, Label, Method, Region, Signal, State};
use crate::names::{Path, Role};
use crate::signature::open_call;
use crate::syntax::{enclosing, escaped, nodes_around, words};
use crate::vocabulary::label;
use crate::vocabulary::sctx::{
    ACTIONS, ANNOTATIONS, ARRIVALS, ARROWS, CHART_ANNOTATIONS, CLAUSES, DECLARATIONS, FILE, STATEMENTS, STATES,
    TRANSITIONS, TYPES,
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
    if path.owners == ["super"] {
        return items.names(names.all().filter(|id| matches!(names.get(*id).kind, Method | Region)));
    } else if path.role != Role::Value || !path.owners.is_empty() {
        // No chart can use itself.
        let own = root(cursor).and_then(|root| enclosing(root, TextRange::empty(cursor.anchor), Kind::Chart));
        let own = own.and_then(crate::descriptions::name_of).and_then(|name| names.at(name.range().start()));
        let is_own = |id: &DefinitionId| cursor.back(1) != "scchart" && own.is_some_and(|(_, own)| own == *id);
        items.names(names.following(&path, cursor.anchor).into_iter().filter(|id| !is_own(id)));
        return built_in_members(cursor, &path, items);
    }
    match cursor.back(0) {
        "@" if enclosure == Enclosure::File => items.phrases(CHART_ANNOTATIONS, Annotation),
        "@" => {
            let mut later = root(cursor).into_iter().flat_map(words).filter(|word| word.start > cursor.start);
            let subject = later.find(|word| word.kind == Kind::Keyword).map_or("", |word| word.text);
            let is_variable = !matches!(subject, "initial" | "final" | "connector" | "state" | "region");
            let fitting = ANNOTATIONS.iter().filter(|(text, _)| is_variable || label(text) == "Was");
            // Above the first state, a declaration may be about to be typed.
            fitting.chain(ANNOTATIONS).for_each(|(text, doc)| items.phrase(text, doc, Annotation));
        }
        "TimeUnit" if cursor.back(1) == "@" => items.keywords(&["s", "ms", "us", "min"]),
        "override" => items.keywords(&["region", "method"]),
        "region" if cursor.back(1) == "override" => items.names(names.all().filter(|id| names.get(*id).kind == Region)),
        ";" if cursor.line.first().is_some_and(|first| first.text == "for") => values(cursor, None, items),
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
            Enclosure::Body => start_of_item(cursor, visible(&[Enumeration]), items),
            _ => {
                items.phrases(DECLARATIONS, Keyword);
                types(visible(&[Enumeration]), items);
            }
        },
    }
}

fn root<'a>(cursor: &Cursor<'a>) -> Option<Node<'a>> {
    Some(cursor.names.document.tree()?.root())
}

/// The nodes that are still open behind the last token, from the root inwards.
fn around<'a>(cursor: &Cursor<'a>) -> Vec<Node<'a>> {
    let last = cursor.before.last().map_or(TextRange::empty(cursor.anchor), Token::range);
    let mut nodes = root(cursor).map(|root| nodes_around(root, last)).unwrap_or_default();
    nodes.pop_if(|_| cursor.back(0) == "}");
    nodes
}

/// A body holds declarations, then actions, then states with their transitions, or regions.
fn start_of_item(cursor: &Cursor, enumerations: Vec<DefinitionId>, items: &mut Items) {
    let around = around(cursor);
    let level = around.iter().rposition(|node| node.kind() == Kind::Body);
    let (holder, body) = (level.and_then(|level| around.get(level.checked_sub(1)?)), level.map(|level| around[level]));
    let earlier = body.into_iter().flat_map(Node::children).take_while(|node| node.range().start() < cursor.start);
    let last = earlier.map(Node::kind).filter(|kind| matches!(kind, Kind::Action | Kind::State | Kind::Region)).last();
    let is_tree = holder.is_some_and(|holder| crate::syntax::shape(*holder).is_some());
    let states = |items: &mut Items, is_wanted: fn(&str) -> bool| {
        let fitting = STATES.iter().filter(|(text, _)| is_wanted(label(text)) && (!is_tree || label(text) == "state"));
        fitting.for_each(|(text, doc)| items.phrase(text, doc, Keyword));
    };
    let declarations = |items: &mut Items| {
        items.phrases(DECLARATIONS, Keyword);
        types(enumerations.clone(), items);
    };
    match last {
        Some(Kind::Region) => states(items, |word| !word.ends_with("state")),
        Some(Kind::State) if is_tree => states(items, |_| true),
        Some(Kind::State) => {
            items.phrases(TRANSITIONS, Keyword);
            states(items, |word| word.ends_with("state"));
            items.phrases(ARROWS, Keyword);
            items.keywords(&["do"]);
        }
        None if holder.is_some_and(|holder| holder.kind() == Kind::Chart) => {
            declarations(items);
            states(items, |_| true);
            items.phrases(ACTIONS, Keyword);
        }
        _ => {
            states(items, if is_tree { |_| true } else { |_| false });
            items.phrases(ACTIONS, Keyword);
            states(items, |_| true);
            declarations(items);
        }
    }
}

fn enclosure(cursor: &Cursor) -> Enclosure {
    let around = around(cursor);
    let enclosure = around.windows(2).rev().find_map(|pair| match (pair[0].kind(), pair[1].kind()) {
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
        "state" | "scchart" => {
            let has_inside = ["is", "extends", "runs"].into_iter().any(has);
            let is_open = |word: &str| !(has(word) || has_inside && matches!(word, "is" | "extends" | "runs"));
            CLAUSES
                .iter()
                .filter(|(text, _)| is_open(label(text)))
                .for_each(|(text, doc)| items.phrase(text, doc, Keyword));
        }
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
