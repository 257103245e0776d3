using System;
using Tickchart.Interop;
using Unity.Jobs;
using Unity.Jobs.LowLevel.Unsafe;

namespace Tickchart
{
    public sealed partial class Crowd
    {
        private JobHandle jobs;

        /// <summary>
        /// Starts a tick on Unity's worker threads, and returns at once. Until <see cref="EndTick()"/>, other calls on the
        /// crowd throw. The results are those of <see cref="Tick(double)"/>.
        /// </summary>
        public void BeginTick(double deltaTime)
        {
            int count = Chart.BeginTick(deltaTime, JobsUtility.JobWorkerCount + 1);
            if (count == 0) return;
            jobs = new TickJob { Chart = Chart.Handle }.Schedule(count, 1);
            JobHandle.ScheduleBatchedJobs();
        }

        /// <summary>Helps the workers to finish the tick, and replaces the <see cref="Events"/>.</summary>
        public void EndTick()
        {
            jobs.Complete();
            Chart.EndTick();
        }

        /// <summary>Writes the bound inputs from a row for each member, and starts the tick.</summary>
        public void BeginTick<TRow>(double deltaTime, ReadOnlySpan<TRow> rows)
            where TRow : unmanaged
        {
            RequireLength("the rows", rows.Length);
            Chart.WriteFields(rows);
            BeginTick(deltaTime);
        }

        /// <inheritdoc cref="BeginTick{TRow}(double, ReadOnlySpan{TRow})"/>
        public void BeginTick<TRow>(double deltaTime, TRow[] rows)
            where TRow : unmanaged => BeginTick(deltaTime, new ReadOnlySpan<TRow>(rows));

        /// <summary>Finishes the tick, and reads the bound outputs into a row for each member.</summary>
        public void EndTick<TRow>(Span<TRow> rows)
            where TRow : unmanaged
        {
            EndTick();
            RequireLength("the rows", rows.Length);
            Chart.ReadFields(rows);
        }

        /// <inheritdoc cref="EndTick{TRow}(Span{TRow})"/>
        public void EndTick<TRow>(TRow[] rows)
            where TRow : unmanaged => EndTick(new Span<TRow>(rows));

        private struct TickJob : IJobParallelFor
        {
            public tickchart_chart Chart;

            // A job that is refused is run, or reported, by the end of the tick.
            public void Execute(int index) => Native.tickchart_run_job(Chart, (uint)index);
        }
    }
}
