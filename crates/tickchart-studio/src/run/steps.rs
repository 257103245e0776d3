//! Spells a recorded step for another version of the chart.

use std::collections::BTreeSet;

use serde_json::{Map, Value as Json};
use tickchart_trace::{Step, Tick};

use crate::Result;
use crate::model::Model;

/// Turns the steps of a run, in order, into steps for the chart `to`.
pub struct Translator<'a> {
    to: &'a Model,
    /// The inputs that have these values throughout.
    fixed: &'a Map<String, Json>,
    has_begun: bool,
    /// What `to` has no place for, in words.
    pub dropped: BTreeSet<String>,
}

impl<'a> Translator<'a> {
    pub fn new(to: &'a Model, fixed: &'a Map<String, Json>) -> Self {
        Self { to, fixed, has_begun: false, dropped: BTreeSet::new() }
    }

    /// `step` was played on the version `from`.
    pub fn translate(&mut self, step: &Step, from: &Model) -> Result<Step> {
        let mut line = step.to_json();
        let mut set = Map::new();
        for (name, value) in line.get("set").and_then(Json::as_object).into_iter().flatten() {
            match self.input(name, from) {
                Some((whole, _)) if self.fixed.contains_key(whole) => {}
                Some((_, name)) => _ = set.insert(name, value.clone()),
                None => _ = self.dropped.insert(format!("the input `{name}`")),
            }
        }
        if !std::mem::replace(&mut self.has_begun, true) || line.contains_key("save") {
            set.extend(self.fixed.clone());
        }
        line.insert("set".to_owned(), set.into());
        if let Some(Json::Array(sends)) = line.get_mut("send") {
            sends.retain_mut(|sent| {
                let name = if sent.is_object() { &mut sent["name"] } else { sent };
                self.rename(name, "the event", |it, name| it.signal(name, from))
            });
        }
        if let Some(Json::Object(answers)) = line.get_mut("returns") {
            answers.retain(|name, _| self.to.program.functions.iter().any(|known| known.name == *name));
        }
        if line.get_mut("force").is_some_and(|it| !self.rename(it, "the jump to", |it, path| it.state(path, from))) {
            line.remove("force");
        }
        Ok(Tick::from_json(&line.into()).to_step()?)
    }

    /// Tells whether the thing is still there.
    fn rename(&mut self, name: &mut Json, kind: &str, find: impl Fn(&Self, &str) -> Option<String>) -> bool {
        let old = name.as_str().unwrap_or_default();
        let Some(new) = find(self, old) else {
            self.dropped.insert(format!("{kind} `{old}`"));
            return false;
        };
        *name = new.into();
        true
    }

    /// The present names of the whole variable, and of the part of it that `name` means.
    fn input(&self, name: &str, from: &Model) -> Option<(&'a str, String)> {
        let old = &from.interface.variable(from.interface.find_var(name).ok()?).ok()?.name;
        let new = &self.to.outline().variables[self.to.variable_from(from, from.find_variable(old)?)?];
        let name = name.strip_prefix(old).map_or_else(|| name.to_owned(), |part| format!("{}{part}", new.name));
        (new.inbox.is_some() && self.to.interface.find_var(&name).is_ok()).then_some((&new.name, name))
    }

    /// A former name counts, for the rename may have been undone.
    fn signal(&self, name: &str, from: &Model) -> Option<String> {
        let former = from.find_signal(name).into_iter().flat_map(|signal| &signal.former_names);
        let mut names = std::iter::once(name).chain(former.map(String::as_str));
        names.find(|name| self.to.find_signal(name).is_some_and(|it| it.send.is_some())).map(str::to_owned)
    }

    fn state(&self, path: &str, from: &Model) -> Option<String> {
        let state = self.to.state_from(from, from.interface.find_state(path).ok()?)?;
        let is_still_right = self.to.interface.find_state(path).is_ok_and(|found| found == state);
        Some(if is_still_right { path } else { &self.to.state(state).key }.to_owned())
    }
}
