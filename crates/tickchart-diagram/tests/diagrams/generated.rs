use fastrand::Rng;
use tickchart::{Program, StateId};
use tickchart_diagram::{Diagram, Direction, DrawError, DrawOptions, MOST_ELEMENTS, draw};

use crate::charts::{flat, nested, pick};
use crate::{checked, compile, picture};

/// `TICKCHART_TEST_DIAGRAMS=100..500` asks for other charts of each kind.
pub fn seeds() -> std::ops::Range<u64> {
    let range = std::env::var("TICKCHART_TEST_DIAGRAMS").unwrap_or("0..16".to_owned());
    let (first, end) = range.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

fn lines(diagram: &Diagram) -> usize {
    diagram.transitions.iter().filter(|arrow| !arrow.points.is_empty()).count()
}

/// Whole, and with random options.
fn check_views(program: &Program, rng: &mut Rng, seed: u64) {
    let name = format!("seed {seed}");
    assert_eq!(lines(&checked(program, &DrawOptions::default(), &name)), program.outline.transitions.len(), "{name}");
    let options = DrawOptions {
        collapsed: (1..program.outline.states.len()).filter(|_| rng.usize(..3) == 0).map(StateId::new).collect(),
        direction: [Direction::Right, Direction::Down][rng.usize(..2)],
        hide_declarations: rng.usize(..2) == 0,
        ..DrawOptions::default()
    };
    let diagram = checked(program, &options, &name);
    assert_eq!(lines(&diagram), diagram.transitions.len(), "{name}");
}

#[test]
fn nested_charts_have_no_flaws() {
    for seed in seeds() {
        check_views(
            &compile(&nested(&mut Rng::with_seed(seed), 1 + seed as usize % 25)),
            &mut Rng::with_seed(seed),
            seed,
        );
    }
}

#[test]
fn flat_charts_have_no_flaws() {
    for seed in seeds() {
        let text = flat(&mut Rng::with_seed(seed), 1 + seed as usize % 20, seed as usize % 3, 1 + seed as usize % 4);
        check_views(&compile(&text), &mut Rng::with_seed(seed), seed);
    }
}

/// In the XML formats a transition may join any two states.
pub fn across_levels(rng: &mut Rng, states: usize) -> Program {
    let mut program = compile(&nested(rng, states));
    let states = program.outline.states.len();
    for transition in &mut program.outline.transitions {
        match rng.usize(..8) {
            0 => transition.source = StateId::new(rng.usize(..states)),
            1 | 2 => transition.target = StateId::new(rng.usize(..states)),
            _ => {}
        }
    }
    program
}

#[test]
fn transitions_across_levels_have_no_flaws() {
    for seed in seeds() {
        let rng = &mut Rng::with_seed(seed);
        check_views(&across_levels(rng, 2 + seed as usize % 16), rng, seed);
    }
}

#[test]
fn bundles_across_levels_have_no_flaws() {
    for seed in seeds() {
        let rng = &mut Rng::with_seed(seed);
        let mut program = across_levels(rng, 5 + seed as usize % 10);
        let target = StateId::new(rng.usize(..program.outline.states.len()));
        program.outline.transitions.iter_mut().filter(|_| rng.bool()).for_each(|it| it.target = target);
        check_views(&program, rng, seed);
    }
}

fn expression(rng: &mut Rng, depth: usize) -> String {
    if depth == 0 || rng.usize(..4) == 0 {
        return pick(rng, &["a", "longerName", "2.5", "pre(v0)", "pre(v1)"]).to_owned();
    }
    let [left, right] = [(); 2].map(|()| expression(rng, depth - 1));
    match rng.usize(..4) {
        0 => format!("max({left}, {right})"),
        1 => format!("(a > 0 ? {left} : {right})"),
        _ => format!("({left} {} {right})", pick(rng, &["+", "-", "*"])),
    }
}

#[test]
fn dataflow_has_no_flaws() {
    for seed in seeds() {
        let rng = &mut Rng::with_seed(seed);
        let equations: String = (0..3).map(|index| format!("v{index} = {}\n", expression(rng, 3))).collect();
        let head = "scchart Flow { input float a, longerName\noutput float v0, v1, v2";
        let diagram = picture(&compile(&format!("{head}\ndataflow {{ {equations} }} }}")));
        assert!(diagram.states[0].regions[0].wiring.wires.len() >= 3, "seed {seed}");
    }
}

#[test]
fn two_hundred_states_have_no_flaws() {
    for text in [nested(&mut Rng::with_seed(1), 200), flat(&mut Rng::with_seed(1), 200, 1, 3)] {
        let program = compile(&text);
        let diagram = picture(&program);
        assert_eq!((diagram.states.len(), lines(&diagram)), (201, program.outline.transitions.len()));
    }
}

#[test]
fn many_loops_on_one_state_have_no_flaws() {
    for loops in 0..8 {
        check_views(
            &compile(&flat(&mut Rng::with_seed(loops), 2, loops as usize, 0)),
            &mut Rng::with_seed(loops),
            loops,
        );
    }
}

#[test]
fn a_long_chain_is_folded_into_rows() {
    let diagram = picture(&compile(&flat(&mut Rng::with_seed(0), 60, 0, 0)));
    assert!((0.5..4.0).contains(&(diagram.width / diagram.height)), "{} by {}", diagram.width, diagram.height);
}

#[test]
fn a_tangled_region_lists_its_transitions() {
    let program = compile(&flat(&mut Rng::with_seed(0), 100, 6, 100));
    let diagram = picture(&program);
    assert_eq!((diagram.transitions.len(), lines(&diagram)), (700, 0));
    let words: Vec<&str> = diagram.transitions[0].texts.iter().map(|text| text.content.as_str()).collect();
    assert!(words.join(" ").starts_with("1: ") && words.join(" ").ends_with("go to S1"), "{words:?}");
}

#[test]
fn a_huge_chart_is_refused_until_it_is_collapsed() {
    let text =
        format!("scchart Huge {{ initial state All {{ region for i : 1 to {MOST_ELEMENTS} {{ initial state S }} }} }}");
    let program = compile(&text);
    assert!(matches!(draw(&program, &DrawOptions::default()), Err(DrawError::TooLarge(20_002))));
    let options = DrawOptions { collapsed: [StateId(1)].into(), ..DrawOptions::default() };
    assert_eq!(checked(&program, &options, "huge").states.len(), 2);
}
