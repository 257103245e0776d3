using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using Object = UnityEngine.Object;

namespace Tickchart
{
    /// <summary>The numbers by which charts know Unity's objects. An object that was destroyed reads as null.</summary>
    public static class Entities
    {
        private const ulong Automatic = 1UL << 63;
        private const int SmallestSweep = 256;

        private static readonly Dictionary<Object, Entity> ByObject = new Dictionary<Object, Entity>();
        private static readonly Dictionary<ulong, Object> ByNumber = new Dictionary<ulong, Object>();

        // Each run starts at another number, so that an entity in an old save is null and never some other object.
        private static ulong next = Automatic | (BitConverter.ToUInt64(Guid.NewGuid().ToByteArray(), 8) >> 2);
        private static int sweepAt = SmallestSweep;

        /// <summary>An object's entity. It gets one at the first call, which holds for this run only.</summary>
        public static Entity Of(Object target)
        {
            if (target == null) return Entity.None;
            return ByObject.TryGetValue(target, out Entity known) ? known : Remember(target, new Entity(next++));
        }

        /// <summary>Gives an object a number from 1 to 2^63 - 1 that holds in saved games and on other machines.</summary>
        public static void Assign(Object target, ulong number)
        {
            if (target == null) throw new ArgumentNullException(nameof(target));
            if (number == 0 || number >= Automatic) throw new ArgumentOutOfRangeException(nameof(number));
            if (ByNumber.TryGetValue(number, out Object holder)) ByObject.Remove(holder);
            Remember(target, new Entity(number));
        }

        /// <summary>An entity's object, or null.</summary>
        public static Object Find(Entity entity) => ByNumber.TryGetValue(entity.Id, out Object found) && found != null ? found : null;

        /// <summary>An entity's object, or its game object or one of that one's components, whichever is of this type.</summary>
        public static T Find<T>(Entity entity)
            where T : Object => (T)Find(entity, typeof(T));

        internal static Object Find(Entity entity, Type type)
        {
            Object found = Find(entity);
            if (found == null || type.IsInstanceOfType(found)) return found;
            GameObject holder = found is Component component ? component.gameObject : found as GameObject;
            if (holder == null || type == typeof(GameObject)) return holder;
            return typeof(Component).IsAssignableFrom(type) && holder.TryGetComponent(type, out Component other) ? other : null;
        }

        private static Entity Remember(Object target, Entity entity)
        {
            if (ByNumber.Count >= sweepAt) Sweep();
            ByNumber[entity.Id] = target;
            return ByObject[target] = entity;
        }

        private static void Sweep()
        {
            foreach (KeyValuePair<ulong, Object> gone in ByNumber.Where(each => each.Value == null).ToArray())
            {
                ByNumber.Remove(gone.Key);
                ByObject.Remove(gone.Value);
            }
            sweepAt = Math.Max(SmallestSweep, 2 * ByNumber.Count);
        }
    }
}
