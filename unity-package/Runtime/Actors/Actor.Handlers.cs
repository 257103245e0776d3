using System;
using System.Collections.Generic;
using System.Linq;

namespace Tickchart
{
    public sealed partial class Actor
    {
        private const EventKinds AboutStates =
            EventKinds.Entered | EventKinds.Exited | EventKinds.Stayed | EventKinds.Passed | EventKinds.Resumed;

        // Each is replaced and never changed, so that a handler can add and remove handlers.
        private Listener[] listeners = Array.Empty<Listener>();
        private (string State, Action<double> Handler)[] updates = Array.Empty<(string, Action<double>)>();
        private (string Input, Func<Value> Source)[] sources = Array.Empty<(string, Func<Value>)>();

        private Dictionary<string, CallHandler> handlers;
        private MethodFinder methods;
        private Action finished;
        private bool wasFinished;

        /// <summary>Takes the path of each state that becomes active.</summary>
        public event Action<string> StateEntered
        {
            add => Listen(EventKinds.Entered, null, value, (in ChartEvent happened) => value(happened.Name));
            remove => Unlisten(EventKinds.Entered, null, value);
        }

        /// <summary>Takes the path of each state that is left.</summary>
        public event Action<string> StateExited
        {
            add => Listen(EventKinds.Exited, null, value, (in ChartEvent happened) => value(happened.Name));
            remove => Unlisten(EventKinds.Exited, null, value);
        }

        /// <summary>Takes the path of each state that is active in a save that has been loaded.</summary>
        public event Action<string> StateResumed
        {
            add => Listen(EventKinds.Resumed, null, value, (in ChartEvent happened) => value(happened.Name));
            remove => Unlisten(EventKinds.Resumed, null, value);
        }

        /// <summary>Takes each output signal, with its payload.</summary>
        public event ChartListener SignalEmitted
        {
            add => Listen(EventKinds.Emitted, null, value);
            remove => Unlisten(EventKinds.Emitted, null, value);
        }

        /// <summary>Takes each output that has another value than before.</summary>
        public event ChartListener OutputChanged
        {
            add => Listen(EventKinds.Changed, null, value);
            remove => Unlisten(EventKinds.Changed, null, value);
        }

        /// <summary>Takes "Source -> Target" for each transition.</summary>
        public event Action<string> TransitionTaken
        {
            add => Listen(EventKinds.Transition, null, value, (in ChartEvent happened) => value(happened.Name));
            remove => Unlisten(EventKinds.Transition, null, value);
        }

        /// <summary>Takes the place and message of each fault. The log gets each place only once.</summary>
        public event Action<string> Faulted
        {
            add => Listen(EventKinds.Fault, null, value, (in ChartEvent happened) => value(happened.Name));
            remove => Unlisten(EventKinds.Fault, null, value);
        }

        /// <summary>Takes the actor's delta time after each of its ticks, once the tick's other handlers have run.</summary>
        public event Action<double> Ticked
        {
            add => AddUpdate(null, value);
            remove => updates = updates.Where(each => each.State != null || each.Handler != value).ToArray();
        }

        /// <summary>Raised after the tick in which the chart ends by itself.</summary>
        public event Action Finished
        {
            add
            {
                if (finished == null) Ticked += WatchForEnd;
                finished += value;
            }
            remove
            {
                finished -= value;
                if (finished == null) Ticked -= WatchForEnd;
            }
        }

        /// <summary>Runs a handler each time that a state becomes active.</summary>
        public void OnEnter(string state, Action handler) =>
            Listen(EventKinds.Entered, state, handler, (in ChartEvent happened) => handler());

        /// <summary>Runs a handler, with the actor's delta time, after each tick that leaves a state active.</summary>
        public void OnUpdate(string state, Action<double> handler)
        {
            if (IsAlive) Batch.Names.State(state, this);
            AddUpdate(state, handler);
        }

