//! Where `@Was` goes, and where it does not.

use crate::{check, check_script};

#[test]
fn it_stands_before_the_declaration_or_before_one_of_its_variables() {
    check(r#"scchart A { /** Doc. */ @Param [→@Was "a" ]input int [‸a→z] }"#, "z");
    check(r#"scchart A { int a, [→@Was "b" ][‸b→z] = 2, c }"#, "z");
    check(r#"scchart A { input signal [→@Was "a" ][‸a→z], b }"#, "z");
    check(r#"scchart A { input vec2 [→@Was "a" ][‸a→z], b }"#, "z");
    check(r#"scchart A { enum E { X } E [→@Was "a" ][‸a→z] = E.X, b signal E @Was "x", "y" c, d }"#, "z");
    check(r#"scchart A { struct P { int x } [→@Was "a" ][‸a→z], b }"#, "z");
    check(r#"scchart A { struct P { int x } a, [→@Was "b" ][‸b→z] }"#, "z");
    check(r#"scchart A { [→@Was "a" ]struct P { int x } [‸a→z] }"#, "z");
    check(r#"scchart A { [→@Was "a" ]ref B [‸a→z] } scchart B { int n }"#, "z");
    check("// Doc.\n@InOrder\n[→@Was \"A\"\n]scchart [‸A→Z] { }", "Z");
    check(r#"scchart A { [→@Was "R" ]region [‸R→Z] { initial state S } }"#, "Z");
}

#[test]
fn what_no_save_knows_gets_none() {
    check("scchart A { const int [‸a→z] = 1 }", "z");
    check("scchart A { entry do { int [‸a→z] = 1 } }", "z");
    check("scchart A { enum [‸E→Z] { X } }", "Z");
    check("scchart A { int n dataflow [‸D→Z] { n = 1 } }", "Z");
    check("scchart A { initial state S is [B→Z] } scchart [‸B→Z] { }", "Z");
    check("scchart A { } scchart Unused { initial state [‸S→Z] }", "Z");
}

#[test]
fn no_former_name_is_forgotten() {
    check(r#"scchart A { @Was [→"B", ]"A" initial state [‸B→C] }"#, "C");
    check(r#"scchart A { @Was "B", ["A"→"C"] initial state [‸C→A] }"#, "A");
    check(r#"scchart A { @was [a→"b"] int [‸b→a] }"#, "a");
    check_script(r#"behavior [‸B→C] was "A"[→ was "B"] begin end"#, "C");
    check_script(r#"behavior [‸B→A] was ["A"→"B"] begin end"#, "A");
}

#[test]
fn an_input_that_a_script_only_reads_gets_a_declaration() {
    check_script("[→input float far was \"range\"\n\n]behavior A begin sequence idle [‸range→far] end", "far");
    check_script(
        "input bool b // Why.[→\ninput float far was \"range\"]\nbehavior A begin sequence idle [‸range→far] end",
        "far",
    );
}
