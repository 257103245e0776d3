using System;

namespace Tickchart
{
    // Unity's build tools know both by their names alone, which keeps this folder free of the engine.

    /// <summary>Keeps the linker from stripping what only reflection reaches.</summary>
    [AttributeUsage(AttributeTargets.Constructor)]
    internal sealed class PreserveAttribute : Attribute
    {
    }

    /// <summary>Has IL2CPP compile an entry point by which native code can call a static method.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type signature) => Signature = signature;

        public Type Signature { get; }
    }
}
