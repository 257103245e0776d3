//! Declaring signals.

use tickchart_program::{
    self as program, BinaryOp, Delivery, Inbox, Parameter, Role, SignalId, StateId, ValueType, VariableKind,
};

use super::Elaborator;
use super::declarations::{Declared, Declaring, Formals, inside};
use super::interface::Exposure;
use super::mailboxes::{Mailbox, Queue};
use super::operators::{operand_type, symbol};
use super::scope::Place;
use super::values::Value;
use super::variables::{Purpose, Variable, VariableId};
use crate::sccharts::syntax::ast::Combiner;
use crate::{Diagnostic, Span};

#[derive(Clone)]
pub struct Signal {
    pub presence: VariableId,
    pub fields: Vec<Field>,
    pub delay: Option<Delay>,
    /// What becomes of the host's sends, if it is an input of the main chart.
    pub delivery: Option<Delivery>,
    /// Its entry in the outline, or that of its first element, if the host hears of its emissions.
    pub reported: Option<SignalId>,
}

/// The value of a signal, or one of its parameters.
#[derive(Clone)]
pub struct Field {
    /// Empty for the value of `signal int V`.
    pub name: String,
    pub former_names: Vec<String>,
    pub variable: VariableId,
    pub combiner: Option<BinaryOp>,
}

/// Where a delayed signal waits.
#[derive(Clone)]
pub enum Delay {
    OneTick(Mailbox),
    Queued(Queue),
}

impl Signal {
    pub fn is_delayed(&self) -> bool {
        self.delay.is_some()
    }

    pub fn is_queued(&self) -> bool {
        self.delivery == Some(Delivery::Queued) || matches!(self.delay, Some(Delay::Queued(_)))
    }

    /// The variables that the chart reads.
    pub fn mailbox(&self) -> Mailbox {
        Mailbox {
            is_full: self.presence,
            values: self.fields.iter().map(|field| (field.variable, field.combiner)).collect(),
        }
    }
}

impl<'a> Elaborator<'a> {
    pub(super) fn declare_signal(
        &mut self,
        declared: Declared<'a>,
        ty: Option<ValueType>,
        shape: Vec<u32>,
        into: &Declaring,
    ) -> Option<VariableId> {
        let (name, index) = (declared.name(), self.signals.len());
        let capacity = match declared.annotation("Queued") {
            Some(queued) => Some(self.queue_capacity(queued)?),
            None => None,
        };
        let presence = into.variable(declared, ValueType::Bool, Role::Event);
        let presence = Variable { shape, purpose: Purpose::Presence(index), ..presence };
        let fields = self.fields(declared, ty, capacity.is_some(), &presence)?;
        let presence = self.add_variable(presence);
        let mut signal = Signal { presence, fields, delay: None, delivery: None, reported: None };
        let own = signal.mailbox();
        own.variables().for_each(|variable| self.zero_on_entry(variable));

        let modifiers = declared.declaration.modifiers;
        let is_host = matches!(into.formals, Formals::Host) && into.owner == StateId::ROOT;
        let is_input = is_host && modifiers.input;
        let queue =
            capacity.filter(|_| is_input || modifiers.delayed).map(|capacity| self.add_queue(&own, capacity, is_input));
        // The host writes the variables themselves only if nothing else decides whether the signal is present.
        let is_direct = is_input && queue.is_none() && !modifiers.output;
        let inbox = match &queue {
            _ if !is_input => None,
            Some(_) => Some(self.add_mailbox(&own, "inbox", true)),
            None if is_direct => Some(own.clone()),
            None => Some(self.add_mailbox(&own, "inbox", false)),
        };
        let mut delivery = match (&inbox, &queue) {
            (Some(inbox), Some(queue)) => self.enqueue_mailbox(inbox, queue),
            (Some(inbox), None) if !is_direct => self.deliver(inbox, &own),
            _ => Vec::new(),
        };
        delivery.extend(queue.iter().flat_map(|queue| self.dequeue(queue, &own)));
        let folds = declared.annotation("Latest").is_some() || signal.fields.iter().any(|it| it.combiner.is_some());
        signal.delivery = is_input.then_some(match &queue {
            Some(_) => Delivery::Queued,
            None if folds => Delivery::Folded,
            None => Delivery::Each,
        });
        signal.delay = match queue.clone() {
            _ if !modifiers.delayed => None,
            Some(queue) => Some(Delay::Queued(queue)),
            None => {
                let next = self.add_delay(&own);
                delivery.extend(self.deliver(&next, &own));
                Some(Delay::OneTick(next))
            }
        };

        let clear = self.copy_all(presence, None);
        if is_direct {
            self.model.input_signals.push(self.register(presence));
        } else {
            self.behaviour(into.owner).clear_signals.extend(clear);
        }
        self.behaviour(into.owner).deliver_signals.extend(delivery);
        if let Some(prefix) = &into.exposed {
            let name = format!("{prefix}{}", name.text);
            let exposure = Exposure::of(declared, VariableKind::Signal, is_host);
            let first = SignalId::new(self.outline().signals.len());
            signal.reported = exposure.is_output.then_some(first);
            self.expose_signal(&signal, &name, inbox.as_ref(), exposure.clone());
            if exposure.is_output || is_input {
                self.list_signal(&signal, &name, inbox.as_ref(), queue.as_ref(), &exposure);
            }
        }
        self.signals.push(signal);
        Some(presence)
    }

