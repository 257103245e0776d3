//! Cures for an item of SCCharts that stands on the wrong side of a brace.

use tickchart_syntax::{Kind, Node, TextRange, TextSize, View, sctx};

use super::Proposals;
use crate::Edit;
use crate::lines::{INDENT, indented, move_before, remove};
use crate::syntax::{indentation, nodes_around};

pub fn propose(p: &mut Proposals, root: Node) -> Option<()> {
    let around = nodes_around(root, p.diagnostic.range);
    let level = around.iter().rposition(|node| node.kind() == Kind::Body)?;
    let (holder, body, item) = (around[level - 1], around[level], *around.get(level + 1)?);
    match item.kind() {
        Kind::Transition => behind_braces(p, sctx::State::cast(holder)?, body),
        Kind::Error | Kind::State | Kind::Region => None,
        _ => late_item(p, body, item.range()),
    }
}

/// The transitions of a state that were written inside it.
fn behind_braces(p: &mut Proposals, state: sctx::State, body: Node) -> Option<()> {
    let (text, mut strays, mut others) = (p.text(), Vec::<TextRange>::new(), 0);
    for node in body.children() {
        let is_in_line = |last: &&mut TextRange| !text[TextRange::new(last.end(), node.range().start())].contains('\n');
        match (node.kind(), strays.last_mut().filter(is_in_line)) {
            (Kind::Transition, _) => strays.push(node.range()),
            // What could not be read of its line goes with it.
            (Kind::Error, Some(last)) => *last = last.cover(node.range()),
            _ => others += 1,
        }
    }
    let margin = format!("\n{}{INDENT}", indentation(text, state.range().start()));
    let moved: String = strays.iter().map(|stray| format!("{margin}{}", &text[*stray])).collect();
    let is_all = others == 0 && body.all_tokens().all(|token| token.kind != Kind::Comment);
    let edits = match is_all {
        true => {
            let head = TextSize::of(text[..body.range().start().into()].trim_end_matches(' '));
            vec![Edit::replace(TextRange::new(head, body.range().end()), moved)]
        }
        false => {
            strays.iter().map(|stray| remove(text, *stray)).chain([Edit::insert(body.range().end(), moved)]).collect()
        }
    };
    p.add(format!("Move it behind the braces of `{}`", state.name()?.text()), edits);
    Some(())
}

/// An action or a declaration that follows a state belongs into it with those next to it, or above all states.
fn late_item(p: &mut Proposals, body: Node, item: TextRange) -> Option<()> {
    let (text, states) =
        (p.text(), || body.all::<sctx::State>().take_while(|state| state.range().end() <= item.start()));
    let (first, owner) = (states().next()?, states().last()?);
    if owner.body().is_none() && owner.transitions().next().is_none() && owner.reference().is_none() {
        let later = body.children().filter(|node| node.range().start() >= owner.range().end());
        let run = later
            .take_while(|node| !matches!(node.kind(), Kind::Error | Kind::State | Kind::Region | Kind::Transition));
        let run = TextRange::new(owner.range().end(), run.last()?.range().end());
        let (outer, margin) = (indentation(text, owner.range().start()), indentation(text, item.start()));
        let lines: Vec<&str> =
            text[run].trim_start().lines().map(|line| line.strip_prefix(margin).unwrap_or(line)).collect();
        let braces = format!(" {{\n{}\n{outer}}}", indented(&lines.join("\n"), &format!("{outer}{INDENT}")));
        p.add(format!("Move it into `{}`", owner.name()?.text()), [Edit::replace(run, braces)]);
    }
    p.add("Move it above the first state", move_before(text, item, first.range().start()));
    Some(())
}
