use tickchart_ide::{Workspace, diagnostics};

use crate::project;

const MAIN: &str = "import \"lamp\"\nscchart Main {\n  output bool lit\n  initial state On is Lamp(3)\n}";
const LAMP: &str = "scchart Lamp {\n  input int size\n  output bool lit\n  int cells[size]\n  initial state Glow\n}";

fn found(workspace: &Workspace, path: &str) -> Vec<String> {
    let document = workspace.document(path).unwrap();
    diagnostics(workspace, path).iter().map(|it| format!("{} at {}", it.code, &document.text()[it.range])).collect()
}

#[test]
fn an_unsaved_import_counts_until_it_is_closed() {
    let (mut workspace, _) = project(&[("main.sctx", MAIN), ("lamp.sctx", LAMP)]);
    assert_eq!(found(&workspace, "main.sctx"), [""; 0]);
    workspace.set_text("lamp.sctx", &LAMP.replace("bool lit", "bool shines"));
    assert_eq!(found(&workspace, "main.sctx"), ["binding at Lamp"]);
    workspace.close("lamp.sctx");
    assert_eq!(found(&workspace, "main.sctx"), [""; 0]);
}

#[test]
fn a_used_chart_is_judged_with_its_bindings() {
    let (alone, _) = project(&[("lamp.sctx", LAMP)]);
    assert_eq!(found(&alone, "lamp.sctx"), ["not-constant at size"]);
    let (mut workspace, _) = project(&[("lamp.sctx", LAMP), ("main.sctx", MAIN)]);
    assert_eq!(found(&workspace, "lamp.sctx"), [""; 0]);
    workspace.set_text("lamp.sctx", &LAMP.replace("Glow", "Glow { entry do lit = \"yes\" }"));
    assert_eq!(found(&workspace, "lamp.sctx"), ["type at \"yes\""]);
}

#[test]
fn an_error_in_another_file_shows_at_the_import() {
    let (workspace, _) = project(&[("main.sctx", MAIN), ("lamp.sctx", &LAMP.replace("Glow", "Glow go to Dark"))]);
    assert_eq!(found(&workspace, "main.sctx"), ["import at \"lamp\""]);
    assert!(diagnostics(&workspace, "main.sctx")[0].message.starts_with("`lamp.sctx` has an error in line 5"));
}

#[test]
fn an_unfinished_line_is_blamed_and_not_the_next() {
    let chart = |line| format!("scchart A {{\n  int hp\n  initial state B\n    {line}\n\n  // Last.\n  state C\n}}");
    for (line, expected) in [("if hp > 0 do hp--", "--"), ("if", "if"), ("go to", "to"), ("go to C\n  stat D", "stat")]
    {
        assert_eq!(found(&project(&[("a.sctx", &chart(line))]).0, "a.sctx"), [format!("syntax at {expected}")]);
    }
    let (workspace, _) = project(&[("a.behavior", "behavior A begin sequence\n  if 1 > 0\n  idle 1\nend")]);
    assert_eq!(diagnostics(&workspace, "a.behavior")[0].message, "expected `then` after this");
}

#[test]
fn a_new_unsaved_file_is_part_of_its_folder() {
    let (mut workspace, _) = project(&[("main.sctx", &MAIN.replace("\"lamp\"", "\"parts/*\""))]);
    assert_eq!(found(&workspace, "main.sctx"), ["unknown-chart at Lamp"]);
    workspace.set_text("parts/lamp.sctx", LAMP);
    assert_eq!(found(&workspace, "main.sctx"), [""; 0]);
    assert_eq!(found(&workspace, "parts/lamp.sctx"), [""; 0]);
}

#[test]
fn ranges_hold_after_a_byte_order_mark_other_line_ends_and_wide_characters() {
    let (workspace, _) = project(&[("a.sctx", "\u{feff}// 🚪\r\nscchart A {\r  initial state B \"Tür\" go to C\r\n}")]);
    assert_eq!(found(&workspace, "a.sctx"), ["unknown-state at C"]);
}

#[test]
fn nothing_is_kept_of_a_cancelled_compilation() {
    let (workspace, _) = project(&[("a.sctx", "scchart A { initial state B go to C }")]);
    workspace.cancellation().set(true);
    assert_eq!(found(&workspace, "a.sctx"), [""; 0]);
    workspace.cancellation().set(false);
    assert_eq!(found(&workspace, "a.sctx"), ["unknown-state at C"]);
}

#[test]
fn the_compiler_stops_when_it_is_cancelled() {
    let options = tickchart_compiler::Options::default();
    options.cancellation.set(true);
    let text = b"scchart A { initial state B }";
    let compilation = tickchart_compiler::compile("a.sctx", text, &options, &mut tickchart_compiler::NoImports);
    assert_eq!((compilation.program.is_none(), compilation.diagnostics[0].code), (true, "cancelled"));
}
