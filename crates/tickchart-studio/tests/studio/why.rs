//! "Why not?", in each format.

use serde_json::{Value as Json, json};

use crate::client::{Client, View, examples};

const SENTRY: &str = "scchart Sentry {
  enum Mood { Calm, Cross }
  input signal noise, alarm
  input int health = 100, ammo
  input bool armed, brave
  input ref Mood mood
  initial state Watching {
    initial state Still
    if noise go to Turning
    if (armed || brave) && health > 50 go to Turning2
    if ammo * 2 > 10 && mood == Mood.Cross go to Done
    state Turning
    state Turning2
    final state Done
  }
  if alarm abort to Fleeing
  join to Resting
  state Fleeing
  if 2 noise go to Resting
  state Resting
}";

fn sentry() -> Client {
    let client = Client::of_files(&[("sentry.sctx", SENTRY)]);
    assert_eq!(client.step(json!({})).why("Still", "Turning"), "waiting: `Still` was only just entered.");
    client
}

#[test]
fn an_event_is_absent_a_state_inactive_and_a_join_waits() {
    let view = sentry().step(json!({}));
    assert_eq!(view.why("Still", "Turning"), "absent: The event `noise` is absent.");
    assert_eq!(view.why("Fleeing", "Resting"), "inactive");
    assert_eq!(view.why("Watching", "Resting"), "waiting: It waits for `Watching` to finish. It is still in `Still`.");
}

#[test]
fn only_the_parts_that_decide_are_blamed() {
    let client = sentry();
    let view = client.step(json!({"set": {"brave": true, "health": 35, "ammo": 4}}));
    assert_eq!(view.why("Still", "Turning2"), "guard: `health > 50` is false (health = 35).");
    assert_eq!(
        view.why("Still", "Done"),
        "guard: `ammo * 2 > 10` is false (ammo * 2 = 8, ammo = 4), and `mood == Mood.Cross` is false (mood = Calm)."
    );
    let view = client.step(json!({"set": {"brave": false, "health": 60}}));
    assert_eq!(view.why("Still", "Turning2"), "guard: `armed` is false, and `brave` is false.");
}

#[test]
fn a_sibling_or_an_abort_outranks() {
    let client = sentry();
    let view = client.step(json!({"set": {"armed": true}, "send": ["noise"]}));
    assert_eq!(view.why("Still", "Turning"), "taken: It fired.");
    assert_eq!(
        view.why("Still", "Turning2"),
        "outranked: It was outranked by `Still` → `Turning`, which has priority."
    );
    client.seek(1);
    let view = client.step(json!({"send": ["noise", "alarm"]}));
    let reason = "outranked: It was outranked by `Watching` → `Fleeing`, which left `Still` first.";
    assert_eq!(view.why("Still", "Turning"), reason);
    let view = client.step(json!({"send": ["noise"]}));
    assert_eq!(view.why("Fleeing", "Resting"), "waiting: Its guard held, but not yet 2 times.");
}

#[test]
fn values_are_those_that_the_guard_saw_and_not_those_after_the_tick() {
    let chart = "scchart Late {
      output int count
      initial state A
      if count > 5 go to B
      do count = 9 go to A
      state B
    }";
    let client = Client::of_files(&[("late.sctx", chart)]);
    client.step(json!({}));
    let view = client.step(json!({}));
    assert_eq!(*view.value("count"), 9);
    assert_eq!(view.why("A", "B"), "guard: `count > 5` is false (count = 0).");
}

#[test]
fn a_connector_is_explained_when_something_passes_through() {
    let client = Client::of_example("elevator.sctx");
    assert_eq!(client.step(json!({})).why("Choosing", "Stopped"), "inactive");
    let view = client.step(json!({"send": [{"name": "call", "data": 2}]}));
    assert!(view.why("Choosing", "Stopped").contains("(stops[served % 4] = 2, floor = 0"));
    client.command(json!({"do": "step", "count": 1, "dt": 0.5, "inputs": {}})).unwrap();
    assert_eq!(client.view().why("Moving", "Choosing"), "guard: `after(1)` is false (tested 0.5 >= 1.0).");
}

