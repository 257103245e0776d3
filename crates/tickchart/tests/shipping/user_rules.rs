//! Ways in which statechart tools have hurt their users, each of which must not happen here.

use tickchart::{Chart, Error, EventKind, LoadOptions, Phase, Value};

use crate::scene::on_each;

const TANK: &str = r#"scchart Tank {
  input signal go_on, again
  extern @C "say" say
  initial state Parked { exit do say("off we go") }
  if go_on go to Driving
  state Driving {
    entry do say("driving")
    region Hull {
      initial state Slow
      state Fast { initial state Low state High }
    }
    region Turret {
      initial state Scanning { initial state Left state Right }
    }
  }
  if again go to Driving
}"#;

const FUSE: &str = "scchart Fuse {
  input signal light, cut
  input bool wet
  initial state Cold
  if light go to Burning
  state Burning { clock t }
  if cut abort to Cold
  if t >= 1.0 && wet go to Fizzled
  if t >= 1.0 go to Bang
  if t >= 0.5 && wet go to Fizzled
  state Fizzled
  state Bang
}";

#[test]
fn a_signal_raised_while_entering_reaches_regions_that_enter_later() {
    let source = "scchart T { signal up
      region { initial state A { entry do up } }
      region { initial state B immediate if up go to C state C } }";
    on_each(source, |mut scene| assert_eq!(scene.tick(0.0).active(), "A C"));
}

#[test]
fn forcing_a_deep_state_fills_the_other_regions() {
    on_each(TANK, |mut scene| {
        let events = scene.tick(0.0).force("Driving.Fast.High").events();
        assert_eq!(
            events,
            r#"say()[String("off we go")] -Parked +Driving say()[String("driving")] +Fast +High +Scanning +Left"#
        );
        assert_eq!(scene.tick(0.0).active(), "Driving.Fast.High Driving.Scanning.Left");
    });
}

#[test]
fn an_immediate_transition_out_of_a_compound_leaves_no_child_behind() {
    let source =
        "scchart T { initial state A { initial state A1 immediate go to A2 state A2 } immediate go to B state B }";
    on_each(source, |mut scene| {
        assert_eq!(scene.tick(0.0).active(), "B");
        assert_eq!(scene.events(), "+A +A1 -A1 +A2 -A2 -A +B");
    });
}

#[test]
fn history_follows_moves_between_siblings() {
    let source = "scchart T { input signal next, away
      initial state In { initial state A if next go to B state B if next go to C state C }
      if away abort to Out
      state Out if away go to In history }";
    on_each(source, |mut scene| {
        scene.tick(0.0).send("next", &[]).tick(0.0).force("In.C").send("away", &[]).tick(0.0);
        assert_eq!(scene.send("away", &[]).tick(0.0).active(), "In.C");
    });
}

#[test]
fn a_self_transition_restarts_its_state() {
    on_each(TANK, |mut scene| {
        scene.force("Driving.Fast").tick(2.0).send("again", &[]).tick(1.0);
        assert!(scene.events().contains("-Driving +Driving say()"), "{}", scene.events());
        assert_eq!((scene.active().as_str(), scene.time_in("Driving")), ("Driving.Slow Driving.Scanning.Left", 0.0));
    });
}

#[test]
fn a_send_while_handling_events_only_waits_for_the_next_tick() {
    on_each(FUSE, |mut scene| {
        let light = scene.tick(0.0).chart.find_signal("light").unwrap();
        scene.chart.handle_events(|chart, event| chart.send(event.instance, light, &[]).unwrap());
        assert_eq!(scene.active(), "Cold");
        assert_eq!(scene.tick(0.0).active(), "Burning");
    });
}

#[test]
fn the_order_within_a_tick_is_during_exit_effect_entry() {
    let source = r#"scchart T { extern @C "at" at
      initial state A { during do at(1) exit do at(2) } do at(3) go to B
      state B { entry do at(4) during do at(5) } }"#;
    on_each(source, |mut scene| {
        assert_eq!(scene.tick(0.0).tick(0.0).events(), "at()[Int(1)] at()[Int(2)] -A at()[Int(3)] +B at()[Int(4)]");
    });
}

#[test]
fn a_chain_of_immediate_transitions_takes_no_frames() {
    let source = "scchart T { initial state A immediate go to B state B immediate go to C state C go to D state D }";
    on_each(source, |mut scene| assert_eq!([scene.tick(0.0).active(), scene.tick(0.0).active()], ["C", "D"]));
}

#[test]
fn a_guard_sees_what_a_timer_did_in_another_region() {
    let source = "scchart T { bool rang
      region { initial state Waiting if rang go to Awake state Awake }
      region { initial state Counting { clock t } if t >= 1.0 do rang = true go to Rung state Rung } }";
    on_each(source, |mut scene| assert_eq!(scene.tick(0.0).tick(1.0).active(), "Awake Rung"));
}

#[test]
fn a_cycle_of_immediate_transitions_is_refused_when_loading() {
    let source = "scchart T { initial state Ping immediate go to Pong state Pong immediate go to Ping }";
    let Err(Error::Compile(diagnostics)) = Chart::load_memory("t.sctx", source, &LoadOptions::default()) else {
        panic!()
    };
    assert!(diagnostics.to_string().contains("t.sctx:1:") && diagnostics.to_string().contains("Pong"));
}

