using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEditor.AssetImporters;
using UnityEngine;

namespace Tickchart.Editor
{
    /// <summary>Makes a <see cref="TickchartAsset"/> of a chart's file, and shows its errors in the console.</summary>
#if TICKCHART_SHARE_EXTENSIONS
    // Unity rejects every importer of an extension that two claim. These are then chosen in a file's inspector.
    [ScriptedImporter(ChartBundle.CurrentVersion, new[] { "sctx", "tick" }, new[] { "scxml", "scmx", "fsm", "behavior" })]
#else
    [ScriptedImporter(ChartBundle.CurrentVersion, new[] { "sctx", "tick", "scxml", "scmx", "fsm", "behavior" })]
#endif
    public sealed class TickchartImporter : ScriptedImporter
    {
        public LoadOptions Options = new LoadOptions();

        [Tooltip("Turn this on for a file that only makes sense inside the charts that import it, to silence its errors.")]
        public bool OnlyImported;

        public override void OnImportAsset(AssetImportContext ctx)
        {
            // There is an asset even for a broken chart, so that scenes keep their references to it.
            var asset = ScriptableObject.CreateInstance<TickchartAsset>();
            ctx.AddObjectToAsset("chart", asset);
            ctx.SetMainObject(asset);

            // The project's own charts may import from anywhere.
            if (string.IsNullOrEmpty(Options.Root)) Options.Root = "/";
            IReadOnlyList<Diagnostic> diagnostics;
            try
            {
                diagnostics = asset.Bundle.Gather(ctx.assetPath, new ProjectFiles(ctx), Options);
            }
            catch (TickchartException error)
            {
                diagnostics = error.Diagnostics;
                if (error.Status != Status.CompileError) ctx.LogImportError($"{ctx.assetPath}: {error.Message}", asset);
            }
            if (OnlyImported) return;
            foreach (Diagnostic each in diagnostics)
            {
                // The console's list shows a message's first lines.
                string message = $"{each.File}({each.Line},{each.Column}): {each.Message}\n{each.Rendered}";
                if (each.Severity == Severity.Error) ctx.LogImportError(message, asset);
                else ctx.LogImportWarning(message, asset);
            }
        }

        /// <summary>Reads by asset paths, and has the chart imported again when what it asked for changes.</summary>
        private sealed class ProjectFiles : IChartFiles
        {
            private readonly AssetImportContext context;

            public ProjectFiles(AssetImportContext context) => this.context = context;

            public byte[] ReadFile(string path)
            {
                string place = Depend(path);
                return File.Exists(place) ? File.ReadAllBytes(place) : null;
            }

            public IEnumerable<string> ListFolder(string path)
            {
                string place = Depend(path);
                if (!Directory.Exists(place)) return null;
                return Directory.GetFiles(place).Select(file => Path.GetFileName(file)).Where(name => Path.GetExtension(name) != ".meta");
            }

            private string Depend(string path)
            {
                path = path.TrimEnd('/');
                if (path != context.assetPath && path.Length > 0) context.DependsOnSourceAsset(path);
                return FileUtil.GetPhysicalPath(path);
            }
        }
    }
}
