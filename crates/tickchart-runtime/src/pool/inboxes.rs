//! Where the sends of each signal wait in an instance.

use rustc_hash::FxHashMap;
use tickchart_program::{Delivery, Program, RegisterId, SignalId, VariableKind};

use crate::memory::Address;
use crate::shape::{Kind, Shape};

/// The inboxes of a loaded program.
pub(super) struct Inboxes {
    /// For each signal, [`Inbox::flags`](tickchart_program::Inbox::flags).
    flags: Vec<Vec<Address>>,
    /// For each signal, its payload's cells. A string has one for each of its words.
    values: Vec<Vec<Address>>,
    /// The signals that have an inbox, in the order of their names, which a reload does not change.
    pub by_name: Vec<SignalId>,
    /// The flags of all queued signals.
    pub queues: Vec<Address>,
    /// The signal of each cell that both a send and a setter write.
    signals: FxHashMap<Address, SignalId>,
    /// The cells that tell whether an output signal is present.
    pub outputs: Vec<Address>,
}

impl Inboxes {
    pub fn new(program: &Program, shape: &Shape) -> Self {
        let (flags, values, by_name, queues, signals, outputs) = Default::default();
        let (mut inboxes, outline) = (Self { flags, values, by_name, queues, signals, outputs }, &program.outline);
        for (index, signal) in outline.signals.iter().enumerate() {
            let (id, inbox) = (SignalId::new(index), &signal.inbox);
            let cell = |register: &RegisterId| shape.homes[register.index()].element(inbox.element);
            inboxes.flags.push(inbox.flags.iter().map(cell).collect());
            let words = |register: &RegisterId| {
                let (home, first) = (&shape.homes[register.index()], cell(register));
                (0..if home.kind == Kind::Text { home.stride } else { 1 }).map(move |word| first.plus(word))
            };
            inboxes.values.push(inbox.values.iter().flat_map(words).collect());
            match signal.delivery {
                Delivery::Own => continue,
                Delivery::Queued => inboxes.queues.extend(inbox.flags.iter().map(cell)),
                Delivery::Each | Delivery::Folded => {
                    inboxes.signals.extend(inbox.flags.iter().chain(&inbox.values).map(|it| (cell(it), id)));
                }
            }
            inboxes.by_name.push(id);
        }
        inboxes.by_name.sort_unstable_by_key(|id| &outline.signals[id.index()].name);
        for variable in outline.variables.iter().filter(|it| it.kind == VariableKind::Signal && it.is_output) {
            let home = &shape.homes[variable.registers[0].index()];
            inboxes.outputs.extend((0..home.cells).map(|element| home.element(element)));
        }
        inboxes
    }

    #[inline]
    pub fn flags(&self, signal: SignalId) -> &[Address] {
        &self.flags[signal.index()]
    }

    pub fn values(&self, signal: SignalId) -> &[Address] {
        &self.values[signal.index()]
    }

    /// The signal whose presence or payload is in this cell.
    pub fn signal_at(&self, cell: Address) -> Option<SignalId> {
        self.signals.get(&cell).copied()
    }
}
