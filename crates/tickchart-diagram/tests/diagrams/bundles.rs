use tickchart_diagram::{Arrow, Diagram, Direction, DrawOptions, Rect};

use crate::{checked, compile, picture};

/// A binary tree, in which each state has a way back to the root and one on to the end.
fn decoder(states: usize, ending: &str) -> String {
    let state = |n: usize| {
        let children = [("dot", 2 * n), ("dash", 2 * n + 1)].into_iter().filter(|(_, child)| *child <= states);
        let children: String = children.map(|(signal, child)| format!("if {signal} go to S{child}\n")).collect();
        let ending = if n.is_multiple_of(2) { ending } else { "" };
        let back = if n > 1 { format!("if pause do letter = {n} go to S1 {ending}") } else { String::new() };
        format!("state S{n} {{ initial state Inner }} {children} {back} if off go to End\n")
    };
    let states: String = (1..=states).map(state).collect();
    format!("scchart Decoder {{ input signal dot, dash, pause, off\noutput int letter\ninitial {states} state End }}")
}

fn arrows_to<'a>(diagram: &'a Diagram, name: &str) -> Vec<&'a Arrow> {
    diagram.transitions.iter().filter(|arrow| diagram.state(arrow.target).unwrap().name == name).collect()
}

fn heads(arrows: &[&Arrow]) -> usize {
    let mut heads: Vec<String> = arrows.iter().map(|arrow| format!("{:?}", arrow.points.last())).collect();
    heads.sort();
    heads.dedup();
    heads.len()
}

/// How far apart they are along the flow.
fn gap(a: Rect, b: Rect, direction: Direction) -> f64 {
    match direction {
        Direction::Down => (a.y - b.bottom()).max(b.y - a.bottom()),
        _ => (a.x - b.right()).max(b.x - a.right()),
    }
}

#[test]
fn many_lines_to_one_target_share_a_trunk_and_keep_their_labels_at_their_sources() {
    let program = compile(&decoder(15, ""));
    for direction in [Direction::Right, Direction::Down] {
        let diagram = checked(&program, &DrawOptions { direction, ..DrawOptions::default() }, "decoder");
        for (target, count) in [("S1", 14), ("End", 15)] {
            let arrows = arrows_to(&diagram, target);
            assert_eq!((arrows.len(), heads(&arrows)), (count, 1));
            for arrow in arrows {
                let distance = gap(arrow.label.unwrap(), diagram.state(arrow.source).unwrap().bounds, direction);
                assert!(arrow.is_bundled && distance < 200.0, "{distance} {arrow:?}");
            }
        }
        assert_eq!(diagram.svg().matches("data-transition").count(), program.outline.transitions.len());
    }
}

#[test]
fn a_few_lines_stay_apart() {
    let diagram = picture(&compile(&decoder(4, "")));
    assert_eq!(heads(&arrows_to(&diagram, "S1")), 3);
}

#[test]
fn lines_with_other_marks_have_another_trunk() {
    for ending in ["history", "deferred"] {
        assert_eq!(heads(&arrows_to(&picture(&compile(&decoder(9, ending))), "S1")), 2);
    }
}

#[test]
fn the_check_allows_a_shared_head_only_in_a_bundle() {
    let mut diagram = picture(&compile(&decoder(5, "")));
    diagram.transitions.iter_mut().for_each(|arrow| arrow.is_bundled = false);
    assert!(diagram.flaws().iter().any(|flaw| flaw.contains("shares an end")));
}
