//! What names mean.

use std::hash::BuildHasher;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};
use tickchart_program::{EnumId, StateId, ValueType};

use super::ast;
use super::chart::VariableId;
use super::typed::{Operand, Place};
use crate::{Span, analysis};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScopeId(usize);

impl ScopeId {
    /// That of the main chart, which is made first.
    pub const ROOT: Self = Self(0);
}

#[derive(Default)]
pub struct Scopes<'a>(Vec<Scope<'a>>);

#[derive(Default)]
pub struct Scope<'a> {
    parent: Option<ScopeId>,
    /// That of the file which its text is in. It is searched last.
    pub file: Option<ScopeId>,
    names: FxHashMap<&'a str, Symbol<'a>>,
    /// A bit for the hash of each name, so that a search passes quickly through a deep chart.
    filter: u64,
    /// The state whose inside it covers.
    pub state: StateId,
    /// The bodies that the enclosing chart or state inherits.
    pub inherited: Option<Rc<[Layer<'a>]>>,
    pub users: Option<Rc<User<'a>>>,
    /// Its entry in the index, if one is being made.
    pub recorded: Option<analysis::ScopeId>,
}

/// A chart that some text is being expanded inside, and those around that.
pub struct User<'a> {
    pub chart: &'a ast::Chart,
    pub outer: Option<Rc<User<'a>>>,
}

/// A body with its scope.
#[derive(Clone, Copy)]
pub struct Layer<'a> {
    pub body: &'a ast::Body,
    pub scope: ScopeId,
}

#[derive(Clone)]
pub struct Symbol<'a> {
    pub meaning: Meaning<'a>,
    pub span: Span,
    /// Whether it can be reached as a member from outside.
    pub is_public: bool,
}

/// A position in [`Context::methods`](super::context::Context).
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MethodId(pub usize);

#[derive(Clone)]
pub enum Meaning<'a> {
    Place(Place),
    Constant(Operand),
    Expression(BoundExpression<'a>),
    /// An array of things that do not share a register.
    Elements(Rc<[Meaning<'a>]>),
    /// A struct, a class, or an instance of a chart with its inputs.
    Record(ScopeId, Rc<[Meaning<'a>]>),
    /// One for each number of parameters.
    Methods(Vec<MethodId>),
    /// With a position in [`METHODS`](super::code::lists::METHODS).
    ListMethod(VariableId, usize),
    /// A host function without a signature.
    Extern(&'a str),
    Signature(&'a ast::Signature, ScopeId),
    /// With the scope of its values.
    Enumeration(EnumId, ScopeId),
    /// Its declaration has an error.
    Broken,
}

/// What an input stands for that is bound to a calculation.
#[derive(Clone, Copy)]
pub struct BoundExpression<'a> {
    pub expr: &'a ast::Expr,
    pub scope: ScopeId,
    /// The type that its reader sees.
    pub ty: ValueType,
    /// The part of a vector that is meant.
    pub component: Option<usize>,
}

fn filter_bit(name: &str) -> u64 {
    1 << (FxBuildHasher.hash_one(name) % 64)
}

impl<'a> Scope<'a> {
    pub fn get(&self, name: &str) -> Option<&Symbol<'a>> {
        self.names.get(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.names.keys().copied()
    }

    pub fn symbols(&self) -> impl Iterator<Item = &Symbol<'a>> {
        self.names.values()
    }

    pub fn insert(&mut self, name: &'a str, symbol: Symbol<'a>) {
        self.filter |= filter_bit(name);
        self.names.insert(name, symbol);
    }
}

impl<'a> Scopes<'a> {
    /// Without a parent, the scope is that of a chart, which sees nothing of its user.
    pub fn add(&mut self, parent: Option<ScopeId>, state: StateId, recorded: Option<analysis::ScopeId>) -> ScopeId {
        let outer = parent.map(|parent| &self[parent]);
        let (inherited, users) = outer.map_or((None, None), |outer| (outer.inherited.clone(), outer.users.clone()));
        let file = outer.and_then(|outer| outer.file);
        self.0.push(Scope { parent, file, state, inherited, users, recorded, ..Scope::default() });
        ScopeId(self.0.len() - 1)
    }

    /// A scope and those around it, nearest first.
    pub fn enclosing(&self, scope: ScopeId) -> impl Iterator<Item = &Scope<'a>> {
        let chain = |first: ScopeId| std::iter::successors(Some(&self[first]), |scope| Some(&self[scope.parent?]));
        chain(scope).chain(self[scope].file.into_iter().flat_map(chain))
    }

    /// The nearest declaration of a name.
    pub fn find(&self, scope: ScopeId, name: &str) -> Option<&Symbol<'a>> {
        let bit = filter_bit(name);
        self.enclosing(scope).filter(|scope| scope.filter & bit != 0).find_map(|scope| scope.get(name))
    }

    pub fn all(&self) -> impl Iterator<Item = (ScopeId, &Scope<'a>)> {
        self.0.iter().enumerate().map(|(position, scope)| (ScopeId(position), scope))
    }

    /// The first declaration of a name in any scope.
    pub fn find_anywhere(&self, name: &str) -> Option<&Symbol<'a>> {
        self.0.iter().find_map(|scope| scope.get(name))
    }
}

impl<'a> Index<ScopeId> for Scopes<'a> {
    type Output = Scope<'a>;

    fn index(&self, id: ScopeId) -> &Scope<'a> {
        &self.0[id.0]
    }
}

impl IndexMut<ScopeId> for Scopes<'_> {
    fn index_mut(&mut self, id: ScopeId) -> &mut Self::Output {
        &mut self.0[id.0]
    }
}
