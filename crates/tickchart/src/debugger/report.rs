//! A chart's side of the debugger. All of it runs on the game's threads, so none of it waits.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use tickchart_runtime::{Pool, Recorder};

use super::names::{self, Names};
use super::protocol::{Crowd, Definition, MOST_LISTED, Message, OwnedRecorded, Summary};
use super::{ATTACHMENT, Attachment, REPORT_REQUESTS, Report};
use crate::{Instance, LoadOptions, StateId};

/// The slots that one tick counts, so that a large crowd is counted over several.
const SLOTS_PER_TICK: usize = 2048;

/// What a chart keeps for the debugger.
#[derive(Default)]
pub(crate) struct Debugging {
    /// The last request for reports that it has answered in full.
    answered: u32,
    names: Names,
    /// Its id, and what tells the listener that it is still loaded.
    identity: Option<(u64, Arc<()>)>,
    chosen: Option<Chosen>,
}

/// Kept while the client has chosen this chart.
struct Chosen {
    epoch: u64,
    /// Set while the instance is not being recorded: at first, and after something did not fit the queue.
    is_interrupted: Arc<AtomicBool>,
    was_followed: bool,
    /// The next slot to count, and the count so far.
    partial_count: Option<(usize, Crowd)>,
}

impl Debugging {
    /// While nobody is attached, this is all that the debugger costs a tick.
    #[inline]
    pub fn owes_report(&self) -> bool {
        REPORT_REQUESTS.load(Ordering::Relaxed) != self.answered
    }

    pub fn set_name(&mut self, instance: Instance, name: &str) {
        self.names.set(instance, name);
    }

    /// Stops recording and counting, until a later report finds that the chart is chosen.
    pub fn detach(&mut self, pool: &mut Pool) {
        if self.chosen.take().is_some() {
            pool.set_watcher(None);
        }
    }

    #[cold]
    pub fn report(&mut self, pool: &mut Pool, options: &LoadOptions, sources: impl FnOnce() -> Vec<String>) {
        let request = REPORT_REQUESTS.load(Ordering::Acquire);
        let Ok(attachment) = ATTACHMENT.try_read().map(|attachment| attachment.clone()) else { return };
        let last = std::mem::replace(&mut self.answered, request);
        let Some(attachment) = attachment else { return self.detach(pool) };
        let id = self.send_summary(pool, &attachment);
        if self.chosen.as_ref().is_some_and(|chosen| chosen.epoch != attachment.epoch) {
            self.detach(pool);
        }
        if self.chosen.is_none() && attachment.choice.chart == Some(id) {
            let definition = Definition {
                chart: id,
                instance: attachment.choice.instance,
                program: Vec::new(),
                sources: sources(),
                string_capacity: options.string_capacity,
                loop_fuel: options.loop_fuel,
            };
            let is_sent =
                attachment.reports.try_send(Report::Definition(Box::new(pool.program().clone()), definition)).is_ok();
            let is_interrupted = Arc::new(AtomicBool::new(true));
            self.chosen = is_sent.then_some(Chosen {
                epoch: attachment.epoch,
                is_interrupted,
                was_followed: false,
                partial_count: None,
            });
        }
        if let Some(chosen) = &mut self.chosen {
            chosen.follow(pool, &attachment);
            if !chosen.count(pool, &self.names, &attachment) {
                self.answered = last;
            }
        }
    }

    fn send_summary(&mut self, pool: &Pool, attachment: &Attachment) -> u64 {
        static IDS: AtomicU64 = AtomicU64::new(1);
        let (id, is_loaded) = self.identity.get_or_insert_with(|| (IDS.fetch_add(1, Ordering::Relaxed), Arc::new(())));
        let summary = Summary { id: *id, name: pool.name().to_owned(), instances: pool.instance_count() as u32 };
        // If the queue is full, the next report sends another summary.
        let _ = attachment.reports.try_send(Report::Summary(summary, Arc::downgrade(is_loaded)));
        *id
    }
}

fn send(attachment: &Attachment, message: Message) -> bool {
    attachment.reports.try_send(Report::Message(message)).is_ok()
}

impl Chosen {
    fn follow(&mut self, pool: &mut Pool, attachment: &Attachment) {
        let Some((slot, generation)) = attachment.choice.instance else { return };
        if pool.instance_at(slot as usize).is_none_or(|instance| instance.generation() != generation) {
            // A rollback may bring the instance back, and then it needs a new snapshot.
            self.is_interrupted.store(true, Ordering::Relaxed);
            send(attachment, Message::Gone);
        } else if (self.is_interrupted.load(Ordering::Relaxed) || !pool.has_watcher())
            && (!self.was_followed || send(attachment, Message::Gap))
        {
            (self.is_interrupted, self.was_followed) = (Arc::default(), true);
            pool.set_watcher(Some((slot as usize, watcher(attachment.clone(), Arc::clone(&self.is_interrupted)))));
        }
    }

    /// Counts some more slots, and tells whether they were the last.
    fn count(&mut self, pool: &Pool, names: &Names, attachment: &Attachment) -> bool {
        let states = pool.program().outline.states.len();
        let start = || (0, Crowd { counts: vec![0; states], ..Crowd::default() });
        let (first, mut crowd) = self.partial_count.take().unwrap_or_else(start);
        let end = pool.slot_count().min(first + SLOTS_PER_TICK);
        let (filter, wanted_slot) =
            (&attachment.choice.filter, attachment.choice.filter.trim_start_matches('#').parse().ok());
        for instance in (first..end).filter_map(|slot| pool.instance_at(slot)) {
            crowd.counts[StateId::ROOT.index()] += 1;
            pool.active_states(instance.slot() as usize).for_each(|state| crowd.counts[state.index()] += 1);
            if names::matches(names.get(instance), filter) || wanted_slot == Some(instance.slot()) {
                crowd.matching += 1;
                if crowd.listed.len() < MOST_LISTED {
                    crowd.listed.push(((instance.slot(), instance.generation()), names.get(instance).to_owned()));
                }
            }
        }
        if end < pool.slot_count() {
            self.partial_count = Some((end, crowd));
            return false;
        }
        send(attachment, Message::Crowd(crowd));
        true
    }
}

fn watcher(attachment: Attachment, is_interrupted: Arc<AtomicBool>) -> Recorder {
    Box::new(move |recorded| {
        if !is_interrupted.load(Ordering::Relaxed) {
            let is_sent = OwnedRecorded::new(recorded).is_some_and(|owned| send(&attachment, Message::Recorded(owned)));
            is_interrupted.store(!is_sent, Ordering::Relaxed);
        }
    })
}
