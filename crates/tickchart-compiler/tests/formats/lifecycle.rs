//! Saves, snapshots, reloads, compiled files, getters and state events.

use std::path::Path;

use tickchart::{Backend, Chart, EventKind, Instance, LoadOptions, StateId, Subscription, Unmapped};
use tickchart_trace::{Player, Trace};

const EXAMPLES: [(&str, &str, &str); 3] = [
    ("diver.scmx", include_str!("../../../../examples/diver.scmx"), include_str!("../../../../examples/diver.jsonl")),
    ("bulb.fsm", BULB, include_str!("../../../../examples/stair_light.jsonl")),
    ("miner.behavior", MINER, include_str!("../../../../examples/miner.jsonl")),
];
const BULB: &str = include_str!("../../../../examples/stair_light.fsm");
const MINER: &str = include_str!("../../../../examples/miner.behavior");

fn player(name: &str, source: &str, backend: Backend) -> Player {
    let mut options = LoadOptions::default();
    options.backend = backend;
    Player::new(Chart::load_memory(name, source, &options).unwrap(), 1.0).unwrap()
}

/// Goes on with a run, which [`Player::replay`] would start again.
#[track_caller]
fn play(player: &mut Player, lines: &str) {
    let path = Path::new("trace.jsonl");
    for tick in Trace::read(path, lines.as_bytes()).unwrap() {
        let difference = player.step_and_compare(&tick.unwrap(), path).unwrap().1;
        assert_eq!(difference.map(|error| error.to_string()), None, "in {lines}");
    }
}

/// Each example passes its trace although `disturb`, which gets its name and text, runs before every tick.
fn survives(disturb: impl Fn(&mut Chart, Instance, &str, &str)) {
    for (name, source, trace) in EXAMPLES {
        for backend in [Backend::Scalar, Backend::Lanes] {
            let mut player = player(name, source, backend);
            for line in trace.lines() {
                let instance = player.instance();
                disturb(player.chart_mut(), instance, name, source);
                play(&mut player, line);
            }
        }
    }
}

#[test]
fn a_save_holds_everything() {
    survives(|chart, instance, _, _| {
        let save = chart.save(instance).unwrap();
        chart.reset(instance).unwrap();
        assert_eq!(chart.load_save(instance, &save).unwrap(), []);
    });
}

#[test]
fn a_snapshot_and_a_checkpoint_hold_everything() {
    survives(|chart, instance, _, _| {
        let snapshot = chart.snapshot_instance(instance).unwrap();
        chart.reset(instance).unwrap();
        chart.restore_instance(instance, &snapshot).unwrap();
        let checkpoint = chart.checkpoint().unwrap();
        chart.tick_all(9.0).unwrap();
        chart.restore(&checkpoint).unwrap();
    });
}

#[test]
fn reloading_the_source_or_its_compiled_file_changes_nothing() {
    survives(|chart, _, name, source| assert_eq!(chart.reload_memory(name, source).unwrap(), []));
    survives(|chart, _, _, _| {
        let bytes = chart.program().to_bytes();
        assert_eq!(chart.reload_memory("built.tick", bytes).unwrap(), []);
    });
}

/// An example after the first ticks of its trace, reloaded with each first text replaced by the second.
fn edited(example: usize, ticks: usize, edits: &[(&str, &str)]) -> (Player, Vec<Unmapped>) {
    let (name, source, trace) = EXAMPLES[example];
    let mut player = player(name, source, Backend::Lanes);
    trace.lines().take(ticks).for_each(|line| play(&mut player, line));
    let source = edits.iter().fold(source.to_owned(), |source, (old, new)| {
        assert!(source.contains(old), "{old}");
        source.replace(old, new)
    });
    let unmapped = player.chart_mut().reload_memory(name, source).unwrap();
    (player, unmapped)
}

