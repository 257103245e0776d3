using System;
using System.Runtime.InteropServices;
using Tickchart.Interop;

namespace Tickchart
{
    /// <summary>The native library, which every load checks first.</summary>
    public static class TickchartLibrary
    {
        private const string Remedy =
            "Install the Tickchart package from a release archive, which has the libraries in its Plugins folder, or "
            + "build one with scripts/package. Then restart the editor, which never unloads a library, and reimport "
            + "the charts. Outside Unity, put the library from the C SDK beside the program.";

        /// <summary>Why the library cannot be used and what to install, or null if it can.</summary>
        public static string Problem => FindProblem();

        /// <summary>The library's release, such as "1.2.0".</summary>
        public static unsafe string Version
        {
            get
            {
                Require();
                return Utf8.Decode(Native.tickchart_version());
            }
        }

        internal static void Require()
        {
            if (Problem is string problem) throw new TickchartException(Status.Unsupported, problem);
        }

        private static string FindProblem()
        {
            try
            {
                uint found = Native.tickchart_abi_version();
                return found >= Native.TICKCHART_ABI_VERSION
                    ? null
                    : $"Tickchart's native library is too old: it has ABI version {found}, and these scripts need "
                        + $"{Native.TICKCHART_ABI_VERSION}. {Remedy}";
            }
            catch (Exception error) when (error is TypeLoadException || error is BadImageFormatException)
            {
                return "Tickchart's native library (tickchart.dll, libtickchart.so or libtickchart.dylib) is missing, "
                    + $"or is not for this system and its {RuntimeInformation.ProcessArchitecture} processor. {Remedy} "
                    + $"The loader said: {error.Message}";
            }
        }
    }
}
