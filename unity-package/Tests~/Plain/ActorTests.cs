using System;
using System.Collections.Generic;
using System.IO;
using System.Text;
using Tickchart.Generated;

namespace Tickchart.Tests
{
    internal sealed class ActorTests : IDisposable
    {
        private readonly ListLog log = new ListLog();
        private readonly List<string> heard = new List<string>();
        private readonly List<Batch> batches = new List<Batch>();

        public void Dispose()
        {
            batches.ForEach(batch => batch.Dispose());
            Check.Took(log.Lines);
        }

        public void HandlersRunInTheOrderOfWhatHappened()
        {
            Actor sentry = Spawn(Paths.Sentry);
            sentry.Start();
            sentry.OnExit("Alive.Idle", () => heard.Add("left"));
            sentry.OnEnter("Alive.Firing", () => heard.Add("entered"));
            sentry.Bind("shake", call => heard.Add($"shake {call.Arguments[0]}"));
            sentry.OnSignal("fired", () => heard.Add("fired"));
            sentry.OnUpdate("Alive.Firing", time => heard.Add($"update {time}"));
            sentry.Finished += () => heard.Add("finished");
            sentry.TimeScale = 2;
            sentry.Set("alarmed", true);
            sentry.Batch.Tick(3);
            Check.Took(heard, "left", "entered", "shake 10", "fired", "update 6");
            sentry.SendSignal("scrap");
            sentry.Batch.Tick(1);
            sentry.Batch.Tick(1);
            Check.Took(heard, "finished");
        }

        public void EachMistakeIsLoggedOnce()
        {
            Actor sentry = Spawn(Paths.Sentry);
            for (int frame = 0; frame < 3; frame++)
            {
                sentry.Set("alarmd", true);
                sentry.Set("temper", "Sleepy");
                Check.Equal(sentry.Get<bool>("health"), false);
                sentry.SendSignal("hit 20");
                sentry.Set("divisor", 0);
                sentry.Set("alarmed", frame != 2);
                sentry.Batch.Tick(1);
            }
            Check.Took(log.Lines, "alarmed", "Calm, Wary, Angry", "int, not bool", "needs 2 values", "sentry.sctx:", "void shake(float, int)");
        }

        public void AHandlerMayDestroySpawnForceAndThrow()
        {
            Actor first = Spawn(Paths.Sentry), second = first.Batch.Spawn(), third = first.Batch.Spawn();
            first.OnEnter("Alive", () =>
            {
                second.Destroy();
                first.Batch.Spawn().StateEntered += path => heard.Add($"heir {path}");
                third.Force("Wreck");
                throw new FormatException("oops");
            });
            second.StateEntered += path => heard.Add($"second {path}");
            third.StateEntered += path => heard.Add($"third {path}");
            first.Batch.Tick(1);
            Check.Took(heard, "third Alive", "third Alive.Idle", "third Wreck");
            Check.Took(log.Lines, "exception: oops");
            Check.Equal((first.Batch.Count, second.IsAlive, second.Get<int>("health")), (3, false, 0));
        }

        public void HandlersThatFeedEachOtherAreStopped()
        {
            Actor sentry = Spawn(Paths.Sentry);
            sentry.OnEnter("Alive.Idle", () => sentry.Force("Alive.Idle"));
            sentry.Batch.Tick(1);
            Check.Took(log.Lines, "handlers keep causing events");
        }

        public void AQueryMayEndItsOwnActorOrBatch()
        {
            Actor first = Spawn(Paths.Lookout), second = first.Batch.Spawn();
            first.BindMethods(() => new[] { new Eyes() });
            second.BindMethods(() => new[] { new Eyes() });
            first.Bind("distanceTo", call => first.Destroy());
            first.Batch.Tick(1);
            Check.Equal((first.IsAlive, second.Get<float>("gap"), second.Get<string>("seen")), (false, 2.5f, "nobody"));
            second.Bind("distanceTo", call => second.Batch.Dispose());
            second.Batch.Tick(1);
            Check.True(!second.Batch.Chart.IsLoaded);
        }

        public void APausedActorKeepsItsSignals()
        {
            Actor sentry = Spawn(Paths.Sentry);
            sentry.Start();
            sentry.IsPaused = true;
            sentry.Send("hit", 30, new Vec3(0, 0, 0));
            sentry.Batch.Tick(1);
            Check.Equal(sentry.Get<int>("health"), 100);
            sentry.IsPaused = false;
            sentry.Batch.Tick(1);
            Check.Equal(sentry.Get<int>("health"), 70);
        }

