using System;
using System.Collections.Generic;

namespace Tickchart.Tests
{
    internal sealed class ListLog : IChartLog
    {
        public List<string> Lines { get; } = new List<string>();

        public void LogMessage(string message, object owner) => Lines.Add($"message: {message}");
        public void LogWarning(string message, object owner) => Lines.Add($"warning: {message}");
        public void LogError(string message, object owner) => Lines.Add($"error: {message}");
        public void LogException(Exception exception, object owner) => Lines.Add($"exception: {exception.Message}");
    }
}