#[test]
fn a_table() {
    let client = Client::of_example("stair_light.fsm");
    client.step(json!({"set": {"PRESSED": true, "VOLTS": 230}}));
    let mut views = (0..4).map(|_| client.step(json!({"set": {"VOLTS": 150}})));
    let view = views.find(|view| view.active() == ["FLICKER"]).unwrap();
    assert_eq!(view.why("ON", "BLOWN"), "guard: `VOLTS > 300` is false (VOLTS = 150.0).");
    assert_eq!(view.why("ON", "FADING"), "guard: `STATE_TIME >= 2` is false (STATE_TIME = 1.0).");
    let view = client.step(json!({"set": {"VOLTS": 230}}));
    assert_eq!(view.why("POP", "FADING"), "guard: `FADING` is not on top of the stack.");
}

#[test]
fn a_script() {
    let script = r#"
      input float fear
      input bool armed
      behavior Stand
      begin
        transition
          if fear > 1 then
          begin
            if armed then switch "Fight" else switch "Flee"
          end
      end
      behavior Fight begin sequence do forever idle 1 end
      behavior Flee begin sequence do forever idle 1 end"#;
    let client = Client::of_files(&[("stand.behavior", script)]);
    client.step(json!({}));
    let view = client.step(json!({"set": {"fear": 0.5}}));
    for target in ["Fight", "Flee"] {
        assert_eq!(view.why("Stand", target), "guard: `fear > 1` is false (fear = 0.5).");
    }
    let view = client.step(json!({"set": {"fear": 2}}));
    assert_eq!(view.why("Stand", "Fight"), "guard: `armed` is false.");
    assert_eq!(view.why("Stand", "Flee"), "taken: It fired.");
}

#[test]
fn statechart_xml() {
    let client = Client::of_example("diver.scmx");
    client.step(json!({"set": {"isInWater": true}}));
    let view = client.step(json!({}));
    assert_eq!(view.why("Drifting", "Pace"), "absent: The event `kick` is absent.");
    assert_eq!(view.why("Underwater", "Surfacing"), "guard: `isLowOnAir` is false.");
    client.step(json!({"send": ["toggleLamp"]}));
    assert!(client.step(json!({})).0.to_string().contains("The event `enter.Diver.Underwater.Body.Darting` is absent"));
    let view = client.step(json!({"set": {"isLowOnAir": true}, "send": ["kick"]}));
    let reason = "outranked: It was outranked by `Underwater` → `Surfacing`, which left `Drifting` first.";
    assert_eq!(view.why("Drifting", "Pace"), reason);
}

#[test]
fn scxml() {
    let chart = r#"<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0" datamodel="ecmascript">
      <datamodel><data id="keys" expr="0"/></datamodel>
      <state id="Shut">
        <transition event="push" target="Broken"/>
        <state id="Locked">
          <transition event="turn" cond="keys > 1" target="Free"/>
          <transition event="push" target="Rattling"/>
        </state>
        <state id="Free"/>
        <state id="Rattling"/>
      </state>
      <state id="Broken"/>
    </scxml>"#;
    let client = Client::of_files(&[("gate.scxml", chart)]);
    assert_eq!(client.step(json!({})).why("Locked", "Free"), "absent: The event `turn` is absent.");
    let view = client.step(json!({"set": {"keys": 1}, "send": ["turn"]}));
    assert_eq!(view.why("Locked", "Free"), "guard: `keys > 1` is false (keys = 1.0).");
    assert_eq!(view.why("Shut", "Broken"), "absent: The event `push` is absent.");
    let view = client.step(json!({"send": ["push"]}));
    assert_eq!(view.why("Shut", "Broken"), "outranked: It was outranked by `Locked` → `Rattling`, which has priority.");
}

#[test]
fn data_with_the_name_of_an_event_is_not_taken_for_it() {
    let chart = r#"<scxml><datamodel><data id="open" expr="false"/></datamodel>
      <state id="Shut"><transition event="open" cond="open" target="Ajar"/></state><state id="Ajar"/>
    </scxml>"#;
    let view = Client::of_files(&[("gate.scxml", chart)]).step(json!({"send": ["open"]}));
    assert_eq!(view.why("Shut", "Ajar"), "guard: `open` is false.");
}

#[test]
fn a_local_variable_is_shown_by_its_name() {
    let script = r#"
      behavior Stand
      begin
        variable
          integer nerve = 2
        transition
          if nerve * 2 > 9 then switch "Flee"
      end
      behavior Flee begin sequence do forever idle 1 end"#;
    let client = Client::of_files(&[("stand.behavior", script)]);
    client.step(json!({}));
    let reason = client.step(json!({})).why("Stand", "Flee");
    assert_eq!(reason, "guard: `nerve * 2 > 9` is false (nerve = 2, tested 4 > 9).");
}

