//! The traces beside a chart.

use crate::{check_broken, check_files};

const CHART: &str = r#"scchart A {
  enum Mood { Calm, Angry }
  extern Mood ask(Mood last)
  extern task walk()
  input signal hit(int damage, Mood mood)
  input signal int aim
  input Mood moods[2]
  struct P { int y } ps[2]
  output string note
  initial state Out { initial state Walk runs walk() if ask(moods[0]) == Mood.Angry do send aim(1) to self go to Walk }
}"#;

/// Renames what follows `before` in [`CHART`], and gives the trace.
fn updated(path: &str, trace: &str, before: &str, new: &str) -> String {
    let marked = CHART.replacen(before, &format!("{before}‸"), 1);
    let (workspace, outcome) = crate::attempt(&[("a.sctx", &marked), (path, trace), ("ab.jsonl", trace)], new);
    let traces = outcome.unwrap().traces;
    assert!(traces.keys().all(|key| key == path));
    workspace.after(&traces).document(path).unwrap().text().to_owned()
}

/// In `trace`, `<name>` means that thing of the chart, and a bare name does not.
#[track_caller]
fn check(path: &str, trace: &str, renamings: &[(&str, &str)]) {
    let unmarked = |text: &str| text.replace("=>", "⇒").replace(['<', '>'], "").replace('⇒', "=>");
    for (before, old) in renamings {
        let expected = trace.replace(&format!("<{old}>"), "New");
        assert_ne!(expected, trace);
        assert_eq!(updated(path, &unmarked(trace), before, "New"), unmarked(&expected));
    }
}

#[test]
fn json_lines_change_only_in_what_means_the_name() {
    check(
        "a.JSONL",
        r#"// hit Calm {"send": ["hit"]}
{ "set" : {"<moods>": ["<Calm>", "<Mood>.<Calm>"], "<moods>[1]":"Angry", "<aim>_val": 3}, "returns": {"<ask>": ["<Calm>", {"result": "<Calm>"}]}}

{"send": ["<Out>.<Walk>.succeeded", "<aim>", {"data": {"<damage>": 1, "mood": "<Calm>"}, "name": "<hit>"}, {"name": "<hit>", "data": [1, "<Calm>"]}]}
{"force": "<Out>.<Walk>", "expect": {"active": ["<Out>.<Walk>"], "values": {"<ps>[1].<y>": 0, "<hit>.<damage>": 1, "note": "Calm"}}}
{"expect": {"calls": ["<walk>", "<walk>.cancel", {"name": "<ask>", "args": ["<Calm>"]}, "send <aim>"], "faults": ["hit"]}}
{"send": ["hit"
"#,
        &[
            ("Mood { ", "Calm"),
            ("enum ", "Mood"),
            ("extern Mood ", "ask"),
            ("task ", "walk"),
            ("input signal ", "hit"),
            ("hit(int ", "damage"),
            ("signal int ", "aim"),
            ("input Mood ", "moods"),
            ("P { int ", "y"),
            ("y } ", "ps"),
            ("initial state ", "Out"),
            ("{ initial state ", "Walk"),
        ],
    );
}

#[test]
fn kieler_traces_change_only_in_what_means_the_name() {
    check(
        "a.ktrace",
        "#pragma { aim = 1\n aim = 2 }\naim: <aim> = true <aim>_val=1 /* aim = 1 */ <moods> = {\"<Calm>\", \"Angry\"}\n\
         => ps [1] . ^<y> = 1e3 note = \"Calm\\\" aim = 1\" goto aim; // y = 1",
        &[("signal int ", "aim"), ("Mood { ", "Calm"), ("input Mood ", "moods"), ("P { int ", "y")],
    );
    check("a.eso", "! reset;\n<aim>(3) hit % Output: <aim> %% aim = aim;", &[("signal int ", "aim")]);
}

#[test]
fn a_path_that_two_regions_share_is_told_apart() {
    let chart = r#"scchart A {
      region { initial state Ready state Firing }
      region { [→@Was "Ready" ]initial state [‸Ready→Up] state Down }
    }"#;
    let trace = r#"{"expect": {"active": ["Ready", ["Ready"→"Up"]]}}
{"expect": {"active": [["Ready"→"Up"], "Firing"]}}
{"expect": {"active": ["Down", "Ready"]}}"#;
    assert_eq!(check_files(&[("a.sctx", chart), ("a.jsonl", trace)], "Up"), [""; 0]);

    let trace = "{}\n{\"expect\": {\"active\": [\"Ready\", \"Firing\"]}}";
    let chart = r#"scchart A {
      region { initial state Ready state Firing }
      region { [→@Was "Ready" ]initial state [‸Ready→Up] state Firing }
    }"#;
    assert!(check_files(&[("a.sctx", chart), ("a.jsonl", trace)], "Up")[0].starts_with("In a.jsonl:2, several states"));
}

#[test]
fn the_traces_of_importers_and_of_scripts_are_updated() {
    check_files(
        &[
            ("b.sctx", r#"scchart B { [→@Was "S" ]initial state [‸S→T] }"#),
            ("a.sctx", "import \"b\" scchart A { initial state S is B }"),
            ("a.jsonl", r#"{"expect": {"active": ["S.[S→T]"]}}"#),
        ],
        "T",
    );
    let trace = r#"{"expect": {"calls": ["[walk→run]", {"name": "cancel", "args": ["[walk→run]"]}, {"name": "log", "args": ["walk"]}]}}"#;
    let script = "behavior A begin transition log \"walk\"\nsequence\n[‸walk→run]\nend";
    check_files(&[("a.behavior", script), ("a.jsonl", trace)], "run");
}

#[test]
fn an_expected_fault_follows_its_line() {
    let chart = "[→@Was \"A\"\n]scchart [‸A→B] { int n\nentry do n = 1 / n }";
    check_files(&[("a.sctx", chart), ("a.jsonl", r#"{"expect": {"faults": [{"line": [2→3]}]}}"#)], "B");
}

#[test]
fn the_user_is_told_of_traces_that_are_left() {
    let files =
        [("a.sctx", r#"scchart A { [→@Was "S" ]initial state [‸S→T] go to U }"#), ("a.jsonl", r#"{"force": "S"}"#)];
    assert_eq!(check_broken(&files, "T"), ["The traces of a.sctx are left as they are, since it has errors."]);
}
