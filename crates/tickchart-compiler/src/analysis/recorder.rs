//! Collects an [`Index`] while an analysis runs. Things are known by their spans, so text that is met again adds nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use tickchart_program::{Enumeration, ValueType};

use super::{Definition, DefinitionId, DefinitionKind, ImplicitBinding, Index, Reference, Scope, ScopeId, Type};
use crate::Span;

/// The default one records nothing, which is all that compiling needs.
#[derive(Debug, Default)]
pub struct Recorder {
    is_on: bool,
    index: Index,
    definitions: FxHashMap<Span, DefinitionId>,
    scopes: FxHashMap<Span, ScopeId>,
    members: FxHashSet<(ScopeId, DefinitionId)>,
    /// Each use, and the name that it means.
    uses: BTreeSet<(Span, Span)>,
    types: BTreeMap<Span, Type>,
    /// Each name with one that can follow it after a dot.
    dotted: BTreeSet<(Span, Span)>,
    /// The chart in each reference with a formal, and the actual that it is bound to.
    bindings: BTreeSet<(Span, Span, Option<Span>)>,
    twins: BTreeSet<[Span; 2]>,
    /// The first definition of each thing that is known throughout the chart.
    shared: FxHashMap<String, Span>,
    saved: FxHashSet<Span>,
    /// Whether the text is being checked apart from the main chart, and so is in no save.
    pub is_apart: bool,
}

fn public_type(ty: ValueType, enumerations: &[Enumeration]) -> Type {
    match ty {
        ValueType::Bool => Type::Bool,
        ValueType::Int => Type::Int,
        ValueType::Float => Type::Float,
        ValueType::String => Type::String,
        ValueType::Entity => Type::Entity,
        ValueType::Vec2 => Type::Vec2,
        ValueType::Vec3 => Type::Vec3,
        ValueType::Enum(id) => Type::Enum(enumerations[id.index()].name.clone()),
    }
}

impl Recorder {
    pub fn on() -> Self {
        Self { is_on: true, ..Self::default() }
    }

    pub fn is_on(&self) -> bool {
        self.is_on
    }

    pub fn scope(&mut self, span: Span, parent: Option<ScopeId>) -> Option<ScopeId> {
        let scopes = &mut self.index.scopes;
        self.is_on.then(|| {
            *self.scopes.entry(span).or_insert_with(|| {
                scopes.push(Scope { span, parent, definitions: Vec::new() });
                ScopeId(scopes.len() - 1)
            })
        })
    }

    pub fn define(&mut self, name: &str, span: Span, kind: DefinitionKind, scope: Option<ScopeId>) {
        if !self.is_on {
            return;
        }
        let definitions = &mut self.index.definitions;
        let id = *self.definitions.entry(span).or_insert_with(|| {
            let (shape, members, is_saved) = Default::default();
            definitions.push(Definition { name: name.to_owned(), span, kind, ty: None, shape, members, is_saved });
            DefinitionId(definitions.len() - 1)
        });
        if let Some(scope) = scope.filter(|scope| self.members.insert((*scope, id))) {
            self.index.scopes[scope.0].definitions.push(id);
        }
    }

    /// Gives the definition whose name is at `span` its type.
    pub fn declare_type(&mut self, span: Span, ty: ValueType, shape: &[u32], enumerations: &[Enumeration]) {
        let definition = self.definitions.get(&span).map(|id| &mut self.index.definitions[id.0]);
        if let Some(definition) = definition.filter(|definition| definition.ty.is_none()) {
            (definition.ty, definition.shape) = (Some(public_type(ty, enumerations)), shape.to_vec());
        }
    }

    pub fn refer(&mut self, name: Span, definition: Span) {
        if self.is_on && name != definition {
            self.uses.insert((name, definition));
        }
    }

    pub fn member(&mut self, owner: Span, member: Span) {
        if self.is_on {
            self.dotted.insert((owner, member));
        }
    }

    pub fn bind_implicitly(&mut self, chart: Span, formal: Span, actual: Option<Span>) {
        if self.is_on {
            self.bindings.insert((chart, formal, actual));
        }
    }

    pub fn twins(&mut self, a: Span, b: Span) {
        if self.is_on && a != b {
            self.twins.insert([a.min(b), a.max(b)]);
        }
    }

    /// Makes twins of all definitions that have this key.
    pub fn share(&mut self, key: fmt::Arguments, name: Span) {
        if self.is_on {
            let first = *self.shared.entry(key.to_string()).or_insert(name);
            self.twins(first, name);
        }
    }

    /// A call of a function that needs no declaration. The first defines it.
    pub fn call_host(&mut self, name: &str, span: Span) {
        if self.is_on {
            let first = *self.shared.entry(format!("function {name}")).or_insert(span);
            self.define(name, first, DefinitionKind::Function, None);
            self.refer(span, first);
        }
    }

    pub fn saved(&mut self, name: Span) {
        if self.is_on && !self.is_apart {
            self.saved.insert(name);
        }
    }

    pub fn typed(&mut self, expression: Span, ty: ValueType, enumerations: &[Enumeration]) {
        if self.is_on {
            self.types.entry(expression).or_insert_with(|| public_type(ty, enumerations));
        }
    }

    /// A use of a name that no text defines, such as `deltaT`, is left out.
    pub fn finish(mut self) -> Index {
        let id = |name: Span| self.definitions.get(&name).copied();
        for (owner, member) in self.dotted.into_iter().filter_map(|(owner, member)| id(owner).zip(id(member))) {
            self.index.definitions[owner.0].members.push(member);
        }
        self.index.definitions.iter_mut().for_each(|it| it.is_saved = self.saved.contains(&it.span));
        let resolve = |(span, name)| Some(Reference { span, definition: id(name)? });
        let bind = |(chart, formal, actual): (_, _, Option<Span>)| {
            Some(ImplicitBinding { chart, formal: id(formal)?, actual: actual.and_then(id) })
        };
        Index {
            references: self.uses.into_iter().filter_map(resolve).collect(),
            types: self.types.into_iter().collect(),
            bindings: self.bindings.into_iter().filter_map(bind).collect(),
            twins: self.twins.into_iter().filter_map(|[a, b]| Some([id(a)?, id(b)?])).collect(),
            ..self.index
        }
    }
}
