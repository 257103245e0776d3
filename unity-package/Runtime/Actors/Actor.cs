using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Tickchart
{
    /// <summary>
    /// One instance of a <see cref="Tickchart.Batch"/>, used by names and with its own handlers. A misspelt name or a
    /// wrong type goes to the log once. After <see cref="Destroy"/>, calls do nothing.
    /// </summary>
    public sealed partial class Actor
    {
        private bool isDestroyed, isRemoved, isPaused, isNamed = true;
        private double timeScale = 1;
        private string initialState, name;
        private Dictionary<string, Value> tuned;

        internal Actor(Batch batch, object owner)
        {
            (Batch, Owner) = (batch, owner);
            Instance = batch.Add(this);
        }

        /// <summary>Raised after a reset or a loaded save, which change outputs without an event.</summary>
        internal event Action Replaced;

        public Batch Batch { get; private set; }

        /// <summary>The same by ids, with snapshots, checksums and recording.</summary>
        public Instance Instance { get; private set; }

        /// <summary>Whatever it was spawned for; in Unity, the component.</summary>
        public object Owner { get; }

        public bool IsAlive => !isDestroyed && Batch.Chart.IsLoaded;

        /// <summary>Whether the chart has ended by itself in this actor.</summary>
        public bool IsFinished => IsAlive && Instance.IsFinished;

        /// <summary>While it is paused, ticks pass it by and the signals sent to it wait.</summary>
        public bool IsPaused
        {
            get => isPaused;
            set
            {
                isPaused = value;
                Batch.Settle(this);
            }
        }

        /// <summary>The factor on its delta time. At 0 it still reacts to inputs.</summary>
        public double TimeScale
        {
            get => timeScale;
            set
            {
                if (!(value >= 0) || double.IsInfinity(value))
                {
                    throw new ArgumentOutOfRangeException(nameof(value), "a time scale is finite and not negative");
                }
                timeScale = value;
                Batch.Settle(this);
            }
        }

        /// <summary>What the studio's list calls it, or null.</summary>
        public string Name
        {
            get => name;
            set
            {
                name = value;
                isNamed = false;
                Batch.Settle(this);
            }
        }

        /// <summary>The state to begin in, in place of the chart's own; null or "" for that.</summary>
        public string InitialState
        {
            get => initialState;
            set
            {
                initialState = value;
                Batch.HasPreparations |= !string.IsNullOrEmpty(value);
            }
        }

        /// <summary>Writes an input. An enum takes a number or a name. It does not run the chart.</summary>
        public void Set(string input, Value value)
        {
            if (IsAlive) Set(Batch.Names.Var(input, this), value);
        }

        /// <inheritdoc cref="Set(string, Value)"/>
        public void Set(VarName input, Value value)
        {
            if (IsAlive) Set(Batch.Names.Var(input, this), value);
        }

        /// <summary>
        /// Like <see cref="Set(string, Value)"/>, for a value from a scene or a prefab. A save leaves out a parameter that still
        /// has it, so the value in a patch's scene takes effect.
        /// </summary>
        public void Tune(string input, Value value)
        {
            if (!IsAlive) return;
            (tuned ??= new Dictionary<string, Value>())[input] = value;
            Set(Batch.Names.Var(input, this), value, true);
        }

        /// <summary>Reads any variable.</summary>
        public Value Get(string variable) => IsAlive ? Get(Batch.Names.Var(variable, this), DataType.None) : default;

        /// <summary>Reads any variable as a number, a string, a vector, an enum or an object.</summary>
        public T Get<T>(string variable) =>
            Converter<T>.Read(IsAlive ? Get(Batch.Names.Var(variable, this), Converter<T>.Type) : default);

        /// <summary>Reads a variable that is to be of this type.</summary>
        public Value Get(VarName variable, DataType type) => IsAlive ? Get(Batch.Names.Var(variable, this), type) : default;

        /// <summary>Sends an input signal, which the next tick sees.</summary>
        public void Send(string signal, ReadOnlySpan<Value> payload = default)
        {
            if (IsAlive && Batch.Names.Signal(signal, this) is SignalInfo known)
            {
                Note(signal, Instance.TrySend(known.Id, payload));
            }
        }

        /// <summary>Sends an input signal that carries one value.</summary>
        public void Send(string signal, Value value) => Send(signal, MemoryMarshal.CreateReadOnlySpan(ref value, 1));

        /// <summary>Sends an input signal that carries two values.</summary>
        public void Send(string signal, Value first, Value second)
        {
            Span<Value> payload = Scratch.Values(2);
            payload[0] = first;
            payload[1] = second;
            Send(signal, payload);
        }

        /// <summary>Sends a signal that is given in words, with its payload: "attack", "hit 20" or "cue Impact".</summary>
        public void SendSignal(string words)
        {
            if (!IsAlive) return;
            (string signal, Value[] payload) = Batch.Names.Send(words, this);
            if (signal != null) Send(signal, payload);
        }

        public bool IsActive(string state) =>
            IsAlive && Batch.Names.State(state, this) is var id && id != default && Instance.IsActive(id);

        /// <inheritdoc cref="Instance.GetTimeInState"/>
        public double GetTimeInState(string state) =>
            IsAlive && Batch.Names.State(state, this) is var id && id != default ? Instance.GetTimeInState(id) : 0;

        /// <summary>Ticks this actor alone, and runs its handlers. A whole batch ticks many times faster.</summary>
        public void Tick(double deltaTime)
        {
            Prepare();
            if (Run(Batch.Operation.Tick, deltaTime)) Update(deltaTime);
        }

        /// <summary>Enters the initial states now. Signals sent so far wait for the first tick.</summary>
        public void Start()
        {
            Prepare();
            Run(Batch.Operation.Start);
        }

        /// <summary>Leaves every state, running exit actions. Ticks then do nothing until a reset or a force.</summary>
        public void Stop() => Run(Batch.Operation.Stop);

        /// <summary>Takes a transition to any state, with exit and entry actions.</summary>
        public void Force(string state)
        {
            if (IsAlive && Batch.Names.State(state, this) is var id && id != default) Run(Batch.Operation.Force, 0, id);
        }

        /// <summary>Makes it like a new one but for its parameters and handlers, without running any actions.</summary>
        public void Reset()
        {
            if (!IsAlive) return;
            Instance.Reset();
            wasFinished = false;
            Replaced?.Invoke();
        }

        /// <summary>Ends it without running any actions. This is safe in its own handlers, and no more of them run.</summary>
        public void Destroy()
        {
            isDestroyed = true;
            Batch.Settle(this);
        }

        /// <inheritdoc cref="Instance.Save"/>
        public byte[] Save() => Instance.Save();

        /// <inheritdoc cref="Instance.LoadSave(ReadOnlySpan{byte}, Func{Entity, Entity}, bool)"/>
        public IReadOnlyList<Unmapped> LoadSave(ReadOnlySpan<byte> save, Func<Entity, Entity> remap = null, bool lossy = false)
        {
            Batch.Subscribe();
            IReadOnlyList<Unmapped> unmapped = Instance.LoadSave(save, remap, lossy);
            Batch.CollectEvents();
            NoteLoad();
            Batch.DeliverEvents();
            return unmapped;
        }

        /// <summary>Goes on from a save as after a hot reload.</summary>
        internal void Continue(byte[] save)
        {
            Instance.LoadSave(save, null, Interop.Native.TICKCHART_SAVE_LOSSY | Interop.Native.TICKCHART_SAVE_QUIET);
            NoteLoad();
        }

        /// <summary>Goes on in another batch of the same chart.</summary>
        internal void MoveTo(Batch other)
        {
            if (!IsAlive || other == Batch) return;
            byte[] save = Instance.Save();
            Batch.Remove(Instance);
            other.HasPreparations |= Batch.HasPreparations;
            other.HasUpdates |= Batch.HasUpdates;
            (Batch, Instance) = (other, other.Add(this));
            foreach (KeyValuePair<string, Value> each in tuned ?? new Dictionary<string, Value>())
            {
                Set(Batch.Names.Var(each.Key, this), each.Value, true);
            }
            Instance.LoadSave(save, null, Interop.Native.TICKCHART_SAVE_QUIET);
            isNamed = name == null;
            FindSubjects();
            Settle();
        }

        internal void Settle()
        {
            if (isDestroyed && !isRemoved) Batch.Remove(Instance);
            isRemoved = isDestroyed;
            if (!IsAlive) return;
            Instance.SetPaused(isPaused);
            Instance.SetTimeScale(timeScale);
            if (!isNamed) Instance.SetName(name ?? "");
            isNamed = true;
        }

        private void NoteLoad()
        {
            wasFinished = IsFinished;
            Replaced?.Invoke();
        }

        private bool Run(Batch.Operation operation, double deltaTime = 0, StateId target = default)
        {
            if (!IsAlive || !Batch.Run(operation, this, deltaTime, target)) return false;
            Batch.DeliverEvents();
            return true;
        }

        private void Set(KnownVar input, Value value, bool isTuned = false)
        {
            if (input.Whole == null) return;
            if (value.Type == DataType.String && input.Whole.Enumeration is EnumInfo names)
            {
                int number = names.IndexOf((string)value);
                if (number < 0)
                {
                    if (!Batch.IsNew(input.Name, Status.UnknownName)) return;
                    Batch.Report($"`{input.Name}` cannot be `{value}`; it is one of {string.Join(", ", names.Values)}", this);
                    return;
                }
                value = number;
            }
            value = value.Widened(input.Type);
            Note(input.Name, isTuned ? Instance.TryTune(input.Id, value) : Instance.TrySet(input.Id, value));
        }

        private Value Get(KnownVar variable, DataType wanted)
        {
            if (variable.Whole == null) return default;
            if (wanted == DataType.None || Value.Fits(variable.Type, wanted))
            {
                Note(variable.Name, Instance.TryGet(variable.Id, out Value value));
                return value;
            }
            if (Batch.IsNew(variable.Name, Status.InvalidArgument))
            {
                Batch.Report($"`{variable.Name}` is of type {Value.NameOf(variable.Type)}, not {Value.NameOf(wanted)}", this);
            }
            return default;
        }

        private void Note(string name, Status status)
        {
            if (status != Status.Ok && Batch.IsNew(name, status)) Batch.Report(TickchartException.LastError, this);
        }
    }

    /// <summary>This thread's room for values, for a call during which none of the game's code runs.</summary>
    internal static class Scratch
    {
        [ThreadStatic] private static Value[] values;

        public static Span<Value> Values(int count) =>
            (values != null && values.Length >= count ? values : values = new Value[count]).AsSpan(0, count);
    }
}
