//! Numbers the events of a chart, so that matching one compares ints, and finds the data that each carries.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::FxHashMap;
use tickchart_program::Signal;

use super::expression::Kind;
use super::model::{Chart, Destination, Place, Purpose, Transition, WHOLE_DATA, done_event};
use crate::report::Report;
use crate::{Diagnostic, limits};

/// The number of no event. Eventless transitions match it.
pub const NONE: usize = 0;

/// Pairs of a state and a transition that are compared to find which events can enter or leave the state.
const COMPARISONS: usize = 100_000;

/// Numbers of events, as ranges that ascend and do not touch.
#[derive(Clone, Debug, Default)]
pub struct EventSet(pub Vec<Range<usize>>);

impl EventSet {
    pub fn new(ranges: impl IntoIterator<Item = Range<usize>>) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().filter(|range| !range.is_empty()).collect();
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|later, earlier| {
            let touches = later.start <= earlier.end;
            earlier.end = if touches { earlier.end.max(later.end) } else { earlier.end };
            touches
        });
        Self(ranges)
    }

    pub fn contains(&self, event: usize) -> bool {
        self.0.get(self.0.partition_point(|range| range.end <= event)).is_some_and(|range| range.contains(&event))
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().flat_map(Clone::clone)
    }
}

#[derive(Debug, Default)]
pub struct Event {
    pub name: String,
    /// Whether the host can send it.
    pub is_input: bool,
    /// The fields that the chart may read while it is the current event.
    pub fields: Vec<usize>,
}

#[derive(Debug, Default)]
pub struct Events {
    /// Sorted part by part, so that those with one prefix follow each other. The first is [`NONE`].
    pub list: Vec<Event>,
    /// For each transition.
    pub matches: Vec<EventSet>,
    /// For each field, the events under which it may be read. After the chart's own comes [`Self::name_field`].
    pub readers: Vec<EventSet>,
    /// The string literals that data can come to hold.
    pub literals: BTreeSet<String>,
    /// Whether an expression reads `_event.name`.
    pub reads_name: bool,
    /// The events that can make a difference.
    heard: EventSet,
}

pub fn is_event_name(text: &str) -> bool {
    !text.is_empty() && !text.contains(|c: char| c.is_whitespace() || c == '*')
}

impl Events {
    /// The field that carries the name of an event that the chart never mentions.
    pub fn name_field(&self) -> usize {
        self.readers.len() - 1
    }

    pub fn all(&self) -> Range<usize> {
        NONE + 1..self.list.len()
    }

    /// The position of the first name that is not less than `name`.
    fn position(&self, name: &str) -> usize {
        1 + self.list[1..].partition_point(|event| event.name.split('.').lt(name.split('.')))
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        Some(self.position(name)).filter(|at| self.list.get(*at).is_some_and(|event| event.name == name))
    }

    /// The number of an event, unless raising it would change nothing.
    pub fn heard(&self, name: &str) -> Option<usize> {
        self.number(name).filter(|number| self.heard.contains(*number))
    }

    fn with_prefix(&self, prefix: &str) -> Range<usize> {
        if prefix.is_empty() {
            return self.all();
        }
        let start = self.position(prefix);
        let matches =
            |it: &Event| it.name.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        start..start + self.list[start..].partition_point(matches)
    }

    /// The events that can be current while a transition is tried or taken.
    fn current_during(&self, transition: usize) -> Vec<Range<usize>> {
        let matches = &self.matches[transition];
        if matches.contains(NONE) { vec![self.all()] } else { matches.0.clone() }
    }

    fn current_at(&self, chart: &Chart, place: Place, comparisons: &mut usize) -> EventSet {
        let (state, is_entry) = match place {
            Place::Transition(transition) => return EventSet::new(self.current_during(transition)),
            Place::Entry(state) if *comparisons < COMPARISONS => (state, true),
            Place::Exit(state) if *comparisons < COMPARISONS => (state, false),
            _ => return EventSet::new([self.all()]),
        };
        *comparisons += chart.transitions.len();
        let crosses = |transition: &Transition| {
            let reaches = |end: usize| chart.can_be_active_together(state, end);
            transition.domain.is_some_and(|domain| domain != state && chart.contains(domain, state))
                && match is_entry {
                    true => transition.route.targets.iter().any(|target| reaches(chart.anchor(*target))),
                    false => reaches(transition.source),
                }
        };
        let crossing = chart.transitions.iter().enumerate().filter(|(_, transition)| crosses(transition));
        EventSet::new(crossing.flat_map(|(index, _)| self.current_during(index)))
    }
}

/// What the expressions of a chart take from events.
#[derive(Default)]
struct Reads<'a> {
    fields: Vec<(Place, usize)>,
    compared_names: Vec<&'a str>,
    literals: BTreeSet<String>,
    reads_name: bool,
}

