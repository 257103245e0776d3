//! A tick of all instances, shared among the host's threads.

use std::mem::MaybeUninit;

use crate::handles::tickchart_chart;
use crate::pointers::produce;
use crate::status::{Failure, TICKCHART_OUT_OF_RANGE, guard, tickchart_status};

/// Begins what `tickchart_tick_all` does, split into up to `most_jobs` jobs for the host's threads, and tells how many
/// there are. Results and events are the same for any number. Until `tickchart_end_tick`, all calls on the chart but
/// `tickchart_run_job` give `TICKCHART_BUSY`.
///
/// Getters are called here. There are no jobs, and the instances are ticked here, if there are at most 1,024 slots or
/// if a bound function is not thread-safe. The tick must be ended all the same.
#[unsafe(no_mangle)]
pub extern "C" fn tickchart_begin_tick(
    chart: tickchart_chart,
    delta_time: f64,
    most_jobs: u32,
    out: Option<&mut MaybeUninit<u32>>,
) -> tickchart_status {
    produce(out, || chart.begin_tick(delta_time, most_jobs))
}

/// Runs one job, numbered from 0, on this thread. Jobs may run at the same time and in any order. Running one again
/// does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn tickchart_run_job(chart: tickchart_chart, job: u32) -> tickchart_status {
    guard(|| {
        chart.while_ticking(|ticking| match ticking.job_count() {
            count if job < count => {
                ticking.run_job(job);
                Ok(())
            }
            count => Err(Failure::new(TICKCHART_OUT_OF_RANGE, format_args!("job {job} is beyond the tick's {count}"))),
        })
    })
}

/// Waits for the jobs that are running, runs those that nobody has run, and replaces the chart's events.
#[unsafe(no_mangle)]
pub extern "C" fn tickchart_end_tick(chart: tickchart_chart) -> tickchart_status {
    guard(|| chart.end_tick(|loaded| loaded.tick(|_| Ok(()))))
}
