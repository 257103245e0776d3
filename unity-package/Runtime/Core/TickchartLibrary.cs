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

        /// <summary>What to give to <c>tickchart studio --attach</c>, or null while the debugger is off.</summary>
        public static string DebuggerAddress { get; private set; }

        /// <summary>
        /// Listens for the studio on a loopback port, or on any free one for 0, and returns the address. Whoever has that
        /// can read all charts of this process, and change none.
        /// </summary>
        public static unsafe string StartDebugger(ushort port = 0)
        {
            Require();
            byte* address = stackalloc byte[(int)Native.TICKCHART_DEBUGGER_ADDRESS_CAPACITY];
            TickchartException.Check(Native.tickchart_debugger_start(port, address, Native.TICKCHART_DEBUGGER_ADDRESS_CAPACITY, null));
            return DebuggerAddress = Utf8.Decode(address);
        }

        /// <summary>Closes the debugger's port, if it is open.</summary>
        public static void StopDebugger()
        {
            if (DebuggerAddress != null) TickchartException.Check(Native.tickchart_debugger_stop());
            DebuggerAddress = null;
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
