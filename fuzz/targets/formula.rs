//! What `tickchart verify` reads, one text to a line, about the chart that the first line names.
#![no_main]

use tickchart_fuzz::samples::{options, split_off_sample};
use tickchart_verify::{Options, Text, Verifier};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((sample, Ok(text))) = split_off_sample(input).map(|(sample, rest)| (sample, str::from_utf8(rest))) else {
        return;
    };
    let mut bounds = Options::default();
    (bounds.max_ticks, bounds.memory) = (100, 4 << 20);
    let mut verifier = Verifier::new(sample.program.clone(), &options(), bounds);
    for line in text.lines().take(4) {
        let (option, formula) = line.split_once(' ').unwrap_or_default();
        let text = Text::new(option, formula);
        let property = match option {
            "assume" => verifier.assume(&text).map(|()| None),
            "fair" => verifier.fair(&text).map(|()| None),
            "range" => verifier.assume_range(&text).map(|()| None),
            "goal" => verifier.no_soft_lock(&[text]),
            "invariant" => verifier.invariant(&text).map(Some),
            _ => verifier.ltl(&text).map(Some),
        };
        if let Ok(Some(property)) = property.map_err(|mistake| mistake.to_string()) {
            verifier.check(&property, &mut |_| {});
        }
    }
});
