//! Writes a tree as `.sctx` text.

use std::collections::BTreeMap;

use tickchart_test_support::patching::former_names;

use crate::tree::{
    Action, Effect, Expr, Kind, MOODS, Place, Port, Reach, Region, Role, State, Transition, Tree, Type, Value, Var,
};

const PRELUDE: [&str; 4] = [
    "enum Mood { Calm, Wary, Angry }",
    "extern bool canSee(entity who)",
    "extern int measure(int what)",
    "extern void play(int what)",
];

pub fn print(tree: &Tree) -> String {
    let mut printer = Printer::new(tree, 0);
    printer.text += word(tree.scopes_advance_clocks, "@ClocksUseSD\n");
    printer.text += word(tree.is_in_milliseconds, "@TimeUnit ms\n");
    printer.text += word(tree.is_in_order, "@InOrder\n");
    printer.line(0, "scchart Random {");
    PRELUDE.iter().for_each(|line| printer.line(1, line));
    printer.body(&tree.root, 1);
    printer.text + "}\n" + &printer.referenced
}

fn word(is_wanted: bool, text: &str) -> &str {
    if is_wanted { text } else { "" }
}

fn was(name: &str) -> String {
    former_names(name).iter().map(|former| format!("@Was \"{former}\" ")).collect()
}

fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "bool",
        Type::Int => "int",
        Type::Float => "float",
        Type::Vec2 => "vec2",
        Type::Vec3 => "vec3",
        Type::Entity => "entity",
        Type::Mood => "ref Mood",
    }
}

fn literal(ty: Type, value: Value) -> String {
    let text = match value {
        Value::Int(mood) if ty == Type::Mood => format!("Mood.{}", MOODS[mood as usize]),
        Value::Bool(truth) => truth.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => format!("{number:?}"),
        Value::Vec2([x, y]) => format!("vec2({x:?}, {y:?})"),
        Value::Vec3([x, y, z]) => format!("vec3({x:?}, {y:?}, {z:?})"),
        Value::Entity(_) | Value::String(_) => "null".to_owned(),
    };
    if text.starts_with('-') { format!("({text})") } else { text }
}

/// Prints one chart.
pub struct Printer<'a> {
    tree: &'a Tree,
    text: String,
    /// The charts that this one refers to.
    referenced: String,
    /// How many references deep it is. Each level has its own names, so that a wrong binding shows.
    level: usize,
    /// The variables that it mentions, and whether it writes them.
    mentioned: BTreeMap<Var, bool>,
}

impl<'a> Printer<'a> {
    pub fn new(tree: &'a Tree, level: usize) -> Self {
        Self { tree, text: String::new(), referenced: String::new(), level, mentioned: BTreeMap::new() }
    }

    fn line(&mut self, indent: usize, text: &str) {
        self.text += &format!("{}{text}\n", "  ".repeat(indent));
    }

    pub fn name(&mut self, var: Var, is_written: bool) -> String {
        match self.tree.variables[var].role {
            Role::Payload { signal, field: None, .. } => format!("val({})", self.name(signal, false)),
            Role::Payload { signal, field: Some(field), .. } => format!("{}.p{field}", self.name(signal, false)),
            _ => {
                *self.mentioned.entry(var).or_default() |= is_written;
                format!("{}{}", self.tree.variables[var].name, "x".repeat(self.level))
            }
        }
    }

    fn body(&mut self, state: &State, indent: usize) {
        for var in &state.variables {
            let port = self.tree.variables[*var].port;
            self.declaration(*var, port, Some(state)).inspect(|text| self.line(indent, text));
        }
        let kinds = [
            ("entry", &state.entries[..]),
            ("exit", &state.exits),
            ("during", &state.durings),
            ("suspend", state.suspend.as_slice()),
        ];
        for (keyword, actions) in kinds {
            for action in actions {
                let text = self.action(keyword, action, state);
                self.line(indent, &text);
            }
        }
        state.regions.iter().for_each(|region| self.region(region, indent));
        if !state.equations.is_empty() {
            self.line(indent, "dataflow {");
            for equation in &state.equations {
                let text = self.effect(equation, state);
                self.line(indent + 1, &text);
            }
            self.line(indent, "}");
        }
    }

