using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Tickchart
{
    /// <summary>All that the game has loaded: a batch for each chart and way of ticking, and the pools of crowds.</summary>
    internal static class RunningCharts
    {
        private static readonly List<(TickchartAsset Asset, Chart Chart)> Charts = new List<(TickchartAsset, Chart)>();
        private static readonly List<Entry> Batches = new List<Entry>();
        private static readonly HashSet<TickchartAsset> Broken = new HashSet<TickchartAsset>();
        private static readonly HashSet<TickchartComponent> Components = new HashSet<TickchartComponent>();
        private static readonly List<TickchartComponent> Moving = new List<TickchartComponent>();
        private static bool isInstalled;

        /// <summary>Whether the game is ending, when scripts still run but nothing may be loaded.</summary>
        public static bool HasQuit { get; private set; }

        /// <summary>The batch for these settings, or null if the chart does not load, which is reported once.</summary>
        public static Batch BatchFor(TickchartAsset asset, TickMode mode, bool usesUnscaledTime)
        {
            foreach (Entry entry in Batches)
            {
                if (entry.Asset == asset && entry.Mode == mode && entry.UsesUnscaledTime == usesUnscaledTime) return entry.Batch;
            }
            if (Broken.Contains(asset)) return null;
            try
            {
                var batch = new Batch(asset.Load(), UnityLog.Shared);
                Batches.Add(new Entry { Asset = asset, Mode = mode, UsesUnscaledTime = usesUnscaledTime, Batch = batch });
                return batch;
            }
            catch (TickchartException error)
            {
                Broken.Add(asset);
                Debug.LogError($"The chart {asset.name} cannot run.\n{error.Message}", asset);
                return null;
            }
        }

        public static Chart Track(TickchartAsset asset, Chart chart)
        {
            Install();
            Charts.RemoveAll(each => !each.Chart.IsLoaded);
            Charts.Add((asset, chart));
            return chart;
        }

        public static void Enrol(TickchartComponent component)
        {
            Install();
            Components.Add(component);
        }

        public static void Withdraw(TickchartComponent component) => Components.Remove(component);

        /// <summary>Has a component change its batch before the next tick, when none of its events are waiting.</summary>
        public static void MoveSoon(TickchartComponent component) => Moving.Add(component);

        /// <summary>Ticks every chart of one place in the frame, and only then runs their handlers.</summary>
        public static void Tick(TickMode mode, float scaledTime, float unscaledTime)
        {
            if (Moving.Count > 0 && !Batches.Exists(entry => entry.Batch.IsBusy))
            {
                for (int index = 0; index < Moving.Count; index++) Moving[index].JoinBatch();
                Moving.Clear();
            }
            // By index, since the game's code can add batches.
            for (int index = 0; index < Batches.Count; index++)
            {
                Entry entry = Batches[index];
                if (entry.Mode != mode) continue;
                if (entry.UsesUnscaledTime || mode == TickMode.Manual) entry.Batch.Advance(unscaledTime);
                else if (Time.timeScale > 0) entry.Batch.Advance(scaledTime);
            }
            for (int index = 0; index < Batches.Count; index++)
            {
                if (Batches[index].Mode == mode) Batches[index].Batch.Deliver();
            }
        }

        public static void StartDebugger()
        {
            if (!Debug.isDebugBuild || HasQuit || TickchartLibrary.DebuggerAddress != null) return;
            try
            {
                Debug.Log($"To watch the charts, run: tickchart studio --attach {TickchartLibrary.StartDebugger()}");
                foreach (TickchartComponent component in Components) component.ShowName();
            }
            catch (TickchartException error)
            {
                Debug.LogWarning($"Tickchart's debugger cannot start: {error.Message}");
            }
        }

        public static void Reload(TickchartAsset asset)
        {
            foreach ((_, Chart chart) in Charts.Where(each => each.Asset == asset && each.Chart.IsLoaded).ToArray())
            {
                try
                {
                    foreach (Unmapped lost in asset.Bundle.Reload(chart)) Debug.LogWarning($"{asset.name}: {lost.Message}", asset);
                }
                catch (TickchartException error)
                {
                    Debug.LogWarning($"The chart {asset.name} goes on in its old version.\n{error.Message}", asset);
                }
            }
            Broken.Remove(asset);
            // Those whose chart was broken can start now. Unity may also have made another wrapper for the same asset.
            foreach (TickchartComponent component in Components.Where(each => each != null && each.Chart == asset).ToArray())
            {
                component.Chart = asset;
            }
        }

        /// <summary>Before scripts are reloaded: has each component keep its state where Unity carries it over.</summary>
        public static void Suspend()
        {
            foreach (TickchartComponent component in Components) component.KeepState();
            Quit();
        }

        /// <summary>A run begins. With domain reload turned off, the statics are still those of the last one.</summary>
        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.SubsystemRegistration)]
        private static void Begin()
        {
            Quit();
            HasQuit = false;
            // Early, so that the loop is not changed while it runs.
            Install();
        }

        private static void Install()
        {
            if (isInstalled || HasQuit || !Application.isPlaying) return;
            isInstalled = true;
            FrameHooks.Install();
            Application.quitting += Quit;
            SceneManager.sceneUnloaded += DropEmptyBatches;
        }

        private static void Quit()
        {
            HasQuit = true;
            Batches.ForEach(entry => entry.Batch.Dispose());
            Charts.ForEach(each => each.Chart.Dispose());
            TickchartLibrary.StopDebugger();
            Batches.Clear();
            Charts.Clear();
            Broken.Clear();
            Components.Clear();
            Moving.Clear();
            if (!isInstalled) return;
            isInstalled = false;
            FrameHooks.Remove();
            Application.quitting -= Quit;
            SceneManager.sceneUnloaded -= DropEmptyBatches;
        }

        // Not sooner, or a game that spawns one actor at a time would compile its chart each time.
        private static void DropEmptyBatches(Scene scene)
        {
            // Unity does not tell a component that was never active of its end.
            foreach (TickchartComponent gone in Components.Where(each => each == null).ToArray()) gone.Release();
            foreach (Entry entry in Batches.Where(each => each.Batch.Count == 0)) entry.Batch.Dispose();
            Batches.RemoveAll(entry => !entry.Batch.Chart.IsLoaded);
            Charts.RemoveAll(each => !each.Chart.IsLoaded);
        }

        private sealed class Entry
        {
            public TickchartAsset Asset;
            public TickMode Mode;
            public bool UsesUnscaledTime;
            public Batch Batch;
        }
    }
}
