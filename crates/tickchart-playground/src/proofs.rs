//! What `tickchart verify` checks if it is given no options.

use serde_json::json;
use tickchart::{Compilation, LoadOptions};
use tickchart_verify::{Mistake, Options, Stated, Verdict, Verifier};

use crate::{Answer, progressed};

fn read(compilation: &Compilation) -> Answer<(Verifier, Stated)> {
    let program = compilation.program.clone().ok_or("The chart has errors, so nothing can be proved yet.")?;
    let mut verifier = Verifier::new(program, &LoadOptions::default(), Options::default());
    let describe = |mistake: Mistake| format!("{}: {}", mistake.place, mistake.message);
    let mut stated = verifier.read_annotations().map_err(describe)?;
    if !stated.goals.is_empty() {
        stated.properties.extend(verifier.no_soft_lock(&stated.goals).map_err(describe)?);
    }
    Ok((verifier, stated))
}

pub fn properties(compilation: &Compilation) -> Answer {
    let (_, Stated { properties, ignored, .. }) = read(compilation)?;
    Ok(json!({
        "titles": properties.iter().map(|property| &property.title).collect::<Vec<_>>(),
        "ignored": ignored.iter().map(|(place, reason)| format!("{place}: {reason}")).collect::<Vec<_>>(),
    }))
}

pub fn prove(compilation: &Compilation, number: usize) -> Answer {
    let (verifier, stated) = read(compilation)?;
    let property = stated.properties.get(number).ok_or("The chart has no such property now.")?;
    let finding = verifier.check(property, &mut |progress| progressed(progress.states as f64));
    let (verdict, text) = match finding.verdict {
        Verdict::Holds => ("holds", String::new()),
        Verdict::Fails(run) => ("fails", run.to_trace(&format!("This does not hold: {}", property.title))),
        Verdict::Undecided(reason) => ("undecided", reason),
    };
    let (states, conditions, warnings) = (finding.progress.states, finding.conditions, finding.warnings);
    Ok(json!({"verdict": verdict, "text": text, "states": states, "conditions": conditions, "warnings": warnings}))
}