    /// Without an `owner`, it declares a formal of a referenced chart.
    fn declaration(&mut self, var: Var, port: Port, owner: Option<&State>) -> Option<String> {
        let (variables, name) = (&self.tree.variables, self.name(var, false));
        let variable = &variables[var];
        let port = match port {
            Port::Input => "input ",
            Port::Output => "output ",
            Port::Local => "",
        };
        let size = variable.length.map(|length| format!("[{length}]")).unwrap_or_default();
        let initial = variable.initial.as_ref().zip(owner).map(|(value, state)| self.expr(value, state));
        let initial = initial.map(|value| format!(" = {value}")).unwrap_or_default();
        let combine = |var: Var| variables[var].combiner().map(|with| format!(" combine {with}")).unwrap_or_default();
        let text = match &variable.role {
            Role::Payload { .. } => return None,
            Role::Clock => format!("clock {name}"),
            Role::Parameter if owner.is_some() => format!("@Param @Range -4, 10 {port}float {name}{initial}"),
            Role::Data | Role::Parameter => format!("{port}{} {name}{size}{initial}", type_name(variable.ty)),
            Role::Signal(signal) => {
                let queue = signal.queue.map(|capacity| format!("@Queued {capacity} ")).unwrap_or_default();
                let head = format!("{queue}{port}{}signal", word(signal.is_delayed, "delayed "));
                let field = |(index, var): (usize, &Var)| {
                    format!("{} p{index}{}", type_name(variables[*var].ty), combine(*var))
                };
                match signal.payload[..] {
                    [] => format!("{head} {name}"),
                    [value] => format!("{head} {} {name}{}", type_name(variables[value].ty), combine(value)),
                    _ => {
                        let fields: Vec<_> = signal.payload.iter().enumerate().map(field).collect();
                        format!("{head} {name}({})", fields.join(", "))
                    }
                }
            }
        };
        Some(was(&name) + &text)
    }

    fn region(&mut self, region: &Region, indent: usize) {
        self.line(
            indent,
            &format!("{}{}region {} {{", was(&region.name), word(region.is_final, "final "), region.name),
        );
        for (index, state) in region.states.iter().enumerate() {
            let flags = [
                word(index == region.initial, "initial "),
                word(state.is_final, "final "),
                word(state.is_connector && !state.transitions.is_empty(), "connector "),
            ];
            self.state(&format!("{}{}state {}", was(&state.name), flags.concat(), state.name), state, indent + 1);
            for transition in &state.transitions {
                let text = self.transition(transition, state);
                self.line(indent + 1, &text);
            }
        }
        self.line(indent, "}");
    }

    fn state(&mut self, head: &str, state: &State, indent: usize) {
        if state.is_reference {
            let bindings = self.referenced_chart(state);
            return self.line(indent, &format!("{head} is Chart{}({bindings})", state.id));
        }
        let outer = std::mem::take(&mut self.text);
        self.body(state, indent + 1);
        let body = std::mem::replace(&mut self.text, outer);
        let braces = format!(" {{\n{body}{}}}", "  ".repeat(indent));
        self.line(indent, &format!("{head}{}", word(!body.is_empty(), &braces)));
    }

    /// Prints the body of `state` as a chart whose formals are the outer variables in it, and gives the bindings.
    fn referenced_chart(&mut self, state: &State) -> String {
        let mut inner = Printer::new(self.tree, self.level + 1);
        inner.body(state, 1);
        let body = std::mem::take(&mut inner.text);
        let locals: Vec<Var> = state.descendants().iter().flat_map(|state| state.variables.clone()).collect();
        let mut bindings = Vec::new();
        for (var, is_written) in inner.mentioned.clone().into_iter().filter(|(var, _)| !locals.contains(var)) {
            let port = if is_written { Port::Output } else { Port::Input };
            inner.declaration(var, port, None).inspect(|text| inner.line(1, text));
            let formal = format!(" to {}", inner.name(var, false));
            bindings.push(self.name(var, is_written) + word((var + state.id).is_multiple_of(2), &formal));
        }
        self.referenced += &format!("\nscchart Chart{} {{\n{}{body}}}\n{}", state.id, inner.text, inner.referenced);
        bindings.join(", ")
    }

    fn action(&mut self, keyword: &str, action: &Action, state: &State) -> String {
        let trigger = action.trigger.as_ref().map(|trigger| format!(" if {}", self.expr(trigger, state)));
        let (immediate, weak) = (word(action.is_immediate, "immediate "), word(action.is_weak, "weak "));
        format!("{immediate}{weak}{keyword}{}{}", trigger.unwrap_or_default(), self.effects(&action.effects, state))
    }

