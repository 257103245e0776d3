//! `<raise>`, `<send>` and `<cancel>`.

use tickchart_program::{BinaryOp, Block, Expr, FaultKind, Signal, Stmt, Type};

use super::Lowerer;
use crate::draft::{branch, brief, when};
use crate::scxml::duration;
use crate::scxml::events::NONE;
use crate::scxml::expression::{Expression, Kind, Operator};
use crate::scxml::model::{Delay, Destination, Place, Send, WHOLE_DATA};

/// The least delay, which is more than the tolerance of a due time.
const SHORTEST_DELAY: f64 = 1e-6;

impl Lowerer<'_> {
    pub(super) fn send(&mut self, send: &Send, place: Place, code: &mut Block) {
        let mut given = Vec::new();
        for (field, value) in &send.arguments {
            let name = match self.chart.fields[*field].0.as_str() {
                WHOLE_DATA => "`_event.data`".to_owned(),
                name => format!("the field `{}`", brief(name)),
            };
            given.push((*field, self.typed(value, &name, self.types.fields[*field], code)));
        }
        let delay = send.delay.as_ref().map(|delay| match delay {
            Delay::Seconds(seconds) => Expr::float(seconds.max(SHORTEST_DELAY)),
            Delay::Computed(delay) => {
                let seconds = self.seconds(delay, place, code);
                let seconds = self.keep(seconds, code);
                // This way round, NaN is no delay.
                let is_positive = seconds.clone().binary(BinaryOp::Greater, Expr::float(SHORTEST_DELAY));
                self.keep(is_positive.select(seconds, Expr::float(0.0)), code)
            }
        });
        if send.destination == Destination::Host {
            let output = send.event.literal().and_then(|name| self.queues.outputs.get(name));
            return code.extend(output.map(|(signal, fields)| Stmt::Emit(*signal, self.queues.values(fields, &given))));
        }
        let event = match send.event.literal().map(|name| self.events.heard(name)) {
            Some(Some(event)) => Expr::int(event as i32),
            Some(None) => return,
            None => {
                let name = self.name(&send.event, "the name of an event", code);
                given.push((self.events.name_field(), name.clone()));
                self.event_named(&name, code)
            }
        };
        let is_heard = crate::fold::binary(BinaryOp::NotEqual, event.clone(), Expr::int(NONE as i32));
        let posted = self.post(send, place, (event, &given), delay);
        code.extend(when(is_heard, posted));
    }

    fn post(
        &mut self,
        send: &Send,
        place: Place,
        (event, given): (Expr, &[(usize, Expr)]),
        delay: Option<Expr>,
    ) -> Block {
        if self.is_too_large() {
            return Block::new();
        }
        let (is_raised, limit) = (send.destination == Destination::Internal, self.chart.queue_capacity);
        let mut fault = |queue: &str| {
            let event = send.event.literal().map_or("an event".to_owned(), |name| format!("`{}`", brief(name)));
            let message = format!("{event} was dropped {}: {limit} {queue} events were waiting", self.site(place));
            self.draft.fault(FaultKind::QueueFull, message, send.span)
        };
        let queued =
            (!matches!(send.delay, Some(Delay::Seconds(_)))).then(|| fault(if is_raised { "raised" } else { "sent" }));
        let delayed = delay.is_some().then(|| fault("delayed"));
        let queues = &self.queues;
        let values = |fields: &[usize]| [vec![event.clone()], queues.values(fields, given)].concat();
        let mailbox = if is_raised { &queues.internal } else { &queues.external };
        let now = mailbox.as_ref().zip(queued).map(|(it, full)| it.add_or_fault(&values(&it.fields), full));
        self.draft.builder.spend(16 * (1 + queues.field_types.len()));
        let (Some((timers, fields)), Some(delay), Some(full)) = (&queues.timers, delay, delayed) else {
            return now.unwrap_or_default();
        };
        let later = timers.add(values(fields), send.id.as_deref(), delay.clone(), full);
        match now {
            Some(now) => branch(delay.binary(BinaryOp::Greater, Expr::float(0.0)), later, now),
            None => later,
        }
    }

    fn name(&mut self, expression: &Expression, what: &str, code: &mut Block) -> Expr {
        let name = self.typed(expression, what, (Type::String, None), code);
        self.keep(name, code)
    }

    /// Runs the code that belongs to the text that `string` holds.
    fn match_text(&mut self, string: &Expr, cases: impl IntoIterator<Item = (impl AsRef<str>, Block)>) -> Block {
        let mut code = Block::new();
        for (text, case) in cases {
            self.draft.builder.spend(4);
            if self.is_too_large() {
                break;
            }
            code.extend(when(string.clone().binary(BinaryOp::Equal, self.text(text.as_ref())), case));
        }
        code
    }

    fn event_named(&mut self, name: &Expr, code: &mut Block) -> Expr {
        let (events, event) = (self.events, self.temporary(Type::Int));
        let choose = |name: &str| vec![Stmt::Assign(event, Expr::int(events.heard(name).unwrap_or(NONE) as i32))];
        code.extend(choose(Signal::ANY));
        let known = events.all().map(|event| events.list[event].name.as_str());
        code.extend(self.match_text(name, known.filter(|it| !it.ends_with(Signal::ANY)).map(|it| (it, choose(it)))));
        Expr::Read(event)
    }

    fn seconds(&mut self, delay: &Expression, place: Place, code: &mut Block) -> Expr {
        const HELP: &str = "write a number and its unit, such as `'250ms'` or `wait + 's'`";
        let scaled = |count: Expr, unit: f64| count.binary(BinaryOp::Multiply, Expr::float(unit));
        match &delay.kind {
            Kind::Text(text) => {
                let seconds = duration::seconds(text);
                if seconds.is_none() {
                    self.error("duration", format!("`{}` is no delay", brief(text)), delay.span, HELP);
                }
                return Expr::float(seconds.unwrap_or(0.0));
            }
            Kind::Conditional(operands) => {
                let condition = self.test(&operands[0], code);
                let [then, otherwise] = [1, 2].map(|index| self.seconds(&operands[index], place, code));
                return condition.select(then, otherwise);
            }
            Kind::Binary(Operator::Plus, operands) => {
                if let Some(unit) = operands[1].literal().and_then(duration::unit) {
                    return scaled(self.number(&operands[0], code), unit);
                }
            }
            _ => {}
        }
        let value = self.value(delay, code);
        if self.type_of(&value) != Type::String {
            return scaled(self.as_number(value, delay.span), 0.001);
        }
        let (text, seconds) = (self.keep(value, code), self.temporary(Type::Float));
        let known = self.events.literals.iter().filter_map(|text| Some((text, duration::seconds(text)?)));
        let message = format!(
            "a delay {} is none of those that the chart spells out, so the event was sent at once",
            self.site(place)
        );
        let unknown = self.draft.fault(FaultKind::IndexOutOfRange, message, delay.span);
        code.push(Stmt::Assign(seconds, Expr::float(-1.0)));
        code.extend(
            self.match_text(&text, known.map(|(text, it)| (text, vec![Stmt::Assign(seconds, Expr::float(it))]))),
        );
        code.extend(when(Expr::Read(seconds).binary(BinaryOp::Less, Expr::float(0.0)), vec![Stmt::Fault(unknown)]));
        Expr::Read(seconds)
    }

    pub(super) fn cancel(&mut self, id: &Expression, code: &mut Block) {
        let ids = self.queues.timers.as_ref().map(|(timers, _)| &timers.ids);
        if let Some(id) = id.literal() {
            return code.extend(ids.and_then(|ids| ids.get(id)).into_iter().flat_map(|(_, cancel)| cancel.clone()));
        }
        let ids = ids.filter(|_| !self.is_too_large()).cloned().unwrap_or_default();
        let name = self.name(id, "the id of a send", code);
        code.extend(self.match_text(&name, ids.into_iter().map(|(id, (_, cancel))| (id, cancel))));
    }
}
