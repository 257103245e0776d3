using System;
using System.Linq;
using System.Reflection;

namespace Tickchart.Tests
{
    /// <summary>
    /// Tickchart.Tests REPLAYS [FILTER] runs each public method of each class whose name ends in Tests, on a new object.
    /// With --problem TEXT, it expects a library that cannot be used.
    /// </summary>
    internal static class Runner
    {
        public static string ReplayFolder { get; private set; }

        private static int Main(string[] arguments)
        {
            if (arguments[0] == "--problem")
            {
                Check.Contains(TickchartLibrary.Problem, arguments[1]);
                Check.Refused(Status.Unsupported, "Install the Tickchart package", () => Chart.LoadFile("examples/door.sctx"));
                return 0;
            }
            ReplayFolder = arguments[0];
            MethodInfo[] tests = typeof(Runner).Assembly.GetTypes()
                .Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
                .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Instance | BindingFlags.DeclaredOnly))
                .Where(test => test.Name != nameof(IDisposable.Dispose))
                .Where(test => arguments.Length < 2 || NameOf(test).Contains(arguments[1]))
                .ToArray();
            int failures = tests.Count(test => !Passes(test));
            Console.WriteLine($"{tests.Length - failures} passed, {failures} failed");
            return failures == 0 && (tests.Length > 0 || arguments.Length > 1) ? 0 : 1;
        }

        private static string NameOf(MethodInfo test) => $"{test.DeclaringType.Name}.{test.Name}";

        private static bool Passes(MethodInfo test)
        {
            bool passes = true;
            object fixture = null;
            void Attempt(Action step)
            {
                try
                {
                    step();
                }
                catch (Exception error)
                {
                    Console.WriteLine($"FAILED {NameOf(test)}: {(error as TargetInvocationException)?.InnerException ?? error}");
                    passes = false;
                }
            }
            Attempt(() => test.Invoke(fixture = Activator.CreateInstance(test.DeclaringType), null));
            Attempt(() => (fixture as IDisposable)?.Dispose());
            return passes;
        }
    }
}
