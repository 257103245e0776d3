//! Nothing that an actor does depends on how many others there are.

use tickchart::{Backend, Chart, Checkpoint, Direction, Element, Field, Instance, Subscription};

use crate::scene::options;

/// Both sides of each size at which the runtime goes another way: the smallest crowd for lanes, the most slots that are
/// moved a value at a time, a word of lanes, a piece of a bulk copy, a block, and a second job.
const SIZES: [usize; 13] = [CAST, 7, 8, 12, 13, 64, 65, 256, 257, 1024, 1025, 2048, 2051];

/// The actors that the story is about. They take the last slots.
const CAST: usize = 3;

const MINER: &str = "scchart Miner {
  input bool digs
  input int load
  input output int air
  input signal collapse
  output int ore = 40
  output float depth = 1.5
  output bool trapped = false
  output int tier = 2

  during if air > 9 do air = 9
  initial state Working {
    during if digs do ore += load; depth += deltaT
  }
  if collapse do trapped = true; tier = 3 go to Trapped
  state Trapped
}";

/// The words of a struct.
type Miner = [i32; 8];
const DIGS: usize = 0;
const LOAD: usize = 1;
const AIR: usize = 2;
const OUTPUTS: [&str; 5] = ["air", "ore", "depth", "trapped", "tier"];

#[derive(Clone, Copy, Debug)]
enum Way {
    OnePass,
    ThreeCalls,
    Jobs,
}

struct Mine {
    chart: Chart,
    structs: Vec<Miner>,
    way: Way,
    /// What the cast's structs and events were after each frame.
    story: Vec<String>,
}

impl Mine {
    fn new(size: usize, backend: Backend, way: Way) -> Self {
        let mut chart = Chart::load_memory("miner.sctx", MINER, &options(backend)).unwrap();
        chart.subscribe(Subscription::all()).unwrap();
        (0..size).for_each(|_| _ = chart.create().unwrap());
        let field = |name, direction, word: usize| Field {
            var: chart.find_var(name).unwrap(),
            direction,
            element: Element::I32,
            offset: 4 * word,
        };
        let inputs =
            [("digs", DIGS), ("load", LOAD), ("air", AIR)].map(|(name, word)| field(name, Direction::Input, word));
        let outputs = OUTPUTS.into_iter().zip(AIR..).map(|(name, word)| field(name, Direction::ChangedOutput, word));
        let fields: Vec<_> = inputs.into_iter().chain(outputs).collect();
        chart.bind_fields(&fields, size_of::<Miner>()).unwrap();
        Self { chart, structs: vec![Miner::default(); size], way, story: Vec::new() }
    }

    fn slot(&self, role: usize) -> usize {
        self.structs.len() - CAST + role
    }

    fn actor(&self, role: usize) -> Instance {
        self.chart.instance_at(self.slot(role) as u32).unwrap()
    }

    fn of(&mut self, role: usize) -> &mut Miner {
        let slot = self.slot(role);
        &mut self.structs[slot]
    }

    /// Plays a frame, after which each struct must hold what the getters give.
    fn frame(&mut self, after: &str) {
        let (chart, bytes) = (&mut self.chart, bytemuck::cast_slice_mut(&mut self.structs));
        match self.way {
            Way::OnePass => chart.tick_fields(1.0, bytes).unwrap(),
            Way::ThreeCalls | Way::Jobs => {
                chart.write_fields(bytes).unwrap();
                chart.begin_tick(1.0, if matches!(self.way, Way::Jobs) { 4 } else { 1 }).unwrap().end();
                chart.read_fields(bytes).unwrap();
            }
        }
        let (chart, size) = (&self.chart, self.structs.len());
        let vars = OUTPUTS.map(|name| chart.find_var(name).unwrap());
        for (slot, miner) in self.structs.iter().enumerate() {
            let number = |instance, var| {
                let value = chart.get(instance, var).unwrap();
                value.as_int().or(value.as_bool().map(i32::from)).or(value.as_float().map(|it| it as i32)).unwrap()
            };
            let expected = vars.map(|var| chart.instance_at(slot as u32).map_or(0, |instance| number(instance, var)));
            assert_eq!(miner[AIR..][..OUTPUTS.len()], expected, "slot {slot} of {size} after {after}, {:?}", self.way);
        }
        let events = chart.events().iter().filter_map(|event| {
            Some(((event.instance.slot() as usize).checked_sub(self.slot(0))?, event.kind, event.values))
        });
        self.story.push(format!("{after}: {:?} {:?}", &self.structs[self.slot(0)..], events.collect::<Vec<_>>()));
    }

