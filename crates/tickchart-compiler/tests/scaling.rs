//! Code grows about in step with the number of regions, whatever their transitions lead to.

#![allow(clippy::panic, reason = "helpers of tests")]

use tickchart_compiler::{NoImports, Options, compile};
use tickchart_program::{Program, Stmt, Wanted};

fn compiled(name: &str, text: &str) -> Program {
    let compilation = compile(name, text.as_bytes(), &Options::default(), &mut NoImports);
    compilation.program.unwrap_or_else(|| panic!("{:?}", compilation.diagnostics.first()))
}

/// The statements that an executor is given when the host hears of everything.
fn statements(program: &Program) -> usize {
    let mut count = 0;
    for routine in program.optimised_routines(&Wanted { marks: &|_| true, emissions: true }) {
        Stmt::visit_all(&routine, &mut |_| count += 1);
    }
    count
}

/// `chart` makes a chart of so many regions.
#[track_caller]
fn assert_scales(name: &str, chart: impl Fn(usize) -> String) {
    let [few, many] = [100, 400].map(|regions| statements(&compiled(name, &chart(regions))));
    assert!(many < 5 * few, "four times the regions took {few} and then {many} statements:\n{}", chart(2));
    // This would be refused if the compiler's work or the longest path grew with the square of the regions.
    compiled(name, &chart(2100));
}

/// `pattern` for each number below `count`, with that in place of `{n}`, and the next in place of `{next}`.
fn numbered(pattern: &str, count: usize) -> String {
    (0..count)
        .map(|n| pattern.replace("{n}", &n.to_string()).replace("{next}", &((n + 1) % count).to_string()))
        .collect()
}

/// Each region goes from its `b` to `target` on `event`.
fn regions(event: &str, target: &str, count: usize) -> String {
    let first = "<state id='a{n}'><transition event='e' target='b{n}'/></state>";
    let second = format!("<state id='b{{n}}'><transition event='{event}' target='{target}'/></state>");
    numbered(&format!("<state id='r{{n}}' initial='a{{n}}'>{first}{second}</state>"), count)
}

/// The ways out of the parallel state, back into it, and across to another region.
const TARGETS: [&str; 3] = ["z", "p", "b{next}"];

#[test]
fn scxml_regions_that_each_leave_their_parallel_state() {
    for (event, target) in TARGETS.map(|target| ("out", target)).into_iter().chain([("out{n}", "z")]) {
        assert_scales("wide.scxml", |count| {
            format!("<scxml><parallel id='p'>{}</parallel><state id='z'/></scxml>", regions(event, target, count))
        });
    }
}

#[test]
fn scxml_events_that_each_reach_two_regions_of_many() {
    assert_scales("wide.scxml", |count| {
        let regions = numbered("<state id='r{n}'><transition event='e{n} e{next}'><log/></transition></state>", count);
        format!("<scxml><parallel id='p'>{regions}</parallel></scxml>")
    });
}

#[test]
fn scxml_states_that_each_resume_their_history() {
    assert_scales("wide.scxml", |count| {
        let states = numbered("<state id='s{n}'><transition event='back' target='h'/></state>", count);
        format!("<scxml><state id='p'><history id='h'><transition target='s0'/></history>{states}</state></scxml>")
    });
}

#[test]
fn statechart_xml_regions_that_each_leave_their_parallel_state() {
    for target in TARGETS {
        assert_scales("wide.scmx", |count| {
            let regions = regions("out", target, count);
            format!("<state id='top' initial='p'><parallel id='p'>{regions}</parallel><state id='z'/></state>")
        });
    }
}