fn reads(chart: &Chart) -> Reads<'_> {
    let mut reads = Reads::default();
    for (place, purpose, expression) in chart.expressions() {
        expression.visit(&mut |part| match &part.kind {
            Kind::Field(field) => reads.fields.push((place, *field)),
            Kind::EventName => reads.fields.push((place, chart.fields.len())),
            Kind::EventIs(name) => reads.compared_names.push(name),
            Kind::Text(text) if purpose != Purpose::Log => drop(reads.literals.insert(text.clone())),
            _ => {}
        });
    }
    reads.reads_name =
        !reads.compared_names.is_empty() || reads.fields.iter().any(|(_, field)| *field == chart.fields.len());
    reads
}

fn list(chart: &Chart, reads: &Reads<'_>) -> Vec<Event> {
    let mut names: BTreeMap<String, bool> = BTreeMap::new();
    for send in chart.sends().filter(|send| send.destination != Destination::Host) {
        match send.event.literal() {
            Some(name) => drop(names.insert(name.to_owned(), false)),
            None if names.contains_key(Signal::ANY) => {}
            None => {
                let possible = reads.literals.iter().map(String::as_str).filter(|text| is_event_name(text));
                names.extend(possible.chain([Signal::ANY]).map(|name| (name.to_owned(), false)));
            }
        }
    }
    let parallels = (0..chart.states.len()).filter(|state| chart.is_parallel(*state));
    names.extend(parallels.map(|state| (done_event(&chart.states[state]), false)));
    let descriptors = chart.transitions.iter().flat_map(|it| &it.descriptors).map(String::as_str);
    for name in descriptors.chain(reads.compared_names.iter().copied()).filter(|name| is_event_name(name)) {
        names.insert(name.to_owned(), true);
        // Otherwise a longer name behaves just like its prefix.
        if reads.reads_name {
            names.insert(format!("{name}.{}", Signal::ANY), true);
        }
    }
    names.insert(Signal::ANY.to_owned(), true);
    let mut list: Vec<_> =
        names.into_iter().map(|(name, is_input)| Event { name, is_input, fields: Vec::new() }).collect();
    list.sort_by(|a, b| a.name.split('.').cmp(b.name.split('.')));
    list.insert(NONE, Event { name: "no event".to_owned(), ..Event::default() });
    list
}

pub fn collect(chart: &Chart, report: &mut Report) -> Option<Events> {
    let reads = reads(chart);
    let mut events = Events {
        list: list(chart, &reads),
        literals: reads.literals,
        reads_name: reads.reads_name,
        ..Events::default()
    };
    for transition in &chart.transitions {
        let eventless = transition.descriptors.is_empty().then_some(NONE..NONE + 1);
        let ranges = transition.descriptors.iter().map(|prefix| events.with_prefix(prefix));
        events.matches.push(EventSet::new(ranges.chain(eventless)));
    }
    events.heard = match reads.reads_name || !reads.fields.is_empty() {
        true => EventSet::new([events.all()]),
        false => EventSet::new(events.matches.iter().flat_map(|set| set.0.clone())),
    };

    let mut work: usize = events.matches.iter().flat_map(|set| &set.0).map(|range| range.len() / 8).sum();
    let (mut by_place, mut comparisons) = (FxHashMap::default(), 0);
    let mut readers = vec![Vec::new(); chart.fields.len() + 1];
    for (place, field) in reads.fields {
        let set = by_place.entry(place).or_insert_with(|| events.current_at(chart, place, &mut comparisons));
        work += set.0.iter().map(Range::len).sum::<usize>();
        if work <= limits::WORK {
            readers[field].extend(set.0.iter().cloned());
        }
    }
    if work > limits::WORK {
        let message = "the chart has too many combinations of events, transitions and fields";
        report.push(Diagnostic::error("limit", message, chart.states[0].span));
        return None;
    }
    events.readers = readers.into_iter().map(EventSet::new).collect();
    for (field, readers) in events.readers.iter().enumerate() {
        for number in readers.iter() {
            let event = &mut events.list[number];
            if field < chart.fields.len() || event.name.ends_with(Signal::ANY) {
                event.fields.push(field);
            }
        }
    }
    check_shapes(chart, &events, report);
    Some(events)
}

/// The data of one event is a single value or has fields, but not both.
fn check_shapes(chart: &Chart, events: &Events, report: &mut Report) {
    let Some(whole) = chart.fields.iter().position(|(name, _)| name == WHOLE_DATA) else { return };
    for event in events.readers[whole].iter().map(|number| &events.list[number]) {
        if let Some((name, span)) = event.fields.iter().filter(|it| **it != whole).find_map(|it| chart.fields.get(*it))
        {
            let message =
                format!("`_event.data` is used as one value, but for `{}` it has the field `{name}`", event.name);
            let help = "read only its fields; one that the event lacks is 0, false or ''";
            report.push(Diagnostic::error("unsupported", message, chart.fields[whole].1).also(*span, "").help(help));
        }
    }
}
