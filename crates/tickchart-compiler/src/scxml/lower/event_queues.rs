//! Where events wait, the event that is current, and the signals by which the host sends and hears them.

use std::collections::{BTreeMap, BTreeSet};

use tickchart_program::{
    BinaryOp, Block, EnumId, Expr, FaultId, Parameter, Phase, Register, RegisterId, Role, Signal, SignalId, Stmt, Type,
};

use super::Lowerer;
use super::queue::{Column, INBOX, Queue, enumeration};
use super::timers::Timers;
use crate::draft::{Draft, EVENT_NAMES, branch, brief, switch, when};
use crate::fold;
use crate::scxml::events::{Events, NONE};
use crate::scxml::model::{Chart, Delay, Destination, ROOT, Send, done_event};
use crate::scxml::types::Types;

/// A queue, and the fields that its events can have.
#[derive(Clone)]
pub struct EventQueue {
    pub queue: Queue,
    pub fields: Vec<usize>,
    append: Block,
}

pub struct Queues {
    /// The event that transitions are tried for.
    pub trigger: RegisterId,
    /// `_event`, which outlasts a step: its number if the chart reads its name, and each field that it reads.
    current: Option<RegisterId>,
    fields: Vec<Option<RegisterId>>,
    pub field_types: Vec<Type>,
    /// What the chart raises, what it sends to itself, and what the host sends.
    pub internal: Option<EventQueue>,
    pub external: Option<EventQueue>,
    pub inbox: Option<EventQueue>,
    /// With the fields that its events can have.
    pub timers: Option<(Timers, Vec<usize>)>,
    /// By name, the signal of an event for the host, and its fields.
    pub outputs: BTreeMap<String, (SignalId, Vec<usize>)>,
    /// The code that puts the current event's name in a temporary.
    name: Option<(Block, RegisterId)>,
}

fn field_name(chart: &Chart, field: usize) -> &str {
    chart.fields.get(field).map_or(Signal::NAME_PARAMETER, |(name, _)| name)
}

impl EventQueue {
    /// `values` are those of the event and its fields.
    pub fn add(&self, values: &[Expr], overflow: Block) -> Block {
        self.queue.add(values, Block::new(), branch(self.queue.is_full(), overflow, self.append.clone()))
    }

    pub fn add_or_fault(&self, values: &[Expr], full: FaultId) -> Block {
        self.add(values, vec![Stmt::Fault(full)])
    }
}

impl Queues {
    pub fn new(chart: &Chart, types: &Types, events: &Events, draft: &mut Draft<'_>) -> Self {
        let names = enumeration(&EVENT_NAMES[1..], events.list.iter().map(|event| event.name.clone()), draft);
        let field_types: Vec<_> = types.fields.iter().map(|(ty, _)| *ty).chain([Type::String]).collect();
        let fields = field_types.iter().enumerate().map(|(field, ty)| {
            let register = Register::new(format!("#current .{}", field_name(chart, field)), *ty, Role::Event);
            let is_read = !events.readers[field].0.is_empty();
            is_read.then(|| draft.builder.register(register))
        });
        let fields = fields.collect();
        let current = Register { enumeration: Some(names), ..Register::new("#current event", Type::Int, Role::Event) };
        let mut queues = Self {
            trigger: draft.builder.temporary(Type::Int),
            current: events.reads_name.then(|| draft.builder.register(current)),
            fields,
            field_types,
            internal: None,
            external: None,
            inbox: None,
            timers: None,
            outputs: BTreeMap::new(),
            name: None,
        };
        queues.add_queues(chart, events, names, draft);
        queues
    }

