//! `ref Chart name`: a copy of a chart that runs beside the regions of the state that declares it.

use std::rc::Rc;

use tickchart_program::{Identity, Owner, RegionId, StateId, TransitionKind};

use super::Elaborator;
use super::declarations::{Declared, Declaring, Formals, Pending, element_inside};
use super::references::{Opened, formals};
use super::scope::Meaning;
use crate::Diagnostic;
use crate::flow::NodeId;
use crate::sccharts::model::{Arrival, Branch, Ending, Transition};
use crate::sccharts::syntax::ast::{Chart, Name, StateFlags};

/// An instance whose members are declared.
pub struct Instance<'a> {
    region: RegionId,
    state: StateId,
    opened: Opened<'a>,
    restarts: bool,
}

impl<'a> Elaborator<'a> {
    pub(super) fn instances(
        &mut self,
        declared: Declared<'a>,
        chart: &'a Chart,
        into: &Declaring<'a>,
        pending: &mut Pending<'a>,
    ) -> Option<Meaning<'a>> {
        let (variable, span) = (declared.variable, declared.name().span);
        if let Some(initial) = &variable.initial {
            let diagnostic = Diagnostic::error("type", "an instance of a chart has no initialiser", initial.span);
            return self.fail(diagnostic.help("bind its inputs in parentheses, or feed them with equations"));
        }
        let (shape, sources) = (self.shape(variable)?, self.chart_sources(chart, span)?);
        let interface = formals(&sources);
        let user = self.scope_at(self.scope).lineage.clone()?;
        let is_fed =
            !interface.is_empty() && variable.bindings.is_empty() && user.chart.wired.contains(&variable.name.text);
        let formals = match is_fed {
            true => Formals::Fed(into.owner),
            false => {
                Formals::Bound(Rc::new(self.bind(&Name { span, ..chart.name.clone() }, &interface, &variable.bindings)))
            }
        };
        let has_behaviour =
            sources.iter().any(|source| !source.body.actions.is_empty() || !source.body.regions.is_empty());

        self.each_element(&variable.name.text, &shape, span, &mut |this, name| {
            let home = (has_behaviour || !interface.is_empty()).then(|| {
                let region = this.add_region(into.owner, name, span);
                let state = this.add_state(region, &Name { text: name.to_owned(), span }, StateFlags::default());
                let former_names =
                    element_inside(&Identity::new(Owner::State(state), ""), name, &declared.former_names())
                        .former_names;
                this.outline().regions[region.index()].former_names.clone_from(&former_names);
                this.outline().states[state.index()].former_names = former_names;
                (region, state)
            });
            let state = home.map_or(into.owner, |(_, state)| state);
            // A chart without inputs and outputs is a class: its fields belong to the state that declares it.
            let is_class = interface.is_empty();
            let inside = Declaring {
                owner: if is_class { into.owner } else { state },
                scope: this.new_scope(None, state),
                key: format!("{}{name}.", into.key),
                identity: element_inside(&into.identity, name, &declared.former_names()),
                exposed: into.exposed.as_ref().filter(|_| is_class).map(|outer| format!("{outer}{name}.")),
                formals: formals.clone(),
            };
            let mut opened = this.open(sources.clone(), inside);
            let meaning = Meaning::Record(opened.scope, opened.pending.inputs.as_slice().into());
            if is_class {
                pending.initialisers.append(&mut opened.pending.initialisers);
            }
            match home {
                Some((region, state)) => {
                    this.outline().regions[region.index()].is_instance = true;
                    this.outline().states[state.index()].reference = Some(chart.name.text.clone());
                    this.outline().states[state.index()].bindings = this.binding_texts(&variable.bindings);
                    pending.instances.push(Instance { region, state, opened, restarts: is_fed });
                }
                None => pending.instances.append(&mut opened.pending.instances),
            }
            Some(meaning)
        })
    }

    pub(super) fn fill_instance(&mut self, Instance { region, state, opened, restarts }: Instance<'a>) -> Option<()> {
        let (parent, span) = (self.parent(state)?, self.behaviour(state).span);
        self.behaviour(parent).branches.push(Branch::Region(region));
        self.nested(span, |this| this.fill_state(state, opened))?;
        self.outline().states[state.index()].is_hidden = self.state(state).regions.is_empty();

        let has_inside = self.behaviour(state).has_inside;
        self.behaviour(parent).has_inside |= has_inside;
        self.model.regions[region.index()].ending = match (has_inside, restarts) {
            (false, _) => Ending::Ignored,
            (true, false) => Ending::WithItsState,
            (true, true) => Ending::Awaited,
        };
        if has_inside && restarts && !self.behaviour(state).has_endless_dataflow {
            // A fed instance that has terminated starts again in the next tick.
            let resting = self.add_state(
                region,
                &Name { text: "#resting".to_owned(), span },
                StateFlags { hidden: true, ..StateFlags::default() },
            );
            for (source, target, kind) in [(state, resting, TransitionKind::Join), (resting, state, TransitionKind::Go)]
            {
                self.behaviour(source).transitions.push(Transition {
                    id: None,
                    span,
                    kind,
                    is_immediate: kind == TransitionKind::Join,
                    trigger: None,
                    count: None,
                    effects: NodeId::EMPTY,
                    target,
                    arrival: Arrival::default(),
                });
            }
        }
        Some(())
    }
}
