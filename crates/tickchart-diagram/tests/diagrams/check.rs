//! The geometric check must find each kind of flaw.

use tickchart_diagram::{Diagram, Point};

use crate::{example, picture};

#[track_caller]
fn assert_finds(chart: &str, flaw: &str, spoil: impl Fn(&mut Diagram)) {
    let mut diagram = picture(&example(chart));
    spoil(&mut diagram);
    let flaws = diagram.flaws();
    assert!(flaws.iter().any(|found| found.contains(flaw)), "{flaws:?}");
}

#[test]
fn it_finds_overlaps() {
    assert_finds("door.sctx", r#"state "Opening" overlaps state "Closed""#, |it| {
        it.states[2].bounds = it.states[1].bounds
    });
    assert_finds("door.sctx", "transition 2 overlaps the label of transition 1", |it| {
        it.transitions[2].label = it.transitions[1].label;
    });
    assert_finds("door.sctx", r#"transition 1 overlaps state "Open""#, |it| {
        it.transitions[1].label = Some(it.states[3].bounds)
    });
    assert_finds("door.sctx", "overlaps the text", |it| it.states[2].texts[1].bounds = it.states[2].texts[0].bounds);
    assert_finds("rolling_ball.sctx", "an operator overlaps an operator", |it| {
        let operators = &mut it.states[0].regions[0].wiring.operators;
        operators[0].bounds = operators[1].bounds;
    });
}

#[test]
fn it_finds_children_outside_their_parents() {
    assert_finds("door.sctx", r#"state "Closed" is outside a region of "Door""#, |it| it.states[1].bounds.x = 0.0);
    assert_finds("door.sctx", r#"the text "Closed" is outside state "Closed""#, |it| {
        it.states[1].texts[0].bounds.y -= 99.0
    });
    assert_finds("door.sctx", r#"a region of "Door" is outside"#, |it| it.states[0].regions[0].bounds.width += 9.0);
    assert_finds("door.sctx", "is outside the page", |it| it.height -= 9.0);
    assert_finds("door.sctx", "is outside the regions of", |it| it.transitions[1].label.as_mut().unwrap().y = 5.0);
}

#[test]
fn it_finds_stray_lines() {
    assert_finds("door.sctx", r#"transition 1 misses state "Closed""#, |it| {
        it.transitions[1].points[0] = Point::default()
    });
    assert_finds("door.sctx", r#"transition 1 runs through state "Open""#, |it| {
        it.transitions[1].points.insert(1, it.states[3].bounds.centre());
    });
    assert_finds("door.sctx", "transition 1 runs aslant", |it| it.transitions[1].points[0].x += 3.0);
    assert_finds("door.sctx", "shares an end", |it| it.transitions[1].points[0] = it.transitions[0].points[0]);
    assert_finds("door.sctx", "is not at its line", |it| it.transitions[1].label = it.transitions[3].label);
    assert_finds("rolling_ball.sctx", "loose end", |it| it.states[0].regions[0].wiring.wires[0][0] = Point::default());
}
