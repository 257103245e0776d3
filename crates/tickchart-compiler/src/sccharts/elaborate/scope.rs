//! What names mean.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};
use tickchart_program::{EnumId, Expr, StateId};

use super::Elaborator;
use super::references::{Layer, Lineage};
use super::values::Value;
use super::variables::VariableId;
use crate::sccharts::syntax::ast::{self, Name};
use crate::suggest::closest;
use crate::{Diagnostic, Span};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScopeId(usize);

impl ScopeId {
    pub const ROOT: Self = Self(0);
}

#[derive(Default)]
pub struct Scope<'a> {
    parent: Option<ScopeId>,
    names: FxHashMap<&'a str, Symbol<'a>>,
    /// A bit for the hash of each name, so that a search passes quickly through a deep chart.
    filter: u64,
    /// The state whose inside it covers.
    pub state: StateId,
    /// The bodies that the enclosing chart or state inherits.
    pub inherited: Option<Rc<[Layer<'a>]>>,
    pub lineage: Option<Rc<Lineage<'a>>>,
}

#[derive(Clone)]
pub struct Symbol<'a> {
    pub meaning: Meaning<'a>,
    pub span: Span,
    /// Whether it can be reached as a member from outside.
    pub is_public: bool,
}

#[derive(Clone)]
pub enum Meaning<'a> {
    Place(Place),
    Constant(Value),
    /// An array of things that do not share a register.
    Elements(Rc<[Meaning<'a>]>),
    /// A struct, a class, or an instance of a chart with its inputs.
    Record(ScopeId, Rc<[Meaning<'a>]>),
    /// One for each number of parameters.
    Methods(Vec<Rc<Method<'a>>>),
    /// A host function without a signature.
    Extern(&'a str),
    Signature(&'a ast::Signature, ScopeId),
    Enumeration(EnumId),
    /// Its declaration has an error.
    Broken,
}

/// A variable, or a part of one.
#[derive(Clone, Debug)]
pub struct Place {
    pub variable: VariableId,
    pub indices: Vec<Expr>,
    pub component: Option<usize>,
}

impl From<VariableId> for Place {
    fn from(variable: VariableId) -> Self {
        Self { variable, indices: Vec::new(), component: None }
    }
}

impl Place {
    pub fn element(&self, index: Expr) -> Self {
        let mut element = self.clone();
        element.indices.push(index);
        element
    }
}

pub struct Method<'a> {
    pub signature: &'a ast::Signature,
    pub body: &'a ast::Block,
    pub scope: ScopeId,
    pub overridden: Option<Rc<Method<'a>>>,
}

fn filter_bit(name: &str) -> u64 {
    1 << (FxBuildHasher.hash_one(name) % 64)
}

impl<'a> Elaborator<'a> {
    /// Without a parent, the scope is that of a chart, which sees nothing of its user.
    pub(super) fn new_scope(&mut self, parent: Option<ScopeId>, state: StateId) -> ScopeId {
        let outer = parent.map(|parent| &self.scopes[parent.0]);
        let (inherited, lineage) = outer.map_or((None, None), |outer| (outer.inherited.clone(), outer.lineage.clone()));
        self.builder.spend(1);
        self.scopes.push(Scope { parent, state, inherited, lineage, ..Scope::default() });
        ScopeId(self.scopes.len() - 1)
    }

    pub(super) fn inner_scope(&mut self, parent: ScopeId) -> ScopeId {
        self.new_scope(Some(parent), self.scopes[parent.0].state)
    }

    pub(super) fn scope_at(&mut self, scope: ScopeId) -> &mut Scope<'a> {
        &mut self.scopes[scope.0]
    }

    pub(super) fn own_symbol(&self, scope: ScopeId, name: &str) -> Option<&Symbol<'a>> {
        self.scopes[scope.0].names.get(name)
    }

    pub(super) fn own_names(&self, scope: ScopeId) -> impl Iterator<Item = &'a str> {
        self.scopes[scope.0].names.keys().copied()
    }

    pub(super) fn redefine(&mut self, scope: ScopeId, name: &'a str, symbol: Symbol<'a>) {
        self.builder.spend(1);
        self.scopes[scope.0].filter |= filter_bit(name);
        self.scopes[scope.0].names.insert(name, symbol);
    }

    /// Whether `name` is still free in `scope`; an error if not.
    pub(super) fn is_free(&mut self, scope: ScopeId, name: &Name) -> bool {
        let Some(first) = self.own_symbol(scope, &name.text).map(|symbol| symbol.span) else { return true };
        let diagnostic = Diagnostic::error("duplicate-name", format!("`{}` is declared twice", name.text), name.span);
        self.fail::<()>(diagnostic.also(first, "first declared here").help("remove or rename one of them"));
        false
    }

    pub(super) fn define(&mut self, scope: ScopeId, name: &'a Name, meaning: Meaning<'a>) {
        if self.is_free(scope, name) {
            self.redefine(scope, &name.text, Symbol { meaning, span: name.span, is_public: true });
        }
    }

    fn enclosing_scopes(&self) -> impl Iterator<Item = &Scope<'a>> {
        std::iter::successors(Some(&self.scopes[self.scope.0]), |scope| Some(&self.scopes[scope.parent?.0]))
    }

    /// The nearest declaration of a name.
    pub(super) fn find(&self, name: &str) -> Option<&Symbol<'a>> {
        let bit = filter_bit(name);
        self.enclosing_scopes().filter(|scope| scope.filter & bit != 0).find_map(|scope| scope.names.get(name))
    }

    /// The nearest declaration, or else what the name means by itself.
    pub(super) fn find_or_implicit(&mut self, name: &str, span: Span) -> Option<Meaning<'a>> {
        match (self.find(name), name) {
            (Some(symbol), _) => Some(symbol.meaning.clone()),
            (None, "deltaT") => Some(Meaning::Place(self.delta_variable(span).into())),
            (None, "sleepT") => self.sleep_variable(span).map(|variable| Meaning::Place(variable.into())),
            (None, "PI") => Some(Meaning::Constant(Value::float(Expr::float(std::f64::consts::PI)))),
            (None, _) => None,
        }
    }

    pub(super) fn look_up(&mut self, name: &Name) -> Option<Meaning<'a>> {
        self.find_or_implicit(&name.text, name.span)
            .or_else(|| self.unknown_name(name, &[], "declare it: `input bool {}`, `int {} = 0` or `signal {}`"))
    }

    /// `others` are the built-in names that could be meant; `{}` in `advice` stands for the name.
    pub(super) fn unknown_name<T>(&mut self, name: &Name, others: &[&'static str], advice: &str) -> Option<T> {
        let text = name.text.as_str();
        if self.library.has_lost(text) || self.report.has("unknown-name", name.span) {
            return None;
        }
        let mut diagnostic = Diagnostic::error("unknown-name", format!("`{text}` is not declared"), name.span);
        let visible = self.enclosing_scopes().flat_map(|scope| scope.names.keys().copied());
        let near = closest(text, visible.chain(others.iter().copied()).chain(["true", "false"]));
        let outline = &self.builder.program.outline;
        let enumeration = outline.enumerations.iter().find(|known| known.values.iter().any(|value| value == text));
        let elsewhere = self.scopes.iter().find_map(|scope| scope.names.get(text));
        diagnostic = if let Some(enumeration) = enumeration {
            diagnostic.help(format!("a value is written with its enum's name: `{}.{text}`", enumeration.name))
        } else if let Some(Symbol { meaning: Meaning::Enumeration(_), span, .. }) = elsewhere {
            diagnostic
                .also(*span, "this one cannot be seen from there")
                .help("repeat its declaration; enums with the same name and values are one type")
        } else if let Some(Symbol { meaning: Meaning::Extern(_) | Meaning::Signature(..), span, .. }) = elsewhere {
            diagnostic
                .also(*span, "this one cannot be seen from there")
                .help("repeat the `extern` in each chart that calls the function")
        } else if let Some(near) = near {
            diagnostic.help(format!("did you mean `{near}`?"))
        } else if let Some(symbol) = elsewhere {
            diagnostic
                .also(symbol.span, "this one cannot be seen from there")
                .help("move the declaration to a state around both places; a referenced chart needs it as an input")
        } else {
            diagnostic.help(advice.replace("{}", text))
        };
        self.fail(diagnostic)
    }

    pub(super) fn look_up_chart(&mut self, name: &Name) -> Option<&'a ast::Chart> {
        let library = self.library;
        if let Some(chart) = library.chart(&name.text) {
            return Some(chart);
        }
        if library.lacks_a_file() {
            return None;
        }
        let help = match closest(&name.text, library.chart_names()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "if it is in another file, add `import \"file\"` above the first chart".to_owned(),
        };
        self.fail(
            Diagnostic::error("unknown-chart", format!("there is no chart named `{}`", name.text), name.span)
                .help(help),
        )
    }
}
