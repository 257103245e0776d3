//! Runs a kernel on a block.

#![expect(unsafe_code, reason = "this is the boundary to a kernel's C")]

use std::any::Any;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use tickchart_program::{Precision, Program};

use super::actions::Need;
use super::delegates::{Delegates, Lane};
use super::interface::{BlockView, ByteRange, Frame, Math, Tick, math};
use super::kernel_plan::Support;
use super::{KernelMismatch, KernelPlan, NativeKernel, Reporting, chart_fingerprint};
use crate::host::Context;
use crate::memory::float_bits;
use crate::plan::{Column, Layout, Shape};
use crate::slots::Occupancy;
use crate::storage::{BLOCKS_IN_CACHE, Block, LANES, Line, Plane};
use crate::vectors::{Processor, prefetch};
use crate::{Backend, OutOfMemory, Settings, Subscription};

/// A kernel reads a uniform delta time from this many lanes, which stay in the cache.
const UNIFORM_LANES: usize = 16;

/// A kernel's tick, checked against the chart.
pub(crate) struct Code {
    tick: Tick,
    /// What the code expects of the instances' blocks.
    layout: Arc<Layout>,
    delegates: Delegates,
    wanted: Vec<u8>,
    /// The scratch column of each lane's fuel.
    fuel: Option<u32>,
    math: Math,
    vector_bytes: usize,
}

/// What a thread needs to run [`Code`]. It holds nothing from one block to the next but the delta time.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    block: Block,
    /// The bits of the delta time, if all lanes have the same.
    uniform_time: Option<u64>,
}

impl Code {
    /// Fewer instances than this are faster with the scalar executor.
    pub const SMALLEST_CROWD: usize = 8;

    pub fn new(
        NativeKernel(kernel): NativeKernel,
        program: &Program,
        shape: &Shape,
        settings: &Settings,
        subscription: &Subscription,
    ) -> Result<Result<Self, KernelMismatch>, OutOfMemory> {
        if !matches!(settings.backend, Backend::Auto | Backend::Native) {
            return Ok(Err(KernelMismatch::OtherBackend));
        }
        if kernel.chart != chart_fingerprint(program) {
            return Ok(Err(KernelMismatch::OtherChart));
        }
        let is_met = |need: &Need| need.is_met(subscription, &program.outline);
        let is_quiet = ![Need::AnyMark, Need::Emissions, Need::Changes].iter().any(is_met);
        let (reporting, tick) = match kernel.ticks {
            [Some(quiet), _] if is_quiet => (Reporting::Quiet, quiet),
            [_, Some(full)] => (Reporting::Full, full),
            _ => return Ok(Err(KernelMismatch::NoKernel)),
        };
        let (plan, Support { delegates, needs, fuel }) = KernelPlan::with_support(program, shape, settings, reporting)?;
        if kernel.plans[reporting as usize] != plan.fingerprint() {
            return Ok(Err(KernelMismatch::OtherOptions));
        }
        let fuel = fuel.and_then(|register| match plan.column(register, 0)? {
            Column::Narrow(column) => Some(column),
            _ => None,
        });
        Ok(Ok(Self {
            tick,
            layout: Arc::clone(&shape.layout),
            delegates,
            wanted: needs.iter().map(|need| is_met(need).into()).collect(),
            fuel,
            math: if program.precision == Precision::Single { math::<f32> } else { math::<f64> },
            vector_bytes: Processor::new(settings.instruction_set).vector_bytes(),
        }))
    }

    /// Makes room for blocks of this many lanes.
    pub fn reserve(&self, scratch: &mut Scratch, lanes: usize) -> Result<(), OutOfMemory> {
        scratch.uniform_time = None;
        scratch.block.reserve(&self.delegates.scratch_layout, lanes)
    }

    fn delta_time(&self) -> Option<Column> {
        self.delegates.scratch_layout.column(self.delegates.delta_time)
    }

    /// Gives the lanes of a block their delta times.
    pub fn set_delta_time(&self, scratch: &mut Scratch, first_slot: usize, delta_time: f64, slots: &Occupancy) {
        let Delegates { scratch_layout, delta_time: at, .. } = &self.delegates;
        let uniform_time = slots.time_scales.is_unused().then_some(delta_time.to_bits());
        let was_uniform = std::mem::replace(&mut scratch.uniform_time, uniform_time);
        match (uniform_time, self.delta_time()) {
            (None, _) => {
                for lane in 0..scratch.block.chunks * 64 {
                    let bits = float_bits(slots.scaled(first_slot + lane, delta_time), at.is_wide());
                    scratch.block.store(scratch_layout, lane, *at, bits);
                }
            }
            _ if was_uniform == uniform_time => {}
            (Some(bits), Some(Column::Wide(column))) => scratch.block.wide_mut(column).fill(bits),
            (_, Some(Column::Narrow(column))) => scratch.block.narrow_mut(column).fill((delta_time as f32).to_bits()),
            _ => {}
        }
    }

