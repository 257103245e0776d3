using System;
using System.Collections.Generic;
using System.Linq;

namespace Tickchart
{
    /// <summary>
    /// The actors of one chart. They tick in one call, and their handlers run afterwards. Mistakes go to the log, each
    /// once, and are not thrown.
    /// </summary>
    public sealed class Batch : IDisposable
    {
        // Beyond those of the tick, and sixteen for each of those.
        private const int EventsFromHandlers = 100_000;

        private readonly List<Actor> actorsBySlot = new List<Actor>();
        private readonly List<Actor> unsettled = new List<Actor>();
        private readonly EventList queue = new EventList();
        private readonly HashSet<(string, Status)> reported = new HashSet<(string, Status)>();
        private readonly HashSet<string> boundFunctions = new HashSet<string>();
        private readonly Dictionary<Type, string> interfaces = new Dictionary<Type, string>();
        private readonly CallHandler answer;
        private EventKinds wanted = EventKinds.Call, subscribed = EventKinds.Call;
        private Value[] arguments = Array.Empty<Value>();
        private bool isDelivering, isDisposed;
        private double? undeliveredTime;

        /// <summary>Takes over a chart that has no instances yet.</summary>
        public Batch(Chart chart, IChartLog log = null)
        {
            if (chart.InstanceCount > 0) throw new ArgumentException("the chart already has instances", nameof(chart));
            (Chart, Log) = (chart, log ?? new ConsoleLog());
            Names = new NameTable(this);
            answer = call => ActorOf(call.Instance, call.UserValue)?.Answer(call);
            BindQueries();
            chart.Reloaded += FollowReload;
        }

        internal enum Operation
        {
            TickAll,
            Tick,
            Start,
            Stop,
            Force,
        }

        public Chart Chart { get; }

        /// <summary>How many actors are alive.</summary>
        public int Count { get; private set; }

        internal IChartLog Log { get; }
        internal NameTable Names { get; private set; }

        /// <summary>Whether the chart is in use, so that the game's code runs as a bound function.</summary>
        internal bool IsRunning { get; private set; }

        /// <summary>Whether it is running, or has events that it has not delivered.</summary>
        internal bool IsBusy => IsRunning || queue.Count > 0;

        // Until an actor asks for these, a tick does not visit the actors.
        internal bool HasPreparations { get; set; }
        internal bool HasUpdates { get; set; }

        /// <summary>Makes an actor. Its first tick enters the initial states.</summary>
        public Actor Spawn(object owner = null) => new Actor(this, owner);

        /// <summary>Ticks every actor, and then runs their handlers.</summary>
        public void Tick(double deltaTime)
        {
            Advance(deltaTime);
            Deliver();
        }

        /// <summary>The first half of a tick. Advance every batch before delivering any, and their order is of no account.</summary>
        public void Advance(double deltaTime)
        {
            if (Count == 0) return;
            for (int slot = 0; HasPreparations && slot < actorsBySlot.Count; slot++) actorsBySlot[slot]?.Prepare();
            if (Run(Operation.TickAll, null, deltaTime)) undeliveredTime = deltaTime;
        }

        /// <summary>Runs the handlers of all that has happened, and then the update callbacks of active states.</summary>
        public void Deliver()
        {
            DeliverEvents();
            if (isDelivering || !(undeliveredTime is double deltaTime)) return;
            undeliveredTime = null;
            for (int slot = 0; HasUpdates && slot < actorsBySlot.Count; slot++) actorsBySlot[slot]?.Update(deltaTime);
        }

        /// <summary>Destroys the actors and unloads the chart.</summary>
        public void Dispose()
        {
            isDisposed = true;
            foreach (Actor actor in actorsBySlot.ToArray()) actor?.Destroy();
            if (!IsRunning) Chart.Dispose();
        }

        internal Instance Add(Actor actor)
        {
            Instance instance = Chart.Create();
            int slot = instance.Slot;
            instance.SetUserValue((ulong)slot);
            while (actorsBySlot.Count <= slot) actorsBySlot.Add(null);
            actorsBySlot[slot] = actor;
            Count++;
            return instance;
        }

        internal void Remove(Instance instance)
        {
            Count--;
            if (!Chart.IsLoaded || !instance.IsAlive) return;
            actorsBySlot[instance.Slot] = null;
            instance.Destroy();
        }

        /// <summary>Has an actor hand over its pause, time scale or end, as soon as the chart can take it.</summary>
        internal void Settle(Actor actor)
        {
            if (!IsRunning) actor.Settle();
            else if (!unsettled.Contains(actor)) unsettled.Add(actor);
        }

        internal void Need(EventKinds kinds) => wanted |= kinds;

        internal void Subscribe()
        {
            if (wanted == subscribed) return;
            Chart.Subscribe(wanted);
            subscribed = wanted;
        }

        /// <summary>Queues the events of a call that did not go through <see cref="Run"/>.</summary>
        internal void CollectEvents()
        {
            Chart.CollectEvents();
            queue.Append(Chart);
        }