        /// <summary>Runs a handler each time that a state is left.</summary>
        public void OnExit(string state, Action handler) =>
            Listen(EventKinds.Exited, state, handler, (in ChartEvent happened) => handler());

        /// <summary>Runs a handler each time that an output signal is emitted.</summary>
        public void OnSignal(string signal, Action handler) =>
            Listen(EventKinds.Emitted, signal, handler, (in ChartEvent happened) => handler());

        /// <summary>Gives a listener the events of one kind about one state, signal or output; with null, about all.</summary>
        public void Listen(EventKinds kind, string subject, ChartListener listener) => Listen(kind, subject, listener, listener);

        /// <summary>Removes a handler wherever it was added.</summary>
        public void RemoveHandler(Delegate handler)
        {
            foreach (Listener listener in listeners.Where(each => each.Key.Equals(handler))) Remove(listener);
            updates = updates.Where(each => !each.Handler.Equals(handler)).ToArray();
            sources = sources.Where(each => !each.Source.Equals(handler)).ToArray();
        }

        /// <summary>Writes an input from a function before each tick.</summary>
        public void BindInput(string input, Func<Value> source)
        {
            sources = sources.Append((input, source)).ToArray();
            Batch.HasPreparations = true;
        }

        /// <summary>
        /// Gives a handler this actor's calls of a function. One that the chart waits for runs during the tick, where it
        /// cannot use any actor of the batch; the others run afterwards.
        /// </summary>
        public void Bind(string function, CallHandler handler)
        {
            if (IsAlive && Batch.Chart.Info.Functions.All(each => each.Name != function) && Batch.IsNew(function, Status.UnknownName))
            {
                string known = string.Join(", ", Batch.Chart.Info.Functions.Select(each => each.Name).Distinct());
                Batch.Report($"the chart does not call `{function}`; it calls {(known.Length > 0 ? known : "nothing")}", this);
            }
            (handlers ??= new Dictionary<string, CallHandler>())[function] = handler;
        }

        /// <summary>
        /// Sends the calls that have no handler to methods of these objects. Case, dots and underscores in a name are of no
        /// account. The objects are asked for at the first call of each function.
        /// </summary>
        public void BindMethods(Func<IEnumerable<object>> targets) => methods = new MethodFinder(targets);

        /// <summary>The key is the game's own delegate, by which the listener is removed.</summary>
        internal void Listen(EventKinds kind, string subject, Delegate key, ChartListener handler)
        {
            var listener = new Listener { Kind = kind, Subject = subject, Key = key, Handler = handler };
            listeners = listeners.Append(listener).ToArray();
            if (IsAlive) FindSubject(listener);
        }

        internal void Unlisten(EventKinds kind, string subject, Delegate key) =>
            Remove(listeners.LastOrDefault(each => each.Kind == kind && each.Subject == subject && each.Key.Equals(key)));

        internal void FindSubjects() => Array.ForEach(listeners, FindSubject);

        internal void Hear(in ChartEvent happened)
        {
            foreach (Listener listener in listeners)
            {
                if (isDestroyed || (listener.Kind & happened.Kind) == 0 || !listener.IsAbout(happened)) continue;
                try
                {
                    listener.Handler?.Invoke(happened);
                }
                catch (Exception error)
                {
                    Batch.Log.LogException(error, Owner);
                }
            }
        }

        internal void Answer(Call call)
        {
            Value zero = call.Result;
            try
            {
                if (handlers != null && handlers.TryGetValue(call.Name, out CallHandler handler)) handler(call);
                else if (methods?.Find(call) is CallHandler method) method(call);
                else Unanswered(call);
            }
            catch (Exception error)
            {
                Batch.Log.LogException(error, Owner);
            }
            if (zero.Type == DataType.None || Value.Fits(call.Result.Type, zero.Type)) return;
            if (Batch.IsNew(call.Name, Status.WrongType))
            {
                Batch.Report($"`{call.Name}` must give {Value.NameOf(zero.Type)}, not {Value.NameOf(call.Result.Type)}", this);
            }
            call.Result = zero;
        }

