//! Declarations.

use rowan::TextRange;
use tickchart_program::BinaryOp;

use super::{Annotations, Binding, Block, Body, Expr, Index, Label, Name, joined, own_range};
use crate::view::{choice, views};
use crate::{Token, View};

views! {
    /// Variables or signals of one type: `input int a, b = 2`.
    Declaration { head: DeclarationHead, variables: [Variable] }
    /// The modifiers and the type. A signal need not have a type.
    DeclarationHead { ty: Type }
    /// A reserved word, `host "c_type"`, or one or two names: `Mood`, `ref Chart.Mood`.
    Type { names: [Name] }
    /// One name of a declaration. A signal may have parameters, and an instance of a chart bindings.
    Variable {
        annotations: Annotations,
        name: Name,
        dimensions: [Index],
        parameters: [Parameter],
        bindings: [Binding],
        initialiser: Initialiser,
        combiner: Combiner,
        label: Label
    }
    /// `= value`.
    Initialiser { value: Expr }
    /// `combine +`.
    Combiner {}
    /// `enum Name { A, B }`.
    Enumeration { name: Name, values: [EnumValue] }
    /// One value of an enum.
    EnumValue { annotations: Annotations, name: Name }
    /// `struct Name { … } a, b`, or the same with `class`.
    Record { name: Name, body: Body, instances: [Variable] }
    /// `extern "host_name" name`, which has no types.
    Extern { host_names: [ExternName], names: [Variable] }
    /// `@C "host_name"`.
    ExternName {}
    /// A method, or an `extern` with types.
    Function { result: Type, name: Name, parameters: [Parameter], body: Block }
    /// A parameter of a function or a signal. One without a type has that of the one before.
    Parameter { annotations: Annotations, ty: Type, name: Name, dimensions: [Index], combiner: Combiner }
}

choice! {
    /// Whatever a body or a record declares.
    Declared { Declaration, Enumeration, Record, Extern, Function }
}

/// The words in front of a declaration's type.
#[derive(Clone, Copy, Debug, Default)]
#[expect(missing_docs, reason = "each is the word that it is named after")]
pub struct Modifiers {
    pub constant: bool,
    pub input: bool,
    pub output: bool,
    pub global: bool,
    pub is_static: bool,
    pub signal: bool,
    pub delayed: bool,
}

impl<'t> Declared<'t> {
    /// Those in front of it.
    pub fn annotations(self) -> Option<Annotations<'t>> {
        self.node().first()
    }

    /// Its bytes without its annotations.
    pub fn own_range(self) -> TextRange {
        own_range(self.node(), &[])
    }
}

impl DeclarationHead<'_> {
    /// The words in front of the type.
    pub fn modifiers(self) -> Modifiers {
        let mut modifiers = Modifiers::default();
        for token in self.0.tokens() {
            *match token.text {
                "const" => &mut modifiers.constant,
                "input" => &mut modifiers.input,
                "output" => &mut modifiers.output,
                "global" => &mut modifiers.global,
                "static" => &mut modifiers.is_static,
                "delayed" => &mut modifiers.delayed,
                _ => &mut modifiers.signal,
            } = true;
        }
        modifiers
    }
}

impl<'t> Type<'t> {
    /// Its reserved word, or the string behind `host`, unless it has names.
    pub fn word(self) -> Option<Token<'t>> {
        self.0.tokens().last().filter(|_| self.names().next().is_none())
    }
}

impl Combiner<'_> {
    /// `None` for `combine none`.
    pub fn operator(self) -> Option<BinaryOp> {
        Some(match self.0.tokens().nth(1)?.text {
            "+" => BinaryOp::Add,
            "*" => BinaryOp::Multiply,
            "max" => BinaryOp::Max,
            "min" => BinaryOp::Min,
            "|" | "||" => BinaryOp::Or,
            "&" | "&&" => BinaryOp::And,
            _ => return None,
        })
    }
}

impl Extern<'_> {
    /// The name that is marked `@C`, or else the first.
    pub fn host_name(self) -> Option<String> {
        let name = self.host_names().find(|name| name.0.has("C")).or_else(|| self.host_names().next())?;
        Some(joined(name.0))
    }
}
