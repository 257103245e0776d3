using System;
using System.Collections.Generic;

namespace Tickchart
{
    /// <summary>How to load a chart. A limit of 0 means the default. The members are fields so that Unity stores them.</summary>
    [Serializable]
    public sealed class LoadOptions
    {
        /// <summary>The executor. All give the same results.</summary>
        public Backend Backend;

        /// <summary>Makes floats and clocks 32 bits wide.</summary>
        public bool SinglePrecision;

        /// <summary>Keeps the time for <see cref="Instance.GetTimeInState"/>.</summary>
        public bool TimeInState;

        /// <summary>Seeds <c>random()</c>, together with the order in which instances are created.</summary>
        public ulong Seed;

        /// <summary>The bytes of the longest string that an instance can hold. Default 256.</summary>
        public uint StringCapacity;

        /// <summary>The work in loops that one instance may do in one tick, in light passes. Default 100,000.</summary>
        public uint LoopFuel;

        /// <summary>The events that one instance may report in one tick. Default 4,096.</summary>
        public uint EventLimit;

        /// <summary>The depth of the stack of a .fsm or .behavior file. Default 16.</summary>
        public uint StackDepth;

        /// <summary>The most steps that a statechart XML file makes in one tick. Default 1.</summary>
        public uint StepsPerTick;

        /// <summary>
        /// A folder in which imports and headers may lie, beside that of the main file. "/" allows any path, and is
        /// what the importer takes if this is empty.
        /// </summary>
        public string Root = "";

        public List<Define> Defines = new List<Define>();
    }

    /// <summary>A host constant: what a chart's backtick name stands for.</summary>
    [Serializable]
    public sealed class Define
    {
        public string Name = "";

        /// <summary>A C literal, such as <c>12</c>, <c>0.5</c> or <c>"idle"</c>.</summary>
        public string Value = "";
    }

    /// <summary>
    /// Supplies a chart's files in place of the file system. Paths have / between their parts, and lie in the main
    /// file's folder or in <see cref="LoadOptions.Root"/>.
    /// </summary>
    public interface IChartFiles
    {
        /// <summary>A file's content, or null if there is no such file.</summary>
        byte[] ReadFile(string path);

        /// <summary>The names of a folder's files, or null if there is no such folder.</summary>
        IEnumerable<string> ListFolder(string path);
    }
}
