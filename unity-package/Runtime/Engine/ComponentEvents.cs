using System;
using UnityEngine;
using UnityEngine.Events;

namespace Tickchart
{
    /// <summary>What the inspector hooks to one state.</summary>
    [Serializable]
    internal sealed class StateEvents
    {
        [Tooltip("A state's path, such as Alive.Patrol.")]
        public string State = "";

        public UnityEvent Entered = new UnityEvent();

        [Tooltip("After each tick that leaves the state active, with the delta time.")]
        public UnityEvent<float> Updated = new UnityEvent<float>();

        public UnityEvent Exited = new UnityEvent();

        public void Connect(Actor actor)
        {
            actor.OnEnter(State, Entered.Invoke);
            actor.OnExit(State, Exited.Invoke);
            if (Updated.GetPersistentEventCount() > 0) actor.OnUpdate(State, time => Updated.Invoke((float)time));
        }
    }

    /// <summary>What the inspector hooks to one output signal.</summary>
    [Serializable]
    internal sealed class SignalEvent
    {
        public string Signal = "";
        public UnityEvent Emitted = new UnityEvent();

        public void Connect(Actor actor) => actor.OnSignal(Signal, Emitted.Invoke);
    }
}
