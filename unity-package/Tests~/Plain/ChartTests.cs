using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;

namespace Tickchart.Tests
{
    internal sealed class ChartTests : IDisposable
    {
        private readonly Chart chart = Chart.LoadFile(Paths.Sentry);

        public void Dispose() => chart.Dispose();

        public void EachTypeComesBackAsItWentIn()
        {
            Instance sentry = chart.Create();
            (string, Value)[] inputs =
            {
                ("alarmed", true), ("divisor", int.MinValue), ("range", 2.5), ("callsign", "Grüße 🦀"), ("aim", new Vec2(1, -2)),
                ("target", new Entity(ulong.MaxValue)), ("position", new Vec3(0.1, 2, 3)), ("grid[1][2]", 7), ("aim.y", 4.5),
            };
            foreach ((string name, Value value) in inputs)
            {
                sentry.Set(chart.FindVar(name), value);
                Check.Equal(sentry.Get(chart.FindVar(name)), value);
            }
            sentry.Set(chart.FindVar("range"), 3);
            Check.Equal(sentry.Get(chart.FindVar("range")), 3.0);
        }

        public void TheDescriptionIsTheCharts()
        {
            VarInfo range = chart.GetVarInfo(chart.FindVar("range"));
            Check.Equal((range.Kind, range.Minimum, range.Maximum, range.Defaults[0], range.Doc), (VarKind.Parameter, 1, 50, 10.0, "How far it sees."));
            Check.Equal(chart.GetVarInfo(chart.FindVar("grid[0][1]")).ElementName(5), "grid[1][2]");
            Check.Equal(chart.GetVarInfo(chart.FindVar("mood")).Enumeration.IndexOf("Angry"), 2);
            Check.Equal(chart.Info[chart.FindState("Alive.Idle")].Parent.Name, "Alive");
            Check.Equal(chart.Info[chart.FindSignal("hit")].Parameters[1].Type, DataType.Vec3);
            Check.Equal(chart.Info.Functions.Single().TakesAnswers, false);
        }

        public void MisuseThrowsAndSaysWhy()
        {
            Instance sentry = chart.Create();
            Check.Refused(Status.UnknownName, "alarmed", () => chart.FindVar("alarmd"));
            Check.Refused(Status.NotAnInput, "health", () => sentry.Set(chart.FindVar("health"), 1));
            Check.Refused(Status.WrongType, "alarmed", () => sentry.Set(chart.FindVar("alarmed"), "yes"));
            Check.Refused(Status.InvalidArgument, "zero character", () => sentry.Set(chart.FindVar("callsign"), "a\0b"));
            Check.Refused(Status.InvalidArgument, "", () => chart.TickAll(-1));
            sentry.Destroy();
            Check.True(!sentry.IsAlive && !default(Instance).IsAlive);
            Check.Refused(Status.InvalidInstance, "", () => sentry.Tick(1));
            Check.Refused(Status.InvalidInstance, "", () => default(Instance).Tick(1));
            chart.Dispose();
            Check.Refused(Status.InvalidChart, "", () => chart.Create());
        }

        public void ABadChartNamesItsLine()
        {
            var error = Check.Throws<TickchartException>(() => Chart.LoadText("bad.sctx", "scchart B {\n initial state A\n go to Z\n}"));
            Diagnostic first = error.Diagnostics[0];
            Check.Equal((error.Status, first.File, first.Line, first.Severity), (Status.CompileError, "bad.sctx", 3, Severity.Error));
            Check.Contains(error.Message, "bad.sctx:3:");
            Check.Refused(Status.IoError, "nowhere.sctx", () => Chart.LoadFile("nowhere.sctx"));
        }

        public void OptionsReachTheLibrary()
        {
            var options = new LoadOptions { StringCapacity = 4, TimeInState = true, Defines = { new Define { Name = "LIMIT", Value = "12" } } };
            using var small = Chart.LoadText("o.sctx", "scchart O { input string s  output int n = `LIMIT`  initial state A }", options);
            Instance instance = small.Create();
            instance.Tick(1);
            instance.Tick(0.5);
            Check.Equal(instance.Get(small.FindVar("n")), 12);
            Check.Equal(instance.GetTimeInState(small.FindState("A")), 0.5);
            Check.Refused(Status.StringTooLong, "", () => instance.Set(small.FindVar("s"), "12345"));
        }

