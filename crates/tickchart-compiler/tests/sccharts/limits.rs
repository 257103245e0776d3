//! Deep and hostile charts, on the small stack of a game's worker thread. The command's tests take each limit exactly.

use tickchart_compiler::limits;

use crate::{compiled, rendered};

/// The first error, or `None` if the chart compiles and its program survives being stored.
fn refusal(text: String) -> Option<String> {
    let work = move || {
        let compilation = compiled(&text);
        match &compilation.program {
            Some(program) => {
                assert!(tickchart_program::Program::from_bytes(&program.to_bytes()).unwrap() == *program);
                None
            }
            None => rendered(&compilation).lines().find(|line| line.contains(": error[")).map(str::to_owned),
        }
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(work).unwrap().join().unwrap()
}

#[track_caller]
fn check_limit(chart: impl Fn(usize) -> String, limit: usize) {
    assert_eq!(refusal(chart(limit)), None);
    check_refused(chart(limit + 1));
}

#[track_caller]
fn check_refused(text: String) {
    let error = refusal(text).unwrap_or_default();
    assert!(error.contains("error[limit]"), "{error}");
}

#[test]
fn nested_states() {
    let chart = |n: usize, transition: &str| {
        let (open, close) = ("initial state S { during do n++ region {", format!("}} }} {transition} "));
        format!("scchart C {{ input bool again output int n {} {} }}", open.repeat(n), close.repeat(n))
    };
    check_limit(|n| chart(n, ""), limits::NESTING);
    check_refused(chart(100_000, ""));
    // Each level leaves and enters all those inside it, so the work of a tick grows with the square.
    assert_eq!(refusal(chart(500, "if again go to S")), None);
    check_refused(chart(limits::NESTING, "if again go to S"));
}

#[test]
fn brackets() {
    let chart = |n: usize| {
        format!("scchart C {{ input int a output int x during do x = {}a{} }}", "(".repeat(n), ")".repeat(n))
    };
    check_limit(chart, limits::BRACKETS - 2);
    for opener in ["(", "-", "!", "{", "a[", "pre(", "a ? ", "a fby "] {
        check_refused(format!("scchart C {{ during do x = {} }}", format!("{opener} ").repeat(100_000)));
    }
    for opener in ["{", "if a {", "if a { } else "] {
        check_refused(format!("scchart C {{ during do {{ {} }}", opener.repeat(100_000)));
    }
    check_refused(format!("scchart C {{ {} }}", "region {".repeat(100_000)));
    check_refused(format!("scchart C {{ {} }}", "struct {".repeat(100_000)));
}

#[test]
fn a_long_chain_of_immediate_transitions_with_forks() {
    let states =
        (0..20_000).map(|i| format!("state S{i} immediate if a go to S{0} immediate do n++ go to S{0}\n", i + 1));
    let text = format!("scchart C {{ input bool a output int n initial {} state S20000 }}", states.collect::<String>());
    assert!(compiled(&text).program.is_some());
}

#[test]
fn copies_that_multiply() {
    let levels = |level: &dyn Fn(usize, usize) -> String| (0..60).map(|i| level(i, i + 1)).collect::<String>();
    check_refused(
        levels(&|i, j| format!("scchart C{i} {{ initial state A is C{j} state B is C{j} }}\n")) + "scchart C60 { }",
    );
    check_refused(levels(&|i, j| format!("scchart C{i} {{ ref C{j} a, b }}\n")) + "scchart C60 { }");
    let methods = levels(&|i, j| format!("method m{i}() {{ m{j}() m{j}() }}\n"));
    check_refused(format!("scchart C {{ output int n {methods} method m60() {{ n++ }} during do m0() }}"));
    let locals: String = (0..3000).map(|i| format!("const int c{i} = 1 ")).collect();
    check_refused(format!("scchart C {{ {methods} method m60() {{ {locals} }} during do m0() }}"));
    let constants = levels(&|i, j| format!("const float c{j} = c{i} + c{i}\n"));
    check_refused(format!("scchart C {{ const float c0 = 1.5 {constants} }}"));
    for ty in ["float", "const float"] {
        check_refused(format!("scchart C {{ {ty} x = {}1.5{} }}", "sign(".repeat(60), ")".repeat(60)));
    }
    check_refused("scchart C { region for i : 1 to 2000000000 { initial state S } }".to_owned());
    check_refused("scchart C { region for i : 0 to 999 { initial state S { int cells[65536] } } }".to_owned());
    check_refused(format!("scchart C {{ {} int x {} }}", "struct {".repeat(40), "} a, b ".repeat(40)));
}

#[test]
fn only_so_many_errors_are_reported() {
    for mistake in ["during do x++\n", "$ ", "; \n"] {
        let compilation = compiled(&format!("scchart C {{\n{} }}", mistake.repeat(10_000)));
        assert!((1..=limits::DIAGNOSTICS).contains(&compilation.diagnostics.len()), "{mistake}");
    }
}
