//! Fills a state with its regions, and those with their states.

use rustc_hash::FxHashMap;
use tickchart_program::{Owner, Region, RegionId, Role, State, StateId, Type};

use super::assignments::counting;
use super::declarations::{Declaring, Pending, of_element};
use super::references::{Layer, Opened};
use super::scope::{Meaning, ScopeId};
use super::values::Value;
use super::{Code, Elaborator, SiteKind};
use crate::sccharts::model::{self, Branch, Ending, Subject, SubjectKind};
use crate::sccharts::syntax::ast::{self, Content, Name, RegionKind, StateFlags};
use crate::suggest::closest;
use crate::{Diagnostic, Span, limits};

/// One copy of a region, whose states exist but are still empty.
enum Planned<'a> {
    Control { id: RegionId, states: &'a [ast::State], by_name: FxHashMap<&'a str, StateId> },
    Dataflow { name: String, equations: &'a [ast::Equation], once: bool },
}

#[derive(Default)]
struct Plan<'a> {
    regions: Vec<(Planned<'a>, ScopeId)>,
    pending: Pending<'a>,
}

fn is_named(region: &ast::Region, name: &str) -> bool {
    region.name.as_ref().is_some_and(|own| own.text == name)
}

impl<'a> Elaborator<'a> {
    pub(super) fn fill_state(&mut self, state: StateId, opened: Opened<'a>) -> Option<()> {
        let mut plan = Plan { regions: Vec::new(), pending: opened.pending };
        let mut regions = self.merge_regions(&opened.layers);
        regions.sort_by_key(|(region, _)| region.repeat.is_some());
        for (region, scope) in regions {
            self.in_scope(scope, |this| {
                this.in_state(state, SiteKind::Declaration, |this| this.plan_region(state, region, &mut plan))
            });
        }
        for initialiser in plan.pending.initialisers {
            self.initialise(initialiser);
        }
        for (planned, scope) in plan.regions {
            self.in_scope(scope, |this| match planned {
                Planned::Control { id, states, by_name } => this.fill_region(id, states, &by_name),
                Planned::Dataflow { name, equations, once } => this.dataflow(state, &name, equations, once),
            });
        }
        for instance in plan.pending.instances {
            self.fill_instance(instance);
        }
        for Layer { body, scope } in opened.layers {
            let declarations = self.declaration_texts(&body.members);
            self.outline().states[state.index()].declarations.extend(declarations);
            for action in &body.actions {
                self.in_scope(scope, |this| this.action(state, action));
            }
        }
        Some(())
    }

    /// The regions of all layers, each override in the place of what it overrides.
    fn merge_regions(&mut self, layers: &[Layer<'a>]) -> Vec<(&'a ast::Region, ScopeId)> {
        let (mut merged, mut positions): (Vec<(&ast::Region, ScopeId)>, FxHashMap<&str, usize>) = Default::default();
        for layer in layers {
            let inherited = merged.len();
            self.builder.spend(layer.body.regions.len());
            for region in &layer.body.regions {
                let name = region.name.as_ref().map(|name| name.text.as_str());
                let twin = name.and_then(|name| positions.get(name).copied()).filter(|twin| *twin < inherited);
                match (twin, region.is_override) {
                    (Some(twin), true) => merged[twin] = (region, layer.scope),
                    (Some(twin), false) => self.report.push(
                        Diagnostic::error("override", "a region with this name is inherited", region.span)
                            .also(merged[twin].0.span, "from here")
                            .help("to replace it, write `override region`; to add to it, choose another name"),
                    ),
                    (None, true) => {
                        let near = name.and_then(|name| closest(name, positions.keys().copied()));
                        let help = near
                            .map_or("remove `override`, or name a region of a base chart".to_owned(), |near| {
                                format!("did you mean `{near}`?")
                            });
                        self.report.push(
                            Diagnostic::error("override", "no region with this name is inherited", region.span)
                                .help(help),
                        );
                    }
                    (None, false) => {
                        positions.extend(name.map(|name| (name, merged.len())));
                        merged.push((region, layer.scope));
                    }
                }
            }
        }
        merged
    }

    /// The region that `is super.Name` means, and the scope that it was written in.
    fn inherited_region(&mut self, name: &Name) -> Option<(&'a ast::Region, ScopeId)> {
        let layers = self.scope_at(self.scope).inherited.clone().unwrap_or_default();
        let in_layer = |layer: &Layer<'a>| {
            Some((layer.body.regions.iter().find(|region| is_named(region, &name.text))?, layer.scope))
        };
        layers.iter().rev().find_map(in_layer).or_else(|| {
            let help = match self.library.chart(&name.text) {
                Some(_) => format!("to run that chart here, write `region {{ initial state S is {} }}`", name.text),
                None => "`region is` takes a named region of a base chart".to_owned(),
            };
            self.fail(
                Diagnostic::error("unknown-region", format!("no region `{}` is inherited", name.text), name.span)
                    .help(help),
            )
        })
    }