        /// <summary>Makes a call that runs the chart's actions, and queues its events. Returns whether it succeeded.</summary>
        internal bool Run(Operation operation, Actor actor, double deltaTime = 0, StateId target = default)
        {
            if (IsRunning)
            {
                if (IsNew(null, Status.Busy)) Report("a function that the chart waits for cannot run that chart", actor);
                return false;
            }
            if (!Chart.IsLoaded) return false;
            IsRunning = true;
            try
            {
                Subscribe();
                Perform(operation, actor, deltaTime, target);
                queue.Append(Chart);
                return true;
            }
            catch (TickchartException error)
            {
                if (IsNew(null, error.Status)) Report(error.Message, actor);
                return false;
            }
            finally
            {
                IsRunning = false;
                foreach (Actor each in unsettled) each.Settle();
                unsettled.Clear();
                if (isDisposed) Chart.Dispose();
            }
        }

        /// <summary>Inside a handler it does nothing: the events wait their turn, so handlers never nest.</summary>
        internal void DeliverEvents()
        {
            if (isDelivering || IsRunning) return;
            isDelivering = true;
            try
            {
                long limit = EventsFromHandlers + (17L * queue.Count);
                for (int index = 0; index < queue.Count && index < limit; index++) DeliverOne(queue.All[index]);
                if (queue.Count > limit && IsNew(null, Status.OutOfRange))
                {
                    Report($"handlers keep causing events, such as `{queue.All[(int)limit].Name}`; the rest are dropped", null);
                }
            }
            finally
            {
                queue.Clear();
                isDelivering = false;
            }
        }

        /// <summary>Whether this has not gone wrong before.</summary>
        internal bool IsNew(string subject, Status status) => reported.Add((subject, status));

        internal void Report(string message, Actor actor) => Log.LogError($"{Names.ChartName}: {message}", actor?.Owner);

        /// <summary>Throws if a generated class does not fit the chart. After a reload, that goes to the log.</summary>
        internal void RequireInterface(Type wrapper, IEnumerable<string> lines)
        {
            if (interfaces.ContainsKey(wrapper)) return;
            string expected = string.Join("\n", lines);
            Chart.CheckInterface(expected);
            interfaces[wrapper] = expected;
        }

        private void Perform(Operation operation, Actor actor, double deltaTime, StateId target)
        {
            switch (operation)
            {
                case Operation.TickAll:
                    Chart.TickAll(deltaTime);
                    return;
                case Operation.Tick:
                    actor.Instance.Tick(deltaTime);
                    return;
                case Operation.Start:
                    actor.Instance.Start();
                    break;
                case Operation.Stop:
                    actor.Instance.Stop();
                    break;
                case Operation.Force:
                    actor.Instance.Force(target);
                    break;
            }
            Chart.CollectEvents();
        }

        private Actor ActorOf(Instance instance, ulong slot) =>
            slot < (ulong)actorsBySlot.Count && actorsBySlot[(int)slot] is Actor actor && actor.IsAlive && actor.Instance == instance
                ? actor
                : null;

        private void DeliverOne(ChartEvent happened)
        {
            Actor actor = ActorOf(happened.Instance, happened.UserValue);
            if (actor == null) return;
            if (happened.Kind == EventKinds.Fault && IsNew(happened.Name, Status.Ok))
            {
                Log.LogError(happened.Name, actor.Owner);
            }
            else if (happened.Kind == EventKinds.Overflow && IsNew(null, Status.BufferTooSmall))
            {
                Report("an actor had more events in one tick than the event limit; the later ones are lost", actor);
            }
            else if (happened.Kind == EventKinds.Call)
            {
                int count = happened.Values.Length;
                if (arguments.Length <= count) arguments = new Value[count + 1];
                happened.Values.CopyTo(arguments);
                arguments[count] = default;
                actor.Answer(new Call(happened.Instance, happened.UserValue, happened.Name, arguments.AsSpan(0, count + 1)));
            }
            actor.Hear(happened);
        }

        private void BindQueries()
        {
            string[] queries = Chart.Info.Functions.Where(each => each.TakesAnswers).Select(each => each.Name).ToArray();
            var known = new HashSet<string>(Chart.Info.Functions.Select(each => each.Name));
            foreach (string name in boundFunctions.Except(queries).Where(known.Contains)) Chart.Unbind(name);
            boundFunctions.IntersectWith(queries);
            foreach (string name in queries.Where(boundFunctions.Add)) Chart.Bind(name, answer);
        }

        private void FollowReload()
        {
            Names = new NameTable(this);
            reported.Clear();
            BindQueries();
            foreach (Actor actor in actorsBySlot) actor?.FindSubjects();
            foreach (KeyValuePair<Type, string> known in interfaces.ToArray())
            {
                try
                {
                    Chart.CheckInterface(known.Value);
                }
                catch (TickchartException error)
                {
                    interfaces.Remove(known.Key);
                    Report($"{known.Key.Name}: {error.Message}", null);
                }
            }
        }
    }
}
