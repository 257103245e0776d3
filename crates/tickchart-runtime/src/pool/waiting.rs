//! Carries waiting sends into and out of snapshots.

use tickchart_program::{Delivery, Phase, SignalId};

use super::Pool;
use crate::persist::bytes::{Reader, Sink};
use crate::{OutOfMemory, Refusal, Value};

/// The sends of one instance that its registers do not tell, by name.
#[derive(Debug, Default)]
pub(super) struct Waiting<'a> {
    /// The signals that are present because they were sent.
    sent: Vec<&'a str>,
    repeats: Vec<(&'a str, Vec<Value<'a>>)>,
}

impl<'a> Waiting<'a> {
    pub fn read(reader: &mut Reader<'a>) -> Result<Self, Refusal> {
        if reader.version == 1 {
            return Ok(Self::default());
        }
        let sent = reader.list(Reader::text)?;
        Ok(Self { sent, repeats: reader.list(|reader| Ok((reader.text()?, reader.list(Reader::tagged)?)))? })
    }
}

impl Pool {
    pub(super) fn sent_signals(&self, slot: usize) -> impl Iterator<Item = SignalId> {
        self.loaded.inboxes.by_name.iter().copied().filter(move |signal| self.is_sent(slot, *signal))
    }

    /// Whether an instance has sends that its registers do not tell. A repeat implies a first send.
    pub(super) fn has_waiting(&self, slot: usize) -> bool {
        !self.sends.is_unused() && self.sent_signals(slot).next().is_some()
    }

    /// Writes what [`Waiting::read`] reads. It allocates nothing, since checksums are taken in every frame.
    pub(super) fn write_waiting(&self, slot: usize, sink: &mut impl Sink) {
        let name = |signal: SignalId| &*self.program().outline.signals[signal.index()].name;
        sink.count(self.sent_signals(slot).count());
        self.sent_signals(slot).for_each(|signal| sink.text(name(signal)));
        let backlog = self.sends.backlog(slot);
        sink.count(backlog.map_or(0, |backlog| backlog.repeats().len()));
        for (signal, payload) in backlog.into_iter().flat_map(|backlog| backlog.repeats()) {
            sink.text(name(signal));
            sink.count(payload.len());
            payload.iter().for_each(|value| sink.tagged(value));
        }
    }

    fn inbox_named(&self, name: &str) -> Option<SignalId> {
        let (ids, signals) = (&self.loaded.inboxes.by_name, &self.program().outline.signals);
        ids.binary_search_by_key(&name, |id| &signals[id.index()].name).ok().map(|position| ids[position])
    }

    /// The signal that takes this repeat.
    fn receiver(&self, (name, payload): &(&str, Vec<Value<'_>>)) -> Option<SignalId> {
        let fits = |signal: &SignalId| self.loaded.executors.payloads[signal.index()].len() == payload.len();
        self.inbox_named(name).filter(fits).filter(|signal| self.check_payload(*signal, payload).is_ok())
    }

    /// The signals of the repeats that this chart does not take.
    pub(super) fn unreceived<'a>(&self, waiting: &Waiting<'a>) -> impl Iterator<Item = &'a str> {
        waiting.repeats.iter().filter(|repeat| self.receiver(repeat).is_none()).map(|(name, _)| *name)
    }

    /// Replaces an instance's waiting sends, after its registers have been replaced.
    pub(super) fn set_waiting(&mut self, slot: usize, waiting: &Waiting<'_>) -> Result<(), OutOfMemory> {
        self.sends.close(slot);
        self.loaded.inboxes.by_name.iter().for_each(|signal| self.sends.unmark(slot, *signal));
        for name in &waiting.sent {
            let is_queued =
                |signal: &SignalId| self.program().outline.signals[signal.index()].delivery == Delivery::Queued;
            if let Some(signal) = self.inbox_named(name).filter(|signal| !is_queued(signal)) {
                self.sends.mark(slot, signal)?;
            }
        }
        if self.phase(slot) == Phase::Reset && self.loaded.inboxes.by_name.iter().any(|it| self.is_waiting(slot, *it)) {
            self.sends.open(slot)?;
        }
        for repeat in &waiting.repeats {
            self.receiver(repeat).map_or(Ok(()), |signal| self.post(slot, signal, &repeat.1))?;
        }
        Ok(())
    }
}
