//! Large and hostile files, on the small stack of a game's worker thread.

use tickchart_compiler::limits;
use tickchart_program::Program;

use crate::{compiled, rendered};

/// The first error, or `None` if the chart compiles and its program survives being stored.
fn refusal(extension: &'static str, text: String) -> Option<String> {
    let work = move || {
        let compilation = compiled(extension, &text);
        if let Some(program) = &compilation.program {
            assert!(Program::from_bytes(&program.to_bytes()).unwrap() == *program);
        }
        rendered(&compilation).lines().find(|line| line.contains(": error[")).map(str::to_owned)
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(work).unwrap().join().unwrap()
}

#[track_caller]
fn check_refused(extension: &'static str, text: String) {
    let error = refusal(extension, text).unwrap_or_default();
    assert!(error.contains("error[limit]") && !error.contains("cannot be run"), "{error}");
}

#[track_caller]
fn check_limit(extension: &'static str, chart: impl Fn(usize) -> String, limit: usize) {
    assert_eq!(refusal(extension, chart(limit)), None);
    check_refused(extension, chart(limit + 1));
}

fn each(count: usize, part: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|index| part(index, index + 1)).collect()
}

#[test]
fn nested_xml_states() {
    let chart = |n: usize| {
        let leaf = format!("<state id='S{}'><transition event='e' target='S0'/></state>", n - 1);
        each(n - 1, |i, j| format!("<state id='S{i}' initial='S{j}'>\n")) + &leaf + &"</state>".repeat(n - 1)
    };
    check_limit("scmx", chart, limits::NESTING);
    check_refused("scmx", chart(100_000));
}

#[test]
fn pseudo_states_that_fork_and_meet_again_do_not_multiply() {
    let fork = |i, j| {
        format!("<pseudo id='P{i}'><transition cond='a' target='P{j}'/><transition cond='b' target='P{j}'/></pseudo>\n")
    };
    let chart = |n| format!("<state id='R' initial='P0'>{}<state id='P{n}'/></state>", each(n, fork));
    assert_eq!(refusal("scmx", chart(500)), None);
    check_refused("scmx", chart(limits::CHAIN + 1));
}

#[test]
fn nested_statements_and_brackets() {
    let script = |body: String| format!("output integer n behavior B begin sequence {body} end");
    check_limit("behavior", |n| script("if n > 0 then\n".repeat(n - 1) + "idle 1"), limits::NESTING);
    assert_eq!(refusal("behavior", script("do 2 times\n".repeat(300) + "idle 1")), None);
    check_refused("behavior", script("do 2 times\n".repeat(limits::NESTING) + "idle 1"));
    check_limit("behavior", |n| script(format!("set n to n{}", " + n".repeat(n))), limits::CHAIN);
    for opener in ["(", "- ", "not "] {
        check_refused("behavior", script(format!("set n to {}", opener.repeat(100_000))));
    }
    check_refused("behavior", script("begin ".repeat(100_000)));
}

#[test]
fn a_long_sequence_of_waits_that_may_be_skipped() {
    let body = each(3000, |i, _| format!("if x > {i} then walk {i}\n"));
    assert_eq!(refusal("behavior", format!("behavior B begin sequence {body} end")), None);
}

#[test]
fn only_so_many_errors_are_reported() {
    let charts = [
        ("scmx", format!("<state id='S'>\n{}</state>", "<transition target='T'/>\n".repeat(2000))),
        ("fsm", "what\n".repeat(10_000)),
        ("behavior", format!("behavior B begin sequence\n{}end", "set x to 1\n".repeat(10_000))),
    ];
    for (extension, text) in charts {
        assert_eq!(compiled(extension, &text).diagnostics.len(), limits::DIAGNOSTICS, "{extension}");
    }
}
