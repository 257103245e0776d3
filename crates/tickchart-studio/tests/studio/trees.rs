//! Behaviour trees, tasks, lists and messages.

use serde_json::json;

use crate::client::{Client, items};

const ANGLER: &str = "scchart Angler {
  extern task bool cast(int depth)
  input bool hasBait = true
  input float hunger
  output bool isCaught
  initial state Day reactive fallback repeat {
    state Fish while(hasBait) cooldown(10) sequence {
      state Cast runs isCaught = cast(3) timeout(3) retry(1)
      state Gut when(isCaught) optional waits(1)
      state Pack waits(2)
    }
    state Idle best {
      state Eat score(hunger) waits(50)
      state Doze score(0.5) waits(50)
    }
  }
}";

fn angler() -> Client {
    let client = Client::of_files(&[("angler.sctx", ANGLER)]);
    client.step(json!({}));
    client
}

#[test]
fn a_running_branch_says_what_it_waits_for() {
    let view = angler().step(json!({}));
    assert_eq!(view.standing("Day"), "It is active, and waits for `Fish`.");
    assert_eq!(view.standing("Cast"), "It is active, and waits for the task `cast`, or `timeout(3)`.");
    assert_eq!(view.why_titled("Cast times out"), "guard: `timeout(3)` is false (tested 1.0 >= 3.0).");
    assert_eq!(view.why_titled("Fish gives up"), "guard: `while(hasBait)` is true (hasBait = true).");
}

#[test]
fn a_branch_says_why_it_is_not_entered() {
    let client = angler();
    assert_eq!(client.view().standing("Gut"), "`Fish` has not come to it, and is at `Cast`.");
    assert_eq!(client.view().standing("Eat"), "It is not entered, since `Idle` is not active.");
    let view = client.step(json!({"send": [{"name": "Day.Fish.Cast.succeeded", "data": false}]}));
    assert_eq!(view.standing("Cast"), "It was left in this tick: Cast succeeds.");
    assert_eq!(view.standing("Gut"), "Its turn came in this tick, but `isCaught` is false.");
    let later = "`Fish` is past it, at `Pack`. It has ended, or `when(isCaught)` kept it out.";
    assert_eq!(client.step(json!({})).standing("Gut"), later);
    client.seek(2);
    let view = client.step(json!({"set": {"hasBait": false}}));
    assert_eq!(view.standing("Fish"), "It was left in this tick: Fish gives up.");
    assert_eq!(view.standing("Pack"), "It was left in this tick, together with a state around it.");
    let view = client.step(json!({"set": {"hasBait": true}}));
    assert_eq!(view.standing("Fish"), "It does not interrupt `Idle`. `cooldown(10)` is false (tested 1.0 >= 10.0).");
    assert_eq!(view.standing("Eat"), "`Idle` chose `Doze`.");
    let view = client.step(json!({"set": {"hunger": 1}}));
    assert_eq!(view.why_titled("Idle chooses again"), "taken: It fired.");
}

#[test]
fn a_task_runs_until_its_last_answer() {
    let client = angler();
    assert_eq!(client.view().table("signals"), &json!([]));
    assert_eq!(client.view().0["frame"]["events"], json!(["started cast(3), ticket 1"]));
    assert_eq!(client.step(json!({"send": ["Day.Fish.Cast.failed"]})).running(), ["Cast"]);
    let view = client.step(json!({"set": {"hasBait": false}}));
    assert_eq!(view.0["frame"]["events"], json!(["cancelled cast, ticket 2"]));
    assert!(view.running().is_empty());
}

#[test]
fn a_failure_that_nothing_handles_is_not_taken_for_a_running_task() {
    let chart = "scchart Stuck { extern task walk()  initial state Walk runs walk() join to Rest  state Rest }";
    let client = Client::of_files(&[("stuck.sctx", chart)]);
    assert_eq!(client.step(json!({})).why("Walk", "Rest"), "waiting: It waits for the task `walk` to succeed.");
    client.step(json!({"send": ["Walk.failed"]}));
    client.step(json!({}));
    client.seek(2);
    let view = client.step(json!({"send": ["Walk.succeeded"]}));
    assert_eq!(view.why("Walk", "Rest"), "blocked: The task `walk` has ended without success.");
    assert!(view.running().is_empty());
    assert!(view.standing("Walk").starts_with("It has succeeded or failed, and stays"));
}

#[test]
fn lists_have_their_length_and_messages_their_receiver() {
    let view = Client::of_example("squad.sctx").step(json!({"send": [{"name": "claim", "data": [7, true]}]}));
    assert_eq!(view.value("holders"), &json!([7]));
    let shown = items(view.table("variables")).filter(|it| it["role"] == "output");
    let shown: Vec<_> = shown.map(|it| json!([it["name"], it["type"]["isList"]])).collect();
    assert_eq!(shown, [json!(["holders", true]), json!(["waiting", true])]);
    assert_eq!(items(&view.0["frame"]["events"]).last().unwrap(), "sent token(true) to entity 7");
}