    fn plan_region(&mut self, state: StateId, region: &'a ast::Region, plan: &mut Plan<'a>) -> Option<()> {
        let name = region.name.as_ref().map_or("", |name| &name.text);
        let counter = match &region.repeat {
            Some(repeat) => Some((&repeat.counter, self.counter_values(repeat)?)),
            None => None,
        };
        let (mut written, mut scope) = (region, self.scope);
        while let Content::Inherited(name) = &written.content {
            (written, scope) = self.in_scope(scope, |this| this.inherited_region(name))?;
        }
        // The copies of a `for` region share its variables.
        let scope = self.new_scope(Some(scope), state);
        let key = format!("{}/{name}:", self.state(state).key);
        let (into, first_variable) = (Declaring::of_state(state, scope, key), self.variables.len());
        self.in_scope(scope, |this| this.declare(&written.members, &into, &mut plan.pending));
        // They move with the region, or with its first copy. Dataflow has no states, and so makes none.
        if matches!(&written.content, Content::States(states) if !states.is_empty()) {
            let owner = Owner::Region(RegionId::new(self.model.regions.len()));
            self.variables[first_variable..].iter_mut().for_each(|variable| variable.identity.owner = owner);
        }

        let Some((counter, (first, last))) = counter else {
            return self.plan_copy(state, [region, written], name, scope, plan);
        };
        for value in counting(first, last) {
            self.proceed(region.span)?;
            let scope = self.inner_scope(scope);
            self.define(scope, counter, Meaning::Constant(Value::int(value)));
            self.plan_copy(state, [region, written], &format!("{name}[{value}]"), scope, plan)?;
        }
        Some(())
    }

    fn counter_values(&mut self, repeat: &'a ast::Repeat) -> Option<(i32, i32)> {
        let span = repeat.first.span;
        let Some(last) = &repeat.last else {
            let array = self.array_named_by(&repeat.first, &mut Code::new());
            let Some(array) = array else {
                self.value(&repeat.first, None, &mut Code::new())?;
                let diagnostic = Diagnostic::error("type", "a `for` region needs an array or two ends", span);
                return self
                    .fail(diagnostic.help("write `for i : 0 to 3`, or `for i : array` for the array's indices"));
            };
            return Some((0, self.elements(&array)?.len() as i32 - 1));
        };
        let ends = (
            self.constant_int(&repeat.first, "the start of a `for` region")?,
            self.constant_int(last, "the end of a `for` region")?,
        );
        if ends.0.abs_diff(ends.1) as usize >= limits::STATES {
            let message = format!("this makes more than {} copies of the region", limits::STATES);
            return self.halt(
                Diagnostic::error("limit", message, span.to(last.span))
                    .help("for a crowd, create instances of the chart"),
            );
        }
        Some(ends)
    }

