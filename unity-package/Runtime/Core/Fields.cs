using System;
using System.Collections.Generic;

namespace Tickchart
{
    /// <summary>Picks one field of a row: <c>(ref Guard guard) => ref guard.Health</c>.</summary>
    public delegate ref T FieldPicker<TRow, T>(ref TRow row);

    /// <summary>
    /// Where variables lie in the game's struct, of which it has an array with one for each slot. A field is of any
    /// type that <see cref="Chart.WriteInputs{T}"/> takes.
    /// </summary>
    public sealed class Fields<TRow>
        where TRow : unmanaged
    {
        internal List<Field> All { get; } = new List<Field>();

        public Fields<TRow> Input<T>(string input, FieldPicker<TRow, T> field)
            where T : unmanaged => Add(input, FieldDirection.Input, field);

        public Fields<TRow> Output<T>(string variable, FieldPicker<TRow, T> field)
            where T : unmanaged => Add(variable, FieldDirection.Output, field);

        /// <summary>An output that is only written when it changes, which is faster. The game must leave the field alone.</summary>
        public Fields<TRow> ChangedOutput<T>(string variable, FieldPicker<TRow, T> field)
            where T : unmanaged => Add(variable, FieldDirection.ChangedOutput, field);

        private unsafe Fields<TRow> Add<T>(string name, FieldDirection direction, FieldPicker<TRow, T> field)
            where T : unmanaged
        {
            TRow row = default;
            long offset;
            fixed (T* place = &field(ref row)) offset = (byte*)place - (byte*)&row;
            if (offset < 0 || offset + sizeof(T) > sizeof(TRow))
            {
                throw new ArgumentException($"what was picked for `{name}` is not a field of the row", nameof(field));
            }
            All.Add(new Field
            {
                Name = name,
                Direction = direction,
                Offset = (uint)offset,
                ElementIn = (chart, variable) => chart.ElementFor<T>(variable, direction != FieldDirection.Input),
            });
            return this;
        }
    }

    internal sealed class Field
    {
        public string Name;
        public FieldDirection Direction;
        public uint Offset;
        public Func<Chart, VarId, Element> ElementIn;
    }
}
