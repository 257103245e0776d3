//! Definitions, scopes, references and types, by their places in the text.

use rustc_hash::FxHashSet;
use tickchart_program::FileId;

use crate::Span;

/// What the analysis learnt of the names and the expressions in a chart's files.
///
/// Text that is used several times, such as a referenced chart, has one entry for each place. Where its uses differ in
/// a type, the first counts.
#[derive(Debug, Default)]
pub struct Index {
    /// In the order in which they were met.
    pub definitions: Vec<Definition>,
    /// A scope comes after its parent.
    pub scopes: Vec<Scope>,
    /// In source order. A name in a base chart has one for each definition that a chart which extends it gives it.
    pub references: Vec<Reference>,
    /// The type of each expression that has a value, in source order.
    pub types: Vec<(Span, Type)>,
    /// In source order.
    pub bindings: Vec<ImplicitBinding>,
    /// Definitions that are one thing because they have one name: an override and what it replaces, enums that are
    /// alike, `global` variables, functions of the host, and the parameters of signals that are bound to each other.
    pub twins: Vec<[DefinitionId; 2]>,
}

/// An input or output of a referenced chart that the reference does not mention, so that it goes by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImplicitBinding {
    /// The chart's name in the reference.
    pub chart: Span,
    /// The input or output.
    pub formal: DefinitionId,
    /// What has that name around the reference, unless it is built in, such as `deltaT`.
    pub actual: Option<DefinitionId>,
}

/// A position in [`Index::definitions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DefinitionId(pub usize);

/// A position in [`Index::scopes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(pub usize);

/// Something that has a name.
#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    /// Its name.
    pub name: String,
    /// Where that is written. For what has no declaration, such as an action of a `.behavior`, it is the first use.
    pub span: Span,
    /// What it is.
    pub kind: DefinitionKind,
    /// Its type or that of its elements, if it holds a value and its declaration has no error.
    pub ty: Option<Type>,
    /// An array's dimensions.
    pub shape: Vec<u32>,
    /// What can follow its name and a dot: an enum's values, a record's public members, a signal's parameters, or the
    /// states and regions directly inside a chart, a state or a region.
    pub members: Vec<DefinitionId>,
    /// Whether a save of the main chart can know something by this name.
    pub is_saved: bool,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the construct that it is named after")]
pub enum DefinitionKind {
    Chart,
    Region,
    /// Also a behavior.
    State,
    Variable,
    Constant,
    Signal,
    /// Of a method, a function or a signal.
    Parameter,
    /// A struct or a class, or an instance of one or of a chart.
    Record,
    Enumeration,
    EnumValue,
    Method,
    /// A function of the host.
    Function,
    /// The target of a `goto`.
    Label,
}

/// The type of a value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the type that it is named after")]
pub enum Type {
    Bool,
    Int,
    Float,
    String,
    Entity,
    Vec2,
    Vec3,
    /// With the enum's name.
    Enum(String),
}

/// Text in which some names can be used.
#[derive(Clone, Debug, PartialEq)]
pub struct Scope {
    /// The text.
    pub span: Span,
    /// The scope whose names can be used here too.
    pub parent: Option<ScopeId>,
    /// What it declares or inherits.
    pub definitions: Vec<DefinitionId>,
}

/// A use of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference {
    /// The name.
    pub span: Span,
    /// What it means there.
    pub definition: DefinitionId,
}

impl Index {
    /// What the name at a byte of a file defines or means. The end of a name counts too, since a cursor stands there.
    pub fn definition_at(&self, file: FileId, offset: usize) -> Option<DefinitionId> {
        let defined = self.definitions.iter().position(|definition| definition.span.touches(file, offset));
        let used = || self.references.iter().find(|reference| reference.span.touches(file, offset));
        defined.map(DefinitionId).or_else(|| Some(used()?.definition))
    }

    /// The places where a definition is used, in source order.
    pub fn references_to(&self, definition: DefinitionId) -> impl Iterator<Item = Span> {
        self.references.iter().filter(move |each| each.definition == definition).map(|each| each.span)
    }

    /// The type of the smallest expression at a byte.
    pub fn type_at(&self, file: FileId, offset: usize) -> Option<&Type> {
        let around = self.types.iter().filter(|(span, _)| span.touches(file, offset));
        around.min_by_key(|(span, _)| span.range().len()).map(|(_, ty)| ty)
    }

    /// What the scopes around a byte declare, nearest first, without the values that a nearer one hides.
    pub fn visible_at(&self, file: FileId, offset: usize) -> Vec<DefinitionId> {
        let around = self.scopes.iter().filter(|scope| scope.span.touches(file, offset));
        let innermost = around.min_by_key(|scope| scope.span.range().len());
        let scopes = std::iter::successors(innermost, |scope| Some(&self.scopes[scope.parent?.0]));
        let mut values = FxHashSet::default();
        let is_visible = |id: &DefinitionId| {
            let Definition { name, kind, .. } = &self.definitions[id.0];
            matches!(kind, DefinitionKind::State | DefinitionKind::Region | DefinitionKind::Label)
                || values.insert(name)
        };
        scopes.flat_map(|scope| scope.definitions.iter().copied()).filter(is_visible).collect()
    }
}
