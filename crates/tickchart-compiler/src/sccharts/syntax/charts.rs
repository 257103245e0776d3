//! The grammar of files, charts, regions and states.

use std::mem::take;

use tickchart_program::{History, TransitionKind};

use super::ast::*;
use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use crate::{Diagnostic, Span, limits};

const STATE_WORDS: &[&str] = &["initial", "final", "violation", "connector", "state"];
#[rustfmt::skip]
const COMMON_WORDS: &[&str] = &[
    "state", "initial", "final", "connector", "region", "dataflow", "entry", "exit", "during", "immediate", "input",
    "output", "signal", "bool", "int", "float", "string", "clock", "const", "if", "do", "go", "abort", "join",
];

/// What stands between a pair of braces, or after the colon of a region.
#[derive(Default)]
struct Contents {
    body: Body,
    states: Vec<State>,
    /// The last state had a syntax error, so the transitions that follow have no source.
    lost_state: bool,
}

impl Parser<'_, '_> {
    pub fn whole_file(&mut self) {
        while !self.at_end() {
            if self.at("}") {
                let diagnostic = Diagnostic::error("syntax", "this `}` closes nothing", self.token().span);
                self.give_up::<()>(diagnostic.help("remove it, or add the `{` that is missing further up"));
            }
            self.recovering(|parser| parser.at_any(&["scchart", "import", "#"]), Self::file_item);
        }
    }

    fn file_item(&mut self) -> Parsed<()> {
        if self.at_end() {
            return None;
        } else if self.at_pair("#", "import") {
            let diagnostic = Diagnostic::error("syntax", "`import` is no pragma", self.token().span);
            self.complain(diagnostic.help("remove the `#`"));
            self.advance();
        } else if self.at("#") {
            let pragma = self.annotation()?;
            self.file.pragmas.push(pragma);
        } else if self.eat("import") {
            let path = self.string().or_else(|| self.chart_name("a file's name in quotes"))?;
            self.file.imports.push(path);
        } else {
            let chart = self.chart().or_else(|| {
                self.file.is_shapeless = true;
                None
            })?;
            self.file.charts.push(chart);
        }
        Some(())
    }

    fn chart_name(&mut self, what: &str) -> Parsed<Name> {
        let first = self.name(what)?;
        Some(self.extended_name(first))
    }

    fn chart(&mut self) -> Parsed<Chart> {
        let former_names = former_names(&self.annotations()?);
        if !self.eat("scchart") {
            let hint = match self.file.charts.last() {
                None if self.at_member() => "declarations go inside a chart: `scchart Name { … }`".to_owned(),
                Some(chart) => format!("`{}` has already ended; is there a `}}` too many above?", chart.name.text),
                None => "a chart is written `scchart Name { … }`".to_owned(),
            };
            return self.give_up(self.expected_word("`scchart`", &["scchart", "import"], &hint));
        }
        let name = self.chart_name("the chart's name")?;
        let label = self.string().map(|label| label.text);
        self.refuse_generics()?;
        let body = self.body()?;
        let (annotations, references) = (take(&mut self.chart_annotations), take(&mut self.references));
        Some(Chart { name, former_names, label, body, annotations, references, wired: take(&mut self.wired) })
    }

    fn body(&mut self) -> Parsed<Body> {
        let bases = if self.eat("extends") { self.list(Self::reference)? } else { Vec::new() };
        self.refuse_schedule()?;
        let open = self.expect("{")?;
        let Contents { mut body, states, .. } = self.nested(|parser| Some(parser.contents(true)))?;
        self.close_brace(open)?;
        body.regions.extend(anonymous_region(states));
        Some(Body { bases, ..body })
    }

    fn reference(&mut self) -> Parsed<Reference> {
        let name = self.chart_name("a chart's name")?;
        self.references.push(name.text.clone());
        self.refuse_generics()?;
        Some(Reference { name, bindings: self.bindings()? })
    }

    pub fn bindings(&mut self) -> Parsed<Vec<Binding>> {
        if !self.at("(") {
            return Some(Vec::new());
        }
        self.parenthesised(|parser| {
            let actual = parser.argument()?.value;
            let formal = if parser.eat("to") { Some(parser.name("an input or output")?) } else { None };
            Some(Binding { actual, formal, indices: parser.indices()? })
        })
    }

    fn at_region(&self) -> bool {
        let modifiers = (0..3).take_while(|i| matches!(self.peek(*i).text, "override" | "final" | "abort")).count();
        matches!(self.peek(modifiers).text, "region" | "dataflow")
    }

    /// At a region, perhaps behind annotations.
    fn annotated_region_follows(&mut self) -> bool {
        self.loose_annotations = self.recovering(Self::at_item, Self::annotations).unwrap_or_default();
        self.at_region()
    }

    /// Where reading goes on after an error.
    fn at_item(&self) -> bool {
        let starts_transition = self.at_any(&["if", "immediate"]);
        self.token().starts_line
            && (self.at_any(STATE_WORDS)
                || self.at_region()
                || self.at_action()
                || self.at_member()
                || starts_transition)
    }