    fn fields(
        &mut self,
        declared: Declared<'a>,
        ty: Option<ValueType>,
        is_queued: bool,
        presence: &Variable,
    ) -> Option<Vec<Field>> {
        let (variable, span) = (declared.variable, declared.name().span);
        let named = self.parameter_types(&variable.parameters)?.into_iter().zip(&variable.parameters);
        let written: Vec<(&str, ValueType, Option<Combiner>)> = match ty {
            Some(_) if !variable.parameters.is_empty() => {
                let diagnostic =
                    Diagnostic::error("signal-parameters", "a signal has either a type or parameters", span);
                return self.fail(diagnostic.help("write `signal int hit` or `signal hit(int damage)`"));
            }
            Some(ty) => vec![("", ty, variable.combiner)],
            None => named
                .map(|(ty, parameter)| (parameter.name.text.as_str(), ty, parameter.combiner.or(variable.combiner)))
                .collect(),
        };
        self.check_cells(written.iter().map(|(_, ty, _)| ty.cells()).sum(), span)?;
        if let Some(combiner) = variable.combiner.filter(|_| written.is_empty()) {
            let diagnostic = Diagnostic::error("combine", "this signal has no value to combine", combiner.span);
            return self
                .fail(diagnostic.help("to count its emissions, write `signal int name combine +` and emit `name(1)`"));
        }
        let mut fields = Vec::new();
        for (index, (name, ty, combiner)) in written.into_iter().enumerate() {
            let former_names = variable.parameters.get(index).map(|it| it.former_names.clone()).unwrap_or_default();
            let identity = match name {
                "" => presence.identity.with_part("_val"),
                _ => inside(&presence.identity, name, &former_names),
            };
            let combiner = match combiner {
                Some(combiner) => Some(self.combiner(combiner, ty, is_queued)?),
                None => None,
            };
            let suffix = if name.is_empty() { "_val".to_owned() } else { format!(".{name}") };
            let shown = if name.is_empty() { presence.name.clone() } else { format!("{}{suffix}", presence.name) };
            let (key, purpose) = (format!("{}{suffix}", presence.key), Purpose::Payload(self.signals.len()));
            let variable = self.add_variable(Variable { name: shown, key, identity, ty, purpose, ..presence.clone() });
            fields.push(Field { name: name.to_owned(), former_names, variable, combiner });
        }
        Some(fields)
    }

    fn combiner(&mut self, Combiner { op, span }: Combiner, ty: ValueType, is_queued: bool) -> Option<BinaryOp> {
        let op = match (ty, op) {
            (ValueType::Bool, BinaryOp::Add | BinaryOp::Max) => BinaryOp::Or,
            (ValueType::Bool, BinaryOp::Multiply | BinaryOp::Min) => BinaryOp::And,
            _ => op,
        };
        let picks_one = matches!((ty, op), (ValueType::Enum(_), BinaryOp::Min | BinaryOp::Max));
        let (message, help) = match operand_type(op, ty, ty) == Some(ty) || picks_one {
            true if !is_queued => return Some(op),
            true => (
                "a queued signal does not combine".to_owned(),
                "each send gets a tick of its own; remove `combine` or `@Queued`",
            ),
            false => (
                format!("`{}` cannot combine {}", symbol(op), self.type_name(ty)),
                "give only the numbers a `combine`: `signal hit(int damage combine +, entity by)`; or use `@Queued`",
            ),
        };
        self.fail(Diagnostic::error("combine", message, span).help(help))
    }

