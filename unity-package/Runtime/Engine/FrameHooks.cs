using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.LowLevel;
using UnityEngine.PlayerLoop;

namespace Tickchart
{
    /// <summary>When a component's chart ticks.</summary>
    public enum TickMode
    {
        /// <summary>After every script's Update, and before animation.</summary>
        Update,

        /// <summary>After every script's FixedUpdate, and before physics.</summary>
        FixedUpdate,

        /// <summary>After every script's LateUpdate.</summary>
        LateUpdate,

        /// <summary>When the game calls Tick or TickAll.</summary>
        Manual,
    }

    /// <summary>The three places in the player loop at which charts tick.</summary>
    internal static class FrameHooks
    {
        public static void Install()
        {
            PlayerLoopSystem loop = Without(PlayerLoop.GetCurrentPlayerLoop());
            Insert<Update.ScriptRunBehaviourUpdate, TickchartUpdate>(
                ref loop, () => RunningCharts.Tick(TickMode.Update, Time.deltaTime, Time.unscaledDeltaTime));
            Insert<FixedUpdate.ScriptRunBehaviourFixedUpdate, TickchartFixedUpdate>(
                ref loop, () => RunningCharts.Tick(TickMode.FixedUpdate, Time.fixedDeltaTime, Time.fixedUnscaledDeltaTime));
            Insert<PreLateUpdate.ScriptRunBehaviourLateUpdate, TickchartLateUpdate>(
                ref loop, () => RunningCharts.Tick(TickMode.LateUpdate, Time.deltaTime, Time.unscaledDeltaTime));
            PlayerLoop.SetPlayerLoop(loop);
        }

        /// <summary>The loop outlives play mode.</summary>
        public static void Remove() => PlayerLoop.SetPlayerLoop(Without(PlayerLoop.GetCurrentPlayerLoop()));

        private static PlayerLoopSystem Without(PlayerLoopSystem system)
        {
            system.subSystemList = system.subSystemList?
                .Where(each => each.type?.DeclaringType != typeof(FrameHooks)).Select(Without).ToArray();
            return system;
        }

        private static void Insert<TAfter, THook>(ref PlayerLoopSystem loop, PlayerLoopSystem.UpdateFunction tick)
        {
            if (TryInsert(ref loop, typeof(TAfter), new PlayerLoopSystem { type = typeof(THook), updateDelegate = tick })) return;
            Debug.LogWarning($"The player loop has no {typeof(TAfter).Name}, so charts do not tick there.");
        }

        private static bool TryInsert(ref PlayerLoopSystem system, Type after, PlayerLoopSystem hook)
        {
            for (int index = 0; index < system.subSystemList?.Length; index++)
            {
                if (TryInsert(ref system.subSystemList[index], after, hook)) return true;
                if (system.subSystemList[index].type != after) continue;
                var systems = new List<PlayerLoopSystem>(system.subSystemList);
                systems.Insert(index + 1, hook);
                system.subSystemList = systems.ToArray();
                return true;
            }
            return false;
        }

        // The profiler shows these names.
        private struct TickchartUpdate { }
        private struct TickchartFixedUpdate { }
        private struct TickchartLateUpdate { }
    }
}
