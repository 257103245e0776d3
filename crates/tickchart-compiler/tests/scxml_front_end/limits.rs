//! Large and awkward charts compile, or are refused with a reason.

use tickchart_compiler::limits;

use crate::{compiled, rendered};

fn repeated(count: usize, each: impl Fn(usize) -> String) -> String {
    (0..count).map(each).collect()
}

fn outcome(body: &str) -> Result<usize, String> {
    let compilation = compiled(&format!("<scxml>{body}</scxml>"));
    let states = compilation.program.as_ref().map(|program| program.outline.states.len() - 1);
    states.ok_or_else(|| rendered(&compilation).lines().next().unwrap_or_default().to_owned())
}

fn assert_refused(body: &str, reason: &str) {
    let outcome = outcome(body);
    assert!(outcome.as_ref().is_err_and(|it| it.contains("error[limit]") && it.contains(reason)), "{outcome:?}");
}

#[test]
fn a_long_ring_of_states() {
    let state = |n| format!("<state id='s{n}'><transition event='e{}' target='s{}'/></state>", n % 50, (n + 1) % 5000);
    assert_eq!(outcome(&repeated(5000, state)), Ok(5000));
}

#[test]
fn deep_nesting() {
    let nested = |tag: &str, depth| {
        let open = |n| format!("<{tag} id='s{n}'><onexit><log/></onexit><transition event='e' target='s0'/>");
        repeated(depth, open) + &format!("</{tag}>").repeat(depth)
    };
    assert_eq!(outcome(&nested("state", 200)), Ok(200));
    assert_eq!(outcome(&nested("parallel", 100)), Ok(100));
    assert_refused(&nested("state", limits::NESTING + 100), "nest deeper");
}

#[test]
fn many_regions_that_react_together() {
    let region = |n| format!("<state><state><transition event='e' target='f{n}'/></state><final id='f{n}'/></state>");
    let join = "<transition event='done.state.P' target='P'/>";
    assert_eq!(outcome(&format!("<parallel id='P'>{join}{}</parallel>", repeated(1000, region))), Ok(3001));
}

#[test]
fn long_chains() {
    let transitions = repeated(2000, |n| format!("<transition event='e' cond='x === {n}' target='A'/>"));
    let branches = repeated(2000, |n| format!("<elseif cond='x === {n}'/><log/>"));
    let entry = format!("<onentry><if cond='{}'>{branches}</if></onentry>", ["x"; 2000].join(" + "));
    let data = "<datamodel><data id='x'/></datamodel>";
    assert_eq!(outcome(&format!("{data}<state id='A'>{entry}{transitions}</state>")), Ok(1));
    assert_refused(&format!("<datamodel><data id='x' expr='{}1'/></datamodel><state/>", "(".repeat(9000)), "operators");
}

#[test]
fn nested_calls_do_not_multiply() {
    let nested = format!("{}x{}", "Math.sign(Math.trunc(~(x || ".repeat(60), ")))".repeat(60));
    let data = format!("<datamodel><data id='x'/><data id='y' expr='{nested}'/></datamodel>");
    assert_eq!(outcome(&format!("{data}<state/>")), Ok(1));
}

#[test]
fn events_times_wildcards_are_bounded() {
    let state = |n| format!("<state id='s{n}'><transition event='e{n}' target='s0'/><transition event='*'/></state>");
    assert_refused(&repeated(7000, state), "too many combinations");
}
