use crate::Folder;

#[test]
fn without_a_trace_it_takes_all_with_the_charts_name() {
    let folder = Folder::new();
    folder.run("test lamp.sctx").fails(2, "error: there is no trace such as lamp.jsonl");
    let folder = folder
        .with("lamp.eso", "! reset;\n;\npress % Output: lit;\n")
        .with("lamp.jsonl", r#"{"expect": {"active": ["Off"]}}"#)
        .with("lamp.ktrace", "=> lit = false;\npress = true => lit = true;\ndeltaT = 2 => lit = false;\n")
        .with("other.jsonl", "nonsense");
    let expected = "lamp.eso: ok, 2 ticks\nlamp.jsonl: ok, 1 tick\nlamp.ktrace: ok, 3 ticks\n";
    assert_eq!(folder.run("test lamp.sctx").fine(), expected);
}

#[test]
fn the_first_difference_is_shown_and_later_traces_still_run() {
    let folder =
        Folder::new().with("bad.ktrace", "=> lit = false;\npress = true;\n=> lit = 7;\n").with("good.ktrace", ";");
    let output = folder.run("test lamp.sctx bad.ktrace good.ktrace");
    let expected =
        "bad.ktrace:1:10: error: tick 1 differs in `lit`\n  expected: false\n     found: true\n    active: On\n";
    assert_eq!((output.status, &*output.stderr, &*output.stdout), (1, expected, "good.ktrace: ok, 1 tick\n"));
}

#[test]
fn a_trace_that_is_empty_missing_or_of_no_format_never_passes() {
    let folder = Folder::new().with("empty.jsonl", "\n").with("notes.txt", "{}");
    folder.run("test lamp.sctx empty.jsonl").fails(1, "empty.jsonl:1:1: error: this trace has no ticks");
    folder.run("test lamp.sctx missing.jsonl").fails(2, "error: cannot read missing.jsonl: ");
    folder.run("test lamp.sctx notes.txt").fails(2, "error: notes.txt is not a trace");
}

#[test]
fn host_constants_come_from_beside_the_chart_unless_they_are_given() {
    let folder = Folder::new()
        .with("c.sctx", "scchart C { output int x = `X` }")
        .with("c.hostconsts", "X=4\n")
        .with("c.ktrace", "=> x = 4;");
    folder.run("test c.sctx").fine();
    folder.run("test c.sctx -D X=5").fails(1, "c.ktrace:1:8: error: tick 0 differs in `x`");
}

#[test]
fn a_fault_fails_a_trace_unless_it_is_expected() {
    let folder = Folder::new()
        .with("share.sctx", "scchart Share { input int heads  output int each\n  during do each = 6 / heads }")
        .with("blind.jsonl", "{}\n{\"expect\": {\"values\": {\"each\": 0}}}")
        .with("blind.ktrace", ";\n=> each = 0;")
        .with("aware.jsonl", "{}\n{\"expect\": {\"faults\": [\"division_by_zero\"]}}");
    for trace in ["blind.jsonl", "blind.ktrace"] {
        let output = folder.run(&format!("test share.sctx {trace}"));
        output.fails(1, &format!("{trace}:2:1: error: tick 1 has an unexpected fault at share.sctx:2:"));
    }
    folder.run("test share.sctx aware.jsonl").fine();
}