        public void ABundleLoadsWithoutItsFiles()
        {
            var files = new Files
            {
                ["ai/main.sctx"] = "import \"../parts/part.sctx\"\nscchart Main { initial state P is Part }",
                ["parts/part.sctx"] = "scchart Part { initial state Inner }",
            };
            var bundle = new ChartBundle();
            Check.Refused(Status.CompileError, "leads outside", () => bundle.Gather("ai/main.sctx", files));
            bundle.Gather("ai/main.sctx", files, new LoadOptions { Root = "parts" });
            files.Clear();
            using Chart loaded = bundle.Load();
            Check.Equal(loaded.Info.States.Last().Path, "P.Inner");
            (bundle.Version, bundle.Options.Root) = (1, "");
            using Chart old = bundle.Load();
            Check.Equal(old.Info.States.Last().Path, "P.Inner");
            bundle.Version = ChartBundle.CurrentVersion + 1;
            Check.Refused(Status.InvalidProgram, "newer Tickchart", () => bundle.Load());
        }

        public void WhatAFileSourceThrowsIsReported() =>
            Check.Refused(Status.IoError, "disk on fire", () => Chart.LoadFile("x.sctx", null, new Files { ["x.sctx"] = null }));

        public void RollbackReturnsToTheSameChecksum()
        {
            Instance sentry = chart.Create();
            chart.TickAll(1);
            (ulong before, byte[] all, byte[] one) = (chart.Checksum, chart.Snapshot(), sentry.Snapshot());
            chart.Checkpoint(3);
            foreach (Action back in new Action[] { () => chart.Restore(3), () => chart.RestoreSnapshot(all), () => sentry.RestoreSnapshot(one) })
            {
                chart.TickAll(1);
                Check.True(chart.Checksum != before);
                back();
                Check.Equal(chart.Checksum, before);
            }
            Check.Refused(Status.InvalidSnapshot, "", () => chart.RestoreSnapshot(all.AsSpan(1)));
        }

        public void ASaveRemapsEntities()
        {
            (Instance first, Instance second) = (chart.Create(), chart.Create());
            first.Set(chart.FindVar("target"), new Entity(5));
            first.Tick(1);
            Check.Equal(second.LoadSave(first.Save(), old => new Entity(old.Id + 1)).Count, 0);
            Check.Equal(second.Get(chart.FindVar("target")), new Entity(6));
            Check.Throws<FormatException>(() => second.LoadSave(first.Save(), old => throw new FormatException()));
        }

        public void AReloadKeepsIdsAndAFailedOneKeepsTheChart()
        {
            Instance sentry = chart.Create();
            VarId part = chart.FindVar("aim.x");
            sentry.Set(chart.FindVar("alarmed"), true);
            chart.TickAll(1);
            chart.TickAll(1);
            Check.Refused(Status.CompileError, "sentry.sctx:1", () => chart.ReloadMemory("sentry.sctx", Encoding.UTF8.GetBytes("}")));
            byte[] edited = Encoding.UTF8.GetBytes(File.ReadAllText(Paths.Sentry).Replace("Firing", "Shooting"));
            Check.Contains(chart.ReloadMemory("sentry.sctx", edited).Single().Key, "Firing");
            sentry.Set(part, 2);
            Check.Equal((sentry.Get(part), sentry.Get(chart.FindVar("age"))), (2.0, 1.0));
        }

        public void ABoundFunctionSurvivesCollectionAndItsExceptionComesAfterTheTick()
        {
            using var lookout = Chart.LoadFile(Paths.Lookout);
            Instance instance = lookout.Create();
            lookout.Bind("nameOf", call => call.Result = "Ünal");
            lookout.Bind("distanceTo", call => call.Result = 4);
            lookout.BindInput(lookout.FindVar("target"), call => call.Result = new Entity(9));
            GC.Collect();
            instance.Tick(1);
            Check.Equal((instance.Get(lookout.FindVar("gap")), instance.Get(lookout.FindVar("target"))), (4.0, new Entity(9)));
            lookout.Bind("distanceTo", call => lookout.Create());
            lookout.Bind("nameOf", call => call.Result = "later");
            Check.Refused(Status.Busy, "", () => instance.Tick(1));
            Check.Equal(instance.Get(lookout.FindVar("seen")), "later");
        }

        private sealed class Files : Dictionary<string, string>, IChartFiles
        {
            public byte[] ReadFile(string path) =>
                TryGetValue(path, out string text) ? Encoding.UTF8.GetBytes(text ?? throw new IOException("disk on fire")) : null;

            public IEnumerable<string> ListFolder(string path) => null;
        }
    }
}