    /// `head` gives the region its name and kind, and `written` its content.
    fn plan_copy(
        &mut self,
        parent: StateId,
        [head, written]: [&'a ast::Region; 2],
        name: &str,
        scope: ScopeId,
        plan: &mut Plan<'a>,
    ) -> Option<()> {
        let planned = match &written.content {
            Content::Dataflow { equations, once } => {
                Planned::Dataflow { name: name.to_owned(), equations, once: *once }
            }
            Content::States(states) if !states.is_empty() => {
                let id = self.add_region(parent, name, head.span);
                self.builder.spend(head.former_names.iter().map(|name| 1 + (name.len() >> 4)).sum());
                let declarations = self.declaration_texts(&written.members);
                let outline = &mut self.outline().regions[id.index()];
                (outline.label, outline.declarations) = (head.label.clone(), declarations);
                outline.former_names = of_element(name, &head.former_names);
                outline.is_final = [head.kind, written.kind].contains(&RegionKind::Final);
                self.model.regions[id.index()].ending = match (head.kind, written.kind, &states[..]) {
                    (RegionKind::Final, ..) | (_, RegionKind::Final, _) => Ending::Ignored,
                    (RegionKind::Abort, ..) | (_, RegionKind::Abort, _) => Ending::Decisive,
                    (.., [only]) if only.flags.hidden && !only.body.regions.is_empty() => Ending::WithItsState,
                    _ => Ending::Awaited,
                };
                Planned::Control { id, states, by_name: self.add_states(id, states)? }
            }
            _ => return Some(()),
        };
        self.behaviour(parent).has_inside = true;
        plan.regions.push((planned, scope));
        Some(())
    }

    fn add_states(&mut self, region: RegionId, states: &'a [ast::State]) -> Option<FxHashMap<&'a str, StateId>> {
        let (mut by_name, mut initial): (FxHashMap<&str, StateId>, Option<&Name>) = Default::default();
        for state in states {
            let name = &state.name;
            self.proceed(name.span)?;
            let id = self.add_state(region, name, state.flags);
            self.builder.spend(state.label.as_ref().map_or(0, |label| label.len() >> 4));
            self.outline().states[id.index()].label.clone_from(&state.label);
            self.builder.spend(state.former_names.iter().map(|name| 1 + (name.len() >> 4)).sum());
            self.outline().states[id.index()].former_names.clone_from(&state.former_names);
            if let Some(reference) = &state.reference {
                self.outline().states[id.index()].bindings = self.binding_texts(&reference.bindings);
            }
            let first = *by_name.entry(&name.text).or_insert(id);
            if first != id {
                let diagnostic = Diagnostic::error(
                    "duplicate-name",
                    format!("this region has two states named `{}`", name.text),
                    name.span,
                );
                self.report.push(
                    diagnostic.also(self.model.states[first.index()].span, "the first").help("rename one of them"),
                );
            }
            match initial {
                Some(first) if state.flags.initial => self.report.push(
                    Diagnostic::error("initial-state", "this region has a second initial state", name.span)
                        .also(first.span, "the first")
                        .help("keep `initial` on one; states that are active together go in separate regions"),
                ),
                None if state.flags.initial => {
                    (initial, self.outline().regions[region.index()].initial) = (Some(name), id)
                }
                _ => {}
            }
        }
        if initial.is_none() && !self.library.has_lost("initial") {
            let name = &states[0].name;
            let diagnostic = Diagnostic::error("initial-state", "this region has no initial state", name.span);
            self.report.push(diagnostic.help(format!("mark the state to start in: `initial state {}`", name.text)));
        }
        Some(by_name)
    }

    fn fill_region(&mut self, region: RegionId, states: &'a [ast::State], by_name: &FxHashMap<&'a str, StateId>) {
        let outline = &self.builder.program.outline.regions[region.index()];
        let (parent, ids) = (outline.parent, outline.states.clone());
        self.behaviour(parent).branches.push(Branch::Region(region));
        for (id, state) in ids.into_iter().zip(states) {
            // A state's transitions see its own variables, but not those of a chart that it references.
            let scope = self.nested(state.name.span, |this| {
                let opened = this.in_state(id, SiteKind::Declaration, |this| this.open_state(id, state))?;
                let scope = opened.layers.last().filter(|_| state.reference.is_none()).map(|layer| layer.scope);
                this.fill_state(id, opened)?;
                Some(scope)
            });
            if scope.is_none() {
                // Its inside is unknown, so a join from it is no second error.
                self.behaviour(id).is_broken = true;
            }
            self.in_scope(scope.flatten().unwrap_or(self.scope), |this| this.transitions(id, state, by_name));
        }
    }

    pub(super) fn add_region(&mut self, parent: StateId, name: &str, span: Span) -> RegionId {
        let (id, location) = (RegionId::new(self.model.regions.len()), self.location(span));
        let register = self.hidden_register(parent, ["region ", name], Type::Int, Role::State);
        self.model.names.insert(register, Subject { name: name.to_owned(), kind: SubjectKind::Region });
        let initial = StateId::new(self.model.states.len());
        self.outline().regions.push(Region {
            name: name.to_owned(),
            parent,
            initial,
            register,
            location,
            ..Region::default()
        });
        self.outline().states[parent.index()].regions.push(id);
        let thread = self.flow.fork(self.model.states[parent.index()].thread);
        self.model.regions.push(model::Region { thread, ..model::Region::default() });
        id
    }

    pub(super) fn add_state(&mut self, region: RegionId, name: &Name, flags: StateFlags) -> StateId {
        let (id, home) = (StateId::new(self.model.states.len()), &self.builder.program.outline.regions[region.index()]);
        let (parent, number) = (self.state(home.parent), home.states.len() as i32 + 1);
        let outer_path = if home.parent == StateId::ROOT { "" } else { &parent.path };
        let path = match outer_path {
            _ if flags.hidden => outer_path.to_owned(),
            "" => name.text.clone(),
            _ => [outer_path, &name.text].join("."),
        };
        // An anonymous region adds nothing to the key, so that adding one renames no state.
        let key = format!("{}/{}{}{}", parent.key, home.name, if home.name.is_empty() { "" } else { ":" }, name.text);
        self.builder.spend(8 + (path.len() >> 5));
        let state = State {
            name: name.text.clone(),
            path,
            key: self.builder.unique_key(key),
            parent: Some(region),
            number,
            is_final: flags.is_final,
            is_connector: flags.connector,
            is_violation: flags.violation,
            is_hidden: flags.hidden,
            is_nameless: flags.hidden,
            location: self.location(name.span),
            ..State::default()
        };
        self.outline().states.push(state);
        self.outline().regions[region.index()].states.push(id);
        let thread = self.model.regions[region.index()].thread;
        self.model.states.push(model::State { thread, span: name.span, ..model::State::default() });
        id
    }
}
