//! The ticks of a run as a table for people.

use tickchart::program::{Enumeration, Variable};
use tickchart::{Chart, VariableKind};
use tickchart_trace::{Report, shown};

use crate::failure::{Outcome, print};

/// With more characters than this in the variables' names, one column of changes replaces their columns.
const NAMES_WIDTH: usize = 90;

/// Rows that are held back to find the columns' widths.
const PAGE_ROWS: usize = 256;

pub struct Table {
    enumerations: Vec<Enumeration>,
    header: Vec<String>,
    /// If the table shows changes: each variable's value in the last row.
    last_values: Option<Vec<String>>,
    page_rows: usize,
    rows: Vec<Vec<String>>,
    /// Those of the header that was last printed.
    widths: Vec<usize>,
}

/// Output signals appear among the events, and the times that every chart has would only add noise.
fn has_column(variable: &Variable) -> bool {
    match variable.kind {
        VariableKind::Signal | VariableKind::Payload => variable.inbox.is_some() || !variable.is_output,
        VariableKind::DeltaTime => false,
        _ => variable.name != "sleepT",
    }
}

impl Table {
    /// An interactive table prints each row at once, and its header again whenever a column has to grow.
    pub fn new(chart: &Chart, is_interactive: bool) -> Self {
        let mut names: Vec<&str> = chart.variables().iter().filter(|v| has_column(v)).map(|v| &*v.name).collect();
        let mut last_values = None;
        if names.iter().map(|name| name.len() + 2).sum::<usize>() > NAMES_WIDTH {
            last_values = Some(vec![String::new(); names.len()]);
            names = vec!["changes"];
        }
        Self {
            enumerations: chart.enumerations().to_vec(),
            header: [&["tick", "active"], &names[..], &["events"]].concat().into_iter().map(str::to_owned).collect(),
            last_values,
            page_rows: if is_interactive { 1 } else { PAGE_ROWS },
            rows: Vec::new(),
            widths: Vec::new(),
        }
    }

    pub fn add(&mut self, report: &Report<'_>) -> Outcome {
        let finished = if report.finished { " (finished)" } else { "" };
        let mut row = vec![report.tick.to_string(), format!("{}{finished}", report.active.join(", "))];
        let values = report.values.iter().zip(&report.sent);
        let values = values.map(|((variable, value), sent)| (*variable, sent.as_ref().unwrap_or(value)));
        let cells = values.filter(|(variable, _)| has_column(variable)).map(|(variable, value)| {
            let is_absent = variable.kind == VariableKind::Signal && *value == false;
            (&variable.name, if is_absent { "-".to_owned() } else { shown(value, variable.ty, &self.enumerations) })
        });
        if let Some(last_values) = &mut self.last_values {
            let changes =
                cells.zip(last_values).filter(|((_, value), last)| value != *last).map(|((name, value), last)| {
                    *last = value;
                    format!("{name}={last}")
                });
            row.push(changes.collect::<Vec<_>>().join(" "));
        } else {
            row.extend(cells.map(|(_, value)| value));
        }
        row.push(report.events().join(", "));
        self.rows.push(row);
        if self.rows.len() == self.page_rows { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Outcome {
        if self.rows.is_empty() {
            return Ok(());
        }
        // Changes and events can be of any length, so they are not padded.
        let padded = self.header.len() - if self.last_values.is_some() { 2 } else { 1 };
        let width = |column: usize| {
            let cells = self.rows.iter().chain([&self.header]).map(|row| row[column].chars().count());
            cells.chain(self.widths.get(column).copied()).max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..padded).map(width).collect();
        if widths != self.widths {
            self.widths = widths;
            self.rows.insert(0, self.header.clone());
        }
        self.rows.drain(..).try_for_each(|row| {
            let mut line = String::new();
            for (column, cell) in row.iter().enumerate() {
                let padding = self.widths.get(column).map_or(0, |width| width - cell.chars().count());
                line.extend([cell, &*" ".repeat(padding + 2)]);
            }
            print(line.trim_end())
        })
    }
}
