//! Line breaks only separate words.

use tickchart_compiler::{NoImports, Options, compile};
use tickchart_program::Program;
use tickchart_syntax::sctx;

/// Without what quotes the text or says where it is.
fn essence(text: &str) -> impl PartialEq + std::fmt::Debug + use<> {
    let compilation = compile("case.sctx", text.as_bytes(), &Options::default(), &mut NoImports);
    let Some(Program { registers, routines, outline, precision, .. }) = compilation.program else {
        unreachable!("{}", compilation.diagnostics[0].render(&compilation.sources, false));
    };
    let registers: Vec<_> = registers.into_iter().map(|it| (it.ty, it.length, it.role, it.reset)).collect();
    let variables: Vec<_> = outline.variables.into_iter().map(|it| (it.name, it.ty, it.kind, it.range)).collect();
    // A label's number is its place in the text.
    let routines = (!text.contains("goto")).then_some(routines);
    (registers, routines, variables, outline.units_per_second, precision)
}

#[track_caller]
pub fn check(text: &str) {
    let (tree, original) = (sctx::parse(text), essence(text));
    for gap in [" ", "\n"] {
        let laid_out: String =
            tree.root().all_tokens().map(|it| if it.kind.is_trivia() { gap } else { it.text }).collect();
        assert_eq!(essence(&laid_out), original, "{laid_out}");
    }
}

#[test]
fn words_that_could_belong_to_either_neighbour() {
    for chart in [
        "@TimeUnit min\nscchart A { initial state S if after(2) go to S }",
        "@TimeUnit ms\n@SinglePrecision\nscchart A { clock t }",
        "scchart A {\n enum Mood { Calm }\n @Param\n input Mood mood\n @hide\n Mood other\n @layout down\n vec2 aim\n}",
        "scchart Door {\n enum Mood { Calm }\n input signal hit\n vec2 aim\n output signal Mood felt\n signal Door\n Mood m\n}",
        "scchart A {\n output signal a, b\n entry do a; b\n resume do a;\n vec2 v\n struct { int x } p\n vec3 w\n}",
        "scchart A {\n enum Mood { Calm }\n output signal a\n int n\n during do {\n a\n n = 1\n Mood m\n m = Mood.Calm\n }\n}",
        "scchart A extends B {\n int n\n method f() {\n done\n n = 1\n }\n}\nscchart B { output signal done }",
        "scchart A {\n int n, ^reset\n dataflow {\n signal s\n n = 1\n ^reset = n ^ 3\n }\n}",
    ] {
        check(chart);
    }
}

#[test]
fn a_line_break_decides_if_a_signal_has_the_name_of_a_chart() {
    for chart in [
        "scchart A { output int n  method f() {\n NAME\n n = 1 }  output signal NAME  entry do f() } scchart Fire { }",
        "scchart A { output int n  dataflow { signal NAME\n n = 1 } } scchart Fire { }",
    ] {
        let [clash, other] = ["Fire", "Fired"].map(|name| {
            let text = chart.replace("NAME", name);
            compile("case.sctx", text.as_bytes(), &Options::default(), &mut NoImports).program.unwrap().registers.len()
        });
        assert_eq!(clash, other);
    }
}