    fn add_queues(&mut self, chart: &Chart, events: &Events, names: EnumId, draft: &mut Draft<'_>) {
        let is_heard = |send: &&Send| send.event.literal().is_none_or(|name| events.heard(name).is_some());
        let sends: Vec<_> = chart.sends().filter(is_heard).collect();
        let fields_of = |goes_there: &dyn Fn(&Send) -> bool| -> Option<Vec<usize>> {
            let chosen: Vec<_> = sends.iter().filter(|send| goes_there(send)).collect();
            let given = chosen.iter().flat_map(|send| {
                let name = send.event.literal().is_none().then_some(events.name_field());
                send.arguments.iter().map(|(field, _)| *field).chain(name)
            });
            let read: BTreeSet<_> = given.filter(|field| self.fields[*field].is_some()).collect();
            (!chosen.is_empty()).then(|| read.into_iter().collect())
        };
        let joins = (0..chart.states.len()).filter(|state| chart.is_parallel(*state));
        let hears_join = joins.into_iter().any(|state| events.heard(&done_event(&chart.states[state])).is_some());
        let internal = fields_of(&|send| send.destination == Destination::Internal).or(hears_join.then(Vec::new));
        let external = fields_of(&|send| {
            send.destination == Destination::External && !matches!(send.delay, Some(Delay::Seconds(_)))
        });
        let delayed = fields_of(&|send| send.delay.is_some());
        let inputs = events.list.iter().filter(|event| event.is_input && events.heard(&event.name).is_some());
        let inputs: Vec<_> = inputs.collect();
        let given: BTreeSet<_> = inputs.iter().flat_map(|event| event.fields.iter().copied()).collect();
        let inbox = (!inputs.is_empty()).then(|| given.into_iter().collect());

        let columns = |fields: &[usize]| -> Vec<Column> {
            let event = Column { name: "event".to_owned(), ty: Type::Int, enumeration: Some(names) };
            let of_field = |field: &usize| Column {
                name: format!(".{}", field_name(chart, *field)),
                ty: self.field_types[*field],
                enumeration: None,
            };
            [event].into_iter().chain(fields.iter().map(of_field)).collect()
        };
        let timers = delayed.map(|fields| (Timers::new(chart, columns(&fields), draft), fields));
        let plain = [("internal", internal), ("external", external), (INBOX, inbox)].map(|(name, fields)| {
            let fields: Vec<usize> = fields?;
            // The chart will be refused, so its code does not matter.
            draft.excess().is_none().then_some(())?;
            let queue = Queue::new(name, chart.queue_capacity as usize, &columns(&fields), draft);
            Some(EventQueue { append: queue.append(draft), queue, fields })
        });
        [self.internal, self.external, self.inbox] = plain;
        self.timers = timers;
    }

    pub fn field(&self, field: usize) -> Expr {
        self.fields[field].map_or(self.zero(field), Expr::Read)
    }

    fn zero(&self, field: usize) -> Expr {
        Expr::Constant(self.field_types[field].zero())
    }

    pub fn current_is(&self, event: Option<usize>) -> Expr {
        self.current.zip(event).map_or(Expr::bool(false), |(current, event)| fold::equals(current, event as i32))
    }

    /// A value for each of `fields`, which is zero unless it is `given`.
    pub fn values(&self, fields: &[usize], given: &[(usize, Expr)]) -> Vec<Expr> {
        let given: BTreeMap<_, _> = given.iter().map(|(field, value)| (*field, value)).collect();
        fields.iter().map(|field| given.get(field).map_or_else(|| self.zero(*field), |it| (*it).clone())).collect()
    }

    /// Makes the front of a queue the current event, and removes it.
    pub fn take(&self, queue: &Queue, fields: &[usize]) -> Block {
        let mut adopt: Block = self.current.iter().map(|it| Stmt::Assign(*it, Expr::Read(self.trigger))).collect();
        for (field, register) in self.fields.iter().enumerate().filter_map(|(field, it)| Some((field, (*it)?))) {
            let value = fields.binary_search(&field).map_or(self.zero(field), |column| queue.read(column + 1, 0));
            adopt.push(Stmt::Assign(register, value));
        }
        // An event that was cancelled, or lost in a reload, leaves a blank behind.
        let adopt = when(fold::not(fold::equals(self.trigger, NONE as i32)), adopt);
        let mut code = [vec![Stmt::Assign(self.trigger, queue.read(0, 0))], adopt].concat();
        code.extend(queue.remove_front());
        code
    }

    pub fn clear(&self) -> Block {
        let plain = [&self.internal, &self.external, &self.inbox].into_iter().flatten().map(|it| &it.queue);
        plain.chain(self.timers.iter().map(|(timers, _)| &timers.queue)).flat_map(Queue::clear).collect()
    }
}

