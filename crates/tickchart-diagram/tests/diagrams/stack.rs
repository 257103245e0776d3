//! The deepest and widest charts, drawn with the stack that a browser gives. An overflow ends the test program.

use std::thread;

use tickchart_diagram::{Diagram, DrawOptions, redraw};

use crate::compile;

/// What the docs give as the most states and transitions, together, of a region with lines.
const MOST: usize = 2000;

fn drawn(body: &str) -> Diagram {
    drawn_after(Diagram::default(), body)
}

fn drawn_after(previous: Diagram, body: &str) -> Diagram {
    let program = compile(&format!("scchart Large {{ input bool near\n{body} }}"));
    let work = move || {
        let diagram = redraw(&program, &DrawOptions::default(), &previous).unwrap();
        assert!(diagram.svg().contains("data-state"));
        diagram
    };
    thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap().join().unwrap()
}

fn lines(diagram: &Diagram) -> usize {
    diagram.transitions.iter().filter(|arrow| !arrow.points.is_empty()).count()
}

fn repeat(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn chain(states: usize) -> String {
    format!("initial {}state S{}", repeat(states - 1, |n| format!("state S{n} if near go to S{}\n", n + 1)), states - 1)
}

#[test]
fn states_nested_to_the_limit() {
    let diagram = drawn(&format!("{}{}", "initial state S { ".repeat(1023), "}".repeat(1023)));
    assert_eq!(diagram.states.len(), 1024);
}

#[test]
fn the_longest_chain_with_lines() {
    let diagram = drawn(&chain(MOST / 2));
    assert_eq!(lines(&diagram), MOST / 2 - 1);
    assert_eq!(lines(&drawn_after(diagram, &chain(MOST / 2 - 1))), MOST / 2 - 2);
}

#[test]
fn longer_chains_list_their_transitions() {
    for states in [MOST / 2 + 1, 10_000] {
        let diagram = drawn(&chain(states));
        assert_eq!((diagram.transitions.len(), lines(&diagram)), (states - 1, 0));
    }
}

#[test]
fn the_widest_fan() {
    let leaves = MOST / 2 - 1;
    let transitions = repeat(leaves, |n| format!("if near go to S{n}\n"));
    let diagram = drawn(&format!("initial state Hub {transitions}{}", repeat(leaves, |n| format!("state S{n}\n"))));
    assert_eq!(lines(&diagram), leaves);
}

#[test]
fn the_most_transitions_between_two_states() {
    let diagram = drawn(&format!("initial state A {} state B", "if near go to B\n".repeat(MOST - 2)));
    assert_eq!(lines(&diagram), MOST - 2);
}

#[test]
fn the_longest_equations() {
    // Each operator brings a box and a wire. The two variables bring two boxes and one more wire.
    let most_operators = (MOST - 3) / 2;
    for (operators, wires) in [(most_operators, most_operators + 1), (2047, 0)] {
        let diagram = drawn(&format!("output bool out dataflow {{ out = {}near }}", "!".repeat(operators)));
        assert_eq!(diagram.states[0].regions[0].wiring.wires.len(), wires);
    }
}
