using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;

namespace Tickchart
{
    /// <summary>
    /// A chart with all that it imports, which loads where its files are not. The members are fields so that Unity
    /// stores them.
    /// </summary>
    [Serializable]
    public sealed class ChartBundle : IChartFiles
    {
        public const int CurrentVersion = 2;

        public int Version = CurrentVersion;

        /// <summary>The main file.</summary>
        public string Path = "";

        public LoadOptions Options = new LoadOptions();
        public List<BundledFile> Files = new List<BundledFile>();

        /// <summary>The folders of imports with a wildcard. Their content is a name on each line.</summary>
        public List<BundledFile> Folders = new List<BundledFile>();

        /// <summary>Loads a chart to learn what it needs, and keeps that, even if the load then throws.</summary>
        public IReadOnlyList<Diagnostic> Gather(string path, IChartFiles files, LoadOptions options = null)
        {
            (Version, Path, Options) = (CurrentVersion, path, options ?? new LoadOptions());
            Files.Clear();
            Folders.Clear();
            using var chart = Chart.LoadFile(path, Options, new Gatherer(this, files));
            return chart.Warnings;
        }

        public Chart Load() => Chart.LoadFile(Path, Options, Current());

        /// <summary>Swaps this version into a running chart, which keeps the options that it was loaded with.</summary>
        public IReadOnlyList<Unmapped> Reload(Chart chart) => chart.ReloadFile(Path, Current());

        public byte[] ReadFile(string path) => Files.Find(file => file.Path == path)?.Content;

        public IEnumerable<string> ListFolder(string path) => Folders.Find(folder => folder.Path == path) is BundledFile found
            ? Encoding.UTF8.GetString(found.Content).Split('\n')
            : null;

        private ChartBundle Current()
        {
            if (Version > CurrentVersion)
            {
                throw new TickchartException(
                    Status.InvalidProgram,
                    $"{Path} was imported by a newer Tickchart, in version {Version}; update the package or reimport it");
            }
            // Version 1 has no root, and holds whichever files it read.
            if (Version == 1) (Version, Options.Root) = (CurrentVersion, "/");
            return this;
        }

        private sealed class Gatherer : IChartFiles
        {
            private readonly ChartBundle bundle;
            private readonly IChartFiles source;

            public Gatherer(ChartBundle bundle, IChartFiles source) => (this.bundle, this.source) = (bundle, source);

            public byte[] ReadFile(string path)
            {
                if (bundle.ReadFile(path) is byte[] known) return known;
                byte[] content = source.ReadFile(path);
                if (content != null) bundle.Files.Add(new BundledFile { Path = path, Content = content });
                return content;
            }

            public IEnumerable<string> ListFolder(string path)
            {
                string[] names = source.ListFolder(path)?.OrderBy(name => name, StringComparer.Ordinal).ToArray();
                if (names == null) return null;
                bundle.Folders.Add(new BundledFile { Path = path, Content = Encoding.UTF8.GetBytes(string.Join("\n", names)) });
                return names;
            }
        }
    }

    /// <summary>One file of a <see cref="ChartBundle"/>.</summary>
    [Serializable]
    public sealed class BundledFile
    {
        public string Path = "";
        public byte[] Content = Array.Empty<byte>();
    }
}
