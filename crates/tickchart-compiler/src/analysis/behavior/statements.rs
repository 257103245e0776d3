//! Statements.

use tickchart_program::Type;
use tickchart_syntax::behavior::{self as syntax, Statement as Written, first_word};

use super::Context;
use super::expressions::{condition, converted, value};
use super::script::{Repeat, Statement, StatementKind};
use super::variables::writable;
use crate::analysis::span;
use crate::draft::{brief, suggesting};
use crate::suggest::listing;
use crate::{Diagnostic, Span};

/// Only a `sequence` can wait.
pub fn statements<'t>(
    cx: &mut Context,
    written: impl IntoIterator<Item = Written<'t>>,
    can_wait: bool,
) -> Vec<Statement> {
    written.into_iter().filter_map(|each| statement(cx, each, can_wait)).collect()
}

fn statement(cx: &mut Context, written: Written, can_wait: bool) -> Option<Statement> {
    let word = first_word(written)?;
    let span = span(cx.file, word.range());
    if !can_wait && matches!(written, Written::Do(_) | Written::While(_) | Written::Idle(_)) {
        let what = if matches!(written, Written::Idle(_)) { "`idle`" } else { "a loop" };
        let error = Diagnostic::error("misplaced", format!("{what} cannot be in `transition`"), span);
        cx.report.push(error.help("that section runs to its end in every tick; move this to `sequence`"));
    }
    let kind = match written {
        Written::Block(block) => StatementKind::Block(statements(cx, block.statements(), can_wait)),
        Written::Assignment(set) => {
            let variable = writable(cx, set.target()?)?;
            StatementKind::Set(variable, converted(cx, set.value()?, cx.variables.all[variable.0].ty)?)
        }
        Written::If(choice) => {
            let (test, mut branches) = (condition(cx, choice.condition()?), choice.branches());
            let branches = [branches.next(), branches.next()].map(|branch| statements(cx, branch, can_wait));
            StatementKind::If(test?, branches)
        }
        Written::Do(repeat) => {
            let count = repeat
                .count()
                .map_or(Some(Repeat::Forever), |count| converted(cx, count, Type::Int).map(Repeat::Times));
            let body = statements(cx, repeat.body(), can_wait);
            StatementKind::Loop(count?, body)
        }
        Written::While(repeat) => {
            let (test, body) = (condition(cx, repeat.condition()?), statements(cx, repeat.body(), can_wait));
            StatementKind::Loop(Repeat::While(test?), body)
        }
        Written::Idle(idle) => StatementKind::Idle(converted(cx, idle.time()?, Type::Float)?),
        Written::Command(command) => {
            warn_if_jumbled(cx, word.text, span);
            let is_log = word.text.eq_ignore_ascii_case("log");
            if !is_log {
                cx.recorder.call_host(word.text, span);
            }
            let arguments: Vec<_> = command.arguments().map(|argument| value(cx, argument)).collect();
            let arguments = arguments.into_iter().collect::<Option<_>>()?;
            match is_log {
                true => StatementKind::Log(arguments),
                false => StatementKind::Action(word.text.to_owned(), arguments),
            }
        }
        Written::Change(change) => {
            let make =
                if word.text.eq_ignore_ascii_case("stack") { StatementKind::Stack } else { StatementKind::Switch };
            make(target(cx, change.target()?)?, cx.span(change.target()?))
        }
        Written::Return(_) => StatementKind::Return,
    };
    Some(Statement { kind, span })
}

fn target(cx: &mut Context, written: syntax::Name) -> Option<usize> {
    let (name, span) = (written.text(), cx.span(written));
    if let Some(position) = cx.positions.get(&name) {
        cx.recorder.refer(span, cx.behaviors[*position].1);
        return Some(*position);
    } else if cx.report.is_full() || cx.lost_names.has(&name) {
        return None;
    }
    let known = || cx.behaviors.iter().map(|(name, _)| name.as_str());
    let error = Diagnostic::error("unknown-state", format!("there is no behavior `{}`", brief(&name)), span);
    let error = suggesting(error, &name, known(), || format!("add it, or use one of {}", listing(known())));
    cx.fail(error)
}

/// Suspects only an action that has the same letters as a keyword. Any wider search would suspect real actions, such
/// as `sit` and `stalk`.
fn warn_if_jumbled(cx: &mut Context, action: &str, span: Span) {
    let count = |word: &str, letter: u8| word.bytes().filter(|other| other.eq_ignore_ascii_case(&letter)).count();
    let keywords = ["idle", "log", "stack", "switch", "return", "begin", "else", "sequence", "transition", "variable"];
    let is_jumbled = |keyword: &&str| {
        keyword.len() == action.len() && keyword.bytes().all(|letter| count(keyword, letter) == count(action, letter))
    };
    if let Some(keyword) = keywords.into_iter().find(is_jumbled).filter(|keyword| !keyword.eq_ignore_ascii_case(action))
    {
        let warning = Diagnostic::warning("unknown-name", format!("`{action}` is an action of the game"), span);
        cx.report.push(warning.help(format!("did you mean `{keyword}`?")));
    }
}
