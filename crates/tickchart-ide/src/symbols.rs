//! The names that a file defines, as a tree.

use tickchart_compiler::analysis::DefinitionKind;
use tickchart_syntax::{Kind, Node, TextRange, View, behavior, sctx};

use crate::descriptions::code;
use crate::{Workspace, outline};

/// Deeper symbols are left out, since editors and their JSON readers recurse.
pub(crate) const DEPTH: usize = 40;

/// Something that a file defines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// Never empty.
    pub name: String,
    /// Its declaration on one line.
    pub detail: String,
    /// What it is.
    pub kind: DefinitionKind,
    /// All its text.
    pub range: TextRange,
    /// Its name, inside that.
    pub name_range: TextRange,
    /// What is defined inside it.
    pub children: Vec<Symbol>,
}

/// In source order. SCXML, statechart XML and `.fsm` have them only while they compile.
pub fn symbols(workspace: &Workspace, path: &str) -> Vec<Symbol> {
    let Some(document) = workspace.document(path) else { return Vec::new() };
    document.tree().map_or_else(|| outline::symbols(workspace, path, &document), |tree| inside(tree.root(), 0))
}

fn inside(parent: Node, depth: usize) -> Vec<Symbol> {
    use Kind::{Behavior, Body, Chart, Declaration, Enumeration, Error, Extern, Record, Region, Section, State};
    let mut found = Vec::new();
    for node in parent.children().filter(|_| depth < DEPTH) {
        let has_symbols = matches!(node.kind(), Chart | Region | State | Behavior | Enumeration | Record);
        let own = symbol(node, parent);
        match own {
            Some(symbol) if has_symbols => found.push(Symbol { children: inside(node, depth + 1), ..symbol }),
            Some(symbol) => found.push(symbol),
            // A region without a name is a level too, or nothing would bound this recursion.
            None if has_symbols => found.extend(inside(node, depth + 1)),
            None if matches!(node.kind(), Body | Declaration | Extern | Section | Error) => {
                found.extend(inside(node, depth));
            }
            None => {}
        }
    }
    found
}

fn symbol(node: Node, parent: Node) -> Option<Symbol> {
    let modifiers =
        || parent.first::<sctx::DeclarationHead>().map(sctx::DeclarationHead::modifiers).unwrap_or_default();
    let kind = match node.kind() {
        Kind::Chart => DefinitionKind::Chart,
        Kind::Region => DefinitionKind::Region,
        Kind::State | Kind::Behavior => DefinitionKind::State,
        Kind::Enumeration => DefinitionKind::Enumeration,
        Kind::EnumValue => DefinitionKind::EnumValue,
        Kind::Record => DefinitionKind::Record,
        Kind::Function if node.has("extern") => DefinitionKind::Function,
        Kind::Function => DefinitionKind::Method,
        Kind::Variable if parent.kind() == Kind::Extern => DefinitionKind::Function,
        Kind::Variable if modifiers().signal => DefinitionKind::Signal,
        Kind::Variable if modifiers().constant => DefinitionKind::Constant,
        Kind::Variable => DefinitionKind::Variable,
        _ => return None,
    };
    let written: sctx::Name = node.first()?;
    let name = if node.kind() == Kind::Behavior { node.first::<behavior::Name>()?.text() } else { written.text() };
    let (detail, range, name_range) = (code(node, parent)?, node.range(), written.range());
    (!name.trim().is_empty()).then(|| Symbol { name, detail, kind, range, name_range, children: Vec::new() })
}
