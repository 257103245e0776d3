using System;
using System.Reflection;
using UnityEngine;
using Object = UnityEngine.Object;

namespace Tickchart
{
    /// <summary>Ties a variable to a property or field: an input is read before each tick, an output written when it changes.</summary>
    [Serializable]
    internal sealed class PropertyBinding
    {
        private const BindingFlags Public = BindingFlags.Instance | BindingFlags.Public;

        [Tooltip("An input or an output of the chart.")]
        public string Variable = "";

        [Tooltip("A component or an asset. For a game object, its components are searched too.")]
        public Object Target;

        [Tooltip("A public property or field, such as position.")]
        public string Property = "";

        private delegate void Access(Span<Value> values);

        /// <summary>Returns what is wrong with the binding, or null.</summary>
        public string Connect(Actor actor)
        {
            KnownVar variable = actor.Batch.Names.Var(Variable, actor);
            if (variable.Whole == null) return null;
            if (Target == null) return $"the binding of `{Variable}` has no target";
            Object owner = Target;
            if (Target is GameObject holder && MemberOf(Target) == null)
            {
                owner = Array.Find(holder.GetComponents<Component>(), each => each != null && MemberOf(each) != null);
            }
            MemberInfo member = owner == null ? null : MemberOf(owner);
            if (member == null) return $"{Target.name} has no public property or field `{Property}` for `{Variable}`";

            bool isOutput = variable.Whole.IsOutput;
            Type type = member is FieldInfo field ? field.FieldType : ((PropertyInfo)member).PropertyType;
            Converter converter = Converter.For(type);
            if (converter == null || !(isOutput ? Value.Fits(variable.Type, converter.DataType) : Value.Fits(converter.DataType, variable.Type)))
            {
                return $"`{Variable}` is of type {Value.NameOf(variable.Type)}, and `{Property}` of type {type.Name}";
            }
            Access access = AccessTo(owner, member, converter, isOutput);
            if (access == null) return $"`{Property}` cannot be {(isOutput ? "written" : "read")} for `{Variable}`";
            if (isOutput) ConnectOutput(actor, owner, access);
            else ConnectInput(actor, owner, access);
            return null;
        }

        private static Access AccessTo(Object owner, MemberInfo member, Converter converter, bool isWritten)
        {
            if (member is FieldInfo field)
            {
                if (!isWritten) return values => values[0] = converter.Unbox(field.GetValue(owner));
                return field.IsInitOnly ? null : new Access(values => field.SetValue(owner, converter.Box(values[0])));
            }
            MethodInfo method = isWritten ? ((PropertyInfo)member).GetSetMethod() : ((PropertyInfo)member).GetGetMethod();
            return method == null ? null : new Access(Invoker.For(owner, method).Invoke);
        }

        private MemberInfo MemberOf(Object owner) => Array.Find(
            owner.GetType().GetMember(Property, MemberTypes.Property | MemberTypes.Field, Public),
            member => member.Name == Property && !(member is PropertyInfo property && property.GetIndexParameters().Length > 0));

        private void ConnectInput(Actor actor, Object owner, Access read)
        {
            var values = new Value[1];
            actor.BindInput(Variable, () =>
            {
                // When the target is gone, the input keeps its last value.
                if (owner == null) return default;
                read(values);
                return values[0];
            });
        }

        private void ConnectOutput(Actor actor, Object owner, Access write)
        {
            var values = new Value[2];
            void Write()
            {
                values[0] = actor.Get(Variable);
                if (owner != null && values[0].Type != DataType.None) write(values);
            }
            actor.Listen(EventKinds.Changed, Variable, (in ChartEvent happened) => Write());
            actor.Replaced += Write;
            Write();
        }
    }
}
