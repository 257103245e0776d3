//! The verifier as its users see it, and beside two other ways to get its verdicts.

#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests")]

mod actors;
mod exhaustive;
mod generator;
mod host;
mod joins;
mod names;
mod promela;
mod spin;

use tickchart::{Chart, LoadOptions};
use tickchart_verify::{Options, Stated, Verdict, Verifier};

fn verifier_of(chart: &Chart, change: impl FnOnce(&mut Options)) -> (Verifier, Stated) {
    let mut options = Options::default();
    change(&mut options);
    let mut verifier = Verifier::new(chart.program().clone(), chart.options(), options);
    let stated = verifier.read_annotations().unwrap();
    (verifier, stated)
}

#[test]
fn a_search_ends_undecided_once_it_is_cancelled() {
    let source = "@Invariant \"a == b\" scchart A { output int a, b  during if a < 999999 do a++; b++ }";
    let chart = Chart::load_memory("a.sctx", source, &LoadOptions::default()).unwrap();
    let cancellation = tickchart_compiler::Cancellation::default();
    let (verifier, stated) = verifier_of(&chart, |options| options.cancellation = cancellation.clone());
    let finding = verifier.check(&stated.properties[0], &mut |_| cancellation.set(true));
    assert!(matches!(&finding.verdict, Verdict::Undecided(why) if why == "the search was cancelled"), "{finding:?}");
    assert!(finding.progress.ticks < 100_000, "{finding:?}");
}
