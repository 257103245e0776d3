use std::io::{BufRead, BufReader, Write};

use serde_json::{Value as Json, json};

use crate::{Folder, json_lines};

const INPUTS: &str = "{}\n{\"send\": [\"press\"]}\n{\"dt\": 2, \"expect\": {\"active\": [\"On\"]}}\n";

const SENTRY: &str = "scchart Sentry {
  extern bool canSee(int range)
  output int share
  input int parts = 1
  during do share = 6 / parts
  initial state Idle
  if canSee(8) go to Alert
  final state Alert
}";

fn column(output: &str, pointer: &str) -> Json {
    json_lines(output).iter().map(|line| line.pointer(pointer).unwrap().clone()).collect()
}

#[test]
fn the_default_is_a_table_and_expectations_are_ignored() {
    let expected = "\
tick  active  press  burnTime  lit    events
0     Off     -      2.0       false
1     On      true   2.0       true
2     Off     -      2.0       false  print(\"out\")
";
    assert_eq!(Folder::new().with("in.jsonl", INPUTS).run("run lamp.sctx --inputs in.jsonl").fine(), expected);
}

#[test]
fn json_has_one_line_for_each_tick() {
    let lines = json_lines(&Folder::new().feed("run lamp.sctx --json --inputs -", INPUTS).fine());
    let last = json!({
        "tick": 2,
        "values": {"press": false, "burnTime": 2.0, "lit": false},
        "active": ["Off"],
        "calls": [{"name": "print", "args": ["out"]}],
        "signals": [],
        "faults": [],
        "finished": false,
    });
    assert_eq!((lines.len(), &lines[2]), (3, &last));
}

#[test]
fn ticks_cut_the_inputs_short_or_go_on_after_them() {
    let folder = Folder::new().with("in.jsonl", INPUTS);
    let count = |arguments: &str| folder.run(&format!("run lamp.sctx --json {arguments}")).fine().lines().count();
    assert_eq!(
        ["", "--ticks 0", "--inputs in.jsonl --ticks 2", "--inputs in.jsonl --ticks 5"].map(count),
        [10, 0, 2, 5]
    );
}

#[test]
fn dt_is_a_number_or_a_fraction_and_a_line_overrides_it() {
    let times = |option: &str| {
        let folder = Folder::new().with("step.sctx", "scchart Step { output float step  dataflow { step = deltaT } }");
        let output = folder.feed(&format!("run step.sctx --json --inputs - {option}"), "{}\n{\"dt\": 3}");
        column(&output.fine(), "/values/step")
    };
    assert_eq!(times(""), json!([1.0 / 60.0, 3.0]));
    assert_eq!([times("--dt 0.25"), times("--dt 1/4")], [json!([0.25, 3.0]), json!([0.25, 3.0])]);
}

#[test]
fn the_seed_and_the_precision_matter_and_the_backend_does_not() {
    let folder = Folder::new().with("die.sctx", "scchart Die { output float x  dataflow { x = random() } }");
    let rolls = |options: &str| column(&folder.run(&format!("run die.sctx --json {options}")).fine(), "/values/x");
    assert_eq!(rolls("--backend lanes"), rolls("--backend scalar"));
    assert_ne!(rolls(""), rolls("--seed 1"));
    let fits_32_bits = |options| rolls(options)[0].as_f64().is_some_and(|x| f64::from(x as f32) == x);
    assert_eq!(["", "--single-precision"].map(fits_32_bits), [false, true]);
}

#[test]
fn a_program_can_hold_a_dialogue_through_the_pipes() {
    let folder = Folder::new();
    let mut child = folder.command("run lamp.sctx --json --inputs -").spawn().unwrap();
    let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (line, state) in INPUTS.lines().zip(["Off", "On", "Off"]) {
        writeln!(input, "{line}").unwrap();
        assert_eq!(column(&output.next().unwrap().unwrap(), "/active/0"), json!([state]));
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_reader_that_leaves_ends_the_run_quietly() {
    let folder = Folder::new();
    let mut child = folder.command("run lamp.sctx --json --ticks 1000000000").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn a_bad_line_is_named_and_the_ticks_before_it_are_kept() {
    let folder = Folder::new();
    for (line, message) in [
        (r#"{"send": ["pres"]}"#, "did you mean `press`?"),
        (r#"{"set": {"lit": true}}"#, "`lit`"),
        (r#"{"set": {"burnTime": 61}}"#, "`burnTime`"),
        (r#"{"dt": -1}"#, "-1"),
        (r#"{"sends": []}"#, "did you mean `send`?"),
        (r#"{"dt": 1"#, "invalid JSON"),
    ] {
        let output = folder.feed("run lamp.sctx --json --inputs -", &format!("{{}}\n{line}\n{{}}\n"));
        output.fails(1, "<stdin>:2:");
        assert!(output.stderr.contains(message) && output.stdout.lines().count() == 1, "{output:?}");
    }
}

#[test]
fn a_result_that_nobody_gives_is_an_error_once_the_chart_asks_for_it() {
    let folder = Folder::new().with("sentry.sctx", SENTRY);
    folder.run("run sentry.sctx --ticks 1").fine();
    folder.run("run sentry.sctx").fails(1, "sentry.sctx:1:1: error: the chart needs the result of `canSee`");
    folder.feed("run sentry.sctx --inputs -", "{}\n{}").fails(1, "<stdin>:2:1: error: the chart needs the result of");
    let answered =
        folder.feed("run sentry.sctx --json --inputs - --ticks 3", r#"{"returns": {"canSee": [false, true]}}"#);
    assert_eq!(column(&answered.fine(), "/finished"), json!([false, false, true]));
}

#[test]
fn a_fault_is_reported_with_its_line_and_the_run_goes_on() {
    let inputs = "{\"returns\": {\"canSee\": false}}\n{\"set\": {\"parts\": 0}}\n{\"set\": {\"parts\": 2}}";
    let output = Folder::new().with("sentry.sctx", SENTRY).feed("run sentry.sctx --json --inputs -", inputs).fine();
    assert_eq!(column(&output, "/values/share"), json!([0, 0, 3]));
    let fault = json!({
        "kind": "division_by_zero", "message": "`6 / parts` divides by zero", "file": "sentry.sctx", "line": 5, "column": 21,
    });
    assert_eq!(column(&output, "/faults"), json!([[], [fault], []]));
}

#[test]
fn a_trace_without_ticks_is_an_error() {
    let folder = Folder::new().with("empty.jsonl", "// To do.\n");
    folder.run("run lamp.sctx --inputs empty.jsonl").fails(1, "empty.jsonl:1:1: error: this trace has no ticks");
}

#[test]
fn imports_may_lie_anywhere_unless_a_root_is_named() {
    let folder = Folder::new().with("mod/a.sctx", "import \"../lamp\" scchart A { }");
    folder.run("run mod/a.sctx").fine();
    folder.run("run mod/a.sctx --root mod").fails(1, "mod/a.sctx:1:8: error[import]: `lamp.sctx` leads outside");
}
