//! Saves and running games outlast edits.

use tickchart_test_support::patching::{assert_edits_keep_behaviour, assert_losses_are_reported_and_foretold};

use crate::generate::generate;
use crate::xml_edits::{KINDS, Xml};

fn chart(seed: u64) -> Xml<true> {
    // An event's former name needs a transition that waits for it alone.
    let text = generate(seed).text();
    let events = ["b", "c"].into_iter().filter(|event| text.contains(&format!("<transition event=\"{event}\"")));
    let text = if seed.is_multiple_of(2) { text.replace(" name='s0'", "") } else { text.clone() };
    Xml::new(&text, &events.chain(["v0", "v1", "v2"]).collect::<Vec<_>>())
}

#[test]
fn edits_that_keep_the_meaning_keep_the_behaviour() {
    assert_edits_keep_behaviour(24, &[&KINDS[..], &["resize", "unit"]].concat(), chart);
}

#[test]
fn what_an_edit_loses_is_reported_and_was_foretold() {
    assert_losses_are_reported_and_foretold(16, chart);
}
