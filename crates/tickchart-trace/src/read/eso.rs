//! Esterel's traces: `inputs % Output: outputs ;` for each tick, where a signal that is not listed is absent.

use std::collections::BTreeMap;

use super::scanner::Scanner;
use super::{Tick, tick_node};
use crate::Position;
use crate::error::Mistake;
use crate::node::{Content, Field, Node};

struct Emission {
    signal: String,
    at: Position,
    value: Option<Node>,
}

struct Entry {
    starts_run: bool,
    at: Position,
    inputs: Vec<Emission>,
    outputs: Vec<Emission>,
}

/// Each signal of one side of the file, and where it is first named.
type Signals = BTreeMap<String, Position>;

pub(super) fn read(text: &str) -> Result<impl Iterator<Item = Tick> + use<>, Mistake> {
    let mut scanner = Scanner::new(text);
    let mut entries = Vec::new();
    let (mut inputs, mut outputs) = (Signals::new(), Signals::new());
    let mut starts_run = true;
    while !scanner.is_done() {
        if scanner.eat("!") {
            scanner.expect("reset")?;
            starts_run = true;
        } else {
            let (at, starts_run) = (scanner.at(), std::mem::take(&mut starts_run));
            let inputs = emissions(&mut scanner, &mut inputs)?;
            let has_outputs = scanner.eat_all(&["%", "Output", ":"]);
            let outputs = if has_outputs { emissions(&mut scanner, &mut outputs)? } else { Vec::new() };
            skip_metadata(&mut scanner)?;
            entries.push(Entry { starts_run, at, inputs, outputs });
        }
        scanner.expect(";")?;
    }
    Ok(entries.into_iter().map(move |entry| {
        let (set, expected) = (fields(entry.inputs, &inputs, None), fields(entry.outputs, &outputs, Some(entry.at)));
        Tick::new(entry.starts_run, tick_node(entry.at, None, set, expected))
    }))
}

fn emissions(scanner: &mut Scanner, signals: &mut Signals) -> Result<Vec<Emission>, Mistake> {
    let mut emissions = Vec::new();
    while !scanner.sees(&["%"]) && !scanner.sees(&[";"]) {
        let at = scanner.at();
        let signal = scanner.place("a signal or the `;` that ends the tick")?;
        let mut value = None;
        if scanner.eat("(") {
            value = Some(scanner.value(0)?);
            scanner.expect(")")?;
        }
        signals.entry(signal.clone()).or_insert(at);
        emissions.push(Emission { signal, at, value });
    }
    Ok(emissions)
}

fn skip_metadata(scanner: &mut Scanner) -> Result<(), Mistake> {
    while scanner.eat("%%") {
        if !scanner.eat_all(&["Output", ":"]) {
            scanner.place("a name")?;
            scanner.expect("=")?;
            if scanner.word().is_none() {
                scanner.value(0)?;
            }
        }
    }
    Ok(())
}

/// One side of a tick. An absence is placed at `tick`, if given; the name always points at a place that spells it.
fn fields(emissions: Vec<Emission>, signals: &Signals, tick: Option<Position>) -> Vec<Field> {
    let absent = |name: &String, at: Position| Field {
        name: name.clone(),
        at,
        value: Content::Bool(false).at(tick.unwrap_or(at)),
    };
    let mut fields: BTreeMap<_, _> = signals.iter().map(|(name, at)| (name.clone(), absent(name, *at))).collect();
    for Emission { signal, at, value } in emissions {
        if let Some(value) = value {
            let name = format!("{signal}_val");
            fields.insert(name.clone(), Field { name, at, value });
        }
        fields.insert(signal.clone(), Content::Bool(true).named(signal, at));
    }
    fields.into_values().collect()
}
