using System;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.Events;

namespace Tickchart
{
    /// <summary>
    /// Runs a chart for a game object. All components that share a chart and a tick mode tick in one batch. While it is
    /// disabled, it is paused and keeps its state.
    /// </summary>
    [AddComponentMenu("Tickchart/Tickchart")]
    public sealed class TickchartComponent : MonoBehaviour
    {
        [SerializeField] private TickchartAsset chart;
        [SerializeField] private TickMode tickMode;

        [Tooltip("Goes on while the game is paused, and ignores Time.timeScale.")]
        [SerializeField] private bool useUnscaledTime;

        [SerializeField, Min(0)] private float timeScale = 1;

        [Tooltip("A state's path to begin in. Leave it empty for the chart's initial state.")]
        [SerializeField] private string initialState = "";

        [Tooltip("The chart's calls go to methods of this game object's scripts. Leave it empty for this one.")]
        [SerializeField] private GameObject callTarget;

        [Tooltip("In the editor and in development builds, lets `tickchart studio` watch all charts. The console has the command.")]
        [SerializeField] private bool debugger;

        [SerializeField, HideInInspector] private List<InputValue> inputs = new List<InputValue>();
        [SerializeField] private List<PropertyBinding> bindings = new List<PropertyBinding>();
        [SerializeField] private List<StateEvents> stateEvents = new List<StateEvents>();
        [SerializeField] private List<SignalEvent> signalEvents = new List<SignalEvent>();
        [SerializeField] private UnityEvent<string> stateEntered = new UnityEvent<string>();
        [SerializeField] private UnityEvent<string> stateExited = new UnityEvent<string>();
        [SerializeField] private UnityEvent<string> signalEmitted = new UnityEvent<string>();
        [SerializeField] private UnityEvent finished = new UnityEvent();

        // Unity carries private fields across a reload of scripts, and stores them nowhere.
        private byte[] keptState = Array.Empty<byte>();

        [NonSerialized] private Actor actor;
        [NonSerialized] private TickchartAsset runningChart;
        [NonSerialized] private EventKinds wanted, connected;
        [NonSerialized] private bool isEnabled, isDestroyed, wantsFinished;

        /// <summary>Setting another one starts afresh, with a new <see cref="Actor"/>.</summary>
        public TickchartAsset Chart
        {
            get => chart;
            set
            {
                chart = value;
                if (runningChart != chart) Release();
                if (isEnabled) EnsureActor();
            }
        }

        /// <summary>A change keeps the state, and holds from the next tick.</summary>
        public TickMode TickMode
        {
            get => tickMode;
            set
            {
                tickMode = value;
                if (actor != null) RunningCharts.MoveSoon(this);
            }
        }

        /// <summary>Whether it goes on while the game is paused, and ignores <c>Time.timeScale</c>.</summary>
        public bool UseUnscaledTime
        {
            get => useUnscaledTime;
            set
            {
                useUnscaledTime = value;
                if (actor != null) RunningCharts.MoveSoon(this);
            }
        }

        /// <summary>The factor on this component's delta time.</summary>
        public float TimeScale
        {
            get => timeScale;
            set
            {
                if (actor != null) actor.TimeScale = value;
                timeScale = value;
            }
        }

        /// <summary>The game object whose scripts' methods take the chart's calls; null for this one.</summary>
        public GameObject CallTarget
        {
            get => callTarget;
            set
            {
                callTarget = value;
                actor?.BindMethods(FindCallTargets);
            }
        }

        /// <summary>Whether it starts the debugger, which stays on until the game ends. A release build ignores it.</summary>
        public bool Debugger
        {
            get => debugger;
            set
            {
                debugger = value;
                if (debugger && actor != null) RunningCharts.StartDebugger();
            }
        }

        /// <summary>
        /// The running chart, with its handlers, saves and more. It is there from the first use, even before this component
        /// wakes. It is null in edit mode, and without a chart that loads.
        /// </summary>
        public Actor Actor => EnsureActor();

        /// <summary>Takes the path of each state that becomes active.</summary>
        public UnityEvent<string> StateEntered => Connect(EventKinds.Entered, stateEntered);

        /// <summary>Takes the path of each state that is left.</summary>
        public UnityEvent<string> StateExited => Connect(EventKinds.Exited, stateExited);

        /// <summary>Takes the name of each output signal.</summary>
        public UnityEvent<string> SignalEmitted => Connect(EventKinds.Emitted, signalEmitted);

        /// <summary>Invoked after the tick in which the chart ends by itself.</summary>
        public UnityEvent Finished
        {
            get
            {
                if (!wantsFinished && actor != null) actor.Finished += finished.Invoke;
                wantsFinished = true;
                return finished;
            }
        }

        internal List<InputValue> Inputs => inputs;
        internal List<PropertyBinding> Bindings => bindings;
        internal List<StateEvents> StateEventList => stateEvents;
        internal List<SignalEvent> SignalEventList => signalEvents;
        internal string InitialState => initialState;

        /// <summary>Ticks every component whose mode is Manual, in one batch for each chart, and runs their handlers.</summary>
        public static void TickAll(float deltaTime) => RunningCharts.Tick(TickMode.Manual, deltaTime, deltaTime);

        /// <inheritdoc cref="Actor.Set(string, Value)"/>
        public void Set(string input, Value value) => Actor?.Set(input, value);