#[test]
fn a_region_whose_state_is_gone_starts_again_and_the_other_goes_on() {
    let (mut player, unmapped) = edited(0, 3, &[("Paddling", "Crawling")]);
    assert_eq!(unmapped, [Unmapped::State("Diver.Underwater.Body.Paddling".to_owned())]);
    play(&mut player, r#"{"expect": {"active": ["Drifting", "Shining"]}}"#);
}

#[test]
fn a_table_remembers_its_stack_by_name() {
    let (mut player, unmapped) = edited(1, 5, &[("[STATE_2]", "[STATE_7]")]);
    assert_eq!(unmapped, []);
    play(&mut player, r#"{"set": {"VOLTS": 230}, "expect": {"active": ["FADING"]}}"#);

    let (mut player, _) = edited(1, 5, &[("FADING", "DIMMING")]);
    play(&mut player, r#"{"set": {"VOLTS": 230}, "expect": {"active": ["OFF"]}}"#);
}

#[test]
fn a_covered_script_keeps_its_place_when_statements_are_added_before_it() {
    let (mut player, unmapped) =
        edited(2, 7, &[("    do forever", "    stretch\n    do forever"), ("idle 1", "idle 2")]);
    assert_eq!(unmapped, []);
    let trace = r#"{"set": {"tremor": 0}, "expect": {"active": ["Shelter"]}}
        {"expect": {"active": ["Work"], "calls": [{"name": "log", "args": ["all clear after", 3]}]}}
        {"expect": {"calls": [{"name": "walk", "args": ["cart"]}]}}"#;
    play(&mut player, trace);
}

#[test]
fn a_script_whose_place_is_gone_starts_its_sequence_again() {
    let (mut player, _) = edited(2, 4, &[("walk \"cart\"", "haul")]);
    play(
        &mut player,
        r#"{"send": ["done"], "expect": {"values": {"loads": 0}, "calls": [{"name": "walk", "args": ["seam"]}]}}"#,
    );
}

#[test]
fn the_first_behavior_takes_the_turn_of_a_covered_one_that_is_gone() {
    let (mut player, _) = edited(2, 7, &[("behavior Work", "behavior Toil")]);
    play(&mut player, r#"{"set": {"tremor": 0}, "expect": {"active": ["Toil"]}}"#);
    play(&mut player, r#"{"expect": {"calls": [{"name": "walk", "args": ["seam"]}]}}"#);
}

/// The state events of each of the first ticks of an example's trace.
fn state_events(example: usize, ticks: usize) -> Vec<String> {
    let (name, source, trace) = EXAMPLES[example];
    let mut player = player(name, source, Backend::Lanes);
    player.chart_mut().subscribe(Subscription::all()).unwrap();
    let tick = |line| {
        play(&mut player, line);
        let describe = |kind| match kind {
            EventKind::Entered(StateId::ROOT) => None,
            EventKind::Entered(state) => Some(("+", state)),
            EventKind::Exited(state) => Some(("-", state)),
            EventKind::Stayed(state) => Some(("=", state)),
            EventKind::Passed(state) => Some((">", state)),
            _ => None,
        };
        let events = player.chart().events().iter().filter_map(|event| describe(event.kind));
        let words: Vec<_> =
            events.map(|(sign, id)| format!("{sign}{}", player.chart().state(id).unwrap().name)).collect();
        words.join(" ")
    };
    trace.lines().take(ticks).map(tick).collect()
}

#[test]
fn the_game_hears_entries_exits_stays_and_passes() {
    let diver = [
        ">Spawn +Diver +OnDeck",
        "-OnDeck =Diver +Underwater +Body +Drifting +Lamp +Stowed",
        "-Drifting -Stowed =Diver =Underwater =Body =Lamp >Pace +Paddling +Shining",
    ];
    assert_eq!(state_events(0, 3), diver);
    assert_eq!(state_events(1, 6), ["+OFF", "-OFF +ON", "=ON", "-ON +FADING", "-FADING +FLICKER", "-FLICKER +FADING"]);
    let miner = ["+Work", "=Work", "=Work", "=Work", "-Work +Shelter", "=Shelter", "=Shelter", "-Shelter +Work"];
    assert_eq!(state_events(2, 8), miner);
}

#[test]
fn a_game_function_supplies_a_variable_of_a_table() {
    let mut chart = Chart::load_memory("bulb.fsm", BULB, &LoadOptions::default()).unwrap();
    let (pressed, on) = (chart.find_var("PRESSED").unwrap(), chart.find_state("ON").unwrap());
    chart.bind_input(pressed, |call| call.set_result(call.instance().slot() == 1).unwrap()).unwrap();
    let bulbs = [(); 2].map(|()| chart.create().unwrap());
    (0..2).for_each(|_| chart.tick_all(0.0).unwrap());
    assert_eq!(bulbs.map(|bulb| chart.is_active(bulb, on).unwrap()), [false, true]);
}
