//! `deltaT`, `sleepT`, `after` and the annotations about time.

use tickchart_program::{
    BinaryOp, Expr, Identity, Owner, Phase, Quantity, RegisterId, Role, StateId, Stmt, Type, UnaryOp, ValueType,
    VariableKind,
};

use super::clocks::Clock;
use super::interface::{Exposure, number};
use super::scope::{Meaning, ScopeId, Symbol};
use super::values::Value;
use super::variables::{Purpose, Variable, VariableId};
use super::{Code, Elaborator, SiteKind};
use crate::sccharts::host_text;
use crate::sccharts::model::Deadline;
use crate::sccharts::syntax::ast::{self, Annotation};
use crate::{Diagnostic, Span, fold};

/// How many of each unit make a second.
const UNITS: [(&[&str], f64); 4] = [
    (&["s", "seconds"], 1.0),
    (&["ms", "milliseconds"], 1e3),
    (&["us", "microseconds"], 1e6),
    (&["min", "minutes"], 1.0 / 60.0),
];

/// Six ticks of 1/60 add up to a little less than 0.1. Waiting for this share of the time ends the wait on time.
const SHARE_OF_WAIT: f64 = 1.0 - 1.0 / 1_048_576.0;

#[derive(Default)]
pub struct Time {
    pub shares_clocks: bool,
    is_integer: bool,
    no_sleep: bool,
    simulates_sleep: bool,
    has_lag: bool,
    longest_sleep: Option<f64>,
    units_per_second: Option<f64>,
    /// The first `clock` or `period`.
    pub first_clock: Option<Span>,
    pub clocks: Vec<Clock>,
    delta: Option<VariableId>,
    sleep: Option<VariableId>,
    has_timers: bool,
}

impl Time {
    pub fn clock_type(&self) -> ValueType {
        if self.is_integer { ValueType::Int } else { ValueType::Float }
    }
}

impl<'a> Elaborator<'a> {
    pub(super) fn read_timing(&mut self, main: &ast::Chart, annotations: &[&Annotation]) {
        let find = |name: &str| annotations.iter().copied().find(|annotation| annotation.is(name));
        let integer = find("IntegerClockType").or(find("IntegralClockType"));
        let is_float = |annotation: &Annotation| {
            annotation.values.first().and_then(|ty| host_text::value_type(&ty.text)) == Some(ValueType::Float)
        };
        self.time.is_integer = integer.is_some_and(|annotation| !is_float(annotation));
        self.time.shares_clocks = find("ClocksUseSD").is_some();
        self.time.no_sleep = find("NoSleep").is_some();
        self.time.simulates_sleep = find("SimulateSleep").is_some();
        self.time.has_lag = find("DeviationOutput").is_some();
        if let Some(annotation) = find("DefaultSleep") {
            self.time.longest_sleep = annotation.values.first().and_then(number).or_else(|| {
                let diagnostic =
                    Diagnostic::error("annotation", "`@DefaultSleep` needs a number", annotation.name.span);
                self.fail(diagnostic.help("it is the greatest `sleepT`: `@DefaultSleep 50`"))
            });
        }
        let own = main.annotations.iter().find(|annotation| annotation.is("TimeUnit"));
        self.time.units_per_second = own.map_or(Some(1.0), |annotation| self.time_unit(annotation));
        self.outline().units_per_second = self.time.units_per_second.filter(|units| *units != 1.0);
        for annotation in annotations.iter().filter(|annotation| annotation.is("TimeUnit")) {
            if self.time_unit(annotation).zip(self.time.units_per_second).is_some_and(|(this, main)| this != main) {
                let diagnostic =
                    Diagnostic::error("time-unit", "this time unit is not the main chart's", annotation.name.span)
                        .also(
                            own.map_or(main.name.span, |own| own.name.span),
                            if own.is_some() { "which is this" } else { "which counts in seconds" },
                        );
                self.report
                    .push(diagnostic.help("charts that run together share one `deltaT`; give them all the same unit"));
            }
        }
    }

    fn time_unit(&mut self, annotation: &Annotation) -> Option<f64> {
        let written = annotation.values.first().map_or("", |unit| &unit.text);
        UNITS.iter().find(|(names, _)| names.contains(&written)).map(|(_, count)| *count).or_else(|| {
            let diagnostic =
                Diagnostic::error("time-unit", "the time units are `s`, `ms`, `us` and `min`", annotation.name.span);
            self.fail(diagnostic.help("write `@TimeUnit ms`"))
        })
    }

    /// The root's own `name`, if it is a single number and an input, or else an output.
    fn declared_time_variable(&mut self, name: &str, is_input: bool) -> Option<VariableId> {
        let Meaning::Place(place) = self.own_symbol(ScopeId::ROOT, name)?.meaning.clone() else { return None };
        let variable = self.variable(place.variable);
        let is_number = variable.purpose == Purpose::Data
            && variable.shape.is_empty()
            && matches!(variable.ty, ValueType::Int | ValueType::Float);
        let exposed = self.exposed(place.variable).filter(|exposed| is_number && exposed.kind == VariableKind::Data)?;
        (if is_input { exposed.inbox.is_some() } else { exposed.is_output }).then_some(place.variable)
    }