impl Lowerer<'_> {
    pub(super) fn event_name(&mut self, code: &mut Block) -> Expr {
        let Some(current) = self.queues.current else { return self.text("") };
        let (spell, name) = self.queues.name.take().unwrap_or_else(|| {
            let (events, name) = (self.events, self.temporary(Type::String));
            let cases = events.all().filter(|event| !events.list[*event].name.ends_with(Signal::ANY));
            let cases =
                cases.map(|event| (event as i32, vec![Stmt::Assign(name, self.text(&events.list[event].name))]));
            let known = switch(current, cases.collect::<Vec<_>>());
            let spell = [vec![Stmt::Assign(name, self.queues.field(events.name_field()))], known].concat();
            (self.shared("name the event of", ROOT, spell), name)
        });
        code.extend(spell.clone());
        self.queues.name = Some((spell, name));
        Expr::Read(name)
    }

    /// An event that goes both ways is one signal, with the fields of both.
    pub(super) fn add_signals(&mut self) {
        let (chart, events) = (self.chart, self.events);
        let mut signals: BTreeMap<&str, (BTreeSet<usize>, _, Option<&Send>)> = BTreeMap::new();
        for (number, event) in events.list.iter().enumerate().filter(|(_, event)| event.is_input) {
            signals.insert(&event.name, (event.fields.iter().copied().collect(), Some(number), None));
        }
        for send in chart.sends().filter(|send| send.destination == Destination::Host) {
            let (fields, _, first) = signals.entry(send.event.literal().unwrap_or_default()).or_default();
            fields.extend(send.arguments.iter().map(|(field, _)| *field));
            first.get_or_insert(send);
        }
        let mut spans = BTreeMap::new();
        for transition in chart.transitions.iter().rev() {
            spans.extend(transition.descriptors.iter().map(|name| (name.as_str(), transition.event_span)));
        }
        let overflow = if self.queues.inbox.is_some() { self.inbox_faults() } else { Block::new() };
        for (name, (fields, input, output)) in signals {
            let fields: Vec<_> = fields.into_iter().collect();
            let types: Vec<_> = fields.iter().map(|field| self.queues.field_types[*field]).collect();
            let arguments: Vec<_> = types.iter().filter(|_| input.is_some()).map(|ty| self.temporary(*ty)).collect();
            let send = input.map(|event| {
                let given: Vec<_> =
                    fields.iter().zip(&arguments).map(|(field, it)| (*field, Expr::Read(*it))).collect();
                let body = self.receive(event, &given, overflow.clone());
                self.draft.builder.routine(&format!("send {}", brief(name)), body)
            });
            let parameters = fields.iter().zip(types);
            let span = spans.get(name).copied().or(output.map(|send| send.span)).unwrap_or(chart.states[ROOT].span);
            let list = &mut self.draft.builder.program.outline.signals;
            list.push(Signal {
                name: name.to_owned(),
                parameters: parameters.map(|(it, ty)| Parameter::new(field_name(chart, *it), ty.into())).collect(),
                send,
                arguments,
                is_output: output.is_some(),
                location: self.draft.sources.location(span),
                ..Signal::default()
            });
            if output.is_some() {
                self.queues.outputs.insert(name.to_owned(), (SignalId::new(list.len() - 1), fields));
            }
        }
    }

    fn receive(&mut self, event: usize, given: &[(usize, Expr)], overflow: Block) -> Block {
        let is_wanted = self.events.heard(&self.events.list[event].name).is_some() && !self.is_too_large();
        let Some(inbox) = self.queues.inbox.as_ref().filter(|_| is_wanted) else { return Block::new() };
        self.draft.builder.spend(4 * inbox.fields.len());
        let values = [vec![Expr::int(event as i32)], self.queues.values(&inbox.fields, given)].concat();
        let listens = Expr::Read(self.draft.phase()).binary(BinaryOp::Less, Expr::int(Phase::Finished as i32));
        when(listens, inbox.add(&values, overflow))
    }
}
