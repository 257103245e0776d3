//! Tasks, failure and behaviour trees.

#[path = "../../../tickchart/tests/random_charts/minds/chances.rs"]
mod chances;
#[path = "../../../tickchart/tests/random_charts/minds/data.rs"]
mod data;
#[path = "../../../tickchart/tests/random_charts/minds/game.rs"]
mod game;
#[path = "../../../tickchart/tests/random_charts/minds/generate.rs"]
mod generate;
#[path = "../../../tickchart/tests/random_charts/minds/interpret.rs"]
mod interpret;
#[path = "../../../tickchart/tests/random_charts/minds/print.rs"]
mod print;
#[path = "../../../tickchart/tests/random_charts/minds/tree.rs"]
mod tree;

use serde_json::Value as Json;
use tickchart::Backend;
use tickchart::program::{Outline, State};
use tickchart_test_support::chances::Chance;
use tickchart_test_support::random::{ShowOnFailure, chosen_seeds};

use crate::host::{FILE, compile, load, options};
use crate::interpret::Coverage;
use crate::judge::{Judge, items};
use crate::viewer::{Run, Viewer};

const TICKS: usize = 30;
/// What must come up, and how often in a hundred charts.
const EXPECTED: [(&str, usize); 9] = [
    ("taken", 700),
    ("inactive", 3000),
    ("just entered", 300),
    ("event absent", 60),
    ("guard false", 300),
    ("(false, and another fired)", 30),
    ("outranked", 30),
    ("not finished", 2000),
    ("(branches kept out)", 100),
];

/// A branch that is neither active nor just left says so if it was kept out when its turn last came.
fn check_branches(judge: &mut Judge, outline: &Outline, frame: &Json, turns: &[Chance]) {
    for standing in items(&frame["standings"]) {
        let (state, sentence) = (&standing["state"], standing["sentence"].as_str().unwrap());
        let State { name, clauses, .. } = &outline.states[state.as_u64().unwrap() as usize];
        // A condition without a variable has no values to tell.
        let is_constant = |clause: &String| {
            let condition = ["when(", "while("].iter().find_map(|word| clause.strip_prefix(word));
            condition.is_some_and(|it| {
                it.split(|c: char| !c.is_alphabetic() && c != '.')
                    .all(|word| word.is_empty() || word.ends_with(".capacity"))
            })
        };
        if clauses.iter().any(is_constant) {
            continue;
        }
        let refusal = turns.iter().rfind(|turn| turn.transition.0 == *name).filter(|turn| !turn.obstacles.is_empty());
        let refusal = refusal.filter(|_| items(&frame["active"]).chain(items(&frame["exited"])).all(|it| it != state));
        let is_right = match (refusal, sentence.starts_with("Its turn came")) {
            (Some(refusal), true) => refusal.values.iter().all(|(name, value)| {
                let value = tickchart_trace::value_to_json(*value);
                let quotes = [format!("({name} = "), format!(", {name} = "), format!(" `{name}` is ")];
                let mut quoted = quotes.iter().flat_map(|quote| sentence.split(quote).skip(1));
                name == "ping" || quoted.all(|rest| rest.starts_with(&value.to_string()))
            }),
            (refusal, is_said) => refusal.is_some() == is_said,
        };
        refusal.inspect(|_| judge.count("(branches kept out)"));
        assert!(is_right, "tick {}, {name}\n     studio: {sentence}\ninterpreter: {refusal:?}", frame["ticks"]);
    }
}

#[test]
fn each_verdict_is_the_interpreters() {
    let (mut judge, options) = (Judge::default(), options(Backend::Scalar));
    let charts = chosen_seeds(30).map(|seed| {
        let mind = generate::generate(seed);
        let source = print::print(&mind);
        let _shown = ShowOnFailure(format!("{source}\nThat is the chart of TICKCHART_FIRST_SEED={seed}."));
        let (program, mut viewer) = (compile(&source).unwrap(), Viewer::new(FILE, &source, &options));
        let (mut game, mut expected) = (game::Game::new(load(&program, &options), &mind, 1, seed), Vec::new());
        let run = Run::new(&mut game.chart, game.actors[0].0);
        while expected.len() < TICKS && !game.actors[0].1.is_finished {
            game.actors[0].1.chances = Some(chances::Notes::default());
            game.answer().and_then(|()| game.tick(&mut Coverage::new())).unwrap();
            expected.extend(game.actors[0].1.chances.take());
        }
        let frames = viewer.frames(run, &mut game.chart);
        assert_eq!(frames.len(), expected.len());
        for (frame, notes) in frames.iter().zip(&expected) {
            judge.tick(&viewer.keys, frame, &notes.chances);
            check_branches(&mut judge, &program.outline, frame, &notes.turns);
        }
    });
    let charts = charts.count();
    judge.expect("Trees", charts, &EXPECTED);
}
