use serde_json::json;

use crate::{Folder, LAMP, json_lines};

const TYPO: &str = "scchart Typo {\n  input bool near\n  initial state A\n  if nera go to A\n}\n";

#[test]
fn a_good_chart_gives_no_output() {
    assert_eq!(Folder::new().run("check lamp.sctx -D UNUSED=1").fine(), "");
}

#[test]
fn the_extension_counts_in_any_case_and_paths_may_be_any_text() {
    assert_eq!(Folder::new().with("tür/灯.SCTX", LAMP).run("check tür/灯.SCTX").fine(), "");
    Folder::new().with("lamp.txt", LAMP).run("check lamp.txt").fails(1, "lamp.txt:1:1: error[format]: ");
}

#[test]
fn an_error_has_a_place_an_excerpt_and_advice_and_no_colour_in_a_pipe() {
    let expected = "\
typo.sctx:4:6: error[unknown-name]: `nera` is not declared
  |
4 |   if nera go to A
  |      ^^^^
  |
  = help: did you mean `near`?

";
    let output = Folder::new().with("typo.sctx", TYPO).run("check typo.sctx");
    assert_eq!((output.status, &*output.stderr), (1, expected));
}

#[test]
fn a_warning_is_no_failure() {
    let output = Folder::new().with("w.sctx", "scchart W { initial state A  state B }").run("check w.sctx");
    output.fails(0, "w.sctx:1:36: warning[unreachable-state]: ");
}

#[test]
fn every_file_is_checked_and_the_worst_status_counts() {
    let folder = Folder::new().with("typo.sctx", TYPO);
    assert_eq!(folder.run("check typo.sctx lamp.sctx").status, 1);
    let output = folder.run("check missing.sctx typo.sctx lamp.sctx --json");
    assert!(output.status == 2 && output.stderr.contains("typo.sctx:4:6: "), "{output:?}");
    let lines = json_lines(&output.stdout);
    assert!(lines[0]["error"].as_str().unwrap().starts_with("cannot read missing.sctx"));
    assert_eq!(lines[2], json!({"file": "lamp.sctx", "ok": true, "diagnostics": []}));
    let found =
        ["severity", "code", "line", "column", "end_column", "help"].map(|key| &lines[1]["diagnostics"][0][key]);
    assert_eq!(json!(found), json!(["error", "unknown-name", 4, 6, 10, ["did you mean `near`?"]]));
}

#[test]
fn imports_and_headers_are_found_beside_the_chart() {
    let main = "#resource \"tuning.h\"\nimport \"../lamp\"\nscchart Hall { input signal press  output bool lit\n\
                initial state Light is Lamp(`BURN` to burnTime) }";
    let folder = Folder::new().with("levels/hall.sctx", main);
    folder.run("check levels/hall.sctx").fails(1, "levels/hall.sctx:4:29: error[host-constant]: ");
    folder.run("check levels/hall.sctx -D BURN=3").fine();
    folder.with("levels/tuning.h", "#define BURN 2.5f\n").run("check levels/hall.sctx").fine();
}