    fn contents(&mut self, braced: bool) -> Contents {
        let mut contents = Contents::default();
        while !self.at_end() && !self.at("}") && !self.at_chart() && (braced || !self.at_region()) {
            self.recovering(Self::at_item, |parser| parser.item(&mut contents, braced));
        }
        contents
    }

    fn at_chart(&self) -> bool {
        self.at("scchart") && self.peek(1).text != "("
    }

    fn item(&mut self, contents: &mut Contents, braced: bool) -> Parsed<()> {
        let doc = self.token().doc_before;
        let annotations = [take(&mut self.loose_annotations), self.annotations()?].concat();
        let start = self.token().span;
        if self.at_action() || self.at_transition() && !self.at_region() && !self.at_member() {
            self.refuse_former_names(&annotations);
        }
        if self.at_region() {
            if !braced {
                self.loose_annotations = annotations;
            } else {
                let region = Region { former_names: former_names(&annotations), ..self.region()? };
                self.refuse_mixing(contents.states.first().map(|state| state.name.span), region.span)?;
                contents.body.regions.push(region);
            }
        } else if self.at_any(STATE_WORDS) {
            contents.lost_state = true;
            let state = State { former_names: former_names(&annotations), ..self.state()? };
            self.refuse_mixing(contents.body.regions.first().map(|region| region.span), state.name.span)?;
            contents.states.push(state);
            contents.lost_state = false;
        } else if self.at_action() {
            let action = self.action(&annotations)?;
            self.complain_if_late("an action", start, contents);
            contents.body.actions.push(action);
        } else if self.at_member() && !self.at_misspelt_word() {
            let member = self.member(annotations, doc, false)?;
            self.complain_if_late("a declaration", start, contents);
            contents.body.members.push(member);
        } else if self.at_transition() {
            let transition = self.transition()?;
            self.attach(transition, contents)?;
        } else {
            let hint = match self.token().text {
                ";" => "declarations and transitions end without a `;`",
                "goto" => "write `go to`",
                "else" => "transitions are tried in order, so write the other case as the next one, without `else`",
                "after" if self.peek(1).text == "(" => "a timeout is a condition: `if after(2) go to Next`",
                "," => "effects are separated by `;`",
                _ if self.peek(1).text.ends_with('=') => "an assignment needs a moment to run in: `entry do x = 1`",
                _ => "a body holds declarations, then actions, then states with their transitions, or regions",
            };
            return self.fail(self.expected_word("a declaration, action, state or transition", COMMON_WORDS, hint));
        }
        Some(())
    }

    /// `stat Idle` has the shape of a declaration with an enum's name as its type.
    fn at_misspelt_word(&self) -> bool {
        let word = self.token();
        word.kind == Kind::Name
            && word.text.starts_with(char::is_lowercase)
            && crate::suggest::closest(word.text, COMMON_WORDS.iter().copied()).is_some()
            && !self.references.iter().any(|known| known == word.text)
            && word.text != "entity"
    }

    fn refuse_mixing(&mut self, other: Option<Span>, span: Span) -> Parsed<()> {
        let Some(other) = other else { return Some(()) };
        let diagnostic = Diagnostic::error("syntax", "states and regions cannot stand side by side", span);
        self.fail(diagnostic.also(other, "beside this").help("put the states in a `region { … }` of their own"))
    }

    fn complain_if_late(&mut self, what: &str, start: Span, contents: &Contents) {
        if let Some(state) = contents.states.last() {
            let name = &state.name.text;
            let diagnostic = Diagnostic::error("syntax", format!("{what} cannot follow a state"), self.since(start))
                .help(format!("if it belongs to `{name}`, put it in braces: `state {name} {{ … }}`"))
                .help("otherwise move it above the first state");
            self.complain(diagnostic);
        }
    }

    fn attach(&mut self, transition: Transition, contents: &mut Contents) -> Parsed<()> {
        match contents.states.last_mut() {
            _ if contents.lost_state => {}
            Some(state) if state.transitions.len() == limits::CHAIN => {
                let message = format!("`{}` has more than {} transitions", state.name.text, limits::CHAIN);
                return self.give_up(Diagnostic::error("limit", message, transition.span).help("add a connector"));
            }
            Some(state) => state.transitions.push(transition),
            None => self.complain(
                Diagnostic::error("syntax", "this transition has no state to leave", transition.span)
                    .help("write it after its state, and after that state's closing `}`"),
            ),
        }
        Some(())
    }

    fn state(&mut self) -> Parsed<State> {
        let mut flags = StateFlags::default();
        while !self.eat("state") {
            *match self.token().text {
                "initial" => &mut flags.initial,
                "final" => &mut flags.is_final,
                "violation" => &mut flags.violation,
                "connector" => &mut flags.connector,
                _ => return self.fail(self.expected_word("`state`", &["state"], "write `initial state Name`")),
            } = true;
            self.advance();
        }
        let name = self.name("the state's name")?;
        let label = self.string().map(|label| label.text);
        let reference = if self.eat("is") || self.eat("calls") { Some(self.reference()?) } else { None };
        self.refuse_schedule()?;
        let body = if reference.is_none() && self.at_any(&["{", "extends"]) { self.body()? } else { Body::default() };
        Some(State { name, former_names: Vec::new(), label, flags, reference, body, transitions: Vec::new() })
    }

