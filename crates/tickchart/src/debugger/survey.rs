//! A chart's side of the debugger. All of it runs on the game's threads, so none of it waits.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use tickchart_runtime::{Pool, Recorder};

use super::names::{self, Names};
use super::protocol::{Crowd, Deed, Definition, MOST_LISTED, Message, Summary};
use super::{LINK, Link, Note, SURVEY};
use crate::{Instance, LoadOptions, StateId};

/// The slots that one tick counts, so that a large crowd is counted over several.
const SLOTS_PER_TICK: usize = 2048;

/// What a chart keeps for the debugger.
#[derive(Default)]
pub(crate) struct Debugging {
    /// The last survey that it has answered in full.
    answered: u32,
    names: Names,
    /// Its id, and what tells the listener that it is still loaded.
    identity: Option<(u64, Arc<()>)>,
    chosen: Option<Chosen>,
}

/// Kept while the viewer has chosen this chart.
struct Chosen {
    epoch: u64,
    /// Set while no recorder sends deeds: at first, and from when one did not fit the queue.
    is_interrupted: Arc<AtomicBool>,
    was_followed: bool,
    /// The next slot to count, and the count so far.
    census: Option<(usize, Crowd)>,
}

impl Debugging {
    /// All that a tick pays while nobody is attached.
    #[inline]
    pub fn is_asked(&self) -> bool {
        SURVEY.load(Ordering::Relaxed) != self.answered
    }

    pub fn set_name(&mut self, instance: Instance, name: &str) {
        self.names.set(instance, name);
    }

    /// Stops telling the viewer of this chart, until a survey finds it chosen.
    pub fn let_go(&mut self, pool: &mut Pool) {
        if self.chosen.take().is_some() {
            pool.set_watcher(None);
        }
    }

    #[cold]
    pub fn answer(&mut self, pool: &mut Pool, options: &LoadOptions, sources: impl FnOnce() -> Vec<String>) {
        let survey = SURVEY.load(Ordering::Acquire);
        let Ok(link) = LINK.try_read().map(|link| link.clone()) else { return };
        let last = std::mem::replace(&mut self.answered, survey);
        let Some(link) = link else { return self.let_go(pool) };
        let id = self.introduce(pool, &link);
        if self.chosen.as_ref().is_some_and(|chosen| chosen.epoch != link.epoch) {
            self.let_go(pool);
        }
        if self.chosen.is_none() && link.wish.chart == Some(id) {
            let definition = Definition {
                chart: id,
                instance: link.wish.instance,
                program: Vec::new(),
                sources: sources(),
                string_capacity: options.string_capacity,
                loop_fuel: options.loop_fuel,
            };
            let is_sent = link.notes.try_send(Note::Definition(Box::new(pool.program().clone()), definition)).is_ok();
            let is_interrupted = Arc::new(AtomicBool::new(true));
            self.chosen =
                is_sent.then_some(Chosen { epoch: link.epoch, is_interrupted, was_followed: false, census: None });
        }
        if let Some(chosen) = &mut self.chosen {
            chosen.follow(pool, &link);
            if !chosen.count(pool, &self.names, &link) {
                self.answered = last;
            }
        }
    }

    fn introduce(&mut self, pool: &Pool, link: &Link) -> u64 {
        static IDS: AtomicU64 = AtomicU64::new(1);
        let (id, life) = self.identity.get_or_insert_with(|| (IDS.fetch_add(1, Ordering::Relaxed), Arc::new(())));
        let summary = Summary { id: *id, name: pool.name().to_owned(), instances: pool.instance_count() as u32 };
        // The next survey brings another.
        let _ = link.notes.try_send(Note::Summary(summary, Arc::downgrade(life)));
        *id
    }
}

fn say(link: &Link, message: Message) -> bool {
    link.notes.try_send(Note::Message(message)).is_ok()
}

impl Chosen {
    fn follow(&mut self, pool: &mut Pool, link: &Link) {
        let Some((slot, generation)) = link.wish.instance else { return };
        if pool.instance_at(slot as usize).is_none_or(|instance| instance.generation() != generation) {
            // A rollback may bring it back.
            self.is_interrupted.store(true, Ordering::Relaxed);
            say(link, Message::Gone);
        } else if (self.is_interrupted.load(Ordering::Relaxed) || !pool.has_watcher())
            && (!self.was_followed || say(link, Message::Gap))
        {
            (self.is_interrupted, self.was_followed) = (Arc::default(), true);
            pool.set_watcher(Some((slot as usize, watcher(link.clone(), Arc::clone(&self.is_interrupted)))));
        }
    }

    /// Counts some more slots, and tells whether they were the last.
    fn count(&mut self, pool: &Pool, names: &Names, link: &Link) -> bool {
        let states = pool.program().outline.states.len();
        let start = || (0, Crowd { counts: vec![0; states], ..Crowd::default() });
        let (first, mut crowd) = self.census.take().unwrap_or_else(start);
        let end = pool.slot_count().min(first + SLOTS_PER_TICK);
        let (filter, wanted_slot) = (&link.wish.filter, link.wish.filter.trim_start_matches('#').parse().ok());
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
            self.census = Some((end, crowd));
            return false;
        }
        say(link, Message::Crowd(crowd));
        true
    }
}

fn watcher(link: Link, is_interrupted: Arc<AtomicBool>) -> Recorder {
    Box::new(move |recorded| {
        if !is_interrupted.load(Ordering::Relaxed) {
            let is_sent = Deed::new(recorded).is_some_and(|deed| say(&link, Message::Deed(deed)));
            is_interrupted.store(!is_sent, Ordering::Relaxed);
        }
    })
}
