//! Whatever a host can do is either searched or named in the verdict.

use tickchart::{Chart, LoadOptions};
use tickchart_trace::{Player, Tick};
use tickchart_verify::{Counterexample, Finding, Text, Verdict};

/// Checks an invariant at a delta time of 1. A counterexample must pass as a test of the chart.
fn check(name: &str, source: &str, invariant: &str, sends: u32, ranges: &[&str]) -> Finding {
    let chart = Chart::load_memory(name, source, &LoadOptions::default()).unwrap();
    let mut verifier = crate::verifier_of(&chart, |it| (it.delta_time, it.sends_per_tick) = (1.0, sends)).0;
    ranges.iter().for_each(|range| verifier.assume_range(&Text::new("range", range)).unwrap());
    let property = verifier.invariant(&Text::new("test", invariant)).unwrap();
    let finding = verifier.check(&property, &mut |_| {});
    if let Verdict::Fails(run) = &finding.verdict {
        let mut player = Player::new(chart, 1.0).unwrap();
        for line in &run.ticks {
            let difference = player.step_and_compare(&Tick::from_json(line), name.as_ref()).unwrap().1;
            assert!(difference.is_none(), "{difference:?}");
        }
    }
    finding
}

fn avoids_bad(source: &str, sends: u32) -> Finding {
    check("test.sctx", source, "!entered(Bad)", sends, &[])
}

#[track_caller]
fn run(finding: Finding) -> Counterexample {
    match finding.verdict {
        Verdict::Fails(run) => run,
        other => panic!("{other:?}"),
    }
}

/// What a proof takes for granted.
#[track_caller]
fn proof(finding: Finding) -> String {
    assert!(matches!(finding.verdict, Verdict::Holds), "{finding:?}");
    finding.conditions.join("; ")
}

#[test]
fn start_enters_the_states_with_no_time() {
    let source =
        "scchart C { float step  entry do step = deltaT  initial state A  if step < 0.5 go to Bad  state Bad }";
    assert_eq!(run(avoids_bad(source, 1)).ticks[0]["start"], true);
}

#[test]
fn a_signal_in_the_entering_reaction_is_set_and_an_early_send_comes_after_it() {
    let set = "scchart C { input signal s  initial state A  immediate if s go to Bad  immediate go to B  state B  state Bad }";
    let ticks = run(avoids_bad(set, 1)).ticks;
    assert!(ticks.len() == 1 && ticks[0]["set"]["s"] == true, "{ticks:?}");

    for signal in ["input signal s", "@Queued input signal s", "input output signal s", "input signal int s combine +"]
    {
        let sent =
            format!("scchart C {{ {signal}  initial state A  if s && timeInState() == 0 go to Bad  state Bad }}");
        let ticks = run(avoids_bad(&sent, 1)).ticks;
        assert!(ticks.len() == 1 && ticks[0]["send"].is_array(), "{ticks:?}");

        // One signal cannot be present in both reactions.
        let both = format!(
            "scchart C {{ {signal}  initial state A  immediate if s go to B  state B  if s go to Bad  state Bad }}"
        );
        assert_eq!(run(avoids_bad(&both, 1)).ticks.len(), 2, "{signal}");
    }
}

#[test]
fn repeated_sends_are_named_or_searched() {
    let source = "scchart C { input signal kill, other  initial state Wait  if after(1) go to A
                  state A  if kill go to B  state B  if timeInState() == 0 go to Bad  state Bad }";
    assert!(proof(avoids_bad(source, 1)).contains("at most 1 send of each signal in a tick"));
    let ticks = run(avoids_bad(source, 2)).ticks;
    assert!(ticks.last().unwrap()["send"].as_array().unwrap().len() >= 2, "{ticks:?}");

    let latest = source.replace("input signal", "@Latest input signal");
    assert!(!proof(avoids_bad(&latest, 2)).contains("send"));
}

#[test]
fn a_further_reaction_has_no_queued_signal_and_counts_as_part_of_its_tick() {
    let source = "scchart C { input signal s  @Queued 2 input signal q  output signal o  initial state Wait  if after(1) go to A
                  state A  if s do o go to B  state B  if q && timeInState() == 0 go to Bad  go to D  state D  state Bad }";
    proof(avoids_bad(source, 2));
    proof(check("test.sctx", source, "entered(B) <-> o", 2, &[]));
    proof(check("test.sctx", source, "!(o && in(D))", 1, &[]));
    run(check("test.sctx", source, "!(o && in(D))", 2, &[]));
}

