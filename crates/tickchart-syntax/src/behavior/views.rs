//! Typed views of the nodes of a `.behavior` file.

use tickchart_program::BinaryOp;

use super::unescape;
use crate::view::{choice, views};
use crate::{Kind, Node, Token, View};

views! {
    /// The root.
    File { declarations: [Declaration], behaviors: [Behavior] }
    /// A word, or for a behavior any text in quotes.
    Name {}
    /// `was "Old"`.
    FormerName {}
    /// `input float a, b`, or in a `variable` section `float a, b`.
    Declaration { variables: [Variable] }
    /// `float speed was "pace" = 2`. One without a type has that of the one before.
    Variable { ty: Type, name: Name, former_names: [FormerName] }
    /// `integer`, `float`, `bool` or `string`.
    Type {}
    /// `behavior Name begin sections end`.
    Behavior { name: Name, former_names: [FormerName], sections: [Section] }
    /// `variable` with declarations, or `transition` or `sequence` with statements.
    Section { declarations: [Declaration], statements: [Statement] }
    /// `set target to value`.
    Assignment { target: Name }
    /// `if condition then a else b`.
    If { condition: Expr, branches: [Statement] }
    /// `begin statements end`.
    Block { statements: [Statement] }
    /// `do count times body`, or `do forever body`, which has no count.
    Do { count: Expr, body: Statement }
    /// `while condition do body`.
    While { condition: Expr, body: Statement }
    /// `idle time`.
    Idle { time: Expr }
    /// `log` or an action of the game, with its arguments.
    Command { arguments: [Expr] }
    /// `stack target` or `switch target`.
    Change { target: Name }
    /// `return`.
    Return {}
    /// A number, a string, `true` or `false`.
    Literal {}
    /// `not a`, `-a` or `+a`.
    Prefix { operand: Expr }
    /// `a + b` and the like.
    Binary { operands: [Expr] }
    /// `(a)`.
    Parenthesised { inner: Expr }
}

choice! {
    /// A statement.
    Statement { Assignment, If, Block, Do, While, Idle, Command, Change, Return }
}

choice! {
    /// An expression.
    Expr { Literal, Name, Prefix, Binary, Parenthesised }
}

pub(super) const TYPES: [(&str, tickchart_program::Type); 4] = {
    use tickchart_program::Type::*;
    [("integer", Int), ("float", Float), ("bool", Bool), ("string", String)]
};

pub(super) fn type_named(word: &str) -> Option<tickchart_program::Type> {
    TYPES.iter().find(|(name, _)| word.eq_ignore_ascii_case(name)).map(|(_, ty)| *ty)
}

/// An operator and its level; a higher level binds tighter.
pub(super) fn binary_operator(text: &str) -> Option<(BinaryOp, u8)> {
    use BinaryOp::*;
    Some(match text {
        _ if text.eq_ignore_ascii_case("or") => (Or, 1),
        _ if text.eq_ignore_ascii_case("and") => (And, 2),
        "=" | "==" => (Equal, 4),
        "!=" | "<>" => (NotEqual, 4),
        "<" => (Less, 4),
        "<=" => (LessOrEqual, 4),
        ">" => (Greater, 4),
        ">=" => (GreaterOrEqual, 4),
        "+" => (Add, 5),
        "-" => (Subtract, 5),
        "*" => (Multiply, 6),
        "/" => (Divide, 6),
        "%" => (Remainder, 6),
        _ => return None,
    })
}

/// The first token directly inside a node, such as the first word of a statement or the sign of an operator.
pub fn first_word<'t>(view: impl View<'t>) -> Option<Token<'t>> {
    view.node().tokens().next()
}

fn last_text(node: Node<'_>) -> String {
    match node.tokens().last() {
        Some(token) if token.kind == Kind::String => unescape(token.text),
        token => token.map(|token| token.text.to_owned()).unwrap_or_default(),
    }
}

impl Name<'_> {
    /// Without quotes.
    pub fn text(self) -> String {
        last_text(self.0)
    }
}

impl FormerName<'_> {
    /// Without quotes.
    pub fn text(self) -> String {
        last_text(self.0)
    }
}

impl Type<'_> {
    /// The type that it names.
    pub fn value(self) -> Option<tickchart_program::Type> {
        type_named(first_word(self)?.text)
    }
}

impl<'t> Variable<'t> {
    /// What follows `=`.
    pub fn value(self) -> Option<Expr<'t>> {
        self.0.all().nth(1)
    }
}

impl<'t> Assignment<'t> {
    /// What follows `to`.
    pub fn value(self) -> Option<Expr<'t>> {
        self.0.all().nth(1)
    }
}

impl<'t> Behavior<'t> {
    /// Its last word, which is `end` unless that is missing.
    pub fn last_word(self) -> Option<Token<'t>> {
        self.0.tokens().last()
    }
}

impl Binary<'_> {
    /// What it does.
    pub fn operator(self) -> Option<BinaryOp> {
        binary_operator(first_word(self)?.text).map(|(op, _)| op)
    }
}
