//! Expands the main chart's references, resolves its names, checks its types, and compiles each trigger and effect.
//!
//! A function here that returns `None` has reported an error; its caller goes on with the next part of the chart.

mod actions;
mod assignments;
mod bindings;
mod builtins;
mod calls;
mod captions;
mod clocks;
mod declarations;
mod emissions;
mod expressions;
mod host_calls;
mod initialisers;
mod instances;
mod interface;
mod mailboxes;
mod memory;
mod operators;
mod places;
mod properties;
mod references;
mod regions;
mod scope;
mod signals;
mod statements;
mod time;
mod transitions;
mod types;
mod values;
mod variables;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tickchart_program::{
    EnumId, Enumeration, FaultId, FaultKind, FaultSite, Identity, Location, Outline, Owner, Precision, Quantity,
    Register, RegisterId, Role, State, StateId, TransitionId, Type,
};

use super::library::Library;
use super::model::{self, Model};
use super::syntax::ast;
use crate::builder::Builder;
use crate::flow::{Flow, NodeId, Thread};
use crate::report::Report;
use crate::{Diagnostic, Sources, Span, limits};
use scope::{Scope, ScopeId};

/// Nodes that run in order.
type Code = Vec<NodeId>;

/// The part of the chart that an expression stands in.
#[derive(Clone, Copy, Debug, Default)]
struct Site {
    /// The state that has the action, the equation or the declaration, or that the transition leaves.
    state: StateId,
    kind: SiteKind,
    transition: Option<TransitionId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum SiteKind {
    #[default]
    Declaration,
    Trigger,
    Effect,
    ActionTrigger,
    ActionEffect,
    Equation,
}

struct Elaborator<'a> {
    library: &'a Library,
    sources: &'a Sources,
    builder: &'a mut Builder,
    flow: &'a mut Flow,
    report: &'a mut Report,
    model: Model,
    scopes: Vec<Scope<'a>>,
    variables: Vec<variables::Variable>,
    signals: Vec<signals::Signal>,
    interface: interface::Interface,
    time: time::Time,
    /// The constants and enums of the charts that `scchart(C)` has named.
    static_scopes: FxHashMap<Span, ScopeId>,
    enumerations: FxHashMap<(&'a str, Vec<&'a str>), EnumId>,
    random: Option<RegisterId>,
    globals: FxHashMap<&'a str, variables::VariableId>,
    clock_uses: clocks::ClockUses,
    methods: Vec<Rc<scope::Method<'a>>>,
    /// The names of the methods whose bodies have been checked.
    called: FxHashSet<Span>,
    /// The methods and blocks being compiled, outermost first.
    frames: Vec<statements::Frame<'a>>,
    scope: ScopeId,
    site: Site,
    /// What an omitted `: b` stands for.
    assigned: Option<values::Value>,
    /// Counts the writes compiled so far, to tell whether an operand may have changed an earlier one.
    writes: usize,
    /// How many right sides of `->` and `fby` are being compiled.
    later_operands: usize,
    /// The time of an `after` is being compiled.
    is_sampling: bool,
    nesting: usize,
    depth: usize,
    /// A limit has been passed.
    is_halted: bool,
}

/// `None` if a limit was passed. After other errors, the parts at fault are left out.
pub fn elaborate<'a>(
    chart: &'a ast::Chart,
    library: &'a Library,
    sources: &'a Sources,
    builder: &'a mut Builder,
    flow: &'a mut Flow,
    report: &'a mut Report,
) -> Option<Model> {
    let mut elaborator = Elaborator {
        library,
        sources,
        builder,
        flow,
        report,
        model: Model::default(),
        scopes: vec![Scope::default()],
        variables: Vec::new(),
        signals: Vec::new(),
        interface: interface::Interface::default(),
        time: time::Time::default(),
        static_scopes: FxHashMap::default(),
        enumerations: FxHashMap::default(),
        random: None,
        globals: FxHashMap::default(),
        clock_uses: clocks::ClockUses::default(),
        methods: Vec::new(),
        called: FxHashSet::default(),
        frames: Vec::new(),
        scope: ScopeId::ROOT,
        site: Site::default(),
        assigned: None,
        writes: 0,
        later_operands: 0,
        is_sampling: false,
        nesting: 0,
        depth: 0,
        is_halted: false,
    };
    elaborator.root(chart);
    (!elaborator.is_halted).then_some(elaborator.model)
}

