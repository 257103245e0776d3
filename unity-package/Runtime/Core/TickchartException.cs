using System;
using System.Collections.Generic;
using System.Linq;
using Tickchart.Interop;

namespace Tickchart
{
    /// <summary>A call that was refused. It has changed nothing.</summary>
    public sealed class TickchartException : Exception
    {
        public TickchartException(Status status, string message, IReadOnlyList<Diagnostic> diagnostics = null)
            : base(message)
        {
            Status = status;
            Diagnostics = diagnostics ?? Array.Empty<Diagnostic>();
        }

        public Status Status { get; }

        /// <summary>For a save that does not fit: all that a lossy load would not carry.</summary>
        public IReadOnlyList<Unmapped> Unmapped { get; internal set; } = Array.Empty<Unmapped>();

        /// <summary>The errors and warnings of a chart that does not compile.</summary>
        public IReadOnlyList<Diagnostic> Diagnostics { get; }

        internal static unsafe string LastError => Utf8.Decode(Native.tickchart_last_error());

        internal static void Check(Status status)
        {
            if (status != Status.Ok) throw new TickchartException(status, LastError);
        }

        /// <summary>Returns the warnings of a load or reload that succeeded.</summary>
        internal static unsafe Diagnostic[] CheckLoad(Status status)
        {
            string message = LastError;
            tickchart_diagnostic* first;
            nuint count;
            Check(Native.tickchart_last_diagnostics(&first, &count));
            var diagnostics = new Diagnostic[count];
            for (int index = 0; index < diagnostics.Length; index++) diagnostics[index] = new Diagnostic(first[index]);
            if (status == Status.Ok) return diagnostics;
            if (status == Status.CompileError) message = string.Join("\n", diagnostics.Select(each => each.Rendered));
            throw new TickchartException(status, message, diagnostics);
        }
    }

    /// <summary>An error or a warning. Lines and columns count from 1.</summary>
    public sealed class Diagnostic
    {
        internal unsafe Diagnostic(in tickchart_diagnostic native)
        {
            Severity = native.severity;
            Code = Utf8.Decode(native.code);
            Message = Utf8.Decode(native.message);
            Rendered = Utf8.Decode(native.rendered);
            File = Utf8.Decode(native.file);
            Line = (int)native.line;
            Column = (int)native.column;
        }

        public Severity Severity { get; }

        /// <summary>The kind of mistake, such as "unknown-name".</summary>
        public string Code { get; }

        /// <summary>What is wrong, in one line.</summary>
        public string Message { get; }

        /// <summary>All of it for a console: the place, source excerpts and what to do.</summary>
        public string Rendered { get; }

        public string File { get; }
        public int Line { get; }
        public int Column { get; }

        public override string ToString() => Rendered;
    }
}
