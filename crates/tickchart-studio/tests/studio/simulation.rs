//! The timeline, edits, and traces in and out.

use std::fs;
use std::path::Path;

use serde_json::{Value as Json, json};
use tempfile::TempDir;
use tickchart::{Chart, LoadOptions};
use tickchart_trace::{DEFAULT_DELTA_TIME, Player, Trace};

use crate::client::{Client, example, examples, items};

const COUNTER: &str = "scchart Counter {
  @Param input int stride = 1
  input bool stop
  output int count
  initial state Counting { during do count += stride }
  if stop go to Done
  state Done
}";

fn counter(ticks: u32) -> Client {
    let client = Client::of_files(&[("counter.sctx", COUNTER)]);
    client.command(json!({"do": "step", "count": ticks, "dt": 1, "inputs": {}})).unwrap();
    client
}

/// As `tickchart test` does, without the studio's probes.
fn replay(chart: &Path, trace: &str) -> u64 {
    let mut player =
        Player::new(Chart::load_file(chart, &LoadOptions::default()).unwrap(), DEFAULT_DELTA_TIME).unwrap();
    player.replay(Trace::json_lines(Path::new("saved"), trace.as_bytes())).unwrap()
}

#[test]
fn every_example_runs_as_its_trace_expects_and_saves_as_a_test_that_passes() {
    let mut formats = std::collections::BTreeSet::new();
    for entry in fs::read_dir(examples()).unwrap() {
        let path = entry.unwrap().path();
        let extension = path.extension().unwrap_or_default().to_string_lossy().into_owned();
        if !["sctx", "scxml", "scmx", "fsm", "behavior"].contains(&&*extension) {
            continue;
        }
        let client = Client::new(&path, &LoadOptions::default(), DEFAULT_DELTA_TIME, TempDir::new().unwrap());
        client.post("trace/example.jsonl", &fs::read_to_string(path.with_extension("jsonl")).unwrap()).unwrap();
        let view = client.view();
        assert!(view.0["document"]["svg"].as_str().unwrap().contains("data-state"), "{path:?}");
        assert_eq!(view.0["isAtEnd"], true, "{path:?}: {}", view.0["frame"]["remark"]);
        assert_eq!(replay(&path, &client.saved_test().unwrap()), view.frames() - 1, "{path:?}");
        formats.insert(extension);
    }
    assert_eq!(formats.len(), 5, "{formats:?}");
}

#[test]
fn a_step_in_the_past_moves_on_and_a_new_input_branches() {
    let client = counter(6);
    assert_eq!(*client.seek(3).value("count"), 2);
    let view = client.step(json!({}));
    assert_eq!((view.value("count"), view.frames()), (&json!(3), 7));
    let view = client.step(json!({"set": {"stride": 10}}));
    assert_eq!((view.value("count"), view.frames()), (&json!(13), 6));
    client.seek(2);
    client.command(json!({"do": "truncate"})).unwrap();
    let view = client.step(json!({}));
    assert_eq!((view.value("count"), view.frames()), (&json!(2), 4));
}

#[test]
fn a_refused_step_changes_nothing() {
    let client = counter(3);
    let inputs = json!({"set": {"stride": 50, "count": 1}});
    let refusal = client.command(json!({"do": "step", "count": 1, "dt": 1, "inputs": inputs})).unwrap_err();
    assert_eq!(refusal, "`count` is not an input, so only the chart can write it");
    assert!(client.command(json!({"do": "step", "count": 1, "dt": -1, "inputs": {}})).is_err());
    assert!(client.command(json!({"do": "force", "state": "Nowhere"})).is_err());
    assert!(client.post("command", "{").unwrap_err().contains("malformed"));
    assert_eq!(*client.step(json!({})).value("count"), 3);
}

