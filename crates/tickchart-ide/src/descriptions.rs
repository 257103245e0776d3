//! What to show of a definition: its declaration as written, and its comment.

use rustc_hash::FxHashMap;
use tickchart_compiler::analysis::{Definition, Type};
use tickchart_program::FileId;
use tickchart_syntax::{Kind, Node, TextSize, View, sctx};

use crate::change::range_of;
use crate::names::Names;
use crate::navigation::is_in_main_file;
use crate::syntax::{descendants, head, line_start, starts_line};
use crate::{Document, Language};

#[derive(Clone, Debug, Default)]
pub struct Description {
    /// On one line.
    pub code: String,
    pub doc: String,
    /// Those of a function or a signal, or the inputs and outputs of a chart, each with its name.
    pub parameters: Vec<(String, String)>,
    pub is_list: bool,
    pub is_task: bool,
    pub is_input: bool,
}

/// Reads each file of an analysis when a definition in it is first asked for.
pub struct Descriptions<'a> {
    names: Names<'a>,
    /// By the start of each name.
    files: FxHashMap<FileId, FxHashMap<TextSize, Description>>,
}

impl<'a> Descriptions<'a> {
    pub fn new(names: Names<'a>) -> Self {
        Self { names, files: FxHashMap::default() }
    }

    pub fn of(&mut self, definition: &Definition) -> Description {
        let (sources, file) = (&self.names.analysis.sources, definition.span.file());
        let all = self.files.entry(file).or_insert_with(|| match is_in_main_file(definition.span) {
            true => describe(self.names.document),
            false => describe(&Document::new(sources.path(file), sources.text(file))),
        });
        all.get(&range_of(definition.span).start()).cloned().unwrap_or_else(|| {
            let ty = definition.ty.as_ref().map_or("", type_name);
            let is_script = Language::of(sources.path(file)) == Some(Language::Behavior);
            let is_input = is_script && definition.ty.is_some();
            let doc = if is_script && !is_input { "An action of the game." } else { "" }.to_owned();
            let code = format!("{} {ty} {}", if is_input { "input" } else { "" }, definition.name);
            Description { code: code.trim().to_owned(), doc, is_input, ..Description::default() }
        })
    }
}

pub fn type_name(ty: &Type) -> &str {
    match ty {
        Type::Bool => "bool",
        Type::Int => "int",
        Type::Float => "float",
        Type::String => "string",
        Type::Entity => "entity",
        Type::Vec2 => "vec2",
        Type::Vec3 => "vec3",
        Type::Enum(name) => name,
    }
}

pub fn name_of(node: Node<'_>) -> Option<Node<'_>> {
    node.children().find(|child| child.kind() == Kind::Name)
}

fn describe(document: &Document) -> FxHashMap<TextSize, Description> {
    let Some(tree) = document.tree() else { return FxHashMap::default() };
    let docs = sctx::Docs::new(tree);
    let described = descendants(tree.root()).filter_map(|(node, parent)| {
        let (name, code) = (name_of(node)?, code(node, parent)?);
        let owners = [Some(node), Some(parent).filter(|_| node.kind() == Kind::Variable)];
        let comments = owners.into_iter().flatten().flat_map(|it| [docs.of(it), comment_above(document.text(), it)]);
        let description = Description {
            code,
            doc: comments.into_iter().find(|doc| !doc.is_empty()).unwrap_or_default(),
            parameters: parameters(node, parent),
            is_list: node.children().any(|child| child.kind() == Kind::Index && child.has("max")),
            is_task: node.has("task"),
            is_input: node.kind() == Kind::Variable && has_modifier(parent, "input") && !has_modifier(parent, "output"),
        };
        Some((name.range().start(), description))
    });
    described.collect()
}

fn has_modifier(declaration: Node, word: &str) -> bool {
    let holder = declaration.first::<sctx::DeclarationHead>().map_or(declaration, View::node);
    holder.tokens().any(|token| token.text.eq_ignore_ascii_case(word))
}

/// `None` if the node defines no name.
pub fn code(node: Node, parent: Node) -> Option<String> {
    Some(match node.kind() {
        Kind::Variable => {
            let is_typed = |variable: &Node| variable.range().start() < node.range().start();
            // In `.behavior` the type is a part of the first variable that has it.
            let earlier = parent.children().take_while(is_typed).filter_map(|it| it.first::<sctx::Type>()).last();
            let ty = earlier.filter(|_| parent.first::<sctx::DeclarationHead>().is_none());
            let ty = ty.filter(|_| node.first::<sctx::Type>().is_none()).map(|ty| head(ty.node(), &[]));
            let parts = [head(parent, &[Kind::Variable, Kind::Body]), ty.unwrap_or_default(), head(node, &[])];
            parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
        }
        Kind::EnumValue => format!("{}.{}", head(name_of(parent)?, &[]), head(name_of(node)?, &[])),
        Kind::Chart => format!("scchart {}", head(name_of(node)?, &[])),
        Kind::Behavior => format!("behavior {}", head(name_of(node)?, &[])),
        Kind::State | Kind::Region | Kind::Record => head(node, &[Kind::Body, Kind::Transition, Kind::Error]),
        Kind::Function => head(node, &[Kind::Block]),
        Kind::Enumeration | Kind::Parameter | Kind::Repeat | Kind::JumpLabel => head(node, &[]),
        _ => return None,
    })
}

fn parameters(node: Node, parent: Node) -> Vec<(String, String)> {
    let named = |node: Node, code: String| Some((sctx::Name::cast(name_of(node)?)?.text(), code));
    if let Some(body) = sctx::Chart::cast(node).and_then(sctx::Chart::body) {
        let declarations =
            body.node().children().filter(|it| has_modifier(*it, "input") || has_modifier(*it, "output"));
        let variables = declarations.flat_map(|it| it.all::<sctx::Variable>().map(move |each| (each.node(), it)));
        return variables.filter_map(|(variable, parent)| named(variable, code(variable, parent)?)).collect();
    }
    let written = node.all::<sctx::Parameter>().filter_map(|it| named(it.node(), head(it.node(), &[Kind::Combiner])));
    let ty = parent.first::<sctx::DeclarationHead>().filter(|it| it.modifiers().signal).and_then(|it| it.ty());
    written.chain(ty.map(|ty| ("value".to_owned(), format!("{} value", head(ty.node(), &[]))))).collect()
}

/// The plain comments on the lines directly above a node.
fn comment_above(text: &str, node: Node) -> String {
    let start = node.range().start();
    if !starts_line(text, start) {
        return String::new();
    }
    let lines = text[..line_start(text, start).into()].lines().rev().map(str::trim);
    let comments = lines.map_while(|line| line.strip_prefix("//").or_else(|| line.strip_prefix("# ")));
    let mut comments: Vec<&str> = comments.map(str::trim).collect();
    comments.reverse();
    comments.join("\n")
}

/// Markdown that shows a user's comment as it is. Only its backticks keep their meaning.
pub fn markdown(comment: &str) -> String {
    let (mut text, last) = (String::new(), comment.matches('`').count());
    for (position, part) in comment.split('`').enumerate() {
        if position % 2 == 1 && position < last && !part.is_empty() && !part.contains('\n') {
            text += &format!("`{part}`");
            continue;
        }
        for character in part.chars() {
            text.extend(
                matches!(character, '\\' | '[' | ']' | '<' | '>' | '*' | '_' | '#' | '&' | '~').then_some('\\'),
            );
            text.push(character);
        }
    }
    text
}
