//! KIELER's traces: `inputs => expectations;` for each tick, where both persist until they are stated again.

use std::collections::{HashMap, HashSet};

use super::scanner::Scanner;
use super::{Tick, tick_node};
use crate::Position;
use crate::error::{Mistake, excerpt, unknown};
use crate::node::{Content, Field, Node, split_indices};

/// A tick as written: only what changes.
struct Entry {
    at: Position,
    label: Option<String>,
    inputs: Vec<Field>,
    expected: Vec<Field>,
    goto: Option<(String, Position)>,
}

pub(super) fn read(text: &str) -> Result<impl Iterator<Item = Tick> + use<>, Mistake> {
    let mut scanner = Scanner::new(text);
    let (mut runs, mut run) = (Vec::new(), Vec::new());
    while !scanner.is_done() {
        if scanner.eat("#") {
            scanner.skip_pragma();
        } else if scanner.eat_all(&["reset", ";"]) {
            runs.push(std::mem::take(&mut run));
        } else {
            run.push(entry(&mut scanner)?);
        }
    }
    runs.push(run);
    let orders: Vec<_> = runs.iter().map(|run| playing_order(run)).collect::<Result<_, _>>()?;
    Ok(runs.into_iter().zip(orders).flat_map(|(run, order)| ticks(run, order)))
}

fn entry(scanner: &mut Scanner) -> Result<Entry, Mistake> {
    let at = scanner.at();
    let mut ahead = scanner.clone();
    let label = ahead.word().filter(|_| ahead.eat(":")).map(str::to_owned);
    if label.is_some() {
        *scanner = ahead;
    }
    let inputs = assignments(scanner)?;
    let expected = if scanner.eat("=>") { assignments(scanner)? } else { Vec::new() };
    scanner.eat("pause");
    let mut goto = None;
    if scanner.eat("goto") {
        let at = scanner.at();
        goto = Some((scanner.word().ok_or_else(|| scanner.expected("a label"))?.to_owned(), at));
    }
    scanner.expect(";")?;
    Ok(Entry { at, label, inputs, expected, goto })
}

fn assignments(scanner: &mut Scanner) -> Result<Vec<Field>, Mistake> {
    let mut fields: Vec<Field> = Vec::new();
    loop {
        let is_keyword = |word| scanner.sees(&[word]) && !scanner.sees(&[word, "="]);
        if scanner.sees(&[";"]) || scanner.sees(&["=>"]) || is_keyword("pause") || is_keyword("goto") {
            break;
        }
        let at = scanner.at();
        let name = scanner.place("a name or the `;` that ends the tick")?;
        if scanner.sees(&["=>"]) || !scanner.eat("=") {
            return Err(scanner.expected(&format!("`=` and a value for `{}`", excerpt(&name))));
        }
        fields.push(Field { name, at, value: scanner.value(0)? });
    }
    let mut seen = HashSet::new();
    match fields.iter().find(|field| !seen.insert(&field.name)) {
        Some(field) => {
            Err(field.at.mistake(format!("`{}` is given twice in one tick; is a `;` missing?", excerpt(&field.name))))
        }
        None => Ok(fields),
    }
}

/// The indices of a run's entries as `goto` orders them. A loop ends the run when it comes round a second time.
fn playing_order(run: &[Entry]) -> Result<Vec<usize>, Mistake> {
    let mut labels = HashMap::new();
    for (index, entry) in run.iter().enumerate() {
        if let Some(label) = &entry.label
            && labels.insert(label.as_str(), index).is_some()
        {
            return Err(entry.at.mistake(format!("the label `{}` is given twice", excerpt(label))));
        }
    }
    let target = |(label, at): &(String, Position)| {
        let known = run.iter().filter_map(|entry| entry.label.as_deref());
        labels.get(label.as_str()).copied().ok_or_else(|| at.mistake(unknown("label", label, known)))
    };
    let mut jumps: Vec<_> =
        run.iter().map(|entry| entry.goto.as_ref().map(target).transpose()).collect::<Result<_, _>>()?;
    let (mut order, mut next) = (Vec::new(), 0);
    while let Some(jump) = jumps.get_mut(next) {
        order.push(next);
        next = jump.as_mut().map_or(next + 1, |target| std::mem::replace(target, run.len()));
    }
    Ok(order)
}

fn ticks(run: Vec<Entry>, order: Vec<usize>) -> impl Iterator<Item = Tick> {
    let (mut inputs, mut expected) = (Stated::default(), Stated::default());
    let mut dt = Content::Number(0.into()).named("dt", Position::START);
    order.into_iter().enumerate().map(move |(number, index)| {
        let entry = &run[index];
        for field in &entry.inputs {
            if field.name == "deltaT" {
                dt.value = field.value.clone();
            } else {
                inputs.state(field);
            }
        }
        entry.expected.iter().for_each(|field| expected.state(field));
        Tick::new(number == 0, tick_node(entry.at, Some(dt.clone()), inputs.all(), expected.all()))
    })
}

/// The last statement for each place, grouped by variable so that an array and its elements never disagree.
#[derive(Default)]
struct Stated {
    groups: Vec<Vec<Field>>,
    by_variable: HashMap<String, usize>,
}

impl Stated {
    fn state(&mut self, field: &Field) {
        let (variable, indices) = split_indices(&field.name);
        let group = *self.by_variable.entry(variable.to_owned()).or_insert(self.groups.len());
        self.groups.resize_with(self.by_variable.len(), Vec::new);
        let group = &mut self.groups[group];
        group.retain(|earlier| !earlier.name.starts_with(&field.name));
        let enclosing = group.iter_mut().find(|earlier| field.name.starts_with(&earlier.name));
        match enclosing.and_then(|array| element(&mut array.value, &indices[split_indices(&array.name).1.len()..])) {
            Some(element) => *element = field.value.clone(),
            None => group.push(field.clone()),
        }
    }

    fn all(&self) -> Vec<Field> {
        self.groups.concat()
    }
}

fn element<'a>(array: &'a mut Node, indices: &[usize]) -> Option<&'a mut Node> {
    indices.iter().try_fold(array, |node, index| match &mut node.content {
        Content::List(items) => items.get_mut(*index),
        _ => None,
    })
}
