//! What is refused, and the reason that the user gets.

use tickchart_ide::rename::{prepare, rename};
use tickchart_ide::{MemoryFiles, TextSize, Workspace};

use crate::attempt;

#[track_caller]
fn refuse_files(files: &[(&str, &str)], new: &str, reason: &str) {
    let refusal = attempt(files, new).1.unwrap_err();
    assert!(refusal.contains(reason), "{refusal}");
}

#[track_caller]
fn refuse(marked: &str, new: &str, reason: &str) {
    refuse_files(&[(if marked.contains("behavior") { "a.behavior" } else { "a.sctx" }, marked)], new, reason);
}

#[test]
fn a_name_must_be_one() {
    for new in ["1a", "a b", "a.b", "a, b", "größe", "a // b", "\"", "^^a", "a = 0 const int b"] {
        refuse("scchart A { int ‸n }", new, "cannot be a name");
    }
    refuse("scchart A { int ‸n }", " ", "cannot be empty");
    refuse("input float ‸n behavior A begin end", "While", "is no keyword");
    refuse("behavior ‸A begin end", "a\nb", "one line");
}

#[test]
fn only_what_a_chart_declares_is_renamed() {
    refuse("scchart A { ‸int n }", "m", "no name here");
    refuse("scchart A { float n = ‸sin(1) }", "m", "no name here");
    refuse("scchart A { input float ‸deltaT }", "m", "meaning of its own");
    refuse("scchart A { input float ‸n }", "deltaT", "meaning of its own");
    refuse("scchart A { initial state S is B } scchart B { input entity ‸self }", "me", "`self to self`");
    refuse_files(&[("a.fsm", "‸[STATES]")], "m", "only the names in");
}

#[test]
fn a_clash_is_refused() {
    refuse("scchart A { int ‸n\nint m }", "m", "`m` would be a mistake at a.sctx:2: `m` is declared twice");
    refuse("scchart A { initial state ‸S state T }", "T", "two states named `T`");
    refuse("scchart ‸A { } scchart B { }", "B", "already a chart named `B`");
    refuse("scchart A { input signal int hit output int ‸n }", "hit_val", "two variables named");
    refuse("behavior ‸A begin end behavior B begin end", "B", "declared twice");
    let files = [
        ("a.sctx", "const int ‸N = 1"),
        ("b.sctx", "const int M = 2"),
        ("c.sctx", "import \"a\" import \"b\" scchart C { }"),
    ];
    refuse_files(&files, "M", "two imported files declare `M`");
}

#[test]
fn a_capture_is_refused() {
    refuse(
        "scchart A { int n\ninitial state S { int ‸m\nentry do n = 1 } }",
        "n",
        "`n` at a.sctx:3 would then mean the one at a.sctx:2",
    );
    refuse("scchart A { int ‸n initial state S { int m entry do n = 1 } }", "m", "would then mean");
    refuse("scchart A { initial state S { initial state ‸T go to U } state U }", "U", "would then mean");
    refuse("scchart A { float ‸n float m = PI }", "PI", "would then mean");
    refuse("scchart A { method float ‸f(float x) { return x } float m = sin(1) }", "sin", "would then mean");
    refuse(
        "scchart A { int ‸n initial state S is B } scchart B { @Param input int m }",
        "m",
        "would then be one thing",
    );
    refuse("scchart A { extern void ‸f() initial state S is B } scchart B { extern void g() }", "g", "one thing");
    refuse("@Goal \"T\" scchart A { initial state ‸S state U { initial state T } }", "T", "would then mean");
    refuse("behavior A begin sequence\n‸walk 1\nend", "idle", "would mean something else");
    refuse("input float ‸a behavior A begin sequence idle b end", "b", "would then mean");
}

#[test]
fn a_message_keeps_its_receivers() {
    let sender = ("a.sctx", "scchart A { entry do send hit to self }");
    let (hit, hurt) = (("b.sctx", "scchart B { input signal hit }"), ("c.sctx", "scchart C { input signal ‸hurt }"));
    refuse_files(&[sender, hurt], "hit", "would also take the message at a.sctx:1");
    refuse_files(
        &[sender, (hit.0, &hit.1.replace("hit", "‸hit")), (hurt.0, &hurt.1.replace('‸', ""))],
        "hurt",
        "also reach",
    );
    refuse_files(&[(sender.0, &sender.1.replace("hit", "‸hit")), hit, ("c.sctx", hit.1)], "hurt", "both take `hit`");
}

#[test]
fn broken_text_with_the_name_is_refused() {
    let reason = "an error leaves open what `n` means at a.sctx:2";
    refuse("scchart A { int ‸n initial state S\nif n > ) go to S }", "m", reason);
    refuse("scchart A { int ‸n\nentry do missing(n) }", "m", reason);
    refuse("scchart A { int ‸n }\n/* n", "m", reason);
    refuse("input float ‸n behavior A begin sequence\nif n > then idle 1 end", "m", "at a.behavior:2");
    let files = [("a.sctx", "const int ‸N = 1"), ("b.sctx", "import \"a\" scchart B { int n = N + }")];
    refuse_files(&files, "M", "at b.sctx:1");
}

#[test]
fn any_place_in_any_part_of_a_text_gets_an_answer() {
    let text =
        r#"@LTL "G(in(\"S\") -> ü\n)" scchart A { signal int v, w initial state S if v do send v to self go to S }"#;
    let mut renamed = 0;
    for (end, _) in text.char_indices().step_by(3) {
        let mut workspace = Workspace::new(MemoryFiles::default());
        workspace.set_text("a.sctx", &text[..end]);
        for at in (0..end as u32 + 3).map(TextSize::new) {
            let is_renamed = rename(&workspace, "a.sctx", at, "z").is_ok();
            assert!(!is_renamed || prepare(&workspace, "a.sctx", at).is_ok());
            renamed += usize::from(is_renamed);
        }
    }
    assert!(renamed > 0);
}
