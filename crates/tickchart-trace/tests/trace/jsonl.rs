use serde_json::json;

use crate::{ORACLE, VAULT, assert_refused, replay, run};

#[test]
fn a_tick_reports_values_states_calls_signals_and_faults() {
    let trace = r#"{"set": {"thief": 18446744073709551615, "weight": "-Infinity", "guard": "Alert", "lever": [1, 2]}}
        {"dt": 0.5, "send": [{"name": "drill", "data": {"at": [1, 2, 3], "depth": 4}}, {"name": "coin", "data": 0}]}"#;
    let tick = &run(VAULT, "t.jsonl", trace)[1];
    let values = json!({
        "thief": u64::MAX, "weight": "-Infinity", "guard": 1, "lever": [1.0, 2.0], "word": "", "waited": 0.5,
        "dials": [[0, 0], [0, 0]], "drill": false, "drill.depth": 4, "coin_val": 0,
    });
    values.as_object().unwrap().iter().for_each(|(name, value)| assert_eq!(&tick["values"][name], value, "{name}"));
    assert_eq!([&tick["tick"], &tick["active"], &tick["finished"]], [&json!(1), &json!(["Shut"]), &json!(false)]);
    assert_eq!(tick["calls"], json!([{"name": "creak", "args": [1, 0.5]}]));
    let signals = json!([{"name": "paid", "data": 0}, {"name": "alarm", "data": {"who": 1, "at": [1.0, 2.0, 3.0]}}]);
    assert_eq!(tick["signals"], signals);
    assert_eq!([&tick["faults"][0]["kind"], &tick["faults"][0]["line"]], [&json!("division_by_zero"), &json!(27)]);
}

#[test]
fn values_may_be_spelt_in_near_types() {
    let trace = r#"{"set": {"key": 1, "code": true, "weight": 2}, "expect": {"values": {"key": true, "code": 1.0}}}
        {"set": {"code": 3e2, "guard": "Guard.Alert", "deltaT": 2}, "expect": {"values": {"code": 300, "mood": "Alert"}}}
        {"dt": 0, "expect": {"values": {"open": 0, "waited": 2, "dials[1]": [0, 0], "lever.x": 0}}}"#;
    assert_eq!(replay(VAULT, "t.jsonl", trace), Ok(3));
}

#[test]
fn a_payload_is_one_value_an_array_or_an_object() {
    let trace = r#"{}
        {"send": [{"name": "coin", "data": 1}, {"name": "coin", "data": [2]}], "expect": {"signals": [{"name": "paid", "data": 3}]}}
        {"set": {"coin_val": 4}, "send": ["coin"], "expect": {"signals": ["paid"], "values": {"coins": 7}, "faults": []}}
        {"send": [{"name": "drill", "data": [1, [0, 0, 9]]}], "expect": {"signals": [{"name": "alarm", "data": {"who": "Alert"}}], "calls": [{"name": "creak", "args": ["Asleep", 0.5]}]}}
        {"send": [{"name": "coin", "data": 0}], "expect": {"tick": 4, "faults": [{"kind": "division_by_zero", "line": 27}]}}"#;
    assert_eq!(replay(VAULT, "t.jsonl", trace), Ok(5));
}