    /// A root variable of the clocks' type. It stays hidden if its name is taken.
    fn add_time_variable(&mut self, name: &'static str, span: Span, exposure: Exposure) -> VariableId {
        let id = self.add_variable(Variable::new(
            name,
            name.to_owned(),
            span,
            self.time.clock_type(),
            Role::Data,
            StateId::ROOT,
        ));
        let identity = &mut self.variable_mut(id).identity;
        (identity.name, identity.quantity) = (format!("#{name}"), Quantity::Time);
        if self.own_symbol(ScopeId::ROOT, name).is_none() {
            self.redefine(ScopeId::ROOT, name, Symbol { meaning: Meaning::Place(id.into()), span, is_public: true });
            self.expose(id, name.to_owned(), exposure);
        }
        id
    }

    pub(super) fn delta_variable(&mut self, span: Span) -> VariableId {
        let id = self.time.delta.or_else(|| self.declared_time_variable("deltaT", true)).unwrap_or_else(|| {
            self.add_time_variable(
                "deltaT",
                span,
                Exposure::new(VariableKind::DeltaTime, false, "The time since the previous tick."),
            )
        });
        if let Some(exposed) = self.exposed(id) {
            (exposed.kind, exposed.inbox) = (VariableKind::DeltaTime, None);
        }
        *self.time.delta.insert(id)
    }

    pub(super) fn sleep_variable(&mut self, span: Span) -> Option<VariableId> {
        if self.time.no_sleep {
            return None;
        }
        let id = self.time.sleep.or_else(|| self.declared_time_variable("sleepT", false)).unwrap_or_else(|| {
            self.add_time_variable(
                "sleepT",
                span,
                Exposure::new(VariableKind::Data, true, "The time until the next timeout."),
            )
        });
        Some(*self.time.sleep.insert(id))
    }

    pub(super) fn finish_time(&mut self) {
        let (ty, span) = (self.time.clock_type(), self.time.first_clock.unwrap_or(self.model.states[0].span));
        let has_clocks = self.time.first_clock.is_some();
        if !has_clocks
            && !self.time.has_timers
            && self.time.delta.is_none()
            && self.declared_time_variable("deltaT", true).is_none()
        {
            return;
        }
        let given = match self.time.units_per_second {
            Some(factor) if factor != 1.0 => Expr::DeltaTime.binary(BinaryOp::Multiply, Expr::float(factor)),
            _ => Expr::DeltaTime,
        };
        // A chart that has no other use for `deltaT` than its clocks and timers does not store it in each instance.
        let has_sleep = self.time.sleep.is_some() || has_clocks && !self.time.no_sleep;
        let is_named = self.time.delta.is_some() || self.own_symbol(ScopeId::ROOT, "deltaT").is_some();
        if ty == ValueType::Float && !has_sleep && !is_named {
            self.model.delta = Some(given);
            return;
        }
        let delta = self.delta_variable(span);
        if has_clocks {
            self.check_time_variable("deltaT", "input", delta);
            self.sleep_variable(span).inspect(|sleep| self.check_time_variable("sleepT", "output", *sleep));
        }
        let (register, own_type) = (self.register(delta), self.variable(delta).ty);
        self.model.take_time = match own_type {
            ValueType::Int => self.whole_units(register, given.clone()),
            _ => vec![Stmt::Assign(register, given.clone())],
        };
        let sleep = self
            .time
            .sleep
            .filter(|sleep| self.variable(*sleep).ty == ty && own_type == ty)
            .map(|sleep| self.register(sleep));
        if let Some(sleep) = sleep {
            self.take_sleep(register, sleep, span);
        }
        // Using the tick's own argument saves reading a register.
        let is_as_given = !(self.variable(delta).is_written || self.time.simulates_sleep && sleep.is_some());
        let value = match ty {
            ValueType::Float if is_as_given || own_type != ty => Value::float(given),
            _ => Value::new(own_type, Expr::Read(register)),
        };
        self.model.delta = value.converted(ty).ok().map(Value::into_cell);
    }

    /// An int `deltaT` keeps what is left of a unit for the next tick.
    fn whole_units(&mut self, delta: RegisterId, given: Expr) -> Vec<Stmt> {
        let remainder = self.hidden_register(StateId::ROOT, ["deltaT remainder", ""], Type::Float, Role::Clock);
        let whole = Expr::Read(remainder).unary(UnaryOp::Floor);
        // No int holds more, and an infinite remainder would never count again.
        let given = given.binary(BinaryOp::Min, Expr::float(i32::MAX.into()));
        vec![
            fold::update(remainder, BinaryOp::Add, given),
            Stmt::Assign(delta, whole.clone().unary(UnaryOp::ToInt)),
            fold::update(remainder, BinaryOp::Subtract, whole),
        ]
    }

