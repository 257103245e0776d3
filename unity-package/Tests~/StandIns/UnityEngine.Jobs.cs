using System;
using System.Threading;

namespace Unity.Jobs
{
    public interface IJobParallelFor
    {
        void Execute(int index);
    }

    public struct JobHandle
    {
        internal bool IsScheduled;

        public static void ScheduleBatchedJobs() { }

        public void Complete()
        {
            while (IsScheduled && Worker.IsBusy) Thread.Yield();
            IsScheduled = false;
        }
    }

    public static class IJobParallelForExtensions
    {
        public static JobHandle Schedule<T>(this T jobData, int arrayLength, int innerloopBatchCount, JobHandle dependsOn = default)
            where T : struct, IJobParallelFor
        {
            Held<T>.Job = jobData;
            Worker.Give(Held<T>.Execute, arrayLength);
            return new JobHandle { IsScheduled = true };
        }

        private static class Held<T> where T : struct, IJobParallelFor
        {
            public static readonly Action<int> Execute = index => Job.Execute(index);
            public static T Job;
        }
    }

    /// <summary>One thread that runs one job at a time, from its last index to its first.</summary>
    internal static class Worker
    {
        public static volatile bool IsBusy;
        public static int IndicesRun;

        private static readonly AutoResetEvent Wake = new AutoResetEvent(false);
        private static Action<int> execute;
        private static int left;

        static Worker() => new Thread(Work) { IsBackground = true }.Start();

        public static void Give(Action<int> job, int count)
        {
            (execute, left, IsBusy) = (job, count, true);
            Wake.Set();
        }

        private static void Work()
        {
            while (Wake.WaitOne())
            {
                for (; left > 0; IndicesRun++) execute(--left);
                IsBusy = false;
            }
        }
    }
}

namespace Unity.Jobs.LowLevel.Unsafe
{
    public static class JobsUtility
    {
        public static int JobWorkerCount { get; set; } = 3;
    }
}