#[test]
fn a_payload_reaches_the_guard_the_effect_and_the_entry() {
    let source = "scchart T { input signal int hit output int effect, entered
      initial state A if hit && val(hit) > 2 do effect = val(hit) go to B
      state B { entry do entered = val(hit) } }";
    on_each(source, |mut scene| {
        assert_eq!(scene.tick(0.0).send("hit", &[2.into()]).tick(0.0).active(), "A");
        scene.send("hit", &[7.into()]).tick(0.0);
        assert_eq!([scene.get("effect"), scene.get("entered")], [Value::Int(7); 2]);
    });
}

#[test]
fn the_earliest_timer_wins_and_ties_go_by_written_order() {
    for (wet, times, expected) in
        [(true, [0.5, 0.0], "Fizzled"), (false, [0.5, 0.5], "Bang"), (true, [0.25, 0.75], "Fizzled")]
    {
        on_each(FUSE, |mut scene| {
            assert_eq!(scene.force("Burning").set("wet", wet).tick(times[0]).tick(times[1]).active(), expected)
        });
    }
}

#[test]
fn a_timer_dies_with_its_state() {
    on_each(FUSE, |mut scene| {
        scene.force("Burning").tick(0.75).send("cut", &[]).tick(0.0).send("light", &[]).tick(5.0);
        assert_eq!(scene.tick(0.75).active(), "Burning");
    });
}

#[test]
fn the_host_can_ask_for_the_time_in_a_state() {
    on_each(TANK, |mut scene| {
        scene.tick(9.0).tick(1.0).send("go_on", &[]).tick(0.5).tick(0.25).force("Driving.Fast").tick(2.0);
        assert_eq!(["Parked", "Driving", "Driving.Fast"].map(|state| scene.time_in(state)), [0.0, 2.25, 2.0]);
    });
}

#[test]
fn pause_and_time_scale_are_per_instance() {
    on_each(FUSE, |mut scene| {
        let [paused, slow, normal] = [scene.actor, scene.chart.create().unwrap(), scene.chart.create().unwrap()];
        let [burning, bang] = ["Burning", "Bang"].map(|name| scene.chart.find_state(name).unwrap());
        [paused, slow, normal].into_iter().for_each(|it| scene.chart.force(it, burning).unwrap());
        scene.chart.set_paused(paused, true).unwrap();
        scene.chart.set_time_scale(slow, 0.5).unwrap();
        for expected in [[false, false, true], [false, true, true]] {
            scene.send("cut", &[]).tick(1.0);
            assert_eq!([paused, slow, normal].map(|it| scene.chart.is_active(it, bang).unwrap()), expected);
        }
        assert_eq!(scene.time_in("Burning"), 0.0);
        scene.chart.set_paused(paused, false).unwrap();
        assert_eq!(scene.tick(0.0).active(), "Cold");
    });
}

#[test]
fn starting_keeps_the_signals_sent_at_spawn() {
    on_each(FUSE, |mut scene| {
        let actor = scene.send("light", &[]).actor;
        (0..2).for_each(|_| scene.chart.start(actor).unwrap());
        assert_eq!(scene.active(), "Cold");
        assert_eq!(scene.tick(0.0).events(), "+Cold -Cold +Burning");
    });
}

#[test]
fn stopping_runs_exit_actions_and_destroying_runs_nothing() {
    on_each(TANK, |mut scene| {
        let other = scene.chart.create().unwrap();
        scene.tick(0.0).chart.handle_events(|chart, event| {
            assert_eq!(chart.destroy(other).is_ok(), event.instance != other);
        });
        scene.chart.stop(scene.actor).unwrap();
        assert_eq!(scene.collect().events(), r#"say()[String("off we go")] -Parked"#);
        assert_eq!(scene.send("go_on", &[]).tick(1.0).events(), "");
        assert_eq!((scene.active().as_str(), scene.chart.phase(scene.actor).unwrap()), ("", Phase::Stopped));
    });
}

#[test]
fn setters_do_not_step_and_dead_handles_are_harmless() {
    on_each(FUSE, |mut scene| {
        assert_eq!(scene.force("Burning").tick(0.5).set("wet", true).active(), "Burning");
        let (dead, wet) = (scene.tick(0.0).actor, scene.chart.find_var("wet").unwrap());
        scene.chart.destroy(dead).unwrap();
        scene.actor = scene.chart.create().unwrap();
        assert!(matches!(scene.chart.set(dead, wet, true), Err(Error::InvalidInstance(_))));
        assert_eq!(scene.get("wet"), Value::Bool(false));
        assert!(scene.chart.events().iter().any(|it| it.instance == dead && matches!(it.kind, EventKind::Entered(_))));
    });
}

#[test]
fn a_snapshot_holds_running_timers_and_waiting_signals() {
    on_each(FUSE, |mut scene| {
        let actor = scene.force("Burning").tick(0.75).actor;
        let burning = scene.chart.snapshot_instance(actor).unwrap();
        let about_to_be_cut = scene.send("cut", &[]).chart.snapshot_instance(actor).unwrap();
        for (snapshot, expected) in [(burning, "Bang"), (about_to_be_cut, "Cold")] {
            scene.actor = scene.chart.create().unwrap();
            scene.chart.restore_instance(scene.actor, &snapshot).unwrap();
            assert_eq!((scene.collect().events().as_str(), scene.time_in("Burning")), ("", 0.75));
            assert_eq!(scene.tick(0.25).active(), expected);
        }
    });
}