    /// The game rolls its own structs back with the chart, and plays the same frame again.
    fn replay(&mut self, name: &str, restore: impl Fn(&mut Chart)) {
        let before = self.structs.clone();
        self.frame("a first try");
        restore(&mut self.chart);
        self.structs.copy_from_slice(&before);
        self.frame(name);
    }

    /// The game clears the struct of an actor that it makes anew.
    fn renew(&mut self, name: &str, renew: impl Fn(&mut Chart, Instance)) {
        let actor = self.actor(1);
        renew(&mut self.chart, actor);
        *self.of(1) = Miner::default();
        self.frame(name);
    }

    fn play(mut self) -> Vec<String> {
        self.frame("the start");
        (self.of(0)[DIGS], self.of(0)[LOAD]) = (1, 7);
        let mut checkpoint = Checkpoint::default();
        self.chart.checkpoint_into(&mut checkpoint).unwrap();
        self.replay("restore", |chart| chart.restore(&checkpoint).unwrap());
        let snapshot = self.chart.snapshot();
        self.replay("restore_snapshot", |chart| chart.restore_snapshot(&snapshot).unwrap());

        let (instance, save) =
            (self.chart.snapshot_instance(self.actor(1)).unwrap(), self.chart.save(self.actor(1)).unwrap());
        self.renew("reset", |chart, actor| chart.reset(actor).unwrap());
        self.renew("restore_instance", |chart, actor| chart.restore_instance(actor, &instance).unwrap());
        self.renew("load_save", |chart, actor| _ = chart.load_save(actor, &save).unwrap());
        self.renew("a respawn", |chart, actor| _ = chart.destroy(actor).and_then(|()| chart.create()).unwrap());
        self.renew("reload", |chart, _| _ = chart.reload_memory("miner.sctx", MINER).unwrap());
        self.chart.checkpoint_into(&mut checkpoint).unwrap();
        self.renew("a death that is rolled back", |chart, actor| {
            chart.destroy(actor).and_then(|()| chart.restore(&checkpoint)).unwrap();
        });

        for _ in 0..2 {
            self.of(2)[AIR] = 50;
            self.frame("an input in the bytes of an output");
        }
        self.chart.set_paused(self.actor(0), true).unwrap();
        self.chart.send(self.actor(2), self.chart.find_signal("collapse").unwrap(), &[]).unwrap();
        self.frame("a pause and a send");
        self.chart.destroy(self.actor(2)).unwrap();
        for _ in 0..2 {
            *self.of(2) = [-1; _];
            self.frame("a write to the struct of an empty slot");
        }

        let kept = self.slot(1);
        self.chart.read_fields(bytemuck::cast_slice_mut(&mut self.structs[..kept.min(1000)])).unwrap();
        *self.of(1) = Miner::default();
        self.frame("a shorter array");
        let _old = std::mem::replace(&mut self.structs, vec![Miner::default(); kept + CAST - 1]);
        self.frame("another array");
        self.story
    }
}

#[test]
fn fields_and_events_are_the_same_in_a_crowd_of_any_size() {
    let expected = Mine::new(CAST, Backend::Scalar, Way::ThreeCalls).play();
    for size in SIZES {
        for way in [Way::OnePass, Way::ThreeCalls, Way::Jobs] {
            assert_eq!(Mine::new(size, Backend::Auto, way).play(), expected, "{size} miners, {way:?}");
        }
        for backend in [Backend::Scalar, Backend::Lanes] {
            assert_eq!(Mine::new(size, backend, Way::OnePass).play(), expected, "{size} miners on {backend:?}");
        }
    }
}