#[test]
fn returns_answer_calls_in_order_and_the_last_stays() {
    let trace = r#"{"returns": {"roll": [1, 20], "locate": [3, 4], "refill": {"args": [[null, 7]]}}}
        {"send": ["ask"], "expect": {"values": {"total": 21, "spot": [3, 4], "cells": [0, 7]}, "calls": [{"name": "roll", "args": [6]}, "roll", "locate", "refill"]}}
        {"dt": 1, "expect": {"calls": [{"name": "print", "args": ["bye"]}]}}
        {"send": ["ask"], "returns": {"locate": [[5, 6]]}, "expect": {"values": {"total": 40, "spot": [5, 6]}}}"#;
    assert_eq!(replay(ORACLE, "t.jsonl", trace), Ok(4));
    let wrong = |returns: &str| replay(ORACLE, "t.jsonl", format!(r#"{{"returns": {returns}}}"#)).unwrap_err();
    assert!(wrong(r#"{"roll": [1, 1.5]}"#).starts_with("t.jsonl:1:26: error: `roll`: expected a whole number"));
    assert!(wrong(r#"{"rol": 1}"#).ends_with("did you mean `roll`?"));
    assert!(wrong(r#"{"roll": {"args": [1]}}"#).contains("not passed by reference"));
}

#[test]
fn a_line_can_start_force_stop_and_seed_without_a_tick() {
    let trace = r#"{"start": true, "tick": false, "expect": {"tick": 0, "active": ["Waiting"]}}
        {"force": "Told", "dt": 0.1, "expect": {"tick": 0, "active": ["Told"]}}
        {"stop": true, "tick": false, "expect": {"active": [], "calls": ["print"]}}"#;
    assert_eq!(replay(ORACLE, "t.jsonl", trace), Ok(3));
    let luck = |seed: u64| {
        let line = json!({"seed": seed, "start": true, "send": ["ask"], "returns": {"roll": 1, "locate": [0, 0]}});
        run(ORACLE, "t.jsonl", &line.to_string())[0]["values"]["luck"].clone()
    };
    assert!(luck(1) == luck(1) && luck(1) != luck(2));
}

#[test]
fn each_kind_of_expectation_can_fail() {
    assert_refused(
        "t.jsonl",
        &[
            (r#"{"expect": {"tick": 1}}"#, "1:21: error: tick 0 differs in `tick`"),
            (r#"{"expect": {"active": ["Open"]}}"#, "1:23: error: tick 0 differs in `active`"),
            (r#"{"expect": {"values": {"mood": "Alert"}}}"#, "1:32: error: tick 0 differs in `mood`"),
            (r#"{"expect": {"values": {"weight": 0.00001}}}"#, "1:34: error: tick 0 differs in `weight`"),
            (r#"{"expect": {"values": {"weight": "NaN"}}}"#, "1:34: error: tick 0 differs in `weight`"),
            (r#"{"expect": {"values": {"lever": [0, 1]}}}"#, "1:33: error: tick 0 differs in `lever`"),
            (r#"{"expect": {"calls": ["creak"]}}"#, "1:22: error: tick 0 differs in `calls`"),
            (r#"{"expect": {"faults": ["queue_full"]}}"#, "1:23: error: tick 0 differs in `faults`"),
            (r#"{"expect": {"finished": true}}"#, "1:25: error: tick 0 differs in `finished`"),
            (
                r#"{"start": true, "send": [{"name": "coin", "data": 1}], "expect": {"signals": [{"name": "paid", "data": 2}]}}"#,
                "1:78: error: tick 0 differs in `signals`",
            ),
        ],
    );
}

#[test]
fn nothing_unknown_is_ignored() {
    assert_refused(
        "t.jsonl",
        &[
            ("{}\n\n  {\"sett\": {}}", "3:4: error: unknown key `sett`; did you mean `set`?"),
            (r#"{"expect": {"value": {}}}"#, "1:13: error: unknown key `value`"),
            (r#"{"expect": {"active": ["Shot"]}}"#, "1:24: error: unknown state `Shot`; did you mean `Shut`?"),
            (r#"{"set": {"word": "ü", "kee": true}}"#, "1:23: error: the chart has no variable `kee`"),
            (r#"{"set": {"key": true, "key": false}}"#, "1:23: error: the key `key` is given twice"),
            (r#"{"set": {"key": 2}}"#, "1:17: error: `key`: expected true or false, found 2"),
            (r#"{"set": {"code": "3"}}"#, "1:18: error: `code`: expected a whole number"),
            (r#"{"set": {"code": 2147483648}}"#, "1:18: error: `code`: expected a whole number"),
            (r#"{"set": {"thief": -1}}"#, "1:19: error: `thief`: expected an entity"),
            (r#"{"set": {"guard": "Alart"}}"#, "1:19: error: `guard`: unknown `Guard` value `Alart`"),
            (r#"{"set": {"dials": [[1, 2], [3]]}}"#, "1:28: error: `dials[1]`: expected an array of length 2"),
            (r#"{"dt": 1, "set": {"deltaT": 2}}"#, "1:19: error: `deltaT` is the tick's"),
            (r#"{"dt": "NaN"}"#, "1:8: error: the delta time must be"),
            (r#"{"dt": 1, "tick": false}"#, "1:8: error: a line with"),
            (r#"{"send": "knock"}"#, "1:10: error: expected an array of signals"),
            (r#"{"send": ["alarm"]}"#, "1:11: error: `alarm` is not an input"),
            (r#"{"send": [{"name": "knock", "data": 1}]}"#, "1:37: error: `knock`: this signal carries no data"),
            (r#"{"send": [{"name": "drill", "data": {"depth": 1}}]}"#, "1:11: error: `drill` needs `at`"),
            (r#"{"send": [{"name": "drill", "data": {"dept": 1}}]}"#, "1:38: error: `drill`: unknown parameter"),
            (r#"{"newer": 1, "version": 3}"#, "1:25: error: this trace is of version 3"),
            (r#"{"save": "AAAA"}"#, "1:10: error: "),
        ],
    );
}

#[test]
fn malformed_lines_have_a_place_and_a_cause() {
    assert_refused(
        "t.jsonl",
        &[
            ("[{}]", "1:1: error: expected one JSON object on each line"),
            ("{\n\"dt\": 1}", "1:1: error: invalid JSON: the line ends inside its object"),
            ("{}\n{\"dt\": 1,}", "2:10: error: invalid JSON"),
            ("{} {}", "1:4: error: invalid JSON: trailing characters"),
            ("{\"dt\": 1e999}", "1:12: error: invalid JSON: number out of range"),
            (&format!("{{\"dt\": {}{}}}", "[".repeat(100_000), "]".repeat(100_000)), "1:48: error: this nests deeper"),
            (&" ".repeat((16 << 20) + 1), "1:1: error: this is longer than 16 MiB"),
            ("{}\n{\0}", "2:1: error: "),
        ],
    );
}

#[test]
fn files_as_editors_save_them_read_alike() {
    let source = r#"scchart Echo { input string word output bool same immediate during do same = word == "Tür" initial state S }"#;
    let text = "{\"set\": {\"word\": \"Tür\"}}\n\n// note\n{\"expect\": {\"values\": {\"same\": true}}}";
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let marked = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    let files = [
        marked.clone().into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        text.chars().map(|character| character as u8).collect(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
    ];
    for bytes in files {
        assert_eq!(replay(source, "t.jsonl", bytes), Ok(2));
    }
    for name in ["t.jsonl", "t.ktrace", "t.eso"] {
        let error = replay(source, name, utf16(text, u16::to_le_bytes)).unwrap_err();
        assert!(error.starts_with(name) && error.contains("byte order mark; save the file as UTF-8"), "{error}");
    }
}
