//! Completion in `.behavior`.

use tickchart_syntax::{Kind, TextRange};

use super::{CompletionKind, Cursor, Items};
use crate::DefinitionKind;
use crate::names::Role;
use crate::syntax::{descendants, enclosing};
use crate::vocabulary::behavior::{FILE, OPERANDS, SECTIONS, STATEMENTS, TYPES};

pub fn complete(cursor: &Cursor, items: &mut Items) {
    let (names, previous) = (cursor.names, cursor.back(0).to_ascii_lowercase());
    let Some(root) = names.document.tree().map(|tree| tree.root()) else { return };
    let mut lowered = cursor.before.iter().rev().map(|token| token.text.to_ascii_lowercase());
    let section = lowered.find(|word| ["variable", "transition", "sequence", "behavior"].contains(&&**word));
    let mut values = names.visible(Role::Value, cursor.anchor);
    values.retain(|id| names.get(*id).kind != DefinitionKind::Function);
    let is_statement = cursor.line.is_empty() || ["then", "else", "begin", "times", "forever"].contains(&&*previous);
    match previous.as_str() {
        _ if cursor.line.is_empty() && enclosing(root, TextRange::empty(cursor.anchor), Kind::Behavior).is_none() => {
            items.phrases(FILE, CompletionKind::Keyword);
        }
        _ if is_statement || (previous == "do" && cursor.line.len() > 1) => {
            match section.as_deref() {
                Some("variable") => items.phrases(TYPES, CompletionKind::Type),
                Some("transition" | "sequence") => {
                    let can_wait = section.as_deref() == Some("sequence");
                    let waits = |text: &str| ["do ", "while ", "idle "].iter().any(|word| text.starts_with(word));
                    let fitting = STATEMENTS.iter().filter(|(text, _)| can_wait || !waits(text));
                    fitting.for_each(|(text, doc)| items.phrase(text, doc, CompletionKind::Keyword));
                    let commands = descendants(root).filter(|(node, _)| node.kind() == Kind::Command);
                    let actions = commands.filter_map(|(node, _)| node.tokens().next());
                    for action in actions.filter(|action| !cursor.is_typing(action.start.into())) {
                        items.word(action.text, CompletionKind::Name(DefinitionKind::Function));
                    }
                }
                _ if previous != "begin" => items.keywords(&["begin"]),
                _ => {}
            }
            items.phrases(SECTIONS, CompletionKind::Keyword);
        }
        "stack" | "switch" => {
            names.visible(Role::Target, cursor.anchor).into_iter().for_each(|id| items.quoted(id, true))
        }
        "input" | "output" => items.phrases(TYPES, CompletionKind::Type),
        "set" => {
            let writable: Vec<_> = values.into_iter().filter(|id| !items.describe(*id).is_input).collect();
            items.names(writable);
        }
        "behavior" | "integer" | "float" | "bool" | "string" => {}
        _ if ends_value(cursor) => {
            let lowered = cursor.line.iter().rev().map(|token| token.text.to_ascii_lowercase());
            items.keywords(
                match lowered.into_iter().find(|word| ["set", "to", "if", "do", "while"].contains(&&**word)).as_deref()
                {
                    Some("set") => &["to"],
                    Some("if") => &["then", "and", "or"],
                    Some("while") => &["do", "and", "or"],
                    Some("do") => &["times"],
                    _ => &["else", "and", "or"],
                },
            );
        }
        _ => {
            items.keywords(if previous == "do" { &["forever"] } else { &[] });
            // A name that is being typed is an input, for want of a declaration.
            items.names(values.into_iter().filter(|id| !cursor.is_typing(names.get(*id).span.range().start)));
            items.keywords(OPERANDS);
        }
    }
}

fn ends_value(cursor: &Cursor) -> bool {
    let starts_statement = |at: usize| {
        at == 0
            || ["then", "else", "times", "forever"].iter().any(|it| cursor.line[at - 1].text.eq_ignore_ascii_case(it))
    };
    match cursor.line.split_last() {
        Some((last, rest)) if last.kind == Kind::Word => !starts_statement(rest.len()),
        Some((last, _)) => matches!(last.kind, Kind::Int | Kind::Float | Kind::String) || last.text == ")",
        None => false,
    }
}
