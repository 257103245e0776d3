//! Times one tick of all instances.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use tickchart::{Chart, Jobs};

use crate::failure::{Failure, Outcome};

/// The time, and how many threads had a part in it.
pub fn tick(chart: &mut Chart, delta_time: f64, threads: u32) -> Outcome<(Duration, u32)> {
    let start = Instant::now();
    if threads == 1 {
        chart.tick_all(delta_time)?;
        return Ok((start.elapsed(), 1));
    }
    let tick = chart.begin_tick(delta_time, threads)?;
    let beginning = start.elapsed();
    let (middle, jobs) = (run_jobs(tick.jobs())?, tick.jobs().count());
    let start = Instant::now();
    tick.end();
    Ok((beginning + middle + start.elapsed(), jobs.max(1)))
}

fn wait_until(is_over: impl Fn() -> bool) {
    while !is_over() {
        thread::yield_now();
    }
}

/// A game's workers are awake when the jobs come, so starting and joining the threads is not counted.
fn run_jobs(jobs: Jobs<'_>) -> Outcome<Duration> {
    let (ready, go, done) = (&AtomicU32::new(0), &AtomicBool::new(false), &AtomicU32::new(0));
    let helpers = jobs.count().saturating_sub(1);
    thread::scope(|scope| {
        let work = move |job| {
            ready.fetch_add(1, Ordering::Release);
            wait_until(|| go.load(Ordering::Acquire));
            jobs.run(job);
            done.fetch_add(1, Ordering::Release);
        };
        let started =
            (1..=helpers).try_for_each(|job| thread::Builder::new().spawn_scoped(scope, move || work(job)).map(drop));
        wait_until(|| started.is_err() || ready.load(Ordering::Acquire) == helpers);
        let start = Instant::now();
        go.store(true, Ordering::Release);
        started.map_err(|error| Failure::Usage(format!("cannot start {helpers} more threads: {error}")))?;
        jobs.run(0);
        wait_until(|| done.load(Ordering::Acquire) == helpers);
        Ok(start.elapsed())
    })
}
