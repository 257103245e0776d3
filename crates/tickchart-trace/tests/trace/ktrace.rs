use serde_json::json;

use crate::{ORACLE, VAULT, assert_refused, replay, run};

#[test]
fn inputs_and_expectations_persist_until_a_reset() {
    let trace = "key = true knock = true => open = false; => open = true; ; reset; ; => open = false;";
    assert_eq!(replay(VAULT, "t.ktrace", trace), Ok(5));
    let message = replay(VAULT, "t.ktrace", "key=true knock=true;\n=> open=true;\nkey=false;").unwrap_err();
    assert_eq!(
        message,
        "t.ktrace:2:9: error: tick 2 differs in `open`\n  expected: true\n     found: false\n    active: Shut"
    );
}

#[test]
fn a_signal_stays_present_until_it_is_set_false() {
    let trace = "; coin = true coin_val = 2; => coins = 4 paid = true paid_val = 4; coin = false => paid = false;";
    assert_eq!(replay(VAULT, "t.ktrace", trace), Ok(4));
}

#[test]
fn no_time_passes_until_delta_t_is_stated() {
    assert_eq!(replay(VAULT, "t.KTRACE", "; => waited = 0; deltaT = 2 => waited = 2; => waited = 4.000001;"), Ok(4));
}

#[test]
fn literals_and_comments_are_those_of_charts() {
    let trace = r#"#pragma { "a": "}",
        "b": 1 }
        /* ; */ ^code = -3 weight = 2.5e-1f word = "a\"\n;" lever = {1, -2.} // ;
        dials = {{1, 2}, {3, 4}} pause;
        dials[1][0] = 9 lever.y = 7;"#;
    let values = &run(VAULT, "t.ktrace", trace)[1]["values"];
    assert_eq!([&values["code"], &values["weight"], &values["word"]], [&json!(-3), &json!(0.25), &json!("a\"\n;")]);
    assert_eq!([&values["dials"], &values["lever"]], [&json!([[1, 2], [9, 4]]), &json!([1.0, 7.0])]);
}

#[test]
fn an_element_and_its_array_replace_each_other() {
    let trace =
        "=> dials = {{0,0},{0,0}}; dials[0][1] = 5 => dials[0][1] = 5; dials[0] = {1,1} => dials = {{1,1},{0,0}};";
    assert_eq!(replay(VAULT, "t.ktrace", trace), Ok(3));
}

#[test]
fn goto_skips_ahead_and_a_loop_goes_round_twice() {
    let ticks = run(VAULT, "t.ktrace", "code = 1 goto on; code = 2; on: code = 3; code = 4 goto on; code = 5;");
    assert_eq!(ticks.iter().map(|tick| &tick["values"]["code"]).collect::<Vec<_>>(), [1, 3, 4, 3, 4]);
}

#[test]
fn each_run_draws_the_same_random_numbers() {
    let source = "scchart Die { output float roll during do roll = random() initial state S }";
    let ticks = run(source, "t.ktrace", "; ; reset; ; ;");
    assert_ne!(ticks[1]["values"]["roll"], 0.0);
    assert_eq!(ticks[1], ticks[3]);
}

#[test]
fn mistakes_have_a_place_and_a_cause() {
    assert_refused(
        "t.ktrace",
        &[
            ("", "1:1: error: this trace has no ticks"),
            (";\nkey = true", "2:11: error: expected a name or the `;` that ends the tick, but the file ends"),
            ("key true;", "1:5: error: expected `=` and a value for `key`, found `true;`"),
            ("key = yes;", "1:7: error: expected a number"),
            ("weight = 1,5;", "1:11: error: expected a name"),
            ("key = true\nkey = false;", "2:1: error: `key` is given twice"),
            ("word = \"a;", "1:8: error: this string is never closed"),
            ("; /* a", "1:3: error: this comment is never closed"),
            ("goto end;", "1:6: error: unknown label `end`"),
            ("/* ü */ kye = true;", "1:9: error: the chart has no variable `kye`; did you mean `key`?"),
            ("=> opem = true;", "1:4: error: the chart has no variable `opem`"),
            ("open = true;", "1:1: error: `open` is not an input"),
            ("deltaT = -1;", "1:10: error: the delta time must be"),
            (&format!("dials = {}", "{".repeat(100_000)), "1:50: error: this nests deeper"),
        ],
    );
    assert!(replay(ORACLE, "t.ktrace", "; ask = true;").unwrap_err().contains("needs the result of `roll`"));
}
