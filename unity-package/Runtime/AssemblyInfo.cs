using System.Runtime.CompilerServices;

[assembly: InternalsVisibleTo("Tickchart.Editor")]
[assembly: InternalsVisibleTo("Tickchart.Tests")]