#[test]
fn a_breakpoint_stops_a_run_where_its_state_is_entered() {
    let client = Client::of_example("elevator.sctx");
    let view = client.view();
    let key = &items(view.table("states")).find(|state| state["name"] == "Closing").unwrap()["key"];
    client.command(json!({"do": "breakpoint", "state": key, "isOn": true})).unwrap();
    let run = |inputs: Json| client.command(json!({"do": "step", "count": 50, "dt": 1, "inputs": inputs})).unwrap();
    assert_eq!(run(json!({"send": [{"name": "call", "data": 1}]}))["isStopped"], true);
    assert_eq!((client.view().active(), client.view().frames()), (vec!["Stopped", "Closing"], 5));
    assert_eq!(run(json!({}))["isStopped"], false);
}

#[test]
fn an_edit_keeps_the_state_and_an_error_keeps_the_chart() {
    let client = counter(4);
    let view = client.edit("counter.sctx", &COUNTER.replace("go to Done", "go to Gone"));
    assert_eq!(view.0["document"]["problems"][0]["labels"][0]["location"]["line"], 6);
    assert_eq!(*client.step(json!({})).value("count"), 4);

    let view = client.edit("counter.sctx", &COUNTER.replace("count", "total"));
    assert!(view.0["frame"]["remark"].as_str().unwrap().contains("`count` is gone"));
    let view = client.edit("counter.sctx", &COUNTER.replace("stride = 1", "stride = 100"));
    assert_eq!((view.active(), view.value("count")), (vec!["Counting"], &json!(4)));
    assert_eq!(*client.step(json!({})).value("count"), 104);
    assert_eq!(*client.seek(3).value("count"), 2);

    // The first ticks would come out otherwise now, so the test starts at the edit.
    let test = client.saved_test().unwrap();
    assert_eq!(replay(&client.folder.path().join("counter.sctx"), &test), 1);
    assert!(test.starts_with("// This test has only the last 1 of the run's 6 ticks: those before the last edit"));
    assert_eq!(*client.press("replay").value("count"), 500);
    assert!(client.saved_test().unwrap().starts_with('{'));
}

#[test]
fn a_run_begins_once_a_missing_import_is_there() {
    let main = "import \"part\"\nscchart Main { initial state Inner is Part }";
    let client = Client::of_files(&[("main.sctx", main)]);
    assert!(client.command(json!({"do": "reset"})).unwrap_err().contains("main.sctx:1:"));
    client.edit("part.sctx", "scchart Part { initial state First }");
    assert_eq!(client.step(json!({})).active(), ["Inner", "First"]);
    let view = client.edit("part.sctx", "scchart Part { initial state Renamed }");
    assert_eq!(view.active(), ["Inner", "Renamed"]);
}

#[test]
fn a_trace_opens_at_its_first_difference_and_a_broken_one_loses_nothing() {
    let client = Client::of_example("elevator.sctx");
    client.post("trace/wrong.jsonl", &example("elevator.jsonl").replacen(r#""floor": 1"#, r#""floor": 3"#, 1)).unwrap();
    let view = client.view();
    assert_eq!(view.0["frame"]["number"], 3);
    assert!(view.0["frame"]["remark"].as_str().unwrap().starts_with("wrong.jsonl:3:"));
    assert!(client.post("trace/bad.jsonl", "{}\n{\"send\": [\"cal\"]}").unwrap_err().starts_with("bad.jsonl:2:11"));
    assert!(client.post("trace/empty.jsonl", "").unwrap_err().contains("no ticks"));
    assert_eq!(client.view().frames(), view.frames());
}

#[test]
fn each_run_of_a_ktrace_begins_anew_and_is_explained() {
    let client = counter(0);
    client
        .post("trace/two.ktrace", "stop = false => count = 0;\n=> count = 1;\nreset;\n=> count = 0;\n=> count = 1;")
        .unwrap();
    assert_eq!((client.view().frames(), &client.view().0["isAtEnd"]), (6, &json!(true)));
    for frame in [2, 5] {
        assert_eq!(client.seek(frame).why("Counting", "Done"), "guard: `stop` is false.");
    }
    assert_eq!(replay(&client.folder.path().join("counter.sctx"), &client.saved_test().unwrap()), 2);
    assert!(client.saved_test().unwrap().starts_with("// This test has only the last of the timeline's runs.\n"));
}

#[test]
fn answers_and_the_seed_outlast_a_branch_and_reach_the_saved_test() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("dice.sctx");
    let chart = "scchart Dice {
      extern @C \"bonus\" bonus
      output int got
      output float roll
      during do got = bonus(); roll = random()
      initial state A
    }";
    fs::write(&path, chart).unwrap();
    let mut options = LoadOptions::default();
    options.seed = 7;
    let client = Client::new(&path, &options, 1.0, folder);
    client.step(json!({}));
    assert_eq!(*client.step(json!({})).value("got"), 0);
    client.step(json!({"returns": {"bonus": 5}}));
    let roll = client.step(json!({"returns": {"bonus": 8}})).value("roll").clone();
    client.seek(3);
    client.command(json!({"do": "truncate"})).unwrap();
    let view = client.step(json!({}));
    assert_eq!((view.value("got"), view.value("roll")), (&json!(5), &roll));
    assert_eq!(replay(&path, &client.saved_test().unwrap()), 4);
}

