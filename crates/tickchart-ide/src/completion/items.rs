//! Makes proposals of definitions and phrases.

use rustc_hash::FxHashSet;
use tickchart_compiler::analysis::{DefinitionId, DefinitionKind};

use super::{Completion, CompletionKind};
use crate::Language;
use crate::descriptions::{Description, Descriptions, markdown};
use crate::names::Names;
use crate::syntax::escaped;
use crate::vocabulary::{Phrase, call, label, plain};

pub struct Items<'a> {
    names: Names<'a>,
    descriptions: Descriptions<'a>,
    /// Whether a `(` follows the word already.
    has_arguments: bool,
    items: Vec<Completion>,
}

impl<'a> Items<'a> {
    pub fn new(names: Names<'a>, has_arguments: bool) -> Self {
        Self { names, descriptions: Descriptions::new(names), has_arguments, items: Vec::new() }
    }

    pub fn describe(&mut self, id: DefinitionId) -> Description {
        self.descriptions.of(self.names.get(id))
    }

    pub fn word(&mut self, text: &str, kind: CompletionKind) {
        self.push(text, text.to_owned(), kind, String::new(), String::new(), None);
    }

    pub fn keywords(&mut self, words: &[&str]) {
        words.iter().for_each(|word| self.word(word, CompletionKind::Keyword));
    }

    pub fn phrases(&mut self, phrases: &[Phrase], kind: CompletionKind) {
        phrases.iter().for_each(|(text, doc)| self.phrase(text, doc, kind));
    }

    pub fn phrase(&mut self, text: &str, doc: &str, kind: CompletionKind) {
        let snippet = (label(text) != text).then(|| text.to_owned());
        let kind = if snippet.is_some() && kind == CompletionKind::Keyword { CompletionKind::Snippet } else { kind };
        let detail = plain(text).split_whitespace().collect::<Vec<_>>().join(" ");
        self.push(label(text), label(text).to_owned(), kind, detail, doc.to_owned(), snippet);
    }

    pub fn names(&mut self, ids: impl IntoIterator<Item = DefinitionId>) {
        ids.into_iter().for_each(|id| self.name("", id, false));
    }

    /// `owner` is written in front of it. A signal gets its parameters only where it `is_emitted`.
    pub fn name(&mut self, owner: &str, id: DefinitionId, is_emitted: bool) {
        let (definition, Description { code, doc, parameters, .. }) = (self.names.get(id), self.describe(id));
        let is_sctx = self.names.document.language() == Some(Language::Sctx);
        let text = owner.to_owned() + &if is_sctx { escaped(&definition.name) } else { definition.name.clone() };
        let is_called = matches!(definition.kind, DefinitionKind::Function | DefinitionKind::Method)
            || (is_emitted && definition.kind == DefinitionKind::Signal && !parameters.is_empty());
        let snippet = is_called.then(|| call(&text, parameters.iter().map(|(name, _)| name.as_str())));
        let label = format!("{owner}{}", definition.name);
        self.push(&label, text, CompletionKind::Name(definition.kind), code, markdown(&doc), snippet);
    }

    /// A behavior's name, in the quotes that make any name safe.
    pub fn quoted(&mut self, id: DefinitionId, needs_quotes: bool) {
        let (name, Description { code, doc, .. }) = (&self.names.get(id).name, self.describe(id));
        let inside = name.replace('\\', "\\\\").replace('"', "\\\"");
        let text = if needs_quotes { format!("\"{inside}\"") } else { inside };
        self.push(name, text, CompletionKind::Name(DefinitionKind::State), code, markdown(&doc), None);
    }

    fn push(
        &mut self,
        label: &str,
        text: String,
        kind: CompletionKind,
        detail: String,
        doc: String,
        snippet: Option<String>,
    ) {
        let snippet = snippet.filter(|_| !self.has_arguments);
        self.items.push(Completion { label: label.to_owned(), kind, detail, doc, text, snippet });
    }

    /// Of two with one label, the first hides the other.
    pub fn finish(mut self) -> Vec<Completion> {
        let mut labels = FxHashSet::default();
        self.items.retain(|item| labels.insert(item.label.clone()));
        self.items
    }
}
