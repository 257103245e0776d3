//! Saves and running games outlast edits.

use fastrand::Rng;
use tickchart::LoadOptions;
use tickchart_test_support::patching::{
    Source, assert_edits_keep_behaviour, assert_losses_are_reported_and_foretold, former_names,
};
use tickchart_test_support::random::Choose;

use crate::random_behavior::script;
use crate::random_xml::tree::Tree;
use crate::xml_edits::{self, Xml, renamed};

const KINDS: [&str; 4] = ["reorder", "rename", "resize", "add"];

/// A table or a script: a head, and a part for each state.
#[derive(Clone)]
struct Flat<const IS_TABLE: bool> {
    head: String,
    parts: Vec<String>,
    /// Names as first written, and as they are now.
    names: Vec<(String, String)>,
    stack_depth: u32,
}

impl<const IS_TABLE: bool> Flat<IS_TABLE> {
    fn new(head: &str, parts: Vec<String>, names: impl IntoIterator<Item = String>) -> Self {
        let names = names.into_iter().map(|name| (name.clone(), name)).collect();
        Self { head: head.to_owned(), parts, names, stack_depth: 6 }
    }
}

impl<const IS_TABLE: bool> Source for Flat<IS_TABLE> {
    const EXTENSION: &str = if IS_TABLE { "fsm" } else { "behavior" };

    fn text(&self) -> String {
        let part =
            |(index, part): (usize, &String)| if IS_TABLE { format!("[STATE_{index}]\n{part}") } else { part.clone() };
        let text = self.head.clone() + &self.parts.iter().enumerate().map(part).collect::<String>();
        let mut text = renamed(&text, &self.names) + if IS_TABLE { "[WAS]\n" } else { "" };
        for (_, name) in self.names.iter().filter(|(_, name)| name.ends_with('Z')) {
            let was: String = former_names(name).iter().map(|former| format!(" was \"{former}\"")).collect();
            match IS_TABLE {
                true => text += &format!("{name} = {}\n", former_names(name).join(", ")),
                false => {
                    for word in ["behavior", "integer", "bool"] {
                        text = text.replace(&format!("{word} {name} "), &format!("{word} {name}{was} "));
                    }
                }
            }
        }
        text
    }

    fn rework(&mut self, rng: &mut Rng) -> Option<&'static str> {
        let (kind, id) = (rng.pick(&KINDS), self.parts.len());
        match kind {
            // A script starts with its first behavior.
            "reorder" => rng.shuffle(&mut self.parts[usize::from(!IS_TABLE)..]),
            "rename" => self.names.iter_mut().filter(|_| rng.percent(35)).for_each(|(_, name)| *name += "Z"),
            "resize" => self.stack_depth += 2,
            _ if IS_TABLE => self.parts.insert(0, format!("STATE = NEW{id}\n")),
            _ => {
                let never = format!(
                    "sequence\n  if false then begin\n idle 7{id}\n act0 7{id}\n do 7{id} times idle 8{id}\n end\n"
                );
                self.parts.iter_mut().for_each(|part| *part = part.replace("sequence\n", &never));
                self.parts.insert(1, format!("behavior New{id} begin\nsequence\n  idle 1\nend\n"));
            }
        }
        Some(kind)
    }

    fn reduce(&mut self, rng: &mut Rng) {
        self.stack_depth = rng.pick(&[2, self.stack_depth]);
        self.names.iter_mut().filter(|_| rng.percent(20)).for_each(|(_, name)| *name += "q");
    }

    fn options(&self) -> LoadOptions {
        let mut options = LoadOptions::default();
        options.stack_depth = self.stack_depth;
        options
    }
}

fn table(seed: u64) -> Flat<true> {
    let mut rng = Rng::with_seed(seed);
    let count = rng.usize(3..=6);
    let state = |index: usize| {
        let condition = |k: usize| {
            let (variable, target) = (["V0", "V1", "STATE_TIME"][k], rng.usize(..count));
            let bound = if k == 2 { rng.pick(&[0.25, 0.75]) } else { rng.pick(&[3.0, 4.0]) };
            let output = [format!("S{target}"), format!("PUSH S{target}"), "POP".to_owned()][rng.usize(..3)].clone();
            let test = format!("CONDITION_{k}_VAR = {variable}\nCONDITION_{k}_FUNC = >\nCONDITION_{k}_VAL = {bound}");
            format!("{test}\nOUTPUT_STATE_{k} = {output}\n")
        };
        format!("STATE = S{index}\n{}", (0..3).map(condition).collect::<String>())
    };
    let names = (0..count).map(|index| format!("S{index}")).chain(["V0".to_owned(), "V1".to_owned()]);
    Flat::new("[MACHINE]\nINITIAL = S0\n", (0..count).map(state).collect(), names)
}

fn behaviors(seed: u64) -> Flat<false> {
    let text = script::print(&script::random(&mut Rng::with_seed(seed)));
    let parts: Vec<String> = text.split("behavior ").skip(1).map(|part| format!("behavior {part}")).collect();
    let names = (0..parts.len()).map(|index| format!("B{index}")).chain(["a", "b", "c", "n"].map(str::to_owned));
    Flat::new("input bool a = false\ninput bool b = false\ninput bool c = false\n", parts, names)
}

fn statechart(seed: u64) -> Xml<false> {
    Xml::new(&Tree::random(&mut Rng::with_seed(seed)).print(), &["e0", "e1", "e2", "p0", "p1", "p2", "p3"])
}

#[test]
fn edits_that_keep_the_meaning_of_a_table_keep_the_behaviour() {
    assert_edits_keep_behaviour(32, &KINDS, table);
}

#[test]
fn edits_that_keep_the_meaning_of_a_script_keep_the_behaviour() {
    assert_edits_keep_behaviour(32, &KINDS, behaviors);
}

#[test]
fn edits_that_keep_the_meaning_of_statechart_xml_keep_the_behaviour() {
    assert_edits_keep_behaviour(32, &xml_edits::KINDS, statechart);
}

#[test]
fn what_an_edit_loses_is_reported_and_was_foretold() {
    assert_losses_are_reported_and_foretold(24, table);
    assert_losses_are_reported_and_foretold(24, behaviors);
    assert_losses_are_reported_and_foretold(24, statechart);
}
