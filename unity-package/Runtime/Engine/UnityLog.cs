using System;
using UnityEngine;
using Object = UnityEngine.Object;

namespace Tickchart
{
    /// <summary>Writes to the console, where a click on the line selects the actor.</summary>
    internal sealed class UnityLog : IChartLog
    {
        public static readonly UnityLog Shared = new UnityLog();

        public void LogMessage(string message, object owner) => Debug.Log(message, owner as Object);
        public void LogWarning(string message, object owner) => Debug.LogWarning(message, owner as Object);
        public void LogError(string message, object owner) => Debug.LogError(message, owner as Object);
        public void LogException(Exception exception, object owner) => Debug.LogException(exception, owner as Object);
    }
}