/// Reports the misspelt names in the charts of the main file that the main chart does not use.
pub fn check_unused_charts(main: &ast::Chart, library: &Library, sources: &Sources, report: &mut Report) {
    let mut checked: FxHashSet<Span> = library.used_by(main).iter().map(|chart| chart.name.span).collect();
    let mut builder = Builder::default();
    for chart in library.main_file_charts() {
        if checked.contains(&chart.name.span) || builder.excess(chart.name.span).is_some() {
            continue;
        }
        let used = library.used_by(chart);
        checked.extend(used.iter().map(|chart| chart.name.span));
        builder = builder.successor();
        builder.spend(used.len());
        let mut findings = Report::default();
        elaborate(chart, library, sources, &mut builder, &mut Flow::default(), &mut findings);
        let misspelt = findings.into_sorted().into_iter().filter(|finding| finding.code.starts_with("unknown-"));
        misspelt.for_each(|finding| report.push(finding));
    }
}

impl<'a> Elaborator<'a> {
    fn root(&mut self, chart: &'a ast::Chart) {
        let annotations: Vec<&ast::Annotation> =
            self.library.used_by(chart).iter().flat_map(|chart| &chart.annotations).collect();
        if annotations.iter().any(|annotation| annotation.is("SinglePrecision")) {
            self.builder.program.precision = Precision::Single;
        }
        self.read_timing(chart, &annotations);
        self.read_properties(chart);
        self.outline().phase = self.builder.register(Register::new("#phase", Type::Int, Role::State));
        let (name, location) = (chart.name.text.clone(), self.location(chart.name.span));
        self.outline().former_name_syntax = "@Was \"{}\"".to_owned();
        let former_names = chart.former_names.clone();
        let root =
            State { path: name.clone(), name, former_names, label: chart.label.clone(), location, ..State::default() };
        self.outline().states.push(root);
        self.model.states.push(model::State { span: chart.name.span, ..model::State::default() });

        if let Some(opened) = self.open_root(chart) {
            self.fill_state(StateId::ROOT, opened);
        }
        self.flow.thread = Thread::ROOT;
        self.finish_clocks();
        self.finish_time();
        self.finish_signals();
        self.identify_variables();
        self.check_uncalled_methods();
        self.proceed(chart.name.span);
    }

    /// Compiles them for their errors alone, and takes back what that adds to the program.
    fn check_uncalled_methods(&mut self) {
        if self.methods.iter().all(|method| self.called.contains(&method.signature.name.span)) || self.is_halted {
            return;
        }
        let kept = (self.builder.clone(), self.model.clone(), std::mem::take(self.flow));
        for method in std::mem::take(&mut self.methods) {
            if !self.called.contains(&method.signature.name.span) {
                self.check_method(&method);
            }
        }
        (*self.builder, self.model, *self.flow) = kept;
    }

    fn outline(&mut self) -> &mut Outline {
        &mut self.builder.program.outline
    }

    fn state(&self, id: StateId) -> &State {
        &self.builder.program.outline.states[id.index()]
    }

    fn behaviour(&mut self, id: StateId) -> &mut model::State {
        &mut self.model.states[id.index()]
    }

    fn parent(&self, id: StateId) -> Option<StateId> {
        self.state(id).parent.map(|region| self.builder.program.outline.regions[region.index()].parent)
    }

    fn enumeration(&self, id: EnumId) -> &Enumeration {
        &self.builder.program.outline.enumerations[id.index()]
    }

    fn location(&self, span: Span) -> Location {
        self.sources.location(span)
    }

    /// Source text for a message; a long one is cut short.
    fn quote(&self, span: Span) -> String {
        let text = self.sources.slice(span);
        let line = text[..text.floor_char_boundary(60)].lines().next().unwrap_or_default();
        if line.len() < text.len() { format!("{line}…") } else { line.to_owned() }
    }

