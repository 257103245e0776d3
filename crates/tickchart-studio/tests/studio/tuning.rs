//! Parameters that the user sets.

use serde_json::{Value as Json, json};

use crate::client::Client;

const WALKER: &str = "@SinglePrecision scchart Walker {
  @Param @Range 0, 50 input int stride = 1
  @Param input float grip = 1
  output int count
  initial state Walking { during do count += stride }
}";

fn walker() -> Client {
    let client = Client::of_files(&[("walker.sctx", WALKER)]);
    client.run(3);
    client.tune("stride", json!(10)).unwrap();
    client
}

fn stride(value: i32, is_in_frame: bool) -> Json {
    json!([{"name": "stride", "value": value, "isInFrame": is_in_frame}])
}

#[test]
fn a_tuned_parameter_outlasts_a_reset_and_a_refused_value() {
    let client = walker();
    assert_eq!(client.view().0["tuned"], stride(10, false));
    assert_eq!(client.step(json!({})).0["tuned"], stride(10, true));
    assert!(client.tune("stride", json!(99)).is_err());
    assert_eq!(client.tune("count", json!(1)).unwrap_err(), "the chart has no parameter `count`");
    client.press("reset");
    client.run(3);
    assert_eq!(*client.view().value("count"), 20);
}

#[test]
fn a_replay_uses_the_values_that_the_view_shows() {
    let client = walker();
    client.post("trace/own.jsonl", "{\"set\": {\"stride\": 4}}\n{}\n{}").unwrap();
    let view = client.view();
    assert_eq!((view.value("count"), &view.0["tuned"]), (&json!(8), &stride(10, false)));
    assert_eq!(*client.press("replay").value("count"), 20);

    client.post("trace/own.jsonl", "{\"set\": {\"stride\": 4}}\n{}\n{}").unwrap();
    client.tune("stride", Json::Null).unwrap();
    let view = client.press("replay");
    assert_eq!((view.value("count"), &view.0["tuned"]), (&json!(8), &json!([])));
}

#[test]
fn only_a_new_value_replaces_the_ticks_that_follow() {
    let client = walker();
    client.run(2);
    client.seek(1);
    assert_eq!(client.step(json!({})).frames(), 6);
    client.tune("stride", json!(7)).unwrap();
    let view = client.step(json!({}));
    assert_eq!((view.value("count"), view.frames()), (&json!(8), 4));
}

#[test]
fn a_value_that_the_chart_rounds_is_given_once() {
    let client = walker();
    client.tune("grip", json!(0.1)).unwrap();
    client.run(3);
    assert_eq!(client.saved_test().unwrap().matches("grip").count(), 1);
}

#[test]
fn a_tuned_parameter_follows_a_rename_and_waits_while_it_does_not_fit() {
    let client = walker();
    assert_eq!(client.edit("walker.sctx", &WALKER.replace("0, 50", "0, 5")).0["tuned"], json!([]));
    assert_eq!(*client.step(json!({})).value("count"), 3);
    let renamed = WALKER.replace("stride", "pace").replace("@Param @Range", "@Was \"stride\" @Param @Range");
    assert_eq!(client.edit("walker.sctx", &renamed).0["tuned"][0]["name"], "pace");
    assert_eq!(*client.press("replay").value("count"), 30);
}
