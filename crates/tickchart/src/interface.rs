//! What a generated wrapper relies on, as text, so that it can tell on load whether it still fits its chart.

use rustc_hash::{FxHashMap, FxHashSet};
use tickchart_program::{Parameter, State, Variable};

use crate::{Chart, Error, Program, Result, ValueType, VariableKind};

const VERSION: &str = "tickchart interface 1";
/// The most differences that a message lists.
const LISTED: usize = 5;

/// Whether a wrapper offers a variable: an input or an output that does not stand for a signal.
pub fn is_in_interface(variable: &Variable) -> bool {
    matches!(variable.kind, VariableKind::Data | VariableKind::Parameter | VariableKind::Clock)
        && (variable.inbox.is_some() || variable.is_output)
}

/// The states in which an instance can rest, each with the name that [`Chart::find_state`] takes.
pub fn interface_states(program: &Program) -> Vec<(&str, &State)> {
    let visible = || program.outline.states.iter().skip(1).filter(|state| !state.is_hidden);
    let mut counts = FxHashMap::<&str, usize>::default();
    visible().for_each(|state| *counts.entry(&state.path).or_default() += 1);
    let is_unique = |state: &State| counts.get(&*state.path) == Some(&1);
    let resting = visible().filter(|state| !state.is_connector);
    resting.map(|state| (if is_unique(state) { &*state.path } else { &*state.key }, state)).collect()
}

/// The format's version, then a line for each input, output, signal, state, enum value and function.
pub fn interface_lines(program: &Program) -> Vec<String> {
    let outline = &program.outline;
    let type_name = |ty: ValueType| match ty {
        ValueType::Enum(id) => outline.enumerations.get(id.index()).map_or("int", |each| &each.name),
        other => crate::type_name(other),
    };
    let sizes = |shape: &[u32]| shape.iter().map(|size| format!("[{size}]")).collect::<String>();
    let list = |parameters: &[Parameter]| {
        let describe = |each: &Parameter| {
            let reference = if each.by_reference { "&" } else { "" };
            format!("{}{}{reference}", type_name(each.ty), sizes(each.length.as_slice()))
        };
        format!("({})", parameters.iter().map(describe).collect::<Vec<_>>().join(", "))
    };
    let directions =
        |is_input: bool, is_output: bool| is_input.then_some("input").into_iter().chain(is_output.then_some("output"));

    let mut lines = vec![VERSION.to_owned()];
    for variable in outline.variables.iter().filter(|variable| is_in_interface(variable)) {
        let (name, ty, shape) = (&variable.name, type_name(variable.ty), sizes(&variable.shape));
        let ways = directions(variable.inbox.is_some(), variable.is_output);
        lines.extend(ways.map(|way| format!("{way} {name}: {ty}{shape}")));
    }
    for signal in &outline.signals {
        let ways = directions(signal.send.is_some(), signal.is_output);
        lines.extend(ways.map(|way| format!("{way} {}: signal{}", signal.name, list(&signal.parameters))));
    }
    lines.extend(interface_states(program).iter().map(|(name, _)| format!("state {name}")));
    for each in outline.declared_enumerations() {
        let values = each.values.iter().enumerate();
        lines.extend(values.map(|(number, value)| format!("enum {}.{value}: {number}", each.name)));
    }
    for function in &program.functions {
        let result = function.result.map_or("void", type_name);
        lines.push(format!("function {}: {result}{}", function.name, list(&function.parameters)));
    }
    lines.iter().map(|line| line.replace(char::is_control, "\u{fffd}")).collect()
}

/// The part of a line that says what it is about.
fn subject(line: &str) -> &str {
    line.rsplit_once(": ").map_or(line, |(subject, _)| subject)
}

impl Chart {
    /// Checks that the chart still has everything in `expected`: [`interface_lines`] of an earlier version, joined
    /// with line breaks. What the chart has gained since does not count.
    pub fn check_interface(&self, expected: &str) -> Result<()> {
        let mut expected = expected.lines().filter(|line| !line.is_empty());
        if expected.next() != Some(VERSION) {
            let advice = "generate the wrapper again with this version of `tickchart gen`";
            return Err(Error::InvalidArgument(format!("an interface must begin with `{VERSION}`; {advice}")));
        }
        let lines = interface_lines(self.program());
        let present: FxHashSet<&str> = lines.iter().map(String::as_str).collect();
        let missing: Vec<_> = expected.filter(|line| !present.contains(line)).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let describe = |line: &&str| match lines.iter().find(|now| subject(now) == subject(line)) {
            Some(now) => format!("`{line}` is now `{now}`"),
            None => format!("`{line}` is gone"),
        };
        let mut differences: Vec<_> = missing.iter().take(LISTED).map(describe).collect();
        differences.extend((missing.len() > LISTED).then(|| format!("and {} more", missing.len() - LISTED)));
        let (name, differences) = (self.name(), differences.join(", "));
        Err(Error::WrongType(format!(
            "the wrapper no longer fits the chart `{name}`: {differences}; run `tickchart gen` again"
        )))
    }
}
