//! The data that the analysis of one chart works on, and the place in the chart where it stands.

use rustc_hash::{FxHashMap, FxHashSet};
use tickchart_program::{EnumId, FileId, Outline, StateId, ValueType};

use super::ast::Name;
use super::chart::{Item, Site, SiteKind, State, Tables, Variable, VariableId};
use super::code::methods::Method;
use super::code::statements::Frame;
use super::constants::Constants;
use super::library::Library;
use super::scopes::{ScopeId, Scopes};
use super::structure::paths::{Naming, PendingPath};
use super::time::Time;
use crate::analysis::Recorder;
use crate::depth::{Bounded, Depth};
use crate::report::Report;
use crate::{Diagnostic, Sources, Span, builder};

pub struct Context<'a> {
    pub library: &'a Library,
    pub sources: &'a Sources,
    pub report: &'a mut Report,
    pub recorder: &'a mut Recorder,
    /// The parts of the [`Checked`](super::chart::Checked) chart so far.
    pub outline: Outline,
    pub tables: Tables,
    pub items: Vec<Item>,
    pub scopes: Scopes<'a>,
    pub shared: SharedNames<'a>,
    pub constants: Constants,
    pub time: Time,
    pub methods: Vec<Method<'a>>,
    /// The methods and blocks being checked, outermost first.
    pub frames: Vec<Frame<'a>>,
    pub paths: Vec<PendingPath<'a>>,
    /// Each with the states that could have been meant. The errors wait until all states are known.
    pub unknown_states: Vec<(Name, Vec<StateId>, Naming)>,
    /// Counts against [`limits::WORK`](crate::limits::WORK).
    pub work: usize,
    pub depth: Depth,
}

/// What is known by name throughout the chart.
#[derive(Default)]
pub struct SharedNames<'a> {
    /// The constants and enums of the charts that `scchart(C)` has named.
    pub static_scopes: FxHashMap<Span, ScopeId>,
    pub file_scopes: FxHashMap<FileId, ScopeId>,
    pub enumerations: FxHashMap<(&'a str, Vec<&'a str>), EnumId>,
    /// The name and the values in the first declaration of each.
    pub first_enumerations: FxHashMap<EnumId, (&'a Name, &'a [Name])>,
    pub globals: FxHashMap<&'a str, VariableId>,
    /// The declaration of each variable that the host sees.
    pub exposed: FxHashMap<String, Span>,
    /// The names of the methods whose bodies have been checked, in any copy of their chart.
    pub checked_methods: FxHashSet<Span>,
    pub own_entity: Option<VariableId>,
}

/// Where some text stands.
#[derive(Clone, Copy, Default)]
pub struct Env {
    pub scope: ScopeId,
    pub site: Site,
    /// The type of the target, on the right side of an assignment.
    pub assigned: Option<ValueType>,
    /// On the right side of `->` or `fby`.
    pub is_later_operand: bool,
    /// In the time of an `after`, or in something else that is no part of a condition that is tested.
    pub is_sampling: bool,
    /// In the conditions for entering a branch of a tree, which several transitions share.
    pub is_admission: bool,
}

impl Env {
    pub fn within(self, scope: ScopeId) -> Self {
        Self { scope, ..self }
    }

    pub fn at(self, state: StateId, kind: SiteKind) -> Self {
        Self { site: Site { state, kind }, ..self }
    }
}

impl<'a> Context<'a> {
    pub fn new(library: &'a Library, sources: &'a Sources, report: &'a mut Report, recorder: &'a mut Recorder) -> Self {
        let (outline, tables, items, scopes, shared, constants) = Default::default();
        let (time, methods, frames, paths, unknown_states, work, depth) = Default::default();
        Self {
            library,
            sources,
            report,
            recorder,
            outline,
            tables,
            items,
            scopes,
            shared,
            constants,
            time,
            methods,
            frames,
            paths,
            unknown_states,
            work,
            depth,
        }
    }

    pub fn spend(&mut self, work: usize) {
        self.work = self.work.saturating_add(work);
    }

    pub fn fail<T>(&mut self, diagnostic: Diagnostic) -> Option<T> {
        self.report.push(diagnostic);
        self.depth.is_halted |= self.report.is_full();
        None
    }

    /// Goes through text that the program has no use for, only so that the index has its names.
    pub fn for_index<T>(&mut self, check: impl FnOnce(&mut Self) -> T) {
        if self.recorder.is_on() {
            let unheard = Report::new(self.report.cancellation.clone());
            let report = std::mem::replace(self.report, unheard);
            check(self);
            *self.report = report;
        }
    }

    /// Source text for a message.
    pub fn quote(&self, span: Span) -> String {
        super::quote(self.sources, span)
    }

    /// Source text for the outline.
    pub fn text(&mut self, span: Span) -> String {
        self.spend(span.range().len() >> 4);
        self.sources.slice(span).to_owned()
    }

    /// With its article, as in "an int".
    pub fn type_name(&self, ty: ValueType) -> String {
        match ty {
            ValueType::Bool => "a bool",
            ValueType::Int => "an int",
            ValueType::Float => "a float",
            ValueType::String => "a string",
            ValueType::Entity => "an entity",
            ValueType::Vec2 => "a vec2",
            ValueType::Vec3 => "a vec3",
            ValueType::Enum(id) => return format!("a value of `{}`", self.outline.enumerations[id.index()].name),
        }
        .to_owned()
    }

    pub fn state(&mut self, id: StateId) -> &mut State {
        &mut self.tables.states[id.index()]
    }

    pub fn variable(&self, id: VariableId) -> &Variable {
        self.tables.variable(id)
    }

    pub fn add_variable(&mut self, variable: Variable) -> VariableId {
        let names = variable.name.len() + variable.key.1.len();
        self.spend(6 + (names >> 4) + 4 * variable.identity.former_names.len());
        self.tables.variables.push(variable);
        VariableId(self.tables.variables.len() - 1)
    }

    /// A scope for the text `extent` in the inside of `state`.
    pub fn new_scope(&mut self, parent: Option<ScopeId>, state: StateId, extent: Span) -> ScopeId {
        self.spend(1);
        let recorded = self.recorder.scope(extent, parent.and_then(|parent| self.scopes[parent].recorded));
        self.scopes.add(parent, state, recorded)
    }

    pub fn inner_scope(&mut self, parent: ScopeId, extent: Span) -> ScopeId {
        self.new_scope(Some(parent), self.scopes[parent].state, extent)
    }
}

impl Bounded for Context<'_> {
    fn depth(&mut self) -> &mut Depth {
        &mut self.depth
    }

    fn report(&mut self) -> &mut Report {
        self.report
    }

    fn count_step(&mut self, span: Span) -> Option<Diagnostic> {
        self.spend(1);
        builder::excess(self.outline.states.len(), 0, self.work, span)
    }
}
