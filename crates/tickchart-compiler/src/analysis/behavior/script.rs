//! A checked script: its names are resolved and its types are right.

use tickchart_program::{BinaryOp, Constant, Type};

use crate::Span;
use crate::draft::Access;

pub struct Script {
    /// The inputs and outputs that are declared come first.
    pub variables: Vec<Variable>,
    /// Those inputs and outputs.
    pub globals: Vec<Declaration>,
    /// Not empty.
    pub behaviors: Vec<Behavior>,
}

#[derive(Clone, Copy)]
pub struct VariableId(pub usize);

pub struct Variable {
    pub name: String,
    pub span: Span,
    pub former_names: Vec<String>,
    pub ty: Type,
    /// `None` for a behavior's own.
    pub access: Option<Access>,
    /// False for an input that is only read.
    pub is_declared: bool,
}

pub struct Declaration {
    pub variable: VariableId,
    pub value: Option<Expr>,
}

pub struct Behavior {
    pub name: String,
    pub span: Span,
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
    Set(VariableId, Expr),
    If(Expr, [Vec<Statement>; 2]),
    Block(Vec<Statement>),
    Loop(Repeat, Vec<Statement>),
    Idle(Expr),
    Log(Vec<Expr>),
    Action(String, Vec<Expr>),
    /// A behavior's position, and its name in this statement.
    Stack(usize, Span),
    Switch(usize, Span),
    Return,
}

pub enum Repeat {
    Forever,
    Times(Expr),
    While(Expr),
}

pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

pub enum ExprKind {
    /// No string.
    Constant(Constant),
    String(String),
    Read(VariableId),
    /// A number as this expression's type. As a bool, it holds unless it is 0.
    Convert(Box<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    /// The operands have one type.
    Binary(BinaryOp, Box<[Expr; 2]>),
}

impl Expr {
    /// Whether `test` holds for it or for any part of it.
    pub fn any(&self, test: fn(&ExprKind) -> bool) -> bool {
        test(&self.kind)
            || match &self.kind {
                ExprKind::Convert(inner) | ExprKind::Not(inner) | ExprKind::Negate(inner) => inner.any(test),
                ExprKind::Binary(_, operands) => operands.iter().any(|operand| operand.any(test)),
                _ => false,
            }
    }
}
