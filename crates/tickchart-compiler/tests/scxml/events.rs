//! Queues, time, payloads and faults.

use tickchart::{Phase, ValueType};

use crate::actor::Actor;

const ECHO: &str = r#"<state id="A"><transition event="*"><log expr="_event.name"/></transition></state>"#;

#[test]
fn a_tick_takes_raised_then_sent_then_delayed_then_the_hosts_events() {
    let mut actor = Actor::new(
        r#"<state id="A">
          <onentry>
            <send event="second" delay="2s"/><send event="first" delay="1s"/><send event="third" delay="2000ms"/>
            <send event="sent"/><raise event="raised"/>
          </onentry>
          <transition event="host.one"><send event="reply"/></transition>
          <transition event="*"><log expr="_event.name"/></transition>
        </state>"#,
    );
    let logs = actor.send("host.one", 0.0).send("host.two", 0.0).tick(5.0);
    assert_eq!(logs, ["raised", "sent", "first", "second", "third", "reply", "host.two"].map(|it| format!("log {it}")));
}

#[test]
fn a_repeating_timer_neither_drifts_nor_skips() {
    let mut actor = Actor::new(
        r#"<datamodel><data id="beats" expr="0"/></datamodel>
        <state id="A">
          <onentry><send event="beat" delay="1s"/></onentry>
          <transition event="beat" target="A"><assign location="beats" expr="beats + 1"/></transition>
        </state>"#,
    );
    for frame in 1..=600 {
        actor.tick(1.0 / 60.0);
        assert_eq!(actor.get("beats"), (frame / 60).to_string(), "frame {frame}");
    }
    actor.tick(3.75);
    actor.tick(0.25);
    assert_eq!(actor.get("beats"), "14");
}

#[test]
fn a_delay_is_a_number_with_a_unit_or_milliseconds_or_a_known_string() {
    for (delay, seconds) in [("n + 's'", 4.0), ("n * 500", 2.0), ("text", 1.5), ("n > 3 ? '1m' : '1s'", 60.0)] {
        let mut actor = Actor::new(&format!(
            r#"<datamodel><data id="n" expr="4"/><data id="text" expr="'1.5s'"/></datamodel>
            <state id="A"><onentry><send event="go" delayexpr="{delay}"/></onentry><transition event="go" target="B"/></state>
            <state id="B"/>"#
        ));
        assert_eq!([actor.after(seconds - 0.25), actor.after(0.25)], ["A", "B"], "{delay}");
        actor.set("text", "soon").set("n", -1.0).force("A");
        let faults = actor.tick(1.0);
        assert_eq!((actor.active(), faults.len()), ("B".to_owned(), usize::from(delay == "text")), "{delay}");
    }
}

#[test]
fn cancelling_frees_the_room_of_every_send_with_that_id() {
    let mut actor = Actor::new(
        r#"<scxml xmlns:t="urn:tickchart" t:queue="3"><state id="A">
          <transition event="again">
            <cancel sendid="late"/>
            <send id="late" event="x" delay="1s"/><send id="late" event="x" delay="2s"/><send id="late" event="x" delay="3s"/>
          </transition>
          <transition event="x"><log label="x"/></transition>
        </state></scxml>"#,
    );
    (0..10).for_each(|_| assert_eq!(actor.send("again", 0.0).tick(0.5), [""; 0]));
    assert_eq!(actor.tick(9.0), ["log x"; 3]);
}

#[test]
fn an_event_that_is_never_mentioned_matches_its_prefixes_and_keeps_its_name() {
    let mut actor = Actor::new(
        r#"<state id="A">
          <transition event="hit.head"><log label="head"/></transition>
          <transition event="hit"><log expr="_event.name"/></transition>
        </state>"#,
    );
    for name in ["hit.head.left", "hit.leg", "hitch", "hit", "other"] {
        actor.send(name, 0.0);
    }
    assert_eq!(actor.tick(0.0), ["log head", "log hit.leg", "log hit"]);
}

#[test]
fn a_signal_has_the_fields_that_the_chart_reads_or_gives_the_host() {
    let mut actor = Actor::new(
        r##"<state id="A">
          <transition event="hit" cond="_event.data.damage > 5">
            <send event="hurt" target="#_parent"><param name="by" expr="_event.data.damage * 2"/></send>
          </transition>
          <transition event="say"><log expr="'said ' + _event.data.words"/></transition>
          <transition event="rest"/>
        </state>"##,
    );
    let fields = |name| {
        let parameters = &actor.chart.signal(actor.chart.find_signal(name).unwrap()).unwrap().parameters;
        parameters.iter().map(|it| (it.name.clone(), it.ty)).collect::<Vec<_>>()
    };
    assert_eq!(fields("hit"), [("damage".to_owned(), ValueType::Float)]);
    assert_eq!(fields("say"), [("words".to_owned(), ValueType::String)]);
    assert_eq!(fields("rest"), []);
    assert_eq!(actor.send("hit", 9.0).send("hit", 1.0).send("hit", 6.0).tick(0.0), ["emit hurt 18", "emit hurt 12"]);
}