#[test]
fn a_payload_can_be_set_without_its_signal() {
    let source =
        "scchart C { input signal hit(int damage)  initial state A  if hit go to B  if hit.damage == 3 go to Bad
                  state B  state Bad }";
    let ticks = run(avoids_bad(source, 1)).ticks;
    assert_eq!(ticks.last().unwrap()["set"]["hit.damage"], 3);
    run(check("test.sctx", source, "!entered(Bad)", 1, &["hit=1..3"]));
    proof(check("test.sctx", source, "!entered(Bad)", 1, &["hit=1..2"]));
    // Until the game gives a value, there is the 0 that it starts with.
    run(check("test.sctx", source, "hit.damage > 0", 1, &["hit=1..2"]));
    proof(check("test.sctx", source, "hit -> hit.damage > 0", 1, &["hit=1..2"]));
}

#[test]
fn a_large_value_is_infinite_in_single_precision() {
    let source = "scchart C { input float x  initial state A  if x / 4 > 1.0e38 go to Bad  state Bad }";
    assert_eq!(run(avoids_bad(&format!("@SinglePrecision {source}"), 1)).ticks[1]["set"]["x"], 1e39);
    let finite = "scchart C { input float x  initial state A  if x != x go to Bad  state Bad }";
    assert!(proof(avoids_bad(finite, 1)).contains("no NaN or infinity from the game"));
}

#[test]
fn each_way_for_an_int_to_get_into_an_enum_is_named() {
    for (declaration, value, name) in [
        ("input Mood m", "m", "m"),
        ("input signal Mood m", "val(m)", "m_val"),
        ("@Queued input signal m(Mood to_be)", "m.to_be", "m.to_be"),
        ("extern Mood ask()", "ask()", "ask"),
    ] {
        let source = format!(
            "scchart C {{ enum Mood {{ Glad, Sad }}  {declaration}  Mood now  during do now = {value}
             initial state A  if now != Mood.Glad && now != Mood.Sad go to Bad  state Bad }}"
        );
        assert!(proof(avoids_bad(&source, 1)).contains(&format!("only its enum's values in `{name}`")), "{source}");
        run(check("test.sctx", &source, "!entered(Bad)", 1, &[&format!("{name}=0..2")]));
    }
}

#[test]
fn every_proof_names_what_the_game_must_leave_alone() {
    let source = "scchart C { @Param input int most = 3  initial state A  if most > 5 go to Bad  state Bad }";
    let conditions = "the default of `most`; the same load options; no force, stop, reload or loaded save";
    assert_eq!(proof(avoids_bad(source, 1)), conditions);
}

#[test]
fn long_clocks_are_those_of_the_runtime() {
    let body = "scchart C { clock t  initial state A  if t >= 60 go to B  state B  if t < 60 go to Bad  state Bad }";
    for head in ["@IntegerClockType", "@IntegerClockType @TimeUnit us", "@SinglePrecision"] {
        proof(avoids_bad(&format!("{head} {body}"), 1));
        run(avoids_bad(&format!("{head} {}", body.replace("t < 60", "t > 70")), 1));
    }
    let stops = "@IntegerClockType @TimeUnit us scchart C { output clock t }";
    let ticks = run(check("test.sctx", stops, "t < 2147483647", 1, &[])).ticks;
    assert_eq!((ticks.len(), &ticks[2148]["expect"]["faults"][0]), (2149, &"clock_overflow".into()));
}

#[test]
fn early_and_repeated_events_of_the_other_formats_replay() {
    let source = "behavior A\nbegin\n  sequence\n    wave\n    wave\n    stack \"Bad\"\nend\n\
                  behavior Bad\nbegin\n  sequence\n    idle 9\nend\n";
    let lengths = [1, 2].map(|sends| run(check("test.behavior", source, "!in(Bad)", sends, &[])).ticks.len());
    assert_eq!(lengths, [2, 1]);
}

#[test]
fn another_end_is_a_goal_only_if_it_is_named() {
    let source = "scchart C { input signal win, lose  initial state Play  if win go to Won  if lose go to Lost
                  final state Won  final state Lost }";
    let chart = Chart::load_memory("test.sctx", source, &LoadOptions::default()).unwrap();
    for (goals, holds) in [(&["Won"][..], false), (&["Won", "Lost"], true), (&["finished()"], true), (&[], true)] {
        let mut verifier = crate::verifier_of(&chart, |_| {}).0;
        let texts: Vec<_> = goals.iter().map(|goal| Text::new("goal", goal)).collect();
        let property = verifier.no_soft_lock(&texts).unwrap().unwrap();
        let finding = verifier.check(&property, &mut |_| {});
        if holds { drop(proof(finding)) } else { drop(run(finding)) }
    }
}
