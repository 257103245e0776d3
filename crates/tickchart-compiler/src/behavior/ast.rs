//! A script as it is written.

use tickchart_program::{BinaryOp, Type};

use crate::Span;
use crate::draft::Access;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Default)]
pub struct File {
    pub globals: Vec<(Access, Declaration)>,
    /// Not empty.
    pub behaviors: Vec<Behavior>,
}

pub struct Declaration {
    pub ty: Type,
    pub name: Name,
    pub former_names: Vec<String>,
    pub value: Option<Expression>,
}

pub struct Behavior {
    pub name: Name,
    pub former_names: Vec<String>,
    pub variables: Vec<Declaration>,
    pub transition: Vec<Statement>,
    pub sequence: Option<Vec<Statement>>,
    /// Its `end`.
    pub end: Span,
}

pub struct Statement {
    pub kind: StatementKind,
    /// Its first word.
    pub span: Span,
}

pub enum StatementKind {
    Set(Name, Expression),
    If(Expression, Box<Statement>, Option<Box<Statement>>),
    Block(Vec<Statement>),
    Loop(Repeat, Box<Statement>),
    Idle(Expression),
    Log(Vec<Expression>),
    Action(String, Vec<Expression>),
    Stack(Name),
    Switch(Name),
    Return,
}

pub enum Repeat {
    Forever,
    Times(Expression),
    While(Expression),
}

pub struct Expression {
    pub kind: ExpressionKind,
    pub span: Span,
}

pub enum ExpressionKind {
    Bool(bool),
    Int(i32),
    Float(f64),
    String(String),
    Name(String),
    Not(Box<Expression>),
    Negate(Box<Expression>),
    Binary(BinaryOp, Box<Expression>, Box<Expression>),
}
