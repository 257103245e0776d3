//! The parameters of the call that the cursor is in.

use tickchart_compiler::analysis::{DefinitionId, DefinitionKind};
use tickchart_syntax::{Kind, TextRange, TextSize, Token};

use crate::descriptions::{Descriptions, markdown};
use crate::names::Names;
use crate::syntax::{line_start, words_before};
use crate::{Language, Workspace, vocabulary};

/// What a function, a signal or a chart takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// Such as `hit(int damage, vec2 at)`.
    pub label: String,
    /// The bytes of each parameter in the label.
    pub parameters: Vec<TextRange>,
    /// The position of the argument that the cursor is in.
    pub active: usize,
    /// Markdown.
    pub doc: String,
}

/// A call whose `(` is still open.
pub(crate) struct OpenCall<'a, 't> {
    /// The tokens before the `(`.
    pub callee: &'a [Token<'t>],
    /// The commas since.
    pub position: usize,
}

/// The innermost call at the end of some tokens. Parentheses that only group are passed over.
pub(crate) fn open_call<'a, 't>(tokens: &'a [Token<'t>]) -> Option<OpenCall<'a, 't>> {
    let (mut closed, mut position) = (0, 0);
    for (at, token) in tokens.iter().enumerate().rev() {
        match token.text {
            ")" | "]" | "}" => closed += 1,
            "(" | "[" | "{" if closed > 0 => closed -= 1,
            "(" if tokens[..at].last().is_some_and(can_be_called) => {
                return Some(OpenCall { callee: &tokens[..at], position });
            }
            "(" | "[" | "{" => position = 0,
            "," if closed == 0 => position += 1,
            ";" | "if" | "do" | "go" | "state" | "region" | "scchart" => return None,
            _ => {}
        }
    }
    None
}

fn can_be_called(token: &Token) -> bool {
    token.kind == Kind::Word || (token.kind == Kind::Keyword && !matches!(token.text, "if" | "for" | "return" | "to"))
}

impl OpenCall<'_, '_> {
    /// What the user defined that is called.
    pub fn definition(&self, names: Names) -> Option<DefinitionId> {
        let name = self.callee.last()?.range();
        let is_callable = |id: &DefinitionId| {
            use DefinitionKind::{Chart, Function, Method, Signal};
            matches!(names.get(*id).kind, Chart | Function | Method | Signal)
        };
        names.at(name.end()).map(|(_, id)| id).filter(is_callable).or_else(|| {
            // `ref Chart instance(bindings)`
            let chart = names.last_of(&self.callee[..self.callee.len() - 1]);
            chart.filter(|id| names.get(*id).kind == DefinitionKind::Chart)
        })
    }
}

/// `None` outside a call.
pub fn signature(workspace: &Workspace, path: &str, at: TextSize) -> Option<Signature> {
    let (document, analysis) = (workspace.document(path)?, workspace.analysis(path)?);
    let (names, at) = (Names::new(&analysis, &document), document.clamp(at));
    let before = words_before(document.tree()?.root(), at);
    if document.language() == Some(Language::Behavior) {
        let line = line_start(document.text(), at);
        let mut words = before.iter().rev().take_while(|word| word.start >= line).filter(|it| it.range().end() < at);
        let (word, parameters, doc) = words.find_map(|word| vocabulary::behavior::statement(word.text))?;
        return Some(labelled(&format!("{word} "), [parameters], "", 0, doc.to_owned()));
    }
    let call = open_call(&before)?;
    let Some(definition) = call.definition(names).map(|id| names.get(id)) else {
        let entry = vocabulary::explain(Language::Sctx, call.callee)?;
        let (name, parameters) = entry.code.strip_suffix(')')?.split_once('(')?;
        let parameters = parameters.split(", ").filter(|parameter| !parameter.is_empty());
        return Some(labelled(&format!("{name}("), parameters, ")", call.position, entry.doc.to_owned()));
    };
    let description = Descriptions::new(names).of(definition);
    let parameters = description.parameters.iter().map(|(_, code)| code.as_str());
    Some(labelled(&format!("{}(", definition.name), parameters, ")", call.position, markdown(&description.doc)))
}

fn labelled<'a>(
    start: &str,
    parameters: impl IntoIterator<Item = &'a str>,
    end: &str,
    active: usize,
    doc: String,
) -> Signature {
    let (mut label, mut ranges) = (start.to_owned(), Vec::new());
    for parameter in parameters {
        label += if ranges.is_empty() { "" } else { ", " };
        ranges.push(TextRange::at(TextSize::of(&label), TextSize::of(parameter)));
        label += parameter;
    }
    Signature { label: label + end, parameters: ranges, active, doc }
}