        internal void Prepare()
        {
            foreach ((string input, Func<Value> source) in sources)
            {
                if (isPaused || !IsAlive) return;
                try
                {
                    if (source() is var value && value.Type != DataType.None) Set(input, value);
                }
                catch (Exception error)
                {
                    Batch.Log.LogException(error, Owner);
                }
            }
            if (string.IsNullOrEmpty(initialState) || isPaused || !IsAlive || Batch.IsRunning) return;
            if (Instance.Phase == Phase.Reset && Batch.Names.State(initialState, this) is var id && id != default)
            {
                Batch.Run(Batch.Operation.Force, this, 0, id);
            }
        }

        internal void Update(double deltaTime)
        {
            foreach ((string state, Action<double> handler) in updates)
            {
                try
                {
                    if (!isPaused && (state == null ? IsAlive : IsActive(state))) handler(deltaTime * timeScale);
                }
                catch (Exception error)
                {
                    Batch.Log.LogException(error, Owner);
                }
            }
        }

        private void WatchForEnd(double deltaTime)
        {
            if (wasFinished == IsFinished) return;
            wasFinished = !wasFinished;
            if (wasFinished) finished?.Invoke();
        }

        private void AddUpdate(string state, Action<double> handler)
        {
            updates = updates.Append((state, handler)).ToArray();
            Batch.HasUpdates = true;
        }

        private void Remove(Listener listener)
        {
            if (listener == null) return;
            // It may still be in the array that is being heard.
            listener.Handler = null;
            listeners = listeners.Where(each => each != listener).ToArray();
        }

        private void FindSubject(Listener listener)
        {
            Batch.Need(listener.Kind);
            if (listener.Subject == null) return;
            if ((listener.Kind & AboutStates) != 0) listener.Id = Batch.Names.State(listener.Subject, this).Id;
            else if (listener.Kind == EventKinds.Emitted) listener.Id = Batch.Names.Signal(listener.Subject, this)?.Id.Id ?? 0;
            else if (listener.Kind == EventKinds.Changed) listener.Id = FindOutput(listener.Subject);
        }

        private uint FindOutput(string name)
        {
            VarInfo whole = Batch.Chart.Info.Vars.FirstOrDefault(each => each.Name == name) ?? Batch.Names.Var(name, this).Whole;
            if (whole != null && !whole.IsOutput && Batch.IsNew(name, Status.Unsupported))
            {
                Batch.Report($"`{name}` is not an output, so its changes are not reported", this);
            }
            return whole?.Id.Id ?? 0;
        }

        private void Unanswered(Call call)
        {
            if (Printing.Covers(call.Name))
            {
                Batch.Log.LogMessage(Printing.Format(call.Name, call.Arguments.ToArray()), Owner);
            }
            else if (!IsListeningToCall(call.Name) && Batch.IsNew(call.Name, Status.UnboundFunction))
            {
                string message = $"the chart calls `{MethodFinder.Describe(call)}`, and no method or handler fits";
                if (call.Result.Type == DataType.None) Batch.Log.LogWarning($"{Batch.Names.ChartName}: {message}", Owner);
                else Batch.Report($"{message}, so it gets a zero", this);
            }
        }

        private bool IsListeningToCall(string function)
        {
            foreach (Listener listener in listeners)
            {
                if ((listener.Kind & EventKinds.Call) != 0 && (listener.Subject ?? function) == function) return !Batch.IsRunning;
            }
            return false;
        }

        private sealed class Listener
        {
            public EventKinds Kind;
            public string Subject;
            public uint? Id;
            public Delegate Key;
            public ChartListener Handler;

            public bool IsAbout(in ChartEvent happened) =>
                Subject == null || (Id.HasValue ? Id == happened.Subject : Subject == happened.Name);
        }
    }
}
