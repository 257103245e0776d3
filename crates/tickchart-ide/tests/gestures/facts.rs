//! What a file says, state by state, with each path followed by the compiler.
//!
//! A state is known by a comment such as `/*7*/` in front of its name, which goes wherever the state does.

use std::collections::{BTreeMap, BTreeSet};

use tickchart_ide::Workspace;
use tickchart_syntax::{Kind, Node, TextSize, Token, View, sctx};

pub fn nodes(node: Node<'_>) -> Vec<Node<'_>> {
    [node].into_iter().chain(node.children().flat_map(nodes)).collect()
}

pub fn name_start(node: Node) -> usize {
    node.first::<sctx::Name>().unwrap().range().start().into()
}

/// With such a comment for each chart and state.
pub fn tagged(text: &str) -> String {
    let (tree, mut text) = (sctx::parse(text), text.to_owned());
    let holders = nodes(tree.root()).into_iter().filter(|node| matches!(node.kind(), Kind::Chart | Kind::State));
    for (number, node) in holders.enumerate().collect::<Vec<_>>().into_iter().rev() {
        text.insert_str(name_start(node), &format!("/*{number}*/ "));
    }
    text
}

pub fn tag(text: &str, name: usize) -> String {
    let before = text[..name].trim_end().strip_suffix("*/").and_then(|before| before.rsplit_once("/*"));
    before.map_or("new", |(_, number)| number).to_owned()
}

/// By a state's tag and an aspect of it.
pub type Facts = BTreeMap<(String, &'static str), Vec<String>>;

pub fn facts(workspace: &Workspace, main: &str, path: &str) -> Facts {
    let (document, analysis) = (workspace.document(path).unwrap(), workspace.analysis(main).unwrap());
    let (text, sources) = (document.text(), &analysis.sources);
    let here = analysis.index.references.iter().filter(|it| sources.path(it.span.file()) == path);
    let meanings: BTreeMap<usize, String> = here
        .map(|it| (it.span.range().start, analysis.index.definitions[it.definition.0].span))
        .map(|(start, span)| (start, tag(sources.text(span.file()), span.range().start)))
        .collect();
    let spelt = |node: Node| {
        let paths = nodes(node).into_iter().filter(|it| matches!(it.kind(), Kind::Transition | Kind::InState));
        let ends = |path: Node| {
            let names: Vec<_> = path.all::<sctx::Name>().map(View::range).collect();
            (names[0].cover(names[names.len() - 1]), usize::from(names[names.len() - 1].start()))
        };
        let paths: Vec<_> = paths.map(ends).collect();
        let word = |token: Token| match paths.iter().find(|(range, _)| range.contains(token.start)) {
            Some((range, last)) => {
                (range.start() == token.start).then(|| format!("→{}", meanings.get(last).map_or("?", |it| it)))
            }
            None => Some(token.text.to_owned()),
        };
        node.all_tokens().filter(|token| !token.kind.is_trivia()).filter_map(word).collect::<Vec<_>>().join(" ")
    };
    let (mut facts, mut waiting) = (Facts::new(), vec![(document.tree().unwrap().root(), "file".to_owned())]);
    while let Some((node, owner)) = waiting.pop() {
        let mut add = |tag: &str, aspect, fact: String| facts.entry((tag.to_owned(), aspect)).or_default().push(fact);
        match node.kind() {
            Kind::Chart | Kind::State => {
                let own = tag(text, name_start(node));
                add(&own, "name", node.first::<sctx::Name>().unwrap().text());
                add(&own, "parent", owner);
                for token in node.tokens().filter(|token| !matches!(token.text, "state" | "scchart" | "is" | "calls")) {
                    add(&own, if token.text == "initial" { "initial" } else { "flags" }, token.text.to_owned());
                }
                waiting.extend(node.children().collect::<Vec<_>>().into_iter().rev().map(|child| (child, own.clone())));
            }
            Kind::File | Kind::Body | Kind::Region => {
                // A region's head goes with its last state.
                let inside = node.children().filter(|it| node.kind() != Kind::Region || it.kind() == Kind::Body);
                waiting.extend(inside.collect::<Vec<_>>().into_iter().rev().map(|child| (child, owner.clone())));
            }
            Kind::Name | Kind::Annotations => {}
            Kind::Transition => add(&owner, "transitions", spelt(node)),
            Kind::Clause | Kind::Reference | Kind::Bases => add(&owner, "clauses", spelt(node)),
            _ => add(&owner, "items", spelt(node)),
        }
    }
    facts
}

pub fn differences(old: &Facts, new: &Facts) -> BTreeSet<(String, &'static str)> {
    old.keys().chain(new.keys()).filter(|key| old.get(key) != new.get(key)).cloned().collect()
}

/// Each line of each comment, sorted.
pub fn comments(node: Node) -> Vec<String> {
    let comments = node.all_tokens().filter(|token| token.kind == Kind::Comment);
    let mut lines: Vec<String> =
        comments.flat_map(|token| token.text.lines().map(|line| line.trim().to_owned())).collect();
    lines.sort();
    lines
}

pub fn line_of(text: &str, offset: TextSize) -> usize {
    text[..offset.into()].matches('\n').count()
}
