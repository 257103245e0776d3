using System;
using System.Linq;
using System.Reflection;
using System.Runtime.ExceptionServices;

namespace Tickchart
{
    /// <summary>Calls one method of one object with a chart's values.</summary>
    internal abstract class Invoker
    {
        private static readonly Type[] Actions = { typeof(Act), typeof(Act<>), typeof(Act<,>), typeof(Act<,,>), typeof(Act<,,,>) };
        private static readonly Type[] Functions = { typeof(Ask<>), typeof(Ask<,>), typeof(Ask<,,>), typeof(Ask<,,,>), typeof(Ask<,,,,>) };

        /// <summary>Whether generic code can be made for any types. IL2CPP learnt that in Unity 2022.</summary>
        internal static bool CanSpecialise =>
#if ENABLE_IL2CPP && !UNITY_2022_1_OR_NEWER
            false;
#else
            true;
#endif

        /// <summary>Each parameter, and the result if there is one, must have a <see cref="Converter"/>.</summary>
        public static Invoker For(object target, MethodInfo method)
        {
            if (method.IsStatic) target = null;
            Type[] types = method.GetParameters().Select(parameter => parameter.ParameterType).ToArray();
            if (!CanSpecialise || types.Length >= Actions.Length || types.Any(type => type.IsByRef)) return new Boxing(target, method);
            Type invoker = method.ReturnType != typeof(void)
                ? Functions[types.Length].MakeGenericType(types.Append(method.ReturnType).ToArray())
                : types.Length > 0 ? Actions[types.Length].MakeGenericType(types) : Actions[0];
            return (Invoker)Activator.CreateInstance(invoker, target, method);
        }

        public static Type WithoutRef(Type type) => type.IsByRef ? type.GetElementType() : type;

        /// <summary>The values are the arguments, and then a place for the result.</summary>
        public abstract void Invoke(Span<Value> values);

        private static T Bind<T>(object target, MethodInfo method) => (T)(object)method.CreateDelegate(typeof(T), target);

        private static T Read<T>(Value value) => Converter<T>.Read(value);

        /// <summary>For any method, at the price of garbage.</summary>
        private sealed class Boxing : Invoker
        {
            private readonly object target;
            private readonly MethodInfo method;
            private readonly Converter[] parameters;
            private readonly Converter result;

            public Boxing(object target, MethodInfo method)
            {
                (this.target, this.method, result) = (target, method, Converter.For(method.ReturnType));
                parameters = method.GetParameters().Select(each => Converter.For(WithoutRef(each.ParameterType))).ToArray();
            }

            public override void Invoke(Span<Value> values)
            {
                var arguments = new object[parameters.Length];
                for (int index = 0; index < arguments.Length; index++) arguments[index] = parameters[index].Box(values[index]);
                try
                {
                    object returned = method.Invoke(target, arguments);
                    if (result != null) values[arguments.Length] = result.Unbox(returned);
                }
                catch (TargetInvocationException error)
                {
                    ExceptionDispatchInfo.Capture(error.InnerException).Throw();
                }
                for (int index = 0; index < arguments.Length; index++) values[index] = parameters[index].Unbox(arguments[index]);
            }
        }

        private sealed class Act : Invoker
        {
            private readonly Action call;
            [Preserve] public Act(object target, MethodInfo method) => call = Bind<Action>(target, method);
            public override void Invoke(Span<Value> values) => call();
        }

        private sealed class Act<T1> : Invoker
        {
            private readonly Action<T1> call;
            [Preserve] public Act(object target, MethodInfo method) => call = Bind<Action<T1>>(target, method);
            public override void Invoke(Span<Value> values) => call(Read<T1>(values[0]));
        }

        private sealed class Act<T1, T2> : Invoker
        {
            private readonly Action<T1, T2> call;
            [Preserve] public Act(object target, MethodInfo method) => call = Bind<Action<T1, T2>>(target, method);
            public override void Invoke(Span<Value> values) => call(Read<T1>(values[0]), Read<T2>(values[1]));
        }

        private sealed class Act<T1, T2, T3> : Invoker
        {
            private readonly Action<T1, T2, T3> call;
            [Preserve] public Act(object target, MethodInfo method) => call = Bind<Action<T1, T2, T3>>(target, method);
            public override void Invoke(Span<Value> values) =>
                call(Read<T1>(values[0]), Read<T2>(values[1]), Read<T3>(values[2]));
        }

        private sealed class Act<T1, T2, T3, T4> : Invoker
        {
            private readonly Action<T1, T2, T3, T4> call;
            [Preserve] public Act(object target, MethodInfo method) => call = Bind<Action<T1, T2, T3, T4>>(target, method);
            public override void Invoke(Span<Value> values) =>
                call(Read<T1>(values[0]), Read<T2>(values[1]), Read<T3>(values[2]), Read<T4>(values[3]));
        }

        private sealed class Ask<TResult> : Invoker
        {
            private readonly Func<TResult> call;
            [Preserve] public Ask(object target, MethodInfo method) => call = Bind<Func<TResult>>(target, method);
            public override void Invoke(Span<Value> values) => values[0] = Converter<TResult>.Write(call());
        }

        private sealed class Ask<T1, TResult> : Invoker
        {
            private readonly Func<T1, TResult> call;
            [Preserve] public Ask(object target, MethodInfo method) => call = Bind<Func<T1, TResult>>(target, method);
            public override void Invoke(Span<Value> values) =>
                values[1] = Converter<TResult>.Write(call(Read<T1>(values[0])));
        }

        private sealed class Ask<T1, T2, TResult> : Invoker
        {
            private readonly Func<T1, T2, TResult> call;
            [Preserve] public Ask(object target, MethodInfo method) => call = Bind<Func<T1, T2, TResult>>(target, method);
            public override void Invoke(Span<Value> values) =>
                values[2] = Converter<TResult>.Write(call(Read<T1>(values[0]), Read<T2>(values[1])));
        }

        private sealed class Ask<T1, T2, T3, TResult> : Invoker
        {
            private readonly Func<T1, T2, T3, TResult> call;
            [Preserve] public Ask(object target, MethodInfo method) => call = Bind<Func<T1, T2, T3, TResult>>(target, method);
            public override void Invoke(Span<Value> values) =>
                values[3] = Converter<TResult>.Write(call(Read<T1>(values[0]), Read<T2>(values[1]), Read<T3>(values[2])));
        }

        private sealed class Ask<T1, T2, T3, T4, TResult> : Invoker
        {
            private readonly Func<T1, T2, T3, T4, TResult> call;
            [Preserve] public Ask(object target, MethodInfo method) => call = Bind<Func<T1, T2, T3, T4, TResult>>(target, method);
            public override void Invoke(Span<Value> values) =>
                values[4] = Converter<TResult>.Write(call(Read<T1>(values[0]), Read<T2>(values[1]), Read<T3>(values[2]), Read<T4>(values[3])));
        }
    }
}
