use fastrand::Rng;
use tickchart::Program;
use tickchart_diagram::{Diagram, Direction, DrawOptions, draw, redraw};

use crate::charts::{flat, nested};
use crate::edits::{Movement, edit};
use crate::generated::{across_levels, seeds};
use crate::{compile, example, examples, flawless, picture, state};

/// It has passed the geometric check, and drawing it again changes nothing.
#[track_caller]
fn after(previous: &Diagram, program: &Program, name: &str) -> Diagram {
    let diagram = flawless(redraw(program, &DrawOptions::default(), previous).unwrap(), name);
    assert!(redraw(program, &DrawOptions::default(), &diagram).unwrap().svg() == diagram.svg(), "{name}");
    diagram
}

#[test]
fn an_unchanged_chart_gives_the_same_picture() {
    for name in examples() {
        let (program, first) = (example(&name), picture(&example(&name)));
        assert!(after(&first, &program, &name) == first, "{name}");
    }
}

#[test]
fn edits_move_the_states_less_with_the_previous_picture() {
    let (mut without, mut with, rng) = (Movement::default(), Movement::default(), &mut Rng::with_seed(0));
    for name in examples() {
        let program = example(&name);
        let first = picture(&program);
        for _ in 0..8 {
            let mut edited = program.clone();
            edit(&mut edited, rng);
            without.add(&first, &draw(&edited, &DrawOptions::default()).unwrap());
            with.add(&first, &after(&first, &edited, &name));
        }
    }
    assert!(with.mean_pixels() < without.mean_pixels() / 2.0, "{with:?} {without:?}");
    assert!(with.flipped_percent() < without.flipped_percent() / 4.0, "{with:?} {without:?}");
}

#[test]
fn many_edits_leave_a_sound_picture_of_the_usual_size() {
    let mut growth = Vec::new();
    for seed in seeds().step_by(2) {
        let (rng, size) = (&mut Rng::with_seed(seed), 2 + seed as usize % 11);
        let mut program = match seed % 3 {
            0 => compile(&flat(rng, size, 1, 3)),
            1 => compile(&nested(rng, size)),
            _ => across_levels(rng, size),
        };
        let mut diagram = picture(&program);
        for step in 0..20 {
            edit(&mut program, rng);
            diagram = after(&diagram, &program, &format!("seed {seed} after edit {step}"));
        }
        assert!(diagram.transitions.iter().all(|arrow| !arrow.points.is_empty()), "seed {seed}");
        let fresh = picture(&program);
        growth.push(diagram.width * diagram.height / (fresh.width * fresh.height));
    }
    assert!(growth.iter().sum::<f64>() < 1.3 * growth.len() as f64, "{growth:?}");
}

const GUARD: &str = "scchart Guard { input bool seen, lost, hurt
    initial state Idle if seen go to Chase if hurt go to Flee
    state Chase if lost go to Idle
    state Flee if lost go to Idle }";

/// Whether `first` lies wholly to the left of `second`, and whether wholly above.
fn order(diagram: &Diagram, program: &Program, first: &str, second: &str) -> [bool; 2] {
    let [a, b] = [first, second].map(|name| diagram.state(state(program, name)).unwrap().bounds);
    [a.right() <= b.x, a.bottom() <= b.y]
}

#[test]
fn a_state_keeps_its_place_through_a_rename_a_wrap_and_a_new_order_in_the_text() {
    let program = compile(GUARD);
    let first = picture(&program);
    let places = |diagram: &Diagram, program: &Program, chase: &str| {
        [(chase, "Flee"), ("Flee", chase)].map(|(a, b)| order(diagram, program, a, b))
    };
    for (name, head, declaration) in [
        ("Chase", "", "state Chase"),
        ("Hunt", "", r#"@Was "Chase" state Hunt"#),
        ("Alert", "", "state Alert { initial state Chase }"),
        ("Hunt", r#"@Was "Guard""#, r#"@Was "Chase" state Hunt"#),
    ] {
        let chart = if head.is_empty() { "Guard" } else { "Sentry" };
        let edited = compile(&format!(
            "{head} scchart {chart} {{ input bool seen, lost, hurt
            initial state Idle if hurt go to Flee if seen go to {name}
            state Flee if lost go to Idle
            {declaration} if lost go to Idle }}"
        ));
        let expected = places(&first, &program, "Chase");
        assert_ne!(places(&picture(&edited), &edited, name), expected, "{declaration}");
        assert_eq!(places(&after(&first, &edited, name), &edited, name), expected, "{declaration}");
    }
}

#[test]
fn another_direction_starts_afresh() {
    let program = compile(GUARD);
    for direction in [Direction::Right, Direction::Down] {
        let options = DrawOptions { direction, ..DrawOptions::default() };
        assert!(redraw(&program, &options, &picture(&program)).unwrap() == draw(&program, &options).unwrap());
    }
}

#[test]
fn the_picture_of_another_chart_does_no_harm() {
    examples().iter().fold(Diagram::default(), |previous, name| after(&previous, &example(name), name));
}
