using System;
using Tickchart.Interop;

namespace Tickchart
{
    /// <summary>Takes one event.</summary>
    public delegate void ChartListener(in ChartEvent happened);

    /// <summary>Something that happened in an instance.</summary>
    public readonly struct ChartEvent
    {
        private readonly Value[] values;
        private readonly int firstValue, valueCount;

        internal ChartEvent(Chart chart, in tickchart_event native, string name, Value[] values, int firstValue)
        {
            Instance = new Instance(chart, native.instance);
            (UserValue, Kind, Subject, Element) = (native.user_value, native.kind, native.subject, (int)native.element);
            Name = name;
            (this.values, this.firstValue, valueCount) = (values, firstValue, (int)native.value_count);
        }

        /// <summary>It may have been destroyed since.</summary>
        public Instance Instance { get; }

        /// <summary>The user value that the instance had then. In a <see cref="Crowd"/>, it is the index.</summary>
        public ulong UserValue { get; }

        public EventKinds Kind { get; }

        /// <summary>The id of the state, signal, variable, function, transition or fault.</summary>
        public uint Subject { get; }

        /// <summary>The subject's name: a state's path, "Source -> Target", or a fault's place and message.</summary>
        public string Name { get; }

        /// <summary>Which element changed, if the output is an array; the last dimension varies fastest.</summary>
        public int Element { get; }

        /// <summary>The payload, the arguments or the new value. Later events reuse their memory.</summary>
        public ReadOnlySpan<Value> Values => new ReadOnlySpan<Value>(values, firstValue, valueCount);
    }

    /// <summary>
    /// Copies of events. The library's own array ends with the chart's next tick, which a handler might cause.
    /// </summary>
    internal sealed class EventList
    {
        private ChartEvent[] events = new ChartEvent[16];
        private Value[] values = new Value[16];
        private int valueCount;

        public int Count { get; private set; }

        public ReadOnlySpan<ChartEvent> All => new ReadOnlySpan<ChartEvent>(events, 0, Count);

        public void Clear() => (Count, valueCount) = (0, 0);

        public unsafe void Append(Chart chart)
        {
            tickchart_event* first;
            nuint count;
            TickchartException.Check(Native.tickchart_get_events(chart.Handle, &first, &count));
            if (events.Length < Count + (int)count) Array.Resize(ref events, 2 * (Count + (int)count));
            for (tickchart_event* each = first; each < first + count; each++)
            {
                int end = valueCount + (int)each->value_count;
                // Earlier events keep the array that they were given.
                if (values.Length < end) values = new Value[2 * end];
                events[Count++] = new ChartEvent(chart, *each, chart.NameAt(each->name), values, valueCount);
                for (tickchart_value* value = each->values; valueCount < end; value++)
                {
                    values[valueCount++] = Value.FromNative(*value);
                }
            }
        }
    }
}