    fn transition(&mut self, transition: &Transition, state: &State) -> String {
        let path: Vec<&str> = self.tree.route(state.id, transition).way.iter().map(|state| &*state.name).collect();
        let bound = transition.bound.map(|(clock, bound)| format!("{} >= {bound:?}", self.name(clock, false)));
        let rest = transition.trigger.as_ref().map(|trigger| self.expr(trigger, state));
        let condition = bound.into_iter().chain(rest).collect::<Vec<_>>().join(" && ");
        let is_immediate_anyway = state.is_connector || transition.kind == Kind::Join && condition.is_empty();
        let delay = if transition.is_immediate { " immediate" } else { " delayed" };
        let count = transition.count.map(|count| format!("{count} ")).unwrap_or_default();
        let text = [
            word(transition.is_immediate != is_immediate_anyway, delay),
            word(!condition.is_empty(), &format!(" if {count}{condition}")),
            &self.effects(&transition.effects, state),
            match transition.kind {
                Kind::Abort => " abort to ",
                Kind::Go => " go to ",
                Kind::Join => " join to ",
            },
            &path.join("."),
            word(transition.deferral == Reach::Deep, " deep"),
            word(transition.deferral != Reach::None, " deferred"),
            word(transition.history == Reach::Shallow, " shallow"),
            word(transition.history != Reach::None, " history"),
        ]
        .concat();
        text.trim_start().to_owned()
    }

    fn effects(&mut self, effects: &[Effect], state: &State) -> String {
        let texts: Vec<_> = effects.iter().map(|effect| self.effect(effect, state)).collect();
        word(!texts.is_empty(), " do ").to_owned() + &texts.join("; ")
    }

    fn effect(&mut self, effect: &Effect, state: &State) -> String {
        match effect {
            Effect::Set(place, value) => format!("{} = {}", self.place(place, true, state), self.expr(value, state)),
            Effect::Update(place, "+", Expr::Literal(_, Value::Int(1))) => self.place(place, true, state) + "++",
            Effect::Update(place, operator, value) => {
                format!("{} {operator}= {}", self.place(place, true, state), self.expr(value, state))
            }
            Effect::Emit(signal, values) if values.is_empty() => self.name(*signal, true),
            Effect::Emit(signal, values) => format!("{}({})", self.name(*signal, true), self.list(values, state)),
            Effect::Play(value) => format!("play({})", self.expr(value, state)),
        }
    }

    fn place(&mut self, place: &Place, is_written: bool, state: &State) -> String {
        let index = place.index.as_ref().map(|index| format!("[{}]", self.expr(index, state)));
        self.name(place.var, is_written) + &index.unwrap_or_default()
    }

    fn list(&mut self, values: &[Expr], state: &State) -> String {
        values.iter().map(|value| self.expr(value, state)).collect::<Vec<_>>().join(", ")
    }

    /// Always an atom, so that precedence plays no part.
    pub fn expr(&mut self, expr: &Expr, state: &State) -> String {
        match expr {
            Expr::Literal(ty, value) => literal(*ty, *value),
            Expr::Read(place) => self.place(place, false, state),
            Expr::Pre(var, ticks) => "pre(".repeat(*ticks) + &self.name(*var, false) + &")".repeat(*ticks),
            Expr::Unary(operator, value) => format!("({operator}{})", self.expr(value, state)),
            Expr::Binary(operator, left, right) => {
                format!("({} {operator} {})", self.expr(left, state), self.expr(right, state))
            }
            Expr::Choice(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.expr(part, state));
                format!("({condition} ? {then} : {otherwise})")
            }
            Expr::Call(function, arguments) => format!("{function}({})", self.list(arguments, state)),
            Expr::Component(var, axis) => format!("{}.{}", self.name(*var, false), ["x", "y", "z"][*axis]),
            Expr::Cooldown(time) => format!("cooldown({:?})", self.tree.in_its_unit(*time)),
            Expr::Buffered(var, time) => {
                format!("buffered({}, {:?})", self.name(*var, false), self.tree.in_its_unit(*time))
            }
            Expr::After(timeout) => format!("after({})", self.expr(&state.timeouts[*timeout], state)),
        }
    }
}
