//! Random variables and signals.

use tickchart_test_support::random::Choose;

use super::Generator;
use super::access::{Sharing, Site, Usage, Window};
use super::code::literal;
use crate::tree::{Expr, Operator, Port, Role, Signal, Type, Var, Variable};

/// After every thread's window. What is updated until then is read only through `pre` or by the declaring state.
const END_OF_TICK: f64 = 2.0;
const NEVER: f64 = -1.0;

impl Generator {
    pub(super) fn inputs(&mut self, site: &mut Site) {
        use Type::{Bool, Entity, Float, Int, Mood, Vec2, Vec3};
        let rare = self.rng.pick(&[Vec2, Vec3, Mood]);
        for ty in [Bool, Bool, Bool, Int, Int, Float, Entity, rare] {
            self.declare(site, ty, Port::Input, Role::Data, Sharing::Private);
        }
        let parameter = self.declare(site, Float, Port::Input, Role::Parameter, Sharing::Private);
        self.variables[parameter].initial = Some(Expr::Literal(Float, self.rng.pick(&[0.5, 3.0]).into()));
        for _ in 0..3 {
            self.signal(site, Port::Input, END_OF_TICK);
        }
    }

    /// Declares the variables of the state at `site`, whose threads run in `window`.
    pub(super) fn locals(&mut self, site: &mut Site, count: usize, window: Window) {
        let is_root = site.threads.is_empty();
        for index in 0..count {
            let port = if is_root && self.rng.percent(80) { Port::Output } else { Port::Local };
            let margin = (window.1 - window.0) * 0.15;
            let moment = self.rng.within(window.0 + margin, window.1 - margin);
            // The root starts with a counter that any code may write, so that every action can leave a trace.
            if is_root && index < 2 {
                let sharing = Sharing::Timed { sets_end: NEVER, updates_end: END_OF_TICK, operator: "+" };
                self.declare(site, Type::Int, port, Role::Data, sharing);
            } else if self.rng.percent(35) {
                let end = if self.rng.percent(15) { END_OF_TICK } else { moment };
                self.signal(site, port, end);
            } else {
                self.data(site, port, window.0, moment);
            }
        }
    }

    pub(super) fn clock(&mut self, site: &mut Site) -> Var {
        self.declare(site, Type::Float, Port::Local, Role::Clock, Sharing::Private)
    }

    fn data(&mut self, site: &mut Site, port: Port, start: f64, end: f64) {
        use Type::{Bool, Entity, Float, Int, Mood, Vec2, Vec3};
        let types = [Bool, Bool, Int, Int, Int, Int, Int, Float, Float, Vec2, Vec3, Entity, Mood];
        let ty = self.rng.pick(&types[..types.len() - usize::from(site.is_in_reference)]);
        // Concurrent updates of floats round differently in each order, so only ints and bools get them.
        let operator = match ty {
            Int => self.rng.pick(&["+", "+", "+", "*", "^", "max", "min"]),
            _ => self.rng.pick(&["|", "^"]),
        };
        let sharing = match self.rng.usize(..10) {
            0..3 => Sharing::Private,
            3..5 if matches!(ty, Int | Bool) => Sharing::Timed { sets_end: NEVER, updates_end: end, operator },
            5..8 if matches!(ty, Int | Bool) => {
                Sharing::Timed { sets_end: self.rng.within(start, end), updates_end: end, operator }
            }
            _ => Sharing::Timed { sets_end: end, updates_end: end, operator },
        };
        let length = (matches!(ty, Int | Bool | Float) && self.rng.percent(15)).then(|| self.rng.usize(2..=4));
        let initial = match self.rng.usize(..4) {
            _ if length.is_some() => None,
            0 if !site.threads.is_empty() => Some(self.expr(site, ty, 1)),
            0 | 1 => Some(literal(&mut self.rng, ty)),
            _ => None,
        };
        let var = self.declare(site, ty, port, Role::Data, sharing);
        (self.variables[var].length, self.variables[var].initial) = (length, initial);
    }

    fn signal(&mut self, site: &mut Site, port: Port, end: f64) {
        let is_delayed = port != Port::Input && self.rng.percent(25);
        let queue = ((is_delayed || port == Port::Input) && self.rng.percent(25)).then(|| self.rng.usize(2..=4));
        let mut combiner = |with: &[Operator]| self.rng.choice(with).copied().filter(|_| queue.is_none());
        let (sum, any) = (combiner(&["+", "+", "*", "max", "min", "|"]), combiner(&["|", "&"]));
        let fields = match self.rng.usize(..12) {
            0..6 => vec![],
            6 | 7 => vec![(Type::Int, sum)],
            8 => vec![(Type::Bool, any)],
            9 => vec![(self.rng.pick(&[Type::Int, Type::Float]), None)],
            10 => vec![(Type::Int, sum), (Type::Bool, any)],
            _ => vec![(Type::Int, sum), (self.rng.pick(&[Type::Vec3, Type::Entity]), None)],
        };
        // An emission that sets a value must have no concurrent rival.
        let sets_end = if fields.iter().all(|(_, combine)| combine.is_some()) { NEVER } else { end };
        let sharing = Sharing::Timed { sets_end, updates_end: end, operator: "|" };
        let signal = self.declare(site, Type::Bool, port, Role::Data, sharing);
        let mut payload = Vec::new();
        for (index, &(ty, combine)) in fields.iter().enumerate() {
            let field = (fields.len() > 1).then_some(index);
            let var = self.declare(site, ty, port, Role::Payload { signal, field, combine }, sharing);
            let suffix = field.map_or("_val".to_owned(), |field| format!(".p{field}"));
            self.variables[var].name = format!("{}{suffix}", self.variables[signal].name);
            payload.push(var);
        }
        self.variables[signal].role = Role::Signal(Signal { payload, is_delayed, queue });
    }

    fn declare(&mut self, site: &mut Site, ty: Type, port: Port, role: Role, sharing: Sharing) -> Var {
        let var = self.variables.len();
        let name = format!("{}{var}", if port == Port::Input { "in" } else { "v" });
        self.variables.push(Variable { name, ty, length: None, port, role, initial: None });
        self.usages.push(Usage { depth: site.threads.len(), sharing, accesses: Vec::new() });
        site.visible.push(var);
        var
    }

    /// What a referenced chart can be handed of the variables at `site`.
    pub(super) fn bindable(&self, site: &Site) -> Vec<Var> {
        let is_bindable = |var: &Var| {
            let variable = &self.variables[*var];
            let signal = if let Role::Payload { signal, .. } = variable.role { signal } else { *var };
            let is_plain = |signal: &Signal| !signal.is_delayed && signal.queue.is_none();
            variable.ty != Type::Mood && self.variables[signal].signal().is_none_or(is_plain)
        };
        site.visible.iter().copied().filter(is_bindable).collect()
    }
}