#[test]
fn done_data_reaches_the_parent() {
    let mut actor = Actor::new(
        r#"<state id="Job">
          <final id="End"><donedata><param name="score" expr="7"/></donedata></final>
          <transition event="done.state.Job" target="Next"><log expr="_event.data.score"/></transition>
        </state><state id="Next"/>"#,
    );
    assert_eq!(actor.tick(0.0), ["log 7"]);
}

#[test]
fn a_finished_chart_has_run_its_last_exit_once_and_ignores_events() {
    let mut actor = Actor::new(
        r#"<transition event="again" target="A"/>
        <state id="A"><transition event="end" target="End"/></state>
        <final id="End"><onentry><raise event="again"/></onentry><onexit><log label="bye"/></onexit></final>"#,
    );
    assert_eq!(actor.send("end", 0.0).send("again", 0.0).tick(0.0), ["log bye"]);
    (0..100).for_each(|_| _ = actor.send("again", 0.0));
    assert_eq!((actor.tick(0.0), actor.active()), (vec![], "End".to_owned()));
    assert_eq!(actor.chart.phase(actor.instance).unwrap(), Phase::Finished);
    actor.chart.stop(actor.instance).unwrap();
    assert_eq!(actor.tick(0.0), [""; 0]);
}

#[test]
fn starting_leaves_the_hosts_events_for_the_first_tick() {
    let mut actor = Actor::new(
        r#"<state id="A"><transition target="B"/></state>
        <state id="B"><transition event="go" target="C"/></state><state id="C"/>"#,
    );
    actor.send("go", 0.0);
    actor.chart.start(actor.instance).unwrap();
    assert_eq!([actor.active(), actor.after(0.0)], ["B", "C"]);
}

#[test]
fn an_endless_loop_is_one_fault_that_names_its_states() {
    for (trigger, raise) in [("", ""), ("event='on'", "<onentry><raise event='on'/></onentry>")] {
        let mut actor = Actor::new(&format!(
            "<state id='Before'><transition target='Ping'/></state>
            <state id='Ping'>{raise}<transition {trigger} target='Pong'/></state>
            <state id='Pong'>{raise}<transition {trigger} target='Ping'/></state>
            <state id='Aside'><transition target='Rest'/></state><state id='Rest'/>"
        ));
        actor.tick(0.0);
        let faults = actor.tick(0.0);
        assert!(faults.len() == 1 && faults[0].starts_with("fault chart.scxml:3:"), "{faults:?}");
        assert!(
            faults[0].ends_with("did not come to rest in this tick; it goes round in `Ping`, `Pong`"),
            "{faults:?}"
        );
    }
}

#[test]
fn among_many_loops_the_active_one_is_named() {
    let state = |index| format!("<state id='L{index}'><transition cond='true' target='L{index}'/></state>");
    let mut actor = Actor::new(&(0..20).map(state).collect::<String>());
    let faults = actor.force("L15").tick(0.0);
    assert!(faults.len() == 2 && faults[1].ends_with("the chart was cut short in `L15`"), "{faults:?}");
}

#[test]
fn a_full_queue_drops_the_event_and_names_the_state() {
    for (action, kind) in [("raise", "raised"), ("send", "sent"), ("send delay='1s'", "delayed")] {
        let flood = format!("<{action} event='x'/>").repeat(33);
        let mut actor = Actor::new(&ECHO.replace("<transition", &format!("<onentry>{flood}</onentry><transition")));
        let story = actor.tick(1.0);
        assert!(
            story[0].ends_with(&format!("`x` was dropped on entering `A`: 32 {kind} events were waiting")),
            "{story:?}"
        );
        assert_eq!(story[1..], ["log x"; 32]);
    }
    let mut actor = Actor::new(ECHO);
    actor.tick(0.0);
    (0..33).for_each(|index| _ = actor.send(&format!("e{index}"), 0.0));
    let story = actor.tick(0.0);
    assert!(story[0].ends_with("an event was dropped in `A`: the game had sent 32 for this tick"), "{story:?}");
    assert_eq!(story[1..], (0..32).map(|index| format!("log e{index}")).collect::<Vec<_>>());
}

#[test]
fn the_longest_queue_keeps_its_order() {
    let mut actor = Actor::new(&format!("<scxml xmlns:t='urn:tickchart' t:queue='256'>{ECHO}</scxml>"));
    (0..256).for_each(|index| _ = actor.send(&format!("e{index}"), 0.0));
    assert_eq!(actor.tick(0.0), (0..256).map(|index| format!("log e{index}")).collect::<Vec<_>>());
}
