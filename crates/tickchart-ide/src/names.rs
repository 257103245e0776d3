//! What a name means at a place. Where the text is broken the index has no references, so this goes by the scopes.

use tickchart_compiler::analysis::{Analysis, Definition, DefinitionId, DefinitionKind};
use tickchart_program::FileId;
use tickchart_syntax::{Kind, TextRange, TextSize, Token};

use crate::Document;
use crate::change::range_of;
use crate::navigation::is_in_main_file;
use crate::syntax::{is_name_part, run_at, words_before};

/// The names of the main file of an analysis.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub analysis: &'a Analysis,
    pub document: &'a Document,
}

/// What a name can stand for, as the words in front of it tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Behind `go to`, `stack` and the like.
    Target,
    /// In `state(…)`.
    Tested,
    Chart,
    Value,
}

impl Role {
    fn after(before: &[Token]) -> Self {
        let texts: Vec<String> = before.iter().rev().take(2).map(|token| token.text.to_ascii_lowercase()).collect();
        match texts.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["to", "go" | "abort" | "join" | "fail"] | ["stack" | "switch", ..] => Self::Target,
            ["(", "state"] => Self::Tested,
            ["is" | "calls" | "extends", ..] | ["(", "scchart"] => Self::Chart,
            _ => Self::Value,
        }
    }
}

/// The `a.b[i].` in front of a name, and what stands in front of that.
pub struct Path<'t> {
    pub role: Role,
    pub owners: Vec<&'t str>,
    /// Whether the last owner has an index.
    pub is_indexed: bool,
}

impl<'t> Path<'t> {
    pub fn ending(mut before: &[Token<'t>]) -> Self {
        let (mut owners, mut is_indexed) = (Vec::new(), false);
        before = without_escape(before);
        while let [rest @ .., dot] = before
            && dot.text == "."
        {
            let indexed = without_indices(rest);
            is_indexed |= owners.is_empty() && indexed.len() < rest.len();
            let [rest @ .., owner] = indexed else { break };
            owners.insert(0, owner.text);
            before = without_escape(rest);
        }
        Self { role: Role::after(before), owners, is_indexed }
    }
}

pub fn without_escape<'a, 't>(tokens: &'a [Token<'t>]) -> &'a [Token<'t>] {
    tokens.split_last().filter(|(last, _)| last.text == "^").map_or(tokens, |(_, rest)| rest)
}

pub fn without_indices<'a, 't>(mut tokens: &'a [Token<'t>]) -> &'a [Token<'t>] {
    let mut open = 0;
    while let [rest @ .., last] = tokens
        && (open > 0 || last.text == "]")
    {
        open += i32::from(last.text == "]") - i32::from(last.text == "[");
        tokens = rest;
    }
    tokens
}

impl<'a> Names<'a> {
    pub fn new(analysis: &'a Analysis, document: &'a Document) -> Self {
        Self { analysis, document }
    }

    pub fn get(self, id: DefinitionId) -> &'a Definition {
        &self.analysis.index.definitions[id.0]
    }

    pub fn all(self) -> impl Iterator<Item = DefinitionId> + use<> {
        (0..self.analysis.index.definitions.len()).map(DefinitionId)
    }

    /// The name that touches an offset, and what it means.
    pub fn at(self, at: TextSize) -> Option<(TextRange, DefinitionId)> {
        let index = &self.analysis.index;
        let defined = self.all().map(|id| (self.get(id).span, id));
        let known = defined.chain(index.references.iter().map(|reference| (reference.span, reference.definition)));
        let here = known.filter(|(span, _)| is_in_main_file(*span)).map(|(span, id)| (range_of(span), id));
        here.filter(|(range, _)| range.contains_inclusive(at)).min_by_key(|(range, _)| range.len()).or_else(|| {
            let before =
                words_before(self.document.tree()?.root(), run_at(self.document.text(), at, is_name_part).end());
            let word = before.last().filter(|word| word.kind == Kind::Word && word.range().contains_inclusive(at))?;
            Some((word.range(), self.last_of(&before)?))
        })
    }

    /// What the last of some tokens means.
    pub fn last_of(self, tokens: &[Token]) -> Option<DefinitionId> {
        let (name, before) = tokens.split_last()?;
        let candidates = self.following(&Path::ending(before), name.range().end());
        candidates.into_iter().find(|id| self.get(*id).name == name.text)
    }

    /// What can follow a path, nearest first.
    pub fn following(self, path: &Path, at: TextSize) -> Vec<DefinitionId> {
        path.owners.iter().fold(self.visible(path.role, at), |candidates, name| {
            let owner = candidates.into_iter().map(|id| self.get(id)).find(|owner| owner.name == *name);
            let members = owner.into_iter().flat_map(|owner| owner.members.iter().copied());
            let is_state =
                |id: DefinitionId| matches!(self.get(id).kind, DefinitionKind::State | DefinitionKind::Region);
            members.filter(|id| is_state(*id) == (path.role != Role::Value)).collect()
        })
    }

    /// What a path can begin with, nearest first.
    pub fn visible(self, role: Role, at: TextSize) -> Vec<DefinitionId> {
        use DefinitionKind::{Chart, Label, Region, State};
        let mut visible = self.analysis.index.visible_at(FileId::new(0), at.into());
        if role == Role::Tested {
            let regions = visible.iter().map(|id| self.get(*id)).filter(|it| it.kind == Region);
            let inside: Vec<DefinitionId> = regions.flat_map(|region| region.members.clone()).collect();
            visible.extend(inside.into_iter().chain(self.states_beside(at)));
        }
        if matches!(role, Role::Chart | Role::Value) {
            let Analysis { index, sources, .. } = self.analysis;
            let files = index
                .scopes
                .iter()
                .filter(|scope| sources.slice(scope.span).len() == sources.text(scope.span.file()).len());
            visible.extend(files.flat_map(|file| &file.definitions));
            visible.extend(self.all().filter(|id| self.get(*id).kind == Chart));
        }
        visible.retain(|id| match (role, self.get(*id).kind) {
            (Role::Target, kind) => kind == State,
            (Role::Tested, kind) => matches!(kind, State | Region),
            (Role::Chart, kind) => kind == Chart,
            (Role::Value, kind) => !matches!(kind, State | Region | Label),
        });
        visible
    }

    /// The states in all regions of the states and the chart around an offset.
    fn states_beside(self, at: TextSize) -> Vec<DefinitionId> {
        let root = self.document.tree().map(|tree| tree.root());
        let around = root.into_iter().flat_map(|root| crate::syntax::nodes_around(root, TextRange::empty(at)));
        let owners = around.filter(|node| matches!(node.kind(), Kind::Chart | Kind::State));
        let names = owners.filter_map(|node| node.children().find(|child| child.kind() == Kind::Name));
        let ids =
            names.filter_map(|name| self.analysis.index.definition_at(FileId::new(0), name.range().start().into()));
        ids.flat_map(|id| self.get(id).members.clone()).collect()
    }
}
