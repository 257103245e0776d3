//! Times ticks, bulk copies, checkpoints and hot reload.
//!
//! `cargo bench -p tickchart --bench crowd [-- CHART [INSTANCES]]`

use std::hint::black_box;
use std::time::Instant;

use fastrand::Rng;
use tickchart::{Backend, Chart, Element, InstructionSet, LoadOptions, Result, Strided, ValueType, VarId};

const GUARD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../benches/guard.sctx");
const ROUNDS: usize = 256;
/// The bytes of one of the host's actors, and of one of its fields.
const ACTOR: usize = 64;
const FIELD: usize = 4;

/// A chart beside the host's array of structs.
struct Crowd {
    chart: Chart,
    inputs: Vec<(VarId, Element)>,
    outputs: Vec<(VarId, Element)>,
    actors: Vec<u8>,
    rng: Rng,
}

impl Crowd {
    fn new(path: &str, instances: usize, options: &LoadOptions) -> Result<Self> {
        let mut chart = Chart::load_file(path, options)?;
        (0..instances).try_for_each(|_| chart.create().map(drop))?;
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for variable in chart.variables().iter().filter(|it| it.shape.is_empty() && it.range.is_none()) {
            let element = match variable.ty {
                ValueType::Bool => Element::U8,
                ValueType::Int => Element::I32,
                ValueType::Float => Element::F32,
                _ => continue,
            };
            if variable.is_output {
                outputs.push((chart.find_var(&variable.name)?, element));
            } else if variable.inbox.is_some() {
                inputs.push((chart.find_var(&variable.name)?, element));
            }
        }
        inputs.truncate(ACTOR / FIELD / 2);
        outputs.truncate(ACTOR / FIELD / 2);
        let mut crowd = Self { chart, inputs, outputs, actors: vec![0; instances * ACTOR], rng: Rng::with_seed(0) };
        crowd.change_inputs(1);
        Ok(crowd)
    }

    /// Gives one input in `rarity` a new value: a number below 100, or a bool that is true a third of the time.
    fn change_inputs(&mut self, rarity: usize) {
        let instances = self.actors.len() / ACTOR;
        for (field, (_, element)) in self.inputs.iter().enumerate() {
            for _ in 0..instances.div_ceil(rarity) {
                let (actor, number) = (self.rng.usize(..instances), self.rng.i32(0..100));
                self.actors[actor * ACTOR + field * FIELD..][..FIELD].copy_from_slice(&match element {
                    Element::U8 => [u8::from(number < 33); FIELD],
                    Element::F32 => (number as f32).to_ne_bytes(),
                    _ => number.to_ne_bytes(),
                });
            }
        }
    }

    /// The nanoseconds to write the inputs, to tick, and to read the outputs.
    fn frame(&mut self) -> Result<[f64; 3]> {
        self.change_inputs(40);
        let Self { chart, inputs, outputs, actors, .. } = self;
        let count = chart.slot_count();
        let slots = |element: &Element| Strided { first_slot: 0, count, element: *element, stride: ACTOR };
        Ok([
            timed(|| {
                inputs.iter().zip(0..).try_for_each(|((var, element), field)| {
                    chart.write_inputs(*var, slots(element), &actors[field * FIELD..])
                })
            })?,
            timed(|| chart.tick_all(1.0 / 60.0))?,
            timed(|| {
                outputs.iter().zip(inputs.len()..).try_for_each(|((var, element), field)| {
                    chart.read_outputs(*var, slots(element), &mut actors[field * FIELD..])
                })
            })?,
        ])
    }
}

fn timed(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_nanos() as f64)
}

/// The median of each measure, after as many rounds to warm up.
fn medians<const N: usize>(rounds: usize, mut measure: impl FnMut() -> Result<[f64; N]>) -> Result<[f64; N]> {
    let mut samples = (0..2 * rounds).map(|_| measure()).collect::<Result<Vec<_>>>()?.split_off(rounds);
    Ok(std::array::from_fn(|index| {
        samples.sort_by(|a, b| a[index].total_cmp(&b[index]));
        samples[rounds / 2][index]
    }))
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let path = arguments.next().unwrap_or_else(|| GUARD.to_owned());
    let instances: usize = arguments.next().map_or(Ok(10_000), |count| count.parse())?;
    if instances == 0 {
        return Err("the crowd needs at least one instance".into());
    }
    for (single_precision, bits) in [(true, 32), (false, 64)] {
        println!("\n{instances} instances with {bits}-bit floats, in ns for each");
        println!("{:16} {:>8} {:>8} {:>8} {:>8}", "", "inputs", "tick", "outputs", "bytes");
        let mut options = LoadOptions::default();
        options.single_precision = single_precision;
        let lanes = InstructionSet::supported().map(|set| (Backend::Lanes, Some(set)));
        for (backend, set) in [(Backend::Scalar, None)].into_iter().chain(lanes).chain([(Backend::Auto, None)]) {
            (options.backend, options.instruction_set) = (backend, set);
            let mut crowd = Crowd::new(&path, instances, &options)?;
            let [inputs, tick, outputs] = medians(ROUNDS, || crowd.frame())?.map(|time| time / instances as f64);
            let name = set.map_or(format!("{backend:?}"), |set| format!("Lanes, {set:?}"));
            println!("{name:16} {inputs:8.2} {tick:8.2} {outputs:8.2} {:8.1}", crowd.chart.bytes_per_instance());
            if backend == Backend::Auto {
                rollback_and_reload(&mut crowd.chart, &path)?;
            }
        }
    }
    Ok(())
}

fn rollback_and_reload(chart: &mut Chart, path: &str) -> Result<()> {
    let mut checkpoint = chart.checkpoint()?;
    let (from, mut to) = (vec![1u8; checkpoint.bytes()], vec![0; checkpoint.bytes()]);
    let [copy] = medians(ROUNDS, || {
        Ok([timed(|| {
            black_box(&mut to).copy_from_slice(black_box(&from));
            Ok(())
        })?])
    })?;
    let [take, restore] = medians(ROUNDS, || {
        Ok([timed(|| chart.checkpoint_into(&mut checkpoint))?, timed(|| chart.restore(&checkpoint))?])
    })?;
    println!("memcpy of {} bytes: {:.1} us", from.len(), copy / 1e3);
    println!("checkpoint: {:.2} times that; restore: {:.2} times", take / copy, restore / copy);
    let [checksum, reload] = medians(9, || {
        let checksum = timed(|| {
            black_box(chart.checksum());
            Ok(())
        });
        Ok([checksum?, timed(|| chart.reload_file(path).map(drop))?])
    })?;
    println!("checksum: {:.2} ms; hot reload from source: {:.2} ms", checksum / 1e6, reload / 1e6);
    Ok(())
}