    /// Source text for the outline.
    fn text(&mut self, span: Span) -> String {
        self.builder.spend(span.range().len() >> 4);
        self.sources.slice(span).to_owned()
    }

    fn fail<T>(&mut self, diagnostic: Diagnostic) -> Option<T> {
        self.report.push(diagnostic);
        self.is_halted |= self.report.is_full();
        None
    }

    fn halt<T>(&mut self, diagnostic: Diagnostic) -> Option<T> {
        if !std::mem::replace(&mut self.is_halted, true) {
            self.report.push(diagnostic);
        }
        None
    }

    /// Checks the limits before more is made.
    fn proceed(&mut self, span: Span) -> Option<()> {
        self.builder.spend(1);
        match self.builder.excess(span) {
            Some(diagnostic) => self.halt(diagnostic),
            None => (!self.is_halted).then_some(()),
        }
    }

    /// Runs a step that may lead to itself.
    fn nested<T>(&mut self, span: Span, step: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.proceed(span)?;
        if self.nesting == limits::NESTING {
            let message = format!("this is nested more than {} levels deep", limits::NESTING);
            return self.halt(Diagnostic::error("limit", message, span).help("each state, record and call is a level"));
        }
        self.nesting += 1;
        let result = step(self);
        self.nesting -= 1;
        result
    }

    /// Runs a step into an expression or a statement. Calls add their bodies' depth to that of the call.
    fn deeper<T>(&mut self, span: Span, step: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.proceed(span)?;
        if self.depth == limits::EXPRESSION_DEPTH {
            let message = format!("this is nested more than {} operators deep", limits::EXPRESSION_DEPTH);
            return self.halt(Diagnostic::error("limit", message, span).help("split it up"));
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    fn in_scope<T>(&mut self, scope: ScopeId, step: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = step(self);
        self.scope = outer;
        result
    }

    /// Compiles code that will run elsewhere than what is being compiled now.
    fn at<T>(&mut self, site: Site, thread: Thread, step: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.site, site), std::mem::replace(&mut self.flow.thread, thread));
        let result = step(self);
        (self.site, self.flow.thread) = outer;
        result
    }

    /// Compiles code that runs in sequence with a state's transitions.
    fn in_state<T>(&mut self, state: StateId, kind: SiteKind, step: impl FnOnce(&mut Self) -> T) -> T {
        let thread = self.behaviour(state).thread;
        self.at(Site { state, kind, transition: None }, thread, step)
    }

    /// Compiles code that runs concurrently with a state's regions.
    fn in_branch(
        &mut self,
        state: StateId,
        kind: SiteKind,
        ticks: model::Ticks,
        step: impl FnOnce(&mut Self, &mut Code),
    ) {
        let thread = self.flow.fork(self.model.states[state.index()].thread);
        let node = self.at(Site { state, kind, transition: None }, thread, |this| this.code(step));
        self.behaviour(state).branches.push(model::Branch::Activity(node, ticks));
    }

    fn code<T>(&mut self, step: impl FnOnce(&mut Self, &mut Code) -> T) -> NodeId {
        let mut code = Code::new();
        step(self, &mut code);
        self.flow.sequence(code)
    }

    fn fault(&mut self, kind: FaultKind, message: String, span: Span) -> FaultId {
        let location = self.location(span);
        self.builder.fault(FaultSite { kind, message, location })
    }

    /// A register that the chart's author does not see, and that belongs to `state`. `text` tells it from others of
    /// its kind there.
    fn hidden_register(&mut self, state: StateId, [kind, text]: [&str; 2], ty: Type, role: Role) -> RegisterId {
        let name = format!("#{kind}{text}");
        let key = format!("{}{name}", self.state(state).key);
        let quantity = if role == Role::Clock { Quantity::Time } else { Quantity::Plain };
        let identity = Identity { quantity, ..Identity::new(Owner::State(state), name).with_part(&format!("#{kind}")) };
        self.builder.register(Register { scope: state, ..Register::new(key, ty, role) }.known_as(identity))
    }
}
