//! One small chart for each rule, on both interpreters, with ticks of one second and a stack of two.
//!
//! A case starts with `==== title`. Its trace follows `----`.

use std::error::Error;
use std::path::Path;

use tickchart::{Backend, Chart, LoadOptions};
use tickchart_trace::{Player, Trace};

fn replay(name: &str, case: &str, backend: Backend) -> Result<u64, Box<dyn Error>> {
    let (source, trace) = case.split_once("\n----\n").ok_or("no trace")?;
    let mut options = LoadOptions::default();
    (options.backend, options.stack_depth) = (backend, 2);
    let mut player = Player::new(Chart::load_memory(name, source, &options)?, 1.0)?;
    Ok(player.replay(Trace::read(Path::new("case.jsonl"), trace.as_bytes())?)?)
}

fn check(name: &str, cases: &str) {
    let mut failures = Vec::new();
    for (title, case) in cases.split("==== ").skip(1).map(|case| case.split_once('\n').unwrap()) {
        let error = [Backend::Scalar, Backend::Lanes].into_iter().find_map(|backend| replay(name, case, backend).err());
        failures.extend(error.map(|error| format!("{title}\n{error}")));
    }
    assert!(cases.starts_with("==== ") && failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn statechart_xml() {
    check("case.scmx", include_str!("statechart_xml.txt"));
}

#[test]
fn fsm() {
    check("case.fsm", include_str!("fsm.txt"));
}

#[test]
fn behavior() {
    check("case.behavior", include_str!("behavior.txt"));
}
