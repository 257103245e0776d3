//! The bodies that make up a state: its own, its base charts', or a referenced chart's.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tickchart_program::StateId;

use super::Elaborator;
use super::declarations::{Declared, Declaring, Formals, Pending, each_declared};
use super::scope::ScopeId;
use crate::sccharts::syntax::ast::{self, Body, Chart, Name};
use crate::{Diagnostic, Span};

/// The charts that some text is being expanded inside, innermost first.
pub struct Lineage<'a> {
    pub chart: &'a Chart,
    outer: Option<Rc<Lineage<'a>>>,
}

/// A body, before its members are declared.
#[derive(Clone)]
pub struct Source<'a> {
    pub body: &'a Body,
    lineage: Option<Rc<Lineage<'a>>>,
}

/// A body with its scope.
#[derive(Clone, Copy)]
pub struct Layer<'a> {
    pub body: &'a Body,
    pub scope: ScopeId,
}

/// A state whose members are declared.
pub struct Opened<'a> {
    /// Base charts first.
    pub layers: Vec<Layer<'a>>,
    /// Has the members of all layers.
    pub scope: ScopeId,
    pub pending: Pending<'a>,
}

pub fn formals<'a>(sources: &[Source<'a>]) -> Vec<Declared<'a>> {
    sources
        .iter()
        .flat_map(|source| each_declared(&source.body.members))
        .filter(|declared| declared.is_formal())
        .collect()
}

impl<'a> Elaborator<'a> {
    pub(super) fn open_root(&mut self, chart: &'a Chart) -> Option<Opened<'a>> {
        if let Some(binding) = chart.body.bases.iter().find_map(|base| base.bindings.first()) {
            let diagnostic =
                Diagnostic::error("binding", "the main chart's bases take no bindings", binding.actual.span);
            self.report.push(diagnostic.help("their inputs and outputs become the main chart's"));
        }
        let sources = self.chart_sources(chart, chart.name.span)?;
        let exposed = Some(String::new());
        Some(self.open(
            sources,
            Declaring {
                exposed,
                formals: Formals::Host,
                ..Declaring::of_state(StateId::ROOT, ScopeId::ROOT, String::new())
            },
        ))
    }

    pub(super) fn open_state(&mut self, id: StateId, state: &'a ast::State) -> Option<Opened<'a>> {
        let (mut sources, mut bound) = (Vec::new(), FxHashMap::default());
        for reference in state.reference.iter().chain(&state.body.bases) {
            let chart = self.look_up_chart(&reference.name)?;
            let mut inherited = self.chart_sources(chart, reference.name.span)?;
            inherited.retain(|new| !sources.iter().any(|old: &Source| std::ptr::eq(old.body, new.body)));
            bound.extend(self.bind(&reference.name, &formals(&inherited), &reference.bindings));
            sources.extend(inherited);
        }
        let scope = match &state.reference {
            Some(reference) => {
                self.outline().states[id.index()].reference = Some(reference.name.text.clone());
                self.new_scope(None, id)
            }
            None => {
                sources.push(Source { body: &state.body, lineage: self.scope_at(self.scope).lineage.clone() });
                self.new_scope(Some(self.scope), id)
            }
        };
        let formals = if state.reference.is_some() || sources.len() > 1 {
            Formals::Bound(Rc::new(bound))
        } else {
            Formals::Local
        };
        Some(
            self.open(
                sources,
                Declaring { formals, ..Declaring::of_state(id, scope, format!("{}:", self.state(id).key)) },
            ),
        )
    }

    pub(super) fn open(&mut self, sources: Vec<Source<'a>>, into: Declaring<'a>) -> Opened<'a> {
        let (mut layers, mut pending, is_alone) = (Vec::new(), Pending::default(), sources.len() == 1);
        for Source { body, lineage } in sources {
            let scope = if is_alone { into.scope } else { self.inner_scope(into.scope) };
            if !is_alone {
                self.builder.spend(layers.len());
                self.scope_at(scope).inherited = Some(layers.as_slice().into());
            }
            self.scope_at(scope).lineage = lineage;
            self.in_scope(scope, |this| this.declare(&body.members, &into, &mut pending));
            layers.push(Layer { body, scope });
        }
        Opened { layers, scope: into.scope, pending }
    }

    /// The bodies of a chart that is used at `span`, its bases first and each once.
    pub(super) fn chart_sources(&mut self, chart: &'a Chart, span: Span) -> Option<Vec<Source<'a>>> {
        let (mut sources, lineage) = (Vec::new(), self.scope_at(self.scope).lineage.clone());
        self.collect_sources(chart, span, lineage, &mut sources)?;
        Some(sources)
    }

    fn collect_sources(
        &mut self,
        chart: &'a Chart,
        span: Span,
        outer: Option<Rc<Lineage<'a>>>,
        sources: &mut Vec<Source<'a>>,
    ) -> Option<()> {
        let users: Vec<&Chart> =
            std::iter::successors(outer.as_deref(), |link| link.outer.as_deref()).map(|link| link.chart).collect();
        self.builder.spend((users.len() + sources.len()) >> 4);
        if let Some(start) = users.iter().position(|user| std::ptr::eq(*user, chart)) {
            let names: Vec<&str> =
                users[..=start].iter().rev().chain([&chart]).map(|user| user.name.text.as_str()).collect();
            let diagnostic = Diagnostic::error("recursion", format!("`{}` contains itself", chart.name.text), span)
                .help(format!("the cycle is {}", names.join(" → ")));
            return self
                .fail(diagnostic.help("a reference is a copy of the chart; to repeat something, use a transition"));
        }
        if sources.iter().any(|source| std::ptr::eq(source.body, &chart.body)) {
            return Some(());
        }
        let lineage = Some(Rc::new(Lineage { chart, outer }));
        for base in &chart.body.bases {
            let base_chart = self.look_up_chart(&base.name)?;
            self.nested(base.name.span, |this| {
                this.collect_sources(base_chart, base.name.span, lineage.clone(), sources)
            })?;
        }
        sources.push(Source { body: &chart.body, lineage });
        Some(())
    }

    /// The enums and constants of a chart, for `scchart(C).NAME`.
    pub(super) fn static_scope(&mut self, name: &Name) -> Option<ScopeId> {
        let chart = self.look_up_chart(name)?;
        if let Some(scope) = self.static_scopes.get(&chart.name.span) {
            return Some(*scope);
        }
        let (scope, mut sources) = (self.new_scope(None, StateId::ROOT), Vec::new());
        self.static_scopes.insert(chart.name.span, scope);
        self.collect_sources(chart, name.span, None, &mut sources)?;
        let into = Declaring::of_state(StateId::ROOT, scope, String::new());
        self.nested(name.span, |this| {
            for member in sources.iter().flat_map(|source| &source.body.members).map(std::slice::from_ref) {
                this.in_scope(scope, |this| {
                    if matches!(member[0].kind, ast::MemberKind::Enumeration { .. }) {
                        this.declare_types_and_functions(member, scope);
                    }
                    let constants = each_declared(member)
                        .filter(|declared| declared.declaration.modifiers.constant && !declared.is_formal());
                    constants.for_each(|declared| this.declare_one(declared, &into, &mut Pending::default()));
                });
            }
            Some(scope)
        })
    }
}