    fn expose_signal(&mut self, signal: &Signal, name: &str, inbox: Option<&Mailbox>, exposure: Exposure) {
        self.expose(
            signal.presence,
            name.to_owned(),
            Exposure { inbox: inbox.map(|inbox| inbox.is_full), ..exposure.clone() },
        );
        for (at, field) in signal.fields.iter().enumerate() {
            let name = if field.name.is_empty() { format!("{name}_val") } else { format!("{name}.{}", field.name) };
            let inbox = inbox.map(|inbox| inbox.values[at].0);
            self.expose(field.variable, name, Exposure { kind: VariableKind::Payload, inbox, ..exposure.clone() });
        }
    }

    /// Adds a signal, or each element of an array of them, to those that the host can send or hear.
    fn list_signal(
        &mut self,
        signal: &Signal,
        name: &str,
        inbox: Option<&Mailbox>,
        queue: Option<&Queue>,
        exposure: &Exposure,
    ) {
        let presence = self.variable(signal.presence).clone();
        let parameters: Vec<Parameter> =
            signal.fields.iter().map(|field| Parameter::new(&field.name, self.variable(field.variable).ty)).collect();
        let temporaries: Vec<_> =
            parameters.iter().filter(|_| inbox.is_some()).map(|parameter| self.temporaries(parameter.ty)).collect();
        let values: Vec<Value> = parameters
            .iter()
            .zip(&temporaries)
            .map(|(parameter, cells)| Value::of_registers(parameter.ty, cells))
            .collect();
        let names = presence.shape.iter().fold(vec![name.to_owned()], |outer, length| {
            outer.iter().flat_map(|outer| (0..*length).map(move |at| format!("{outer}[{at}]"))).collect()
        });
        let (delivery, location) = (signal.delivery.unwrap_or_default(), self.location(presence.span));
        let mut waiting = inbox.map(|inbox| self.outline_inbox(inbox, queue)).unwrap_or_default();
        if delivery == Delivery::Each {
            waiting.overflow = Some(self.builder.fault(program::Signal::overflow(name, location)));
        }
        let former_parameters: Vec<_> = (0..)
            .zip(&signal.fields)
            .flat_map(|(at, field)| field.former_names.iter().map(move |name| (at, name.clone())))
            .collect();
        let stem = name.len();
        for ((name, address), element) in names.into_iter().zip(presence.addresses()).zip(0..) {
            self.builder.spend(8 * (1 + parameters.len()) + ((name.len() + exposure.doc.len()) >> 4));
            if self.proceed(presence.span).is_none() {
                return;
            }
            if let Some(inbox) = inbox {
                let statements = match queue {
                    Some(queue) => [self.enqueue_mailbox(inbox, queue), self.enqueue(queue, &values)].concat(),
                    None => self.receive(inbox, address.as_ref(), &values),
                };
                let body = self.flow.private(statements);
                let id = SignalId::new(self.outline().signals.len());
                self.model.sends.push((id, self.flow.shared(format!("send {name}"), body)));
            }
            let (parameters, arguments) = (parameters.clone(), temporaries.concat());
            let former_names: Vec<_> =
                presence.identity.former_names.iter().map(|it| format!("{it}{}", &name[stem..])).collect();
            self.builder.spend(4 * (former_names.len() + former_parameters.len()));
            self.outline().signals.push(program::Signal {
                name,
                former_names,
                former_parameters: former_parameters.clone(),
                parameters,
                send: None,
                arguments,
                delivery,
                inbox: Inbox { element: if inbox.is_some() { element } else { 0 }, ..waiting.clone() },
                is_output: exposure.is_output,
                doc: exposure.doc.clone(),
                location,
            });
        }
    }

    /// `val(place)`.
    pub(super) fn payload(&mut self, place: Place, span: Span) -> Option<Place> {
        let name = self.variable(place.variable).name.clone();
        let (message, help) = match self.variable(place.variable).purpose {
            Purpose::Payload(_) => return Some(place),
            Purpose::Previous(of) => {
                let value = self.payload(Place { variable: of, ..place }, span)?;
                return Some(Place { variable: self.previous(value.variable), ..value });
            }
            Purpose::Presence(signal) => match &self.signals[signal].fields[..] {
                [only] => return Some(Place { variable: only.variable, ..place }),
                [] => (format!("`{name}` carries no value"), format!("give it a type: `signal int {name}`")),
                [first, ..] => (
                    format!("`{name}` carries several values"),
                    format!("name the one you mean: `{name}.{}`", first.name),
                ),
            },
            Purpose::Data => (format!("`{name}` is no signal"), format!("write just `{name}`; `val` is for signals")),
        };
        self.fail(Diagnostic::error("signal-parameters", message, span).help(help))
    }
}