        /// <inheritdoc cref="Actor.Get{T}"/>
        public T Get<T>(string variable) => Actor == null ? default : actor.Get<T>(variable);

        /// <summary>Sends an input signal, which the next tick sees.</summary>
        public void Send(string signal) => Actor?.Send(signal);

        /// <summary>Sends an input signal that carries one value.</summary>
        public void Send(string signal, Value value) => Actor?.Send(signal, value);

        /// <summary>For animation events, which cannot call an overloaded method: "attack", "hit 20" or "cue Impact".</summary>
        public void SendSignal(string words) => Actor?.SendSignal(words);

        public bool IsActive(string state) => Actor != null && actor.IsActive(state);

        /// <inheritdoc cref="Actor.Force"/>
        public void Force(string state) => Actor?.Force(state);

        /// <summary>Ticks this component now, and runs its handlers.</summary>
        public void Tick(float deltaTime) => Actor?.Tick(deltaTime);

        /// <summary>Starts over with the inspector's inputs, as for a pooled object. Handlers stay, and no exit actions run.</summary>
        public void Restart()
        {
            if (Actor == null) return;
            actor.Reset();
            ApplyInputs();
        }

        internal Actor EnsureActor()
        {
            if (actor != null && (actor.Batch.Chart.IsLoaded || isDestroyed || RunningCharts.HasQuit)) return actor;
            if (isDestroyed || RunningCharts.HasQuit || !Application.isPlaying || chart == null) return null;
            RunningCharts.Enrol(this);
            Batch batch = RunningCharts.BatchFor(chart, tickMode, useUnscaledTime);
            // A chart that waits for a function cannot take an actor. The next use, or else the next tick, makes it.
            if (batch?.IsRunning == true) RunningCharts.MoveSoon(this);
            if (batch == null || batch.IsRunning) return null;
            (actor, runningChart, connected) = (batch.Spawn(this), chart, 0);
            Configure();
            return actor;
        }

        internal void JoinBatch()
        {
            if (isDestroyed) return;
            if (runningChart != chart) Release();
            if (EnsureActor() == null) return;
            actor.TimeScale = timeScale;
            if (debugger) RunningCharts.StartDebugger();
            if (RunningCharts.BatchFor(chart, tickMode, useUnscaledTime) is Batch batch) actor.MoveTo(batch);
        }

        internal void ShowName()
        {
            if (actor != null && this != null) actor.Name = name;
        }

        internal void KeepState()
        {
            if (actor != null && actor.IsAlive) keptState = actor.Save();
        }

        internal void Release()
        {
            actor?.Destroy();
            actor = null;
            RunningCharts.Withdraw(this);
        }

        private void OnEnable()
        {
            isEnabled = true;
            // With scene reload turned off, a component can live through the end of one run into the next.
            isDestroyed = false;
            if (actor != null && !actor.IsAlive) actor = null;
            if (EnsureActor() != null) actor.IsPaused = false;
        }

        private void OnDisable()
        {
            isEnabled = false;
            if (actor != null) actor.IsPaused = true;
        }

        private void OnDestroy()
        {
            isDestroyed = true;
            actor?.Destroy();
            RunningCharts.Withdraw(this);
        }

        // The inspector has written the fields.
        private void OnValidate()
        {
            if (actor != null || isEnabled) RunningCharts.MoveSoon(this);
        }

        private void Configure()
        {
            actor.IsPaused = !isEnabled;
            actor.TimeScale = timeScale;
            actor.InitialState = initialState;
            actor.BindMethods(FindCallTargets);
            if (TickchartLibrary.DebuggerAddress != null) ShowName();
            else if (debugger) RunningCharts.StartDebugger();
            ApplyInputs();
            if (keptState?.Length > 0) actor.Continue(keptState);
            keptState = Array.Empty<byte>();
            foreach (StateEvents events in stateEvents) events.Connect(actor);
            foreach (SignalEvent signal in signalEvents) signal.Connect(actor);
            foreach (PropertyBinding binding in bindings)
            {
                string problem = binding.Connect(actor);
                if (problem != null && actor.Batch.IsNew(problem, Status.InvalidArgument)) actor.Batch.Report(problem, actor);
            }
            ConnectIfUsed(EventKinds.Entered, stateEntered);
            ConnectIfUsed(EventKinds.Exited, stateExited);
            ConnectIfUsed(EventKinds.Emitted, signalEmitted);
            wantsFinished |= finished.GetPersistentEventCount() > 0;
            if (wantsFinished) actor.Finished += finished.Invoke;
        }

        private void ApplyInputs()
        {
            foreach (InputValue input in inputs) actor.Tune(input.Name, input.Value);
        }

        private IEnumerable<object> FindCallTargets() => (callTarget != null ? callTarget : gameObject).GetComponents<MonoBehaviour>();

        // A chart reports only what somebody listens to.
        private void ConnectIfUsed(EventKinds kind, UnityEvent<string> unityEvent)
        {
            if ((wanted & kind) != 0 || unityEvent.GetPersistentEventCount() > 0) Connect(kind, unityEvent);
        }

        private UnityEvent<string> Connect(EventKinds kind, UnityEvent<string> unityEvent)
        {
            wanted |= kind;
            if (actor == null || (connected & kind) != 0) return unityEvent;
            connected |= kind;
            actor.Listen(kind, null, (in ChartEvent happened) => unityEvent.Invoke(happened.Name));
            return unityEvent;
        }
    }
}
