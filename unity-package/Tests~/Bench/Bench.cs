using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using Tickchart.Generated;
using Tickchart.Interop;
using UnityEngine;

namespace Tickchart.Tests
{
    /// <summary>What each way of using the package adds to the library's own tick.</summary>
    internal static class Bench
    {
        private const int Count = 10_000, Frames = 20, Rounds = 15;
        private const float DeltaTime = 1f / 60;

        private static void Main()
        {
            const string Path = "unity-package/Tests~/Charts/sentry.sctx";
            Player.Play(typeof(Chart).Assembly);
            var asset = TickchartAsset.FromText(Path, File.ReadAllText(Path));
            Crowd crowd = asset.CreateCrowd(Count);
            crowd.BindFields(new Fields<Row>().Input("divisor", (ref Row row) => ref row.Divisor).Output("share", (ref Row row) => ref row.Share));
            Row[] rows = Enumerable.Repeat(new Row { Divisor = 5 }, Count).ToArray();
            TickchartComponent[] components = rows.Select(row => new GameObject("Sentry").AddComponent<TickchartComponent>()).ToArray();
            foreach (TickchartComponent component in components) (component.TickMode, component.Chart) = (TickMode.Manual, asset);
            SentryChart[] typed = components.Select(component => new SentryChart(component)).ToArray();

            void TypedFrame()
            {
                for (int index = 0; index < Count; index++) typed[index].Divisor = rows[index].Divisor;
                TickchartComponent.TickAll(DeltaTime);
                for (int index = 0; index < Count; index++) rows[index].Share = typed[index].Share;
            }
            void NamedFrame()
            {
                for (int index = 0; index < Count; index++) components[index].Set("divisor", rows[index].Divisor);
                TickchartComponent.TickAll(DeltaTime);
                for (int index = 0; index < Count; index++) rows[index].Share = components[index].Get<int>("share");
            }
            Compare(
                ("tickchart_tick_all alone", () => Native.tickchart_tick_all(crowd.Chart.Handle, DeltaTime)),
                ("components, untouched", () => TickchartComponent.TickAll(DeltaTime)),
                ("crowd, one field in and one out", () => crowd.Tick(DeltaTime, rows)),
                ("components, the same by a typed class", TypedFrame),
                ("components, the same by names", NamedFrame));
            Player.Quit();
        }

        /// <summary>The cases take turns, and each one's best round counts.</summary>
        private static void Compare(params (string Name, Action Frame)[] cases)
        {
            double[] best = cases.Select(each => double.MaxValue).ToArray();
            for (int turn = 0; turn < Rounds * cases.Length; turn++)
            {
                int index = turn % cases.Length;
                var clock = Stopwatch.StartNew();
                for (int frame = 0; frame < Frames; frame++) cases[index].Frame();
                best[index] = Math.Min(best[index], clock.Elapsed.TotalMilliseconds * 1e6 / Frames / Count);
            }
            for (int index = 0; index < cases.Length; index++)
            {
                Console.WriteLine($"  {cases[index].Name,-40}{best[index],8:F1} ns per instance{best[index] / best[0],8:F1}x");
            }
        }

        private struct Row
        {
            public int Divisor, Share;
        }
    }
}
