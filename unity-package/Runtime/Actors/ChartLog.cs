using System;
using System.Text.RegularExpressions;
using static System.Globalization.CultureInfo;

namespace Tickchart
{
    /// <summary>Where a <see cref="Batch"/> reports. The owner is the actor's <see cref="Actor.Owner"/>, or null.</summary>
    public interface IChartLog
    {
        /// <summary>What a chart prints, if the game has no method for that.</summary>
        void LogMessage(string message, object owner);

        void LogWarning(string message, object owner);
        void LogError(string message, object owner);

        /// <summary>What one of the game's handlers threw.</summary>
        void LogException(Exception exception, object owner);
    }

    internal sealed class ConsoleLog : IChartLog
    {
        public void LogMessage(string message, object owner) => Console.WriteLine(message);
        public void LogWarning(string message, object owner) => Console.Error.WriteLine($"warning: {message}");
        public void LogError(string message, object owner) => Console.Error.WriteLine($"error: {message}");
        public void LogException(Exception exception, object owner) => Console.Error.WriteLine(exception);
    }

    /// <summary>The text of a chart's <c>print</c>, <c>printf</c> and <c>log</c>.</summary>
    internal static class Printing
    {
        public static bool Covers(string function) => function == "print" || function == "printf" || function == "log";

        public static string Format(string function, Value[] arguments)
        {
            if (function != "printf" || arguments.Length == 0) return string.Concat(arguments);
            int next = 1;
            string Fill(Match place)
            {
                if (place.Value == "%%") return "%";
                if (next == arguments.Length) return place.Value;
                Value value = arguments[next++];
                return value.Type == DataType.Float && place.Groups[1].Success
                    ? ((double)value).ToString("F" + place.Groups[1].Value, InvariantCulture)
                    : value.ToString();
            }
            return Regex.Replace(arguments[0].ToString(), @"%%|%[-+0-9]*(?:\.([0-9]{1,2}))?l*[a-z]", Fill).TrimEnd('\n');
        }
    }
}