#[test]
fn a_long_run_drops_its_oldest_frames_and_still_saves() {
    let client = counter(1);
    (0..21).for_each(|_| _ = client.command(json!({"do": "step", "count": 1000, "dt": 1, "inputs": {}})).unwrap());
    assert_eq!(*client.seek(0).value("count"), 1001);
    let test = client.saved_test().unwrap();
    assert_eq!(replay(&client.folder.path().join("counter.sctx"), &test), 19_999);
    assert!(test.starts_with("// This test has only the last 19999 of the run's 21001 ticks: the timeline no longer"));
}

#[test]
fn a_counterexample_names_its_property_and_loop_until_the_run_takes_another_way() {
    let client = counter(0);
    let trace = "\u{feff}// This does not hold: F in(Done)\r\n{}\r\n{}\r\n\
                 // The ticks from here on repeat for ever.\r\n{}\r\n{}";
    client.post("trace/bug.jsonl", trace).unwrap();
    let (start, end) = (json!({"frame": 3, "tick": 2}), json!({"frame": 4, "tick": 3}));
    let wanted = json!({"property": "F in(Done)", "loopStart": start, "end": end, "isOutdated": false});
    assert_eq!(client.step(json!({})).0["counterexample"], wanted);
    let view = client.edit("counter.sctx", &COUNTER.replace("if stop", "if !stop"));
    assert_eq!(view.0["counterexample"]["isOutdated"], true);
    client.seek(3);
    assert_eq!(client.step(json!({"set": {"stop": true}})).0["counterexample"], Json::Null);

    client.post("trace/finite.jsonl", "// This does not hold: count < 1\n{}\n{}").unwrap();
    let shown = &client.view().0["counterexample"];
    assert_eq!((&shown["property"], &shown["loopStart"]), (&json!("count < 1"), &Json::Null));
    client.post("trace/plain.jsonl", "// A test.\n{}").unwrap();
    assert_eq!(client.view().0["counterexample"], Json::Null);
}

#[test]
fn the_time_stays_a_number_however_long_the_ticks_are() {
    let client = counter(0);
    client.command(json!({"do": "step", "count": 3, "dt": 1e308, "inputs": {}})).unwrap();
    assert_eq!(client.view().0["frame"]["time"], f64::MAX);
}

#[test]
fn the_log_names_the_enums_that_an_event_brings() {
    let chart = "scchart Squad {
      enum Mode { Hold, Charge }
      input signal order(Mode mode, vec2 at), rest
      initial state A
    }";
    let client = Client::of_files(&[("squad.sctx", chart)]);
    for data in [json!([1, [2, 3]]), json!({"at": [2, 3], "mode": "Charge"})] {
        let view = client.step(json!({"send": [{"name": "order", "data": data}, "rest"]}));
        assert_eq!(view.0["frame"]["events"], json!(["got order(Charge, [2, 3])", "got rest"]));
    }
}