#[test]
fn charts_that_earlier_releases_compiled() {
    for folder in ["0.1", "0.2"] {
        let open = |name: &str| {
            let path = examples().join("../crates/tickchart-trace/tests/released").join(folder).join(name);
            let client = Client::new(&path, &Default::default(), 0.125, tempfile::tempdir().unwrap());
            client.step(json!({}));
            client
        };
        let view = open("light_bulb.tick").step(json!({}));
        assert_eq!(view.why("Off", "On"), "absent: The event `press` is absent.");
        let view = open("smith.tick").step(json!({}));
        assert_eq!(view.why("Up", "Down"), "waiting: Its guard held, but not yet 3 times.");
        assert_eq!(view.why("Working", "Hiding"), "absent: The event `alarm` is absent.");
        let courier = open("courier.tick");
        courier.step(json!({"send": ["leave"]}));
        assert_eq!(courier.step(json!({})).why("Riding", "Town"), "guard: `after(2)` is false (tested 1.0 >= 2.0).");
    }
}

#[test]
fn a_joined_string_shows_its_text() {
    let source =
        r#"scchart Lock { input int n = 7  initial state Shut  if "key" + n == "key1" go to Open  state Open }"#;
    let client = Client::of_files(&[("lock.sctx", source)]);
    client.step(json!({}));
    let why = client.step(json!({})).why("Shut", "Open");
    assert_eq!(why, r#"guard: `"key" + n == "key1"` is false ("key" + n = "key7", n = 7)."#);
}

/// A chart in its second tick, in which it gets `inputs`.
fn second_tick(source: &str, inputs: Json) -> View {
    let client = Client::of_files(&[("chart.sctx", source)]);
    client.step(json!({}));
    client.step(inputs)
}

#[test]
fn a_value_is_rounded_only_if_that_cannot_hide_the_reason() {
    let client = Client::of_example("door.sctx");
    client.step(json!({}));
    client.step(json!({"send": ["use"]}));
    let mut reasons = std::iter::repeat_with(|| {
        client.command(json!({"do": "step", "count": 1, "dt": 1.0 / 60.0, "inputs": {}})).unwrap();
        client.view().why("Opening", "Open")
    });
    assert_eq!(reasons.next().unwrap(), "guard: `openness == 1` is false (openness = 0.0333333).");
    assert_eq!(reasons.nth(28).unwrap(), "guard: `openness == 1` is false (openness = 0.9999999999999999).");

    let chart = "scchart Near { input float x, y  initial state A
      if floor(x) >= 1 go to B  if !(x < 1) go to C  if x - y > 0 go to D  state B  state C  state D }";
    let view = second_tick(chart, json!({"set": {"x": 0.99999999, "y": 1.00000001}}));
    assert_eq!(view.why("A", "B"), "guard: `floor(x) >= 1` is false (floor(x) = 0.0, x = 0.99999999).");
    assert_eq!(view.why("A", "C"), "guard: `!(x < 1)` is false ((x < 1) = true, x = 0.99999999).");
    assert!(view.why("A", "D").ends_with("x = 0.99999999, y = 1.00000001)."));
}

#[test]
fn a_state_that_its_own_event_entered_was_only_just_entered() {
    let client = Client::of_example("light_bulb.scxml");
    client.step(json!({}));
    let view = client.step(json!({"send": ["press"]}));
    assert_eq!(view.why("On", "Bright"), "waiting: `On` was only just entered.");
    assert_eq!(view.why("Off", "Blown"), "outranked: It was outranked by `Off` → `On`, which has priority.");
    assert_eq!(view.why("Bright", "Dim"), "absent: The event `dim` is absent.");
    let view = client.step(json!({"send": ["dim", "out", "dim"]}));
    assert_eq!(view.why("On", "Bright"), "absent: The event `press` is absent.");
}

#[test]
fn a_transition_whose_own_trigger_is_false_is_not_outranked() {
    let client = sentry();
    let view = client.step(json!({"set": {"brave": true, "health": 35}, "send": ["noise"]}));
    assert_eq!(view.why("Still", "Turning2"), "guard: `health > 50` is false (health = 35).");
    client.seek(1);
    let view = client.step(json!({"send": ["alarm"]}));
    assert_eq!(view.why("Still", "Turning"), "absent: The event `noise` is absent.");
    assert_eq!(view.why("Watching", "Resting"), "waiting: It waits for `Watching` to finish.");
}

