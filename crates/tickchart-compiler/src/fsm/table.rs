//! Makes sense of the sections: states, their conditions, and where those lead.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tickchart_program::{BinaryOp, FileId};

use super::ini::{Section, Text};
use super::values::{self, Operand};
use crate::draft::{brief, suggesting};
use crate::report::Report;
use crate::suggest::listing;
use crate::{Diagnostic, Span, limits};

pub struct Table<'a> {
    /// In the order of their sections' numbers.
    pub states: Vec<State<'a>>,
    pub initial: usize,
    /// From `[WAS]`: the name of a state or a variable, and one that it has had.
    pub former_names: Vec<(Text<'a>, &'a str)>,
}

pub struct State<'a> {
    pub name: Text<'a>,
    pub is_final: bool,
    /// In the order of their numbers.
    pub conditions: Vec<Condition<'a>>,
}

pub struct Condition<'a> {
    pub variable: Text<'a>,
    pub comparison: BinaryOp,
    pub value: Operand<'a>,
    pub value_span: Span,
    /// As in `HEALTH < 1`.
    pub text: String,
    pub output: Output,
    pub output_span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum Output {
    Go(usize),
    Push(usize),
    Pop,
}

/// A key and its value.
type Entry<'a> = (Text<'a>, Text<'a>);

/// The keys of a condition, as what comes before its number and what comes after.
const PARTS: [(&str, &str); 4] =
    [("CONDITION_", "_VAR"), ("CONDITION_", "_FUNC"), ("CONDITION_", "_VAL"), ("OUTPUT_STATE_", "")];

/// A `[STATE_n]` section, sorted by key.
struct Row<'a> {
    heading: Text<'a>,
    name: Option<Entry<'a>>,
    conditions: BTreeMap<u64, [Option<Entry<'a>>; 4]>,
    /// Then a missing key is no mistake of its own.
    has_unknown_key: bool,
}

struct Reader<'a, 'r> {
    report: &'r mut Report,
    names: Vec<Text<'a>>,
    by_name: FxHashMap<&'a str, usize>,
}

/// The number in `text`, if it is between `before` and `after` in any letter case.
fn numbered(text: &str, (before, after): (&str, &str)) -> Option<u64> {
    let (head, rest) = text.split_at_checked(before.len())?;
    let (digits, tail) = rest.split_at_checked(rest.len().checked_sub(after.len())?)?;
    let fits = head.eq_ignore_ascii_case(before) && tail.eq_ignore_ascii_case(after);
    digits.parse().ok().filter(|_| fits && !digits.starts_with('+'))
}

fn digits_in(text: &str) -> String {
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    if digits.is_empty() { "0".to_owned() } else { digits }
}

fn twice(what: &str, again: Text<'_>, first: Span) -> Diagnostic {
    Diagnostic::error("duplicate-name", format!("the {what} `{}` is defined twice", brief(again.text)), again.span)
        .also(first, "the first is here")
}

pub fn read<'a>(file: FileId, sections: &[Section<'a>], report: &mut Report) -> Option<Table<'a>> {
    // After a line that could not be read, most other errors would only follow from it.
    if report.has_errors() {
        return None;
    }
    let mut reader = Reader { report, names: Vec::new(), by_name: FxHashMap::default() };
    let (mut settings, mut rows) = ([None; 2], BTreeMap::<u64, Row<'a>>::new());
    let mut former_names = Vec::new();
    for section in sections {
        let Text { text, span } = section.name;
        if reader.report.is_full() {
            return None;
        } else if text.eq_ignore_ascii_case("MACHINE") {
            reader.settings(section, &mut settings);
        } else if text.eq_ignore_ascii_case("WAS") {
            for (name, list) in &section.entries {
                let formers = list.items().into_iter().map(|former| former.unquoted().text).filter(|it| !it.is_empty());
                former_names.extend(formers.map(|former| (name.unquoted(), former)));
            }
        } else if let Some(number) = numbered(text, ("STATE_", "")) {
            let row = reader.row(section);
            if let Some(first) = rows.insert(number, row) {
                let error = twice("section", section.name, first.heading.span);
                reader.report.push(error.help("give each state's section a number of its own"));
                return None;
            }
        } else {
            let error = Diagnostic::error("unknown-name", format!("there is no section `{}`", brief(text)), span);
            let known = ["MACHINE", "WAS", &format!("STATE_{}", digits_in(text))];
            let usual = || "the sections are `[MACHINE]`, `[WAS]`, and `[STATE_0]`, `[STATE_1]` and so on".to_owned();
            reader.report.push(suggesting(error, text, known, usual));
        }
    }
    let rows: Vec<&Row<'a>> = rows.values().filter(|row| reader.declare(row)).collect();
    if rows.is_empty() && !reader.report.has_errors() {
        let error = Diagnostic::error("initial-state", "the file has no states", Span::new(file, 0..0));
        reader.report.push(error.help("start with the lines `[STATE_0]` and `STATE = IDLE`"));
    }
    let mut states: Vec<_> = rows.iter().enumerate().map(|(index, row)| reader.state(index, row)).collect();
    let [initial, finals] = settings.map(|entry| entry.map(|(_, value)| value).filter(|value| !value.text.is_empty()));
    let initial = initial.and_then(|name| reader.find(name.unquoted())).unwrap_or(0);
    for state in finals.map(|list| reader.find_all(list)).unwrap_or_default() {
        states[state].is_final = true;
    }
    (!reader.report.has_errors()).then_some(Table { states, initial, former_names })
}

