using System;
using System.Linq;
using System.Threading.Tasks;

namespace Tickchart.Tests
{
    internal sealed class CrowdTests : IDisposable
    {
        private const int Count = 3000;

        private readonly Crowd crowd = new Crowd(Chart.LoadFile(Paths.Sentry), Count);
        private readonly Row[] rows = Enumerable.Range(0, Count)
            .Select(index => new Row { Alarmed = index % 3 == 0, Position = new Vec3(index, 2, 3), Untouched = 77 }).ToArray();

        private enum Mood : byte { Calm, Wary, Angry }

        public void Dispose() => crowd.Dispose();

        public void SpansAndFieldsOfRowsGoInAndOut()
        {
            crowd.WriteInputs("range", Enumerable.Range(0, Count).Select(index => 1f + (index % 50)).ToArray());
            crowd.WriteInputs("alarmed", rows, rows[0].Alarmed);
            crowd.FillInputs("position", new Vec3(1, 2, 3));
            crowd.Tick(1);
            crowd.Tick(1);
            var reach = new double[Count];
            crowd.ReadOutputs("reach", reach);
            crowd.ReadOutputs("mood", rows, ref rows[0].Mood);
            crowd.ReadOutputs("muzzle", rows, ref rows[0].Muzzle);
            Check.Equal((reach[2999], rows[2997].Mood, rows[2998].Mood, rows[5].Muzzle.Y, rows[5].Untouched), (100.0, Mood.Angry, Mood.Calm, 3.0, (byte)77));
            Check.Equal((crowd.Events.Length, crowd.Events[1].UserValue, crowd.Events[1].Name), (Count / 3, 3UL, "shake"));
        }

        public void WhatWouldOverrunTheGamesMemoryIsRefused()
        {
            Check.Refused(Status.WrongType, "vec3", () => crowd.ReadOutputs("muzzle", new float[Count]));
            Check.Refused(Status.WrongType, "Boolean", () => crowd.ReadOutputs("health", new bool[Count]));
            Check.Refused(Status.OutOfRange, "crowd of 3000", () => crowd.ReadOutputs("health", new int[Count - 1]));
            Check.Refused(Status.WrongType, "BindFields", () => crowd.Tick(1, rows));
            Check.Throws<ArgumentException>(() => crowd.ReadOutputs("mood", rows, ref rows[1].Mood));
            Check.Throws<ArgumentException>(() => new Fields<Row>().Output("mood", (ref Row row) => ref rows[0].Mood));
        }

        public void BoundFieldsFollowACrowdThatShrinks()
        {
            BindFields();
            crowd.Tick(1, rows);
            crowd.Tick(1, rows);
            Check.Equal((rows[2997].Mood, rows[2998].Mood, rows[2998].Muzzle.X, rows[2998].Untouched), (Mood.Angry, Mood.Calm, 2998.0, (byte)77));
            crowd.Count = 10;
            rows[3].Alarmed = false;
            crowd.Tick(1, rows.AsSpan(0, 10));
            Check.Equal((rows[3].Mood, rows[6].Mood, rows[12].Mood), (Mood.Calm, Mood.Angry, Mood.Angry));
        }

        public void JobsGiveWhatOneThreadGives()
        {
            using var twin = new Crowd(Chart.LoadFile(Paths.Sentry), Count);
            crowd.WriteInputs("alarmed", rows, rows[0].Alarmed);
            twin.WriteInputs("alarmed", rows, rows[0].Alarmed);
            for (int frame = 0; frame < 2; frame++)
            {
                int jobs = crowd.Chart.BeginTick(1, 3);
                Check.True(jobs > 1);
                Check.Refused(Status.Busy, "", () => crowd.FillInputs("alarmed", true));
                Parallel.For(0, jobs, crowd.Chart.RunJob);
                crowd.Chart.EndTick();
                twin.Tick(1);
            }
            Check.Equal((crowd.Chart.Checksum, crowd.Events.Length), (twin.Chart.Checksum, Count / 3));
            crowd.Chart.BeginTick(1, 3);
        }

        public void ASteadyFrameMakesNoGarbage()
        {
            BindFields();
            var health = new int[Count];
            int events = 0;
            Check.Equal(0, Check.Garbage(frame =>
            {
                rows[1].Alarmed = frame % 2 == 1;
                crowd.FillInputs("range", 5f);
                crowd.Tick(0.1, rows);
                crowd.ReadOutputs("health", health);
                events += crowd.Events.Length;
            }));
            Check.Equal(events, (Count / 3) + 110);
        }

        private void BindFields() => crowd.BindFields(new Fields<Row>()
            .Input("alarmed", (ref Row row) => ref row.Alarmed)
            .Input("position", (ref Row row) => ref row.Position)
            .ChangedOutput("mood", (ref Row row) => ref row.Mood)
            .Output("muzzle", (ref Row row) => ref row.Muzzle));

        private struct Row
        {
            public bool Alarmed;
            public Mood Mood;
            public byte Untouched;
            public Vec3 Position, Muzzle;
        }
    }
}
