//! The protocol's words for each kind of name.

use gen_lsp_types::{CompletionItemKind as Item, SymbolKind as Symbol};
use tickchart_ide::{CompletionKind, DefinitionKind};

/// The legend of semantic tokens. All are the protocol's own, so that every theme has a colour for them.
pub const TOKEN_TYPES: [&str; 11] = [
    "class",
    "namespace",
    "type",
    "variable",
    "event",
    "parameter",
    "struct",
    "enum",
    "enumMember",
    "method",
    "function",
];
pub const TOKEN_MODIFIERS: [&str; 2] = ["declaration", "readonly"];

fn words(kind: DefinitionKind) -> (Symbol, Item, &'static str) {
    match kind {
        DefinitionKind::Chart => (Symbol::Module, Item::Module, "class"),
        DefinitionKind::Region => (Symbol::Namespace, Item::Module, "namespace"),
        DefinitionKind::State => (Symbol::Class, Item::Class, "type"),
        DefinitionKind::Variable => (Symbol::Variable, Item::Variable, "variable"),
        DefinitionKind::Constant => (Symbol::Constant, Item::Constant, "variable"),
        DefinitionKind::Signal => (Symbol::Event, Item::Event, "event"),
        DefinitionKind::Parameter => (Symbol::Variable, Item::Variable, "parameter"),
        DefinitionKind::Record => (Symbol::Struct, Item::Struct, "struct"),
        DefinitionKind::Enumeration => (Symbol::Enum, Item::Enum, "enum"),
        DefinitionKind::EnumValue => (Symbol::EnumMember, Item::EnumMember, "enumMember"),
        DefinitionKind::Method => (Symbol::Method, Item::Method, "method"),
        DefinitionKind::Function => (Symbol::Function, Item::Function, "function"),
        DefinitionKind::Label => (Symbol::Key, Item::Reference, "enumMember"),
    }
}

pub fn symbol_kind(kind: DefinitionKind) -> Symbol {
    words(kind).0
}

pub fn item_kind(kind: &CompletionKind) -> Item {
    match kind {
        CompletionKind::Keyword => Item::Keyword,
        CompletionKind::Snippet => Item::Snippet,
        CompletionKind::Annotation => Item::Property,
        CompletionKind::Type => Item::TypeParameter,
        CompletionKind::File => Item::File,
        CompletionKind::Name(kind) => words(*kind).1,
    }
}

/// Its place in [`TOKEN_TYPES`].
pub fn token_type(kind: DefinitionKind) -> u32 {
    TOKEN_TYPES.iter().take_while(|name| **name != words(kind).2).count() as u32
}
