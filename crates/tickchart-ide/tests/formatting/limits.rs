//! The deepest and longest text that the limits allow.

use tickchart_ide::Document;
use tickchart_ide::format::{FormatError, format};
use tickchart_syntax::limits::{CHAIN, NESTING};

use crate::formatted;

fn nested(open: &str, inside: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), inside, &close.repeat(depth)].concat()
}

fn on_deep_stack(work: fn()) {
    std::thread::Builder::new().stack_size(64 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn deep_text_is_formatted() {
    on_deep_stack(|| {
        let states = format!("scchart C{{{}}}", nested("state S{\n", "", "}", NESTING));
        assert_eq!(formatted("a.sctx", &states).lines().map(|line| line.find('s')).max(), Some(Some(2 * NESTING)));
        let sum = format!("scchart C{{entry do x={}}}", nested("(1+", "1", ")", CHAIN / 2));
        assert!(formatted("a.sctx", &sum).contains(&nested("(1 + ", "1", ")", CHAIN / 2)));
        let blocks = format!("behavior B begin sequence {}end", nested("begin ", "", "end ", NESTING));
        assert_eq!(formatted("a.behavior", &blocks).lines().count(), 2 * NESTING + 4);
    });
}

#[test]
fn text_that_indenting_would_make_too_large_is_refused() {
    on_deep_stack(|| {
        let chart = format!("scchart C{{{}}}", nested("state S{", &"state T ".repeat(10_000), "}", NESTING));
        assert_eq!(format(&Document::new("a.sctx", &chart)), Err(FormatError::TooLarge));
    });
}