    fn region(&mut self) -> Parsed<Region> {
        let start = self.token().span;
        let is_override = self.eat("override");
        let kind = match () {
            () if self.eat("final") => RegionKind::Final,
            () if self.eat("abort") => RegionKind::Abort,
            () => RegionKind::Plain,
        };
        let is_dataflow = self.eat("dataflow");
        if !is_dataflow {
            self.expect("region")?;
        }
        let named =
            self.at_name() || (self.token().kind == Kind::Keyword && !self.at_any(&["is", "for", "once", "schedule"]));
        let name = if named { Some(self.chart_name("the region's name")?) } else { None };
        let span = self.since(start);
        let label = self.string().map(|label| label.text);
        let inherited = if !is_dataflow && self.eat("is") {
            self.eat_pair("super", ".");
            Some(self.reference()?.name)
        } else {
            None
        };
        let repeat = if self.eat("for") { Some(self.repeat()?) } else { None };
        self.refuse_schedule()?;
        let (members, content) = match inherited {
            Some(name) => (Vec::new(), Content::Inherited(name)),
            None => self.region_contents(is_dataflow, span)?,
        };
        Some(Region { name, former_names: Vec::new(), label, span, kind, is_override, repeat, members, content })
    }

    fn repeat(&mut self) -> Parsed<Repeat> {
        let counter = self.name("the counter's name")?;
        self.expect(":")?;
        let first = self.expression()?;
        let last = if self.eat("to") { Some(self.expression()?) } else { None };
        Some(Repeat { counter, first, last })
    }

    fn region_contents(&mut self, is_dataflow: bool, span: Span) -> Parsed<(Vec<Member>, Content)> {
        let once = is_dataflow && self.eat("once");
        let open = if self.eat(":") { None } else { Some(self.expect("{")?) };
        let result = if is_dataflow {
            let (members, equations) = self.equations();
            (members, Content::Dataflow { equations, once })
        } else {
            let Contents { mut body, states, .. } = self.nested(|parser| Some(parser.contents(open.is_some())))?;
            (take(&mut body.members), Content::States(wrap_in_hidden_state(body, states, span)))
        };
        open.map_or(Some(()), |open| self.close_brace(open))?;
        Some(result)
    }

    fn equations(&mut self) -> (Vec<Member>, Vec<Equation>) {
        let (mut members, mut equations) = (Vec::new(), Vec::new());
        while !self.annotated_region_follows() && !self.at_end() && !self.at("}") && !self.at_chart() {
            self.recovering(
                |parser| parser.token().starts_line,
                |parser| {
                    let mut annotations = take(&mut parser.loose_annotations);
                    annotations.retain(|annotation| annotation.is("Was"));
                    if parser.at_member() {
                        members.push(parser.member(annotations, "", false)?);
                    } else {
                        let assignment = parser.assignment()?;
                        equations.push(Equation { assignment, before_next: parser.eat(";") || parser.eat("seq") });
                    }
                    Some(())
                },
            );
        }
        (members, equations)
    }
}

fn anonymous_region(states: Vec<State>) -> Option<Region> {
    Some(Region {
        name: None,
        former_names: Vec::new(),
        label: None,
        span: states.first()?.name.span,
        kind: RegionKind::Plain,
        is_override: false,
        repeat: None,
        members: Vec::new(),
        content: Content::States(states),
    })
}

/// The states of a region. If it has actions or regions too, a hidden state carries them all.
fn wrap_in_hidden_state(mut body: Body, states: Vec<State>, span: Span) -> Vec<State> {
    if body.actions.is_empty() && body.regions.is_empty() {
        return states;
    }
    body.regions.extend(anonymous_region(states));
    let name = |text: &str| Name { text: text.to_owned(), span };
    let hidden = |text: &str, flags: StateFlags, body: Body, transitions: Vec<Transition>| State {
        name: name(text),
        former_names: Vec::new(),
        label: None,
        flags: StateFlags { hidden: true, ..flags },
        reference: None,
        body,
        transitions,
    };
    let initial = StateFlags { initial: true, ..StateFlags::default() };
    if body.actions.is_empty() || body.regions.is_empty() {
        return vec![hidden("#body", initial, body, Vec::new())];
    }
    // The region's actions end when its states do.
    let join = Transition {
        span,
        delay: Delay::Immediate,
        trigger: None,
        effects: Vec::new(),
        kind: TransitionKind::Join,
        kind_span: span,
        target: name("#end"),
        deferral: Deferral::None,
        history: History::None,
        label: None,
    };
    let end = StateFlags { is_final: true, ..StateFlags::default() };
    vec![hidden("#body", initial, body, vec![join]), hidden("#end", end, Body::default(), Vec::new())]
}