    fn take_sleep(&mut self, delta: RegisterId, sleep: RegisterId, span: Span) {
        if self.time.simulates_sleep {
            let is_first = fold::equals(self.outline().phase, Phase::Reset as i32);
            self.model.take_time.push(Stmt::Assign(delta, is_first.select(Expr::Read(delta), Expr::Read(sleep))));
        }
        if self.time.has_lag {
            let lag = self.add_time_variable(
                "lag",
                span,
                Exposure::new(VariableKind::Data, true, "`deltaT` less the previous `sleepT`."),
            );
            let late = Expr::Read(delta).binary(BinaryOp::Subtract, Expr::Read(sleep));
            self.model.take_time.push(Stmt::Assign(self.register(lag), late));
        }
        let longest =
            Value::float(Expr::float(self.time.longest_sleep.unwrap_or(1000.0))).converted(self.time.clock_type());
        self.model.sleep = longest.ok().map(|longest| (sleep, longest.into_cell()));
    }

    fn check_time_variable(&mut self, name: &str, direction: &str, id: VariableId) {
        let Some(symbol) = self.own_symbol(ScopeId::ROOT, name) else { return };
        let is_it = matches!(&symbol.meaning, Meaning::Place(place) if place.variable == id);
        if !matches!(symbol.meaning, Meaning::Broken) && (!is_it || self.variable(id).ty != self.time.clock_type()) {
            let ty = if self.time.is_integer { "int" } else { "float" };
            let diagnostic = Diagnostic::error(
                "clock",
                format!("a chart with clocks needs the name `{name}` for itself"),
                symbol.span,
            );
            self.report
                .push(diagnostic.help(format!("rename this, remove it, or declare it as `{direction} {ty} {name}`")));
        }
    }

    /// The state whose time the function `name` means in the place being compiled.
    fn timed_state(&mut self, name: &str, span: Span) -> Option<StateId> {
        if self.frames.is_empty() && self.site.kind != SiteKind::Declaration && !self.is_sampling {
            return Some(self.site.state);
        }
        let diagnostic = Diagnostic::error("after", format!("`{name}` needs a state whose time it measures"), span);
        self.fail(diagnostic.help("use it in a transition, an action or an equation; pass the result to a method"))
    }

    pub(super) fn time_in_state(&mut self, span: Span) -> Option<Value> {
        let state = self.timed_state("timeInState", span)?;
        Some(Value::new(self.time.clock_type(), Expr::Read(self.timer(state))))
    }

    /// `after(time)`. A region's states share one timer, and `time` is fixed as the state is entered.
    pub(super) fn after(&mut self, time: &'a ast::Expr, span: Span) -> Option<Value> {
        let (state, ty) = (self.timed_state("after", span)?, self.time.clock_type());
        self.is_sampling = true;
        let wait = self.in_state(state, SiteKind::ActionEffect, |this| this.sample_wait(state, time, ty));
        self.is_sampling = false;
        let (clock, bound) = (Expr::Read(self.timer(state)), wait?);
        if self.site.kind == SiteKind::Trigger {
            self.behaviour(state).deadlines.push(Deadline { clock: clock.clone(), bound: bound.clone(), span });
        }
        let threshold =
            if self.time.is_integer { bound } else { bound.binary(BinaryOp::Multiply, Expr::float(SHARE_OF_WAIT)) };
        Some(Value::bool(clock.binary(BinaryOp::GreaterOrEqual, threshold)))
    }

    fn sample_wait(&mut self, state: StateId, time: &'a ast::Expr, ty: ValueType) -> Option<Expr> {
        let mut code = Code::new();
        let mut wait = self.value(time, Some(ty), &mut code)?;
        if wait.ty == ValueType::Bool {
            let diagnostic = Diagnostic::error("after", "`after` takes a time, not a condition", time.span);
            return self.fail(diagnostic.help("write `after(2) && condition`"));
        }
        if wait.ty == ValueType::Float && ty == ValueType::Int {
            wait = wait.map(ValueType::Float, |cell| cell.unary(UnaryOp::Ceil));
        }
        let wait = self.convert(wait, ty, time.span)?;
        if wait.is_constant() && code.is_empty() {
            return Some(wait.into_cell());
        }
        let register = self.hidden_register(state, ["after ", &self.quote(time.span)], ty.cell_type(), Role::Data);
        self.builder.identity(register).quantity = Quantity::Time;
        self.copy_to(&[register], wait, time.span, &mut code);
        let sample = self.flow.sequence(code);
        self.behaviour(state).samples.push(sample);
        Some(Expr::Read(register))
    }

    fn timer(&mut self, state: StateId) -> RegisterId {
        self.time.has_timers = true;
        let (region, owner) = (self.state(state).parent, self.parent(state).unwrap_or(state));
        if let Some(timer) = self.model.timer(region) {
            return timer;
        }
        let name = region
            .map_or("time".to_owned(), |region| format!("time in {}", self.outline().regions[region.index()].name));
        let timer = self.hidden_register(owner, [&name, ""], self.time.clock_type().cell_type(), Role::Clock);
        if let Some(region) = region {
            *self.builder.identity(timer) =
                Identity { quantity: Quantity::Time, ..Identity::new(Owner::Occupant(region), "#time") };
        }
        *region.map_or(&mut self.model.root_timer, |region| &mut self.model.regions[region.index()].timer).insert(timer)
    }
}