#[test]
fn a_loser_is_judged_before_the_winner_acts_and_asks_the_game_nothing() {
    let chart = "scchart Race { extern bool canSee()  input bool go1  output int n = 1
      initial state A { exit do n = 0 }
      if go1 do n = 0 go to B  if n == 0 go to C  if canSee() go to D  if n > 5 && canSee() go to E
      state B  state C  state D  state E }";
    let view = second_tick(chart, json!({"set": {"go1": true}}));
    assert_eq!(view.why("A", "C"), "guard: `n == 0` is false (n = 1).");
    let unknown = "untried: Its trigger was not tested, since something else came first: A → B.";
    assert_eq!(view.why("A", "D"), unknown);
    assert_eq!(view.why("A", "E"), "guard: `n > 5` is false (n = 1).");
    assert!(!view.0["frame"]["events"].to_string().contains("canSee"));
}

#[test]
fn a_suspended_state_is_called_that() {
    let chart = "scchart Nap { input int stun  input bool isHeld, wake
      initial state Up {
        suspend if stun > 0
        weak suspend if isHeld
        initial state Walk  go to Done  final state Done
      }
      if wake go to Down  join to Over
      state Down  state Over }";
    let view = second_tick(chart, json!({"set": {"stun": 2, "wake": true}}));
    for (source, target) in [("Walk", "Done"), ("Up", "Down"), ("Up", "Over")] {
        assert_eq!(view.why(source, target), "suspended: `Up` is suspended, since `stun > 0` is true (stun = 2).");
    }
    let view = second_tick(chart, json!({"set": {"isHeld": true}}));
    assert_eq!(view.why("Up", "Over"), "suspended: `Up` is suspended, since `isHeld` is true.");
    assert_eq!(view.why("Up", "Down"), "guard: `wake` is false.");

    let chart =
        "scchart Nap { input bool p  initial state Up { region { suspend if p  initial state A  go to B  state B } } }";
    let view = second_tick(chart, json!({"set": {"p": true}}));
    assert_eq!(view.why("A", "B"), "suspended: A region of `Up` is suspended, since `p` is true.");
}

#[test]
fn parameters_are_in_the_reason_and_enums_have_their_names() {
    let chart = "scchart Tuned {
      enum Mood { Calm, Cross }
      @Param input float patience = 3, reach = 2
      @Param input vec2 home = vec2(3, 4)
      input signal hit(int damage, ref Mood how)
      input signal int heard
      input ref Mood mood
      initial state A
      if after(patience * 2) go to B
      if length(home) < reach + 1 go to C
      if hit && hit.damage * 2 > 9 go to D
      if heard && val(heard) + 1 > 9 go to E
      if hit && ((reach > 0) ? hit.how : mood) == Mood.Cross go to F
      if pre(mood) == Mood.Cross go to G
      state B  state C  state D  state E  state F  state G }";
    let view = second_tick(
        chart,
        json!({"send": [{"name": "hit", "data": {"damage": 4, "how": "Calm"}}, {"name": "heard", "data": 5}]}),
    );
    assert_eq!(view.why("A", "B"), "guard: `after(patience * 2)` is false (patience = 3.0, tested 1.0 >= 6.0).");
    let values = |target| view.why("A", target).rsplit(" is false ").next().unwrap().to_owned();
    assert_eq!(values("C"), "(length(home) = 5.0, reach + 1 = 3.0, home = [3.0, 4.0], reach = 2.0).");
    assert_eq!(values("D"), "(hit.damage * 2 = 8, hit.damage = 4).");
    assert_eq!(values("E"), "(val(heard) + 1 = 6, val(heard) = 5).");
    assert!(values("F").contains("mood) = Calm") && values("F").contains("hit.how = Calm"), "{}", values("F"));
    assert_eq!(values("G"), "(pre(mood) = Calm).");

    let chart = r#"<scxml><state id="A"><transition event="hit" cond="_event.data.n * 2 > 9" target="B"/></state>
      <state id="B"/></scxml>"#;
    let view = Client::of_files(&[("hit.scxml", chart)]).step(json!({"send": [{"name": "hit", "data": {"n": 4}}]}));
    assert_eq!(view.why("A", "B"), "guard: `_event.data.n * 2 > 9` is false (_event.data.n = 4.0, tested 8.0 > 9.0).");
}