        public void AGeneratedClassHasTheChartsNamesAndTypes()
        {
            var sentry = new SentryChart(Spawn(Paths.Sentry)) { Range = 4, Callsign = "Bo", Target = new Entity(7), Alarmed = true };
            sentry.SetGrid(1, 2, 9);
            Action<SentryChart.State> onEntered = state => heard.Add($"{state}");
            sentry.StateEntered += onEntered;
            sentry.Fired += (at, sound) => heard.Add($"fired {at.Id} {sound}");
            sentry.BindShake((strength, how) => heard.Add($"shake {strength} {how}"));
            sentry.Actor.Tick(1);
            sentry.SendHit(25, new Vec3(1, 2, 3));
            sentry.Actor.Tick(1);
            Check.Took(heard, "Alive", "AliveIdle", "AliveFiring", "shake 4 Angry", "fired 7 Bo");
            Check.Equal((sentry.Health, sentry.Mood, sentry.GetGrid(1, 2), sentry.Actor.Get<int>("grid[1][2]")), (75, SentryChart.MoodValue.Angry, 9, 9));
            Check.Throws<ArgumentOutOfRangeException>(() => sentry.GetGrid(0, 3));
            sentry.StateEntered -= onEntered;
            sentry.MoodChanged += mood => heard.Add($"mood {mood}");
            sentry.Force(SentryChart.State.AliveIdle);
            Check.Took(heard, "mood Calm");
        }

        public void NamesThatCollideStayApart()
        {
            var awkward = new AwkwardChart(Spawn("crates/tickchart-codegen/tests/charts/awkward.sctx"));
            awkward.BindPick((from, near) => 0);
            (awkward.Switch, awkward.MaxHealth, awkward.MaxHealth2, awkward.Maxhealth) = (1, 2, 3, 4);
            awkward.Actor.Tick(1);
            Check.Equal(awkward.Sum, 4321);
        }

        public void AClassThatNoLongerFitsSaysSo()
        {
            Actor actor = Spawn(Paths.Sentry);
            Check.Equal(new SentryChart(actor).Health, 100);
            actor.Batch.Chart.ReloadMemory("sentry.sctx", Encoding.UTF8.GetBytes(File.ReadAllText(Paths.Sentry).Replace("health", "armour")));
            Check.Took(log.Lines, "health");
            Check.Refused(Status.WrongType, "health", () => new SentryChart(actor));
        }

        public void ASteadyFrameMakesNoGarbage()
        {
            Check.True(Check.Garbage(frame => heard.Add(frame.ToString())) > 0, "the runtime does not count garbage");
            var sentry = new SentryChart(Spawn(Paths.Sentry));
            Actor lookout = Spawn(Paths.Lookout);
            lookout.BindMethods(() => new[] { new Eyes() });
            var states = new List<StateInfo>();
            int shots = 0, others = 0;
            sentry.Fired += (at, sound) => shots++;
            sentry.BindShake((strength, how) => others++);
            sentry.StateEntered += state => others++;
            sentry.AgeChanged += age => others++;
            sentry.OnUpdate(SentryChart.State.Alive, time => others++);
            Check.Equal(0, Check.Garbage(frame =>
            {
                (sentry.Alarmed, sentry.Callsign, sentry.Position) = (frame % 2 == 1, "Bo", new Vec3(frame, 0, 0));
                sentry.Actor.Set("temper", "Wary");
                sentry.SendHit(1, sentry.Muzzle);
                sentry.Actor.Batch.Tick(0.1);
                lookout.Batch.Tick(0.1);
                sentry.Actor.Instance.GetActiveStates(states);
                others += lookout.Get<string>("seen").Length + (int)sentry.Actor.Get<SentryChart.MoodValue>("mood");
                others += sentry.IsActive(SentryChart.State.AliveIdle) ? 1 : 0;
                sentry.Actor.Batch.Chart.Checkpoint((uint)frame % 4);
            }));
            Check.Equal(shots, 110);
        }

        private Actor Spawn(string path)
        {
            batches.Add(new Batch(Chart.LoadFile(path), log));
            return batches[batches.Count - 1].Spawn();
        }

        private sealed class Eyes
        {
            public float DistanceTo(Entity who) => 2.5f;
            public string NameOf(Entity who) => "nobody";
        }
    }
}
