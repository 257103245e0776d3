//! The grammar of transitions and actions.

use tickchart_program::{History, TransitionKind};

use super::ast::*;
use super::parser::{Parsed, Parser};
use crate::Diagnostic;

const DELAY_WORDS: &[&str] = &["immediate", "delayed", "auto", "undefined"];
const ACTION_WORDS: &[&str] = &["entry", "exit", "during", "suspend", "period", "ode", "weak", "strong"];
const TRANSITION_WORDS: &[&str] = &["if", "do", "go", "abort", "join"];

impl Parser<'_, '_> {
    pub fn at_transition(&self) -> bool {
        self.at_any(TRANSITION_WORDS) || self.at_any(DELAY_WORDS)
    }

    pub fn at_action(&self) -> bool {
        ACTION_WORDS.contains(&self.peek(usize::from(self.at_any(DELAY_WORDS))).text) || self.at_resume()
    }

    /// `resume` is no reserved word.
    fn at_resume(&self) -> bool {
        self.at_pair("resume", "do") || self.at_pair("resume", "if")
    }

    fn delay(&mut self) -> Delay {
        match self.at_any(DELAY_WORDS).then(|| self.advance().text) {
            Some("immediate") => Delay::Immediate,
            Some("delayed") => Delay::Delayed,
            _ => Delay::Unstated,
        }
    }

    pub fn transition(&mut self) -> Parsed<Transition> {
        let start = self.token().span;
        let delay = self.delay();
        let trigger = self.trigger()?;
        let effects = self.effects()?;
        let kind = match self.token().text {
            "go" => TransitionKind::Go,
            "abort" => TransitionKind::Abort,
            "join" => TransitionKind::Join,
            other => {
                let hint = match other {
                    "goto" | "to" | "->" => "write `go to`",
                    "=" if effects.is_empty() => "to compare, write `==`",
                    "and" | "or" => "write `&&` for and, `||` for or",
                    _ if !effects.is_empty() && (self.at_name() || other == ",") => "put `;` between effects",
                    _ => "a transition is `if condition do effects go to Target`; to stay in a state, use `during`",
                };
                return self.fail(self.expected_word(
                    "`go to`, `abort to` or `join to`",
                    &["go", "abort", "join"],
                    hint,
                ));
            }
        };
        let kind_span = self.advance().span.to(self.expect("to")?);
        let target = self.name("the name of a state")?;
        if self.at(".") {
            let diagnostic = Diagnostic::error("syntax", "a transition cannot reach inside a state", self.token().span);
            return self.fail(diagnostic.help(format!("go to `{}`, and let it choose where to start", target.text)));
        }
        let deferral = match () {
            () if self.eat("deferred") => Deferral::Shallow,
            () if self.eat_pair("deep", "deferred") => Deferral::Deep,
            () => Deferral::None,
        };
        let history = match () {
            () if self.eat("history") || self.eat_pair("deep", "history") => History::Deep,
            () if self.eat_pair("shallow", "history") => History::Shallow,
            () => History::None,
        };
        self.eat("reset");
        let span = self.since(start);
        Some(Transition {
            span,
            delay,
            trigger,
            effects,
            kind,
            kind_span,
            target,
            deferral,
            history,
            label: self.label()?,
        })
    }

    pub fn action(&mut self, annotations: &[Annotation]) -> Parsed<Action> {
        let start = self.token().span;
        let is_immediate = self.delay() == Delay::Immediate;
        let is_weak = !self.eat("strong") && self.eat("weak");
        if !self.at_any(&ACTION_WORDS[..6]) && !self.at_resume() {
            return self.fail(self.expected("`entry`, `exit` or `suspend`"));
        }
        let kind = match self.advance().text {
            "entry" => ActionKind::Entry,
            "exit" => ActionKind::Exit,
            "during" => ActionKind::During,
            "resume" => ActionKind::Resume,
            "suspend" => ActionKind::Suspend,
            "ode" => ActionKind::Ode,
            _ => {
                let hard_reset = annotations.iter().any(|annotation| annotation.is("HardReset"));
                ActionKind::Period { length: self.expression()?, hard_reset }
            }
        };
        let (trigger, effects) = match kind {
            ActionKind::Period { .. } => (None, Vec::new()),
            ActionKind::Ode => (None, vec![self.assignment()?]),
            ActionKind::Suspend if !self.at("if") => {
                return self.fail(self.expected("`if`").help("say when: `suspend if paused`"));
            }
            ActionKind::Suspend => (self.trigger()?, Vec::new()),
            _ => (self.trigger()?, self.effects()?),
        };
        if !self.token().starts_line && (self.at("{") || (self.at_name() && !self.at_member() && !self.at_resume())) {
            let diagnostic = self.expected(if effects.is_empty() { "`do`" } else { "`;`" });
            return self.fail(diagnostic.help("an action is written `entry do x = 1; y = 2`"));
        }
        let span = self.since(start);
        self.label()?;
        Some(Action { span, kind, is_weak, is_immediate, trigger, effects })
    }
}