impl<'a> Reader<'a, '_> {
    fn keep(&mut self, place: &mut Option<Entry<'a>>, entry: Entry<'a>) {
        match place {
            Some((first, _)) => self.report.push(twice("key", entry.0, first.span).help("remove one, or renumber it")),
            None => *place = Some(entry),
        }
    }

    fn unknown_key(&mut self, key: Text<'_>, section: &str, known: &[&str]) {
        if !self.report.is_full() {
            let message = format!("`{}` is not a key of {section}", brief(key.text));
            let usual = || format!("its keys are {}", listing(known.iter().copied()));
            let error = Diagnostic::error("unknown-name", message, key.span);
            self.report.push(suggesting(error, key.text, known.iter().copied(), usual));
        }
    }

    fn settings(&mut self, section: &Section<'a>, settings: &mut [Option<Entry<'a>>; 2]) {
        const KEYS: [&str; 2] = ["INITIAL", "FINAL"];
        for entry in section.entries.iter().copied() {
            match KEYS.iter().position(|key| key.eq_ignore_ascii_case(entry.0.text)) {
                Some(index) => self.keep(&mut settings[index], entry),
                None => self.unknown_key(entry.0, "`[MACHINE]`", &KEYS),
            }
        }
    }

    fn row(&mut self, section: &Section<'a>) -> Row<'a> {
        let mut row = Row { heading: section.name, name: None, conditions: BTreeMap::new(), has_unknown_key: false };
        for entry @ (key, _) in section.entries.iter().copied() {
            let part = PARTS.iter().enumerate().find_map(|(index, part)| Some((index, numbered(key.text, *part)?)));
            if key.text.eq_ignore_ascii_case("STATE") {
                self.keep(&mut row.name, entry);
            } else if let Some((index, number)) = part {
                self.keep(&mut row.conditions.entry(number).or_default()[index], entry);
            } else {
                let number = digits_in(key.text);
                let [a, b, c, d] = PARTS.map(|(before, after)| format!("{before}{number}{after}"));
                self.unknown_key(key, "a state", &["STATE", &a, &b, &c, &d]);
                row.has_unknown_key = true;
            }
        }
        row
    }

    /// Returns whether the row is a state with a name of its own.
    fn declare(&mut self, row: &Row<'a>) -> bool {
        let Some(name) = row.name.map(|(_, value)| value.unquoted()).filter(|name| !name.text.is_empty()) else {
            if !row.has_unknown_key {
                let error = Diagnostic::error("incomplete", "this state has no name", row.heading.span);
                self.report.push(error.help("give it one with a line like `STATE = IDLE`"));
            }
            return false;
        };
        if let Some(first) = self.by_name.get(name.text) {
            self.report.push(twice("state", name, self.names[*first].span).help("rename one of them"));
            return false;
        }
        self.by_name.insert(name.text, self.names.len());
        self.names.push(name);
        true
    }

    fn state(&mut self, index: usize, row: &Row<'a>) -> State<'a> {
        let name = self.names[index];
        if row.conditions.len() > limits::CHAIN {
            let message = format!("this state has more than {} conditions", limits::CHAIN);
            self.report.push(Diagnostic::error("limit", message, name.span));
        }
        let conditions = row.conditions.iter().filter_map(|(number, parts)| self.condition(row, *number, parts));
        State { name, is_final: false, conditions: conditions.collect() }
    }

    fn condition(&mut self, row: &Row<'a>, number: u64, parts: &[Option<Entry<'a>>; 4]) -> Option<Condition<'a>> {
        let given = parts.map(|part| part.map(|(_, value)| value).filter(|value| !value.unquoted().text.is_empty()));
        if self.report.is_full() {
            return None;
        }
        let [Some(variable), Some(comparison), Some(value), Some(output)] = given else {
            let missing = PARTS.iter().zip(given).filter(|(_, value)| value.is_none());
            let missing: Vec<_> = missing.map(|((before, after), _)| format!("{before}{number}{after}")).collect();
            let message = format!("condition {number} needs {}", listing(missing.iter().map(String::as_str)));
            let empty = parts.iter().flatten().find(|(_, value)| value.unquoted().text.is_empty());
            let (key, _) = empty.or_else(|| parts.iter().flatten().min_by_key(|(key, _)| key.span))?;
            if empty.is_some() || !row.has_unknown_key {
                let help = "a condition has a `VAR`, a `FUNC`, a `VAL` and an `OUTPUT_STATE`, all with one number";
                let remark = if empty.is_some() { "this has no value" } else { "" };
                self.report.push(Diagnostic::error("incomplete", message, key.span).here(remark).help(help));
            }
            return None;
        };
        let variable = values::variable(variable).map_err(|error| self.report.push(error));
        let comparison = values::comparison(comparison).map_err(|error| self.report.push(error));
        let operand = values::operand(value).map_err(|error| self.report.push(error));
        let (target, variable, (comparison, sign)) = (self.output(output)?, variable.ok()?, comparison.ok()?);
        Some(Condition {
            variable,
            comparison,
            value: operand.ok()?,
            value_span: value.span,
            text: format!("{} {sign} {}", brief(variable.text), brief(value.text)),
            output: target,
            output_span: output.span,
        })
    }

    fn output(&mut self, value: Text<'a>) -> Option<Output> {
        let (text, is_quoted) = (value.unquoted(), value.inside_quotes().is_some());
        let state = self.by_name.get(text.text).copied();
        let pushed = text.after_word("PUSH").map(Text::unquoted);
        match (state, pushed) {
            (Some(state), _) if is_quoted => Some(Output::Go(state)),
            _ if text.text.eq_ignore_ascii_case("POP") => {
                if let Some(state) = state {
                    let warning = Diagnostic::warning("reserved-word", "this pops the stack", text.span);
                    let warning = warning.also(self.names[state].span, "it does not go to this state");
                    self.report.push(warning.help("to go to the state, put its name in quotes"));
                }
                Some(Output::Pop)
            }
            (Some(state), pushed) if pushed.is_none_or(|name| !self.by_name.contains_key(name.text)) => {
                Some(Output::Go(state))
            }
            (_, Some(name)) => self.find(name).map(Output::Push),
            _ if text.text.eq_ignore_ascii_case("PUSH") => {
                let error = Diagnostic::error("incomplete", "`PUSH` needs a state", text.span);
                self.report.push(error.help("write the state after it, as in `PUSH HIDE`"));
                None
            }
            _ => self.find(text).map(Output::Go),
        }
    }

    fn find(&mut self, name: Text<'_>) -> Option<usize> {
        let state = self.by_name.get(name.text).copied();
        if state.is_none() && !self.report.is_full() {
            let known = || self.names.iter().map(|name| name.text);
            let message = format!("there is no state `{}`", brief(name.text));
            let usual = || match self.names[..] {
                [] => "add a section for it".to_owned(),
                _ => format!("add a section for it, or use one of {}", listing(known())),
            };
            self.report.push(suggesting(
                Diagnostic::error("unknown-state", message, name.span),
                name.text,
                known(),
                usual,
            ));
        }
        state
    }

    /// The list may be in quotes as a whole, and so may each name.
    fn find_all(&mut self, list: Text<'_>) -> Vec<usize> {
        match self.by_name.get(list.unquoted().text) {
            Some(state) => vec![*state],
            None => list.unquoted().items().into_iter().filter_map(|name| self.find(name.unquoted())).collect(),
        }
    }
}
