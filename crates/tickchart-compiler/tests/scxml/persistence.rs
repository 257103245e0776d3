//! Saves, hot reload and forced transitions.

use tickchart::{SaveOptions, Unmapped};

use crate::actor::{Actor, document};

const OVEN: &str = r#"<datamodel><data id="heat" expr="0"/></datamodel>
<state id="Idle"><transition event="resume" target="Back"/><transition event="start" target="Busy"/></state>
<state id="Busy">
  <history id="Back" type="deep"><transition target="Warm"/></history>
  <transition event="pause" target="Idle"/>
  <state id="Warm"><transition event="ready" target="Bake"><assign location="heat" expr="_event.data.heat"/></transition></state>
  <state id="Bake">
    <onentry><send id="timer" event="ring" delay="10s"/><log label="baking"/></onentry>
    <onexit><cancel sendid="timer"/></onexit>
    <transition event="ring" target="Cool"/>
  </state>
  <final id="Cool"/>
  <transition event="done.state.Busy" target="Served"/>
</state>
<final id="Served"/>"#;

/// The oven with states, events and a send id added before the others, which renumbers them all.
fn grown_oven() -> String {
    let extra = r#"<state id="Clean"><onentry><send id="aaa" event="abort" delay="1s"/></onentry>
        <transition event="abort add" target="Warm"/></state>"#;
    OVEN.replace(r#"<state id="Warm">"#, &format!(r#"{extra}<state id="Warm">"#))
        .replace(r#"<state id="Busy">"#, r#"<state id="Busy" initial="Warm">"#)
        .replace("</datamodel>", r#"<data id="timerTone" expr="5"/></datamodel>"#)
}

fn baking() -> Actor {
    let mut actor = Actor::new(OVEN);
    actor.send("start", 0.0).send("ready", 180.0).tick(0.0);
    assert_eq!(actor.after(4.0), "Bake");
    actor
}

/// Each way to carry an instance into another version of its chart.
fn carried(make: impl Fn() -> Actor, text: &str) -> [(Actor, Vec<Unmapped>); 2] {
    let (mut reloaded, mut loaded) = (make(), Actor::new(text));
    let save = reloaded.chart.save(reloaded.instance).unwrap();
    let from_save = loaded.chart.load_save_as(loaded.instance, &save, SaveOptions::LOSSY, |entity| entity).unwrap();
    let from_reload = reloaded.chart.reload_memory("chart.scxml", document(text)).unwrap();
    [(loaded, from_save), (reloaded, from_reload)]
}

#[test]
fn a_timer_keeps_its_time_and_its_event() {
    for (mut actor, unmapped) in carried(baking, &grown_oven()) {
        assert_eq!(unmapped, []);
        assert_eq!([actor.get("heat"), actor.get("timerTone")], ["180", "5"]);
        assert_eq!([actor.after(5.5), actor.after(0.5)], ["Bake", "Served"]);
    }
}

#[test]
fn a_timer_can_still_be_cancelled() {
    for (mut actor, _) in carried(baking, &grown_oven()) {
        actor.send("pause", 0.0).send("resume", 0.0).tick(0.0);
        assert_eq!([actor.after(9.5), actor.after(0.5)], ["Bake", "Served"]);
    }
}

#[test]
fn history_and_waiting_events_are_kept() {
    let paused = || {
        let mut actor = baking();
        actor.send("pause", 0.0).tick(0.0);
        actor.send("resume", 0.0);
        actor
    };
    for (mut actor, _) in carried(paused, &grown_oven()) {
        assert_eq!((actor.tick(0.0), actor.active()), (vec!["log baking".to_owned()], "Bake".to_owned()));
    }
}

#[test]
fn a_waiting_event_that_is_gone_does_not_hold_up_the_others() {
    let flooded = || {
        let mut actor = Actor::new(OVEN);
        actor.send("pause", 0.0).send("start", 0.0).send("ready", 90.0);
        actor
    };
    for (mut actor, _) in carried(flooded, &OVEN.replace("pause", "halt")) {
        assert_eq!([actor.after(0.0), actor.get("heat")], ["Bake", "90"]);
    }
}

#[test]
fn a_state_that_is_gone_is_reported_and_its_region_starts_again() {
    for (mut actor, unmapped) in carried(baking, &OVEN.replace("Bake", "Roast")) {
        assert_eq!((unmapped, actor.active()), (vec![Unmapped::State("Busy.Bake".to_owned())], "Warm".to_owned()));
        assert_eq!(actor.send("ready", 1.0).tick(0.0), ["log baking"]);
    }
}

#[test]
fn states_without_ids_are_not_known_by_their_position() {
    let waiting = |event: &str| {
        format!(
            r#"<state><state><transition event="{event}" target="Got{event}"/></state><state id="Got{event}"/></state>"#
        )
    };
    let make = || {
        let mut actor = Actor::new(&format!("<parallel>{}{}</parallel>", waiting("A"), waiting("B")));
        actor.send("A", 0.0).tick(0.0);
        actor
    };
    for (mut actor, unmapped) in
        carried(make, &format!("<parallel>{}</parallel>", ["C", "B", "A"].map(waiting).concat()))
    {
        assert_eq!((unmapped, actor.send("B", 0.0).after(0.0)), (vec![], "state#3 GotB GotA".to_owned()));
    }
}

#[test]
fn forcing_runs_actions_sets_and_cancels_timers_and_records_history() {
    let mut actor = Actor::new(OVEN);
    assert_eq!(actor.force("Bake").tick(9.0), ["log baking"]);
    assert_eq!(actor.force("Idle").after(0.0), "Idle");
    assert_eq!([actor.send("resume", 0.0).after(0.0), actor.after(9.5), actor.after(0.5)], ["Bake", "Bake", "Served"]);
}

#[test]
fn a_forced_final_state_is_done_in_the_next_tick() {
    let mut actor = Actor::new(OVEN);
    assert_eq!(actor.force("Cool").after(0.0), "Served");
    assert_eq!(actor.force("Idle").send("start", 0.0).after(0.0), "Warm");
    actor.force("Served").tick(0.0);
    assert!(actor.chart.is_finished(actor.instance).unwrap());
}

#[test]
fn stopping_drops_what_waits() {
    let mut actor = baking();
    actor.send("start", 0.0);
    actor.chart.stop(actor.instance).unwrap();
    assert_eq!(actor.send("start", 0.0).after(1.0), "");
    assert_eq!(actor.force("Idle").after(0.0), "Idle");
}
