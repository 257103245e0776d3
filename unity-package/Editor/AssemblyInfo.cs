using System.Runtime.CompilerServices;

[assembly: InternalsVisibleTo("Tickchart.Tests")]
