//! SCCharts, without trees.

use std::collections::HashMap;

use tickchart::Backend;
use tickchart_test_support::chances::Chance;

use crate::cases::for_each_chart;
use crate::generate::Draws;
use crate::host::{FILE, frame_time, load, options, stimulate, stimuli};
use crate::interpret::chances::{Piece, pieces};
use crate::interpret::{Coverage, Interpreter};
use crate::judge::{Judge, bare};
use crate::print::Printer;
use crate::tree::{Expr, MOODS, Port, Role, Tree, Type, Value};
use crate::viewer::{Run, Viewer};

const TICKS: usize = 40;
/// What must come up, and how often in a hundred charts.
const EXPECTED: [(&str, usize); 13] = [
    ("taken", 2500),
    ("inactive", 20000),
    ("just entered", 2000),
    ("event absent", 1500),
    ("guard false", 4000),
    ("(false, and another fired)", 500),
    ("outranked", 300),
    ("not finished", 400),
    ("count not reached", 200),
    ("suspended", 200),
    ("never tested", 50),
    ("(parameters)", 600),
    ("(values)", 10000),
];

/// For each piece, its texts and whether it is a `Mood`.
type Texts = HashMap<Piece, (Vec<String>, bool)>;

fn is_mood(tree: &Tree, expr: &Expr) -> bool {
    match expr {
        Expr::Literal(ty, _) => *ty == Type::Mood,
        Expr::Read(place) => tree.variables[place.var].ty == Type::Mood,
        Expr::Pre(var, _) => tree.variables[*var].ty == Type::Mood,
        Expr::Choice(parts) => is_mood(tree, &parts[1]),
        _ => false,
    }
}

/// Each level of reference has its own names.
fn texts(tree: &Tree) -> Texts {
    let spelled = |print: &dyn Fn(&mut Printer<'_>) -> String| {
        (0..4).map(|level| bare(&print(&mut Printer::new(tree, level))).to_owned()).collect::<Vec<_>>()
    };
    let mut texts = Texts::new();
    for state in tree.root.descendants() {
        let triggers = state.transitions.iter().map(|it| &it.trigger).chain(state.suspend.iter().map(|it| &it.trigger));
        for expr in triggers.flatten().flat_map(pieces) {
            let address = std::ptr::from_ref(expr).addr();
            texts.insert(Piece::Expr(address), (spelled(&|it| it.expr(expr, state)), is_mood(tree, expr)));
        }
        for transition in &state.transitions {
            let (Some((clock, bound)), address) = (transition.bound, std::ptr::from_ref(transition).addr()) else {
                continue;
            };
            texts.insert(Piece::Clock(address), (spelled(&|it| it.name(clock, false)), false));
            texts.insert(
                Piece::Bound(address),
                (spelled(&|it| format!("{} >= {bound:?}", it.name(clock, false))), false),
            );
        }
    }
    texts
}

/// An input has one value throughout a reaction, so it need not be a piece of the guard.
fn in_words(chance: Chance<Piece>, texts: &Texts, inputs: &[(String, Value)]) -> Chance {
    let values = chance.values.iter().flat_map(|(piece, value)| {
        let (texts, is_mood) = &texts[piece];
        let value = if *is_mood { Value::String(MOODS[value.as_int().unwrap() as usize]) } else { *value };
        texts.iter().map(move |text| (text.clone(), value))
    });
    let values = values.chain(inputs.iter().cloned()).collect();
    Chance { transition: chance.transition, obstacles: chance.obstacles, winners: chance.winners, values }
}

#[test]
fn each_verdict_is_the_interpreters() {
    let mut judge = Judge::default();
    let charts = for_each_chart(30, Draws::Without, |case| {
        let (tree, options, mut rng) = (&case.tree, options(Backend::Scalar), case.rng());
        let (mut chart, mut viewer) = (load(&case.program, &options), Viewer::new(FILE, &case.source, &options));
        let (instance, mut interpreter, texts) = (chart.create().unwrap(), Interpreter::new(tree), texts(tree));
        let (run, mut expected) = (Run::new(&mut chart, instance), Vec::new());
        let with_role = |is_wanted: fn(&Role) -> bool| {
            let inputs = (0..tree.variables.len()).filter(|var| tree.variables[*var].port == Port::Input);
            inputs
                .filter(move |var| is_wanted(&tree.variables[*var].role))
                .map(|var| (Printer::new(tree, 0).name(var, false), var))
        };
        judge.parameters =
            with_role(|it| matches!(it, Role::Parameter | Role::Payload { .. })).map(|it| it.0).collect();
        while expected.len() < TICKS && !interpreter.is_finished {
            let (stimuli, seconds) = (stimuli(tree, &mut rng), frame_time(&mut rng));
            stimulate(&mut chart, instance, tree, &stimuli);
            chart.tick(instance, seconds).unwrap();
            interpreter.chances = Some(Vec::new());
            interpreter.tick(&stimuli, seconds, &mut Coverage::new());
            let inputs: Vec<_> =
                with_role(|it| *it == Role::Parameter).map(|(name, var)| (name, interpreter.values[var][0])).collect();
            let chances = interpreter.chances.take().unwrap().into_iter();
            expected.push(chances.map(|chance| in_words(chance, &texts, &inputs)).collect::<Vec<_>>());
        }
        let frames = viewer.frames(run, &mut chart);
        assert_eq!(frames.len(), expected.len());
        frames.iter().zip(&expected).for_each(|(frame, chances)| judge.tick(&viewer.keys, frame, chances));
    });
    judge.expect("SCCharts", charts, &EXPECTED);
}
