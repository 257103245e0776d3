//! What the past, the breakpoints and the folds are after an edit.

use serde_json::{Value as Json, json};

use crate::client::{Client, View, items};

/// `transitions` leave `A`.
fn fork(transitions: &[&str]) -> String {
    let transitions = transitions.join("\n");
    format!("scchart Fork {{\ninput bool x, y, z\noutput int n\ninitial state A\n{transitions}\nstate B\nstate C\n}}")
}

#[test]
fn the_transition_that_fired_and_has_a_breakpoint_stays_the_same_one() {
    const X: &str = "if x go to B";
    const Y: &str = "if y go to B";
    const Z: &str = "if z go to B";
    // Each case is a row of edits, and the trigger of what `if x go to B` has become.
    let cases: [(&[&[&str]], Option<&str>); 11] = [
        (&[&[Z, X, Y]], Some("x")),
        (&[&[Y, X]], Some("x")),
        (&[&[Y]], None),
        (&[&[Y], &[Y, X]], Some("x")),
        (&[&[Y], &[Z, Y]], None),
        (&[&["if x && z go to B", Y]], Some("x && z")),
        (&[&["if x && z go to B", Y], &[Z, Y, "if x && z go to B"]], Some("x && z")),
        (&[&[Z, "if x do n = 1 go to B", Y]], Some("x")),
        (&[&[Z, "if x go to C", Y]], Some("x")),
        (&[&[X, X, Y], &[Z, X, Y]], Some("x")),
        (&[&[Z, "if !x go to B", Y]], None),
    ];
    for (edits, wanted) in cases {
        let client = Client::of_files(&[("fork.sctx", &fork(&[X, Y]))]);
        client.command(json!({"do": "breakOnLine", "file": 0, "line": 5})).unwrap();
        client.step(json!({}));
        let before = client.step(json!({"set": {"x": true}}));
        edits.iter().for_each(|transitions| _ = client.edit("fork.sctx", &fork(transitions)));
        let (view, wanted) = (client.seek(2), Vec::from_iter(wanted));
        assert!(items(&view.0["document"]["problems"]).all(|it| it["isError"] == false), "{edits:?}");
        assert_eq!(view.triggers(&view.0["frame"]["taken"]), wanted, "{edits:?}");
        assert_eq!(view.triggers(&view.0["transitionBreakpoints"]), wanted, "{edits:?}");
        let same = items(view.table("transitions")).filter(|it| it["identity"] == before.0["stoppedBy"]);
        assert_eq!(same.map(|it| &it["trigger"]).collect::<Vec<_>>(), wanted, "{edits:?}");
    }
}

const HOUSE: &str = "scchart House {
  initial state Hall
  state Yard { initial state Lawn }
  state Room { initial state Desk state Bed }
}";

fn key<'a>(view: &'a View, path: &str) -> &'a Json {
    &view.state(path)["key"]
}

#[test]
fn a_jump_a_breakpoint_and_a_fold_follow_a_state_that_is_renamed_or_moved() {
    let moved = HOUSE.replace(" state Bed", "").replace("Lawn", "Lawn @Was \"Room.Bed\" state Hammock");
    let cases = [
        (HOUSE.replace("Bed", "Sofa"), "Room", "Room.Sofa"),
        (HOUSE.replace("state Bed", "state Shelf @Was \"Bed\" state Sofa"), "Room", "Room.Sofa"),
        (HOUSE.replace("Room", "Study"), "Study", "Study.Bed"),
        (HOUSE.replace("state Room", "state Attic @Was \"Room\" state Study"), "Study", "Study.Bed"),
        (moved, "Room", "Yard.Hammock"),
    ];
    for (text, room, bed) in cases {
        let client = Client::of_files(&[("house.sctx", HOUSE)]);
        let first = client.step(json!({}));
        client.command(json!({"do": "breakpoint", "state": key(&first, "Room.Bed"), "isOn": true})).unwrap();
        client.command(json!({"do": "fold", "states": [key(&first, "Room")], "isCollapsed": true})).unwrap();
        client.command(json!({"do": "force", "state": key(&first, "Room.Bed")})).unwrap();
        // The second edit is an undo.
        for (text, room, bed) in [(&*text, room, bed), (HOUSE, "Room", "Room.Bed")] {
            client.edit("house.sctx", text);
            let view = client.press("replay");
            assert_eq!(view.active().join("."), bed, "{text}");
            assert_eq!(view.state(bed)["identity"], first.state("Room.Bed")["identity"], "{text}");
            assert_eq!(view.0["breakpoints"], json!([key(&view, bed)]), "{text}");
            assert_eq!(view.state(room)["isCollapsed"], true, "{text}");
        }
    }
}

#[test]
fn a_replay_follows_renamed_inputs_and_says_what_it_leaves_out() {
    let old = "scchart Cart {
      input vec2 push
      input int load
      input signal start, honk
      output float speed
      initial state Still if start do speed = push.x go to Rolling
      state Rolling
      state Broken
    }";
    let client = Client::of_files(&[("cart.sctx", old)]);
    let view = client.step(json!({}));
    client.step(json!({"set": {"push.x": 3, "load": 1}, "send": ["start", "honk"]}));
    client.command(json!({"do": "force", "state": key(&view, "Broken")})).unwrap();
    let new = "scchart Cart {
      @Was \"push\" input vec2 shove
      @Was \"start\" input signal begin
      output float speed
      initial state Still if begin do speed = shove.x go to Rolling
      state Rolling
    }";
    client.edit("cart.sctx", new);
    let view = client.press("replay");
    assert_eq!((view.active(), view.value("speed")), (vec!["Rolling"], &json!(3.0)));
    let remark = view.0["frame"]["remark"].as_str().unwrap();
    assert!(remark.contains("no longer has: the event `honk`, the input `load`, the jump to `"), "{remark}");
}

#[test]
fn a_replay_keeps_an_event_that_only_a_wildcard_takes() {
    let chart = r#"<scxml xmlns="http://www.w3.org/2005/07/scxml">
      <state id="Calm"><transition event="*" target="Startled"/></state><state id="Startled"/>
    </scxml>"#;
    let client = Client::of_files(&[("cat.scxml", chart)]);
    client.step(json!({}));
    client.step(json!({"send": ["thunder"]}));
    assert_eq!(client.press("replay").active(), ["Startled"]);
}

#[test]
fn an_enum_keeps_its_name_in_the_past_when_its_values_move() {
    let chart = "scchart Lamp { enum Hue { Red, Green } output Hue hue = Hue.Green initial state On }";
    let client = Client::of_files(&[("lamp.sctx", chart)]);
    client.run(2);
    client.edit("lamp.sctx", &chart.replace("Red, Green", "Red, Amber, Green"));
    assert_eq!(client.seek(1).0["frame"]["texts"][0], "Green");
}
