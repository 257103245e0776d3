using System;
using System.Collections.Generic;
using static System.Globalization.CultureInfo;

namespace Tickchart
{
    /// <summary>Between a <see cref="Value"/> and a type of the game, with boxing. The engine adds its own types.</summary>
    internal abstract partial class Converter
    {
        private static readonly Dictionary<Type, Converter> Known = ListKnown();

        /// <summary>The chart's type, or none for <see cref="Value"/>, which stands for all.</summary>
        public DataType DataType { get; protected set; }

        /// <summary>The converter for a type, or null if a chart has no such values.</summary>
        public static Converter For(Type type)
        {
            if (Known.TryGetValue(type, out Converter converter)) return converter;
            if (type.IsEnum)
            {
                return new Converter<object>(
                    DataType.Int, value => Enum.ToObject(type, (int)value), value => Convert.ToInt32(value, InvariantCulture));
            }
            FindEngineClass(type, ref converter);
            return converter;
        }

        public abstract object Box(Value value);
        public abstract Value Unbox(object value);

        static partial void AddEngineStructs(Dictionary<Type, Converter> known);
        static partial void FindEngineClass(Type type, ref Converter converter);

        private static Dictionary<Type, Converter> ListKnown()
        {
            var known = new Dictionary<Type, Converter>
            {
                [typeof(Value)] = new Converter<Value>(DataType.None, value => value, value => value),
                [typeof(bool)] = new Converter<bool>(DataType.Bool, value => (bool)value, value => value),
                [typeof(int)] = new Converter<int>(DataType.Int, value => (int)value, value => value),
                [typeof(float)] = new Converter<float>(DataType.Float, value => (float)value, value => (double)value),
                [typeof(double)] = new Converter<double>(DataType.Float, value => (double)value, value => value),
                [typeof(string)] = new Converter<string>(DataType.String, value => (string)value, value => value),
                [typeof(Entity)] = new Converter<Entity>(DataType.Entity, value => (Entity)value, value => value),
                [typeof(Vec2)] = new Converter<Vec2>(DataType.Vec2, value => (Vec2)value, value => value),
                [typeof(Vec3)] = new Converter<Vec3>(DataType.Vec3, value => (Vec3)value, value => value),
            };
            AddEngineStructs(known);
            return known;
        }
    }

    /// <summary>The same without boxing.</summary>
    internal sealed class Converter<T> : Converter
    {
        private static Converter<T> shared;

        private readonly Func<Value, T> read;
        private readonly Func<T, Value> write;

        public Converter(DataType type, Func<Value, T> read, Func<T, Value> write) =>
            (DataType, this.read, this.write) = (type, read, write);

        public static DataType Type => Shared.DataType;

        private static Converter<T> Shared => shared ??= Make();

        public static T Read(Value value) => Shared.read(value);
        public static Value Write(T value) => Shared.write(value);

        public override object Box(Value value) => read(value);
        public override Value Unbox(object value) => write((T)value);

        private static Converter<T> Make()
        {
            Converter general = For(typeof(T)) ?? throw new NotSupportedException($"a chart has no values of type {typeof(T)}");
            if (general is Converter<T> exact) return exact;
            if (!typeof(T).IsEnum) return new Converter<T>(general.DataType, value => (T)general.Box(value), value => general.Unbox(value));

            // Generic code cannot cast an enum without a box, so each value is boxed once.
            var byNumber = new Dictionary<int, T>();
            var numbers = new Dictionary<T, Value>();
            T FromNumber(Value value)
            {
                lock (byNumber) return byNumber.TryGetValue((int)value, out T known) ? known : byNumber[(int)value] = (T)general.Box(value);
            }
            Value ToNumber(T value)
            {
                lock (numbers) return numbers.TryGetValue(value, out Value known) ? known : numbers[value] = general.Unbox(value);
            }
            return new Converter<T>(DataType.Int, FromNumber, ToNumber);
        }
    }
}
