//! A tick of all instances, shared among threads.

use super::Chart;
use super::control::checked_time;
use crate::{Jobs, Result};

/// A tick of all instances that has begun. It ends when this is dropped.
#[derive(Debug)]
#[must_use = "dropping it runs all jobs on this thread"]
pub struct SplitTick<'a> {
    chart: &'a mut Chart,
    delta_time: f64,
    jobs: usize,
}

impl Chart {
    /// Begins what [`tick_all`](Self::tick_all) does, split into up to `most_jobs` jobs for the host's threads. Results
    /// and events are the same for any number of jobs.
    ///
    /// Getters are called here. There are no jobs, and the whole tick runs here, if there are at most 1,024 slots or
    /// if a bound function is not [thread-safe](Self::bind_thread_safe).
    ///
    /// ```
    /// # fn tick(chart: &mut tickchart::Chart) -> tickchart::Result<()> {
    /// let tick = chart.begin_tick(1.0 / 60.0, 4)?;
    /// let jobs = tick.jobs();
    /// std::thread::scope(|scope| (0..jobs.count()).for_each(|job| _ = scope.spawn(move || jobs.run(job))));
    /// tick.end();
    /// # Ok(())
    /// # }
    /// ```
    pub fn begin_tick(&mut self, delta_time: f64, most_jobs: u32) -> Result<SplitTick<'_>> {
        self.check_bindings()?;
        let delta_time = checked_time("delta time", delta_time)?;
        let jobs = self.pool.begin_tick(delta_time, most_jobs as usize)?;
        Ok(SplitTick { chart: self, delta_time, jobs })
    }
}

impl SplitTick<'_> {
    /// The jobs, to be shared among threads.
    pub fn jobs(&self) -> Jobs<'_> {
        self.chart.pool.jobs(self.jobs)
    }

    /// Runs the jobs that nobody has run, and replaces the chart's events.
    pub fn end(self) {}
}

impl Drop for SplitTick<'_> {
    fn drop(&mut self) {
        self.chart.pool.end_tick(self.delta_time, self.jobs);
        self.chart.answer_debugger();
    }
}