    /// Ticks the `lanes` of the first of `blocks`, and meanwhile fetches the second.
    pub fn run(
        &self,
        blocks: &mut [Block],
        first_slot: usize,
        lanes: &Plane,
        scratch: &mut Scratch,
        context: &mut Context<'_>,
    ) {
        let Some((block, rest)) = blocks.split_first_mut() else { return };
        // A kernel checks no bounds, so lanes without storage must not reach it.
        let chunks = block.chunks.min(scratch.block.chunks);
        let lanes = Plane(std::array::from_fn(|word| if word < chunks { lanes.0[word] } else { 0 }));
        self.fuel.inspect(|column| scratch.block.narrow_mut(*column).fill(context.fuel));
        let delta_time = match self.delta_time() {
            Some(Column::Narrow(column)) => scratch.block.narrow(column).as_ptr().cast(),
            Some(Column::Wide(column)) => scratch.block.wide(column).as_ptr().cast(),
            _ => return,
        };
        let delta_time_mask = if scratch.uniform_time.is_some() { UNIFORM_LANES - 1 } else { usize::MAX };
        let next = rest.first().filter(|_| first_slot / LANES + rest.len() >= BLOCKS_IN_CACHE);
        next.inspect(|next| next.first_planes().iter().for_each(|line| prefetch(line)));
        let range = |lines: &[Line]| ByteRange { start: lines.as_ptr().cast(), bytes: size_of_val(lines) };
        let following = rest.first().map_or([&[][..]; 2], |next| [&next.narrow[..], &next.wide[..]]).map(range);
        let scratch_layout = &self.delegates.scratch_layout;
        let (own, temporary) = (view(block, &self.layout), view(&mut scratch.block, scratch_layout));
        let memory = Lane { blocks: [(&mut scratch.block, scratch_layout), (block, &*self.layout)], lane: 0 };
        let mut runtime = Runtime { delegates: &self.delegates, memory, first_slot, context, panic: None };
        let frame = Frame {
            own,
            temporary,
            lanes: lanes.0.as_ptr(),
            delta_time,
            delta_time_mask,
            wanted: self.wanted.as_ptr(),
            following,
            runtime: (&raw mut runtime).cast(),
            delegate,
            math: self.math,
            vector_bytes: self.vector_bytes,
        };
        // SAFETY: the fingerprints show that the kernel was written for these layouts, and nothing that it calls
        // moves the blocks' memory.
        unsafe { (self.tick)(&raw const frame) };
        if let Some(panic) = runtime.panic {
            resume_unwind(panic);
        }
    }
}

fn view(block: &mut Block, layout: &Layout) -> BlockView {
    fn stride<'a, T: 'a>(columns: u32, column: impl Fn(u32) -> &'a [T]) -> usize {
        if columns < 2 { 0 } else { (column(1).as_ptr().addr() - column(0).as_ptr().addr()) / size_of::<T>() }
    }

    BlockView {
        narrow_stride: stride(layout.narrow, |column| block.narrow(column)),
        wide_stride: stride(layout.wide, |column| block.wide(column)),
        planes: block.planes.as_mut_ptr().cast(),
        narrow: block.narrow.as_mut_ptr().cast(),
        wide: block.wide.as_mut_ptr().cast(),
        rows: block.rows.as_mut_ptr(),
    }
}

/// What a kernel's calls come back to.
struct Runtime<'a, 'c> {
    delegates: &'a Delegates,
    memory: Lane<'a>,
    first_slot: usize,
    context: &'a mut Context<'c>,
    /// That of a bound function. It must not unwind through C, so it waits until the kernel returns.
    panic: Option<Box<dyn Any + Send>>,
}

/// # Safety
/// `runtime` is that of the frame of a kernel that is running.
unsafe extern "C" fn delegate(runtime: *mut c_void, statement: u32, lane: u32) {
    // SAFETY: `run` waits for the kernel, and does not touch its `Runtime` meanwhile.
    let Runtime { delegates, memory, first_slot, context, panic } = unsafe { &mut *runtime.cast::<Runtime<'_, '_>>() };
    if panic.is_none() {
        memory.lane = lane as usize;
        let slot = *first_slot + memory.lane;
        let perform =
            || delegates.steps[statement as usize].iter().for_each(|step| step.perform(slot, memory, context));
        *panic = catch_unwind(AssertUnwindSafe(perform)).err();
    }
}
