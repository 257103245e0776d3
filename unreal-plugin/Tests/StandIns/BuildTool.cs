// A stand-in for UnrealBuildTool that runs the modules' rules: BuildTool.exe PLUGINS PLATFORM TARGET.
using System;
using System.Collections.Generic;
using System.IO;

namespace UnrealBuildTool
{
	public enum UnrealTargetPlatform { Win64, Linux, Mac, Android, IOS }

	public enum TargetType { Game, Editor }

	public class ReadOnlyTargetRules
	{
		public UnrealTargetPlatform Platform;
		public TargetType Type;
	}

	public class BuildException : Exception
	{
		public BuildException(string Format, params object[] Arguments) : base(string.Format(Format, Arguments)) { }
	}

	public class ModuleRules
	{
		public enum ModuleType { CPlusPlus, External }

		public enum PCHUsageMode { Default, UseExplicitOrSharedPCHs }

		public static string Plugins;
		public readonly ReadOnlyTargetRules Target;
		public ModuleType Type;
		public PCHUsageMode PCHUsage;
		public string ModuleDirectory = Path.Combine(Plugins, "Tickchart/Source/ThirdParty/TickchartLibrary");
		public string PluginDirectory = Path.Combine(Plugins, "TickchartSamples");
		public List<string> PublicDependencyModuleNames = new List<string>(), PrivateDependencyModuleNames = new List<string>();
		public List<string> PublicSystemIncludePaths = new List<string>(), PublicDefinitions = new List<string>();
		public List<string> PublicAdditionalLibraries = new List<string>(), RuntimeDependencies = new List<string>();

		public ModuleRules(ReadOnlyTargetRules Target) { this.Target = Target; }

		static void Main(string[] Arguments)
		{
			Plugins = Arguments[0];
			var Given = new ReadOnlyTargetRules();
			Given.Platform = (UnrealTargetPlatform)Enum.Parse(typeof(UnrealTargetPlatform), Arguments[1]);
			Given.Type = (TargetType)Enum.Parse(typeof(TargetType), Arguments[2]);
			try
			{
				foreach (ModuleRules Rules in new ModuleRules[] {
					new TickchartLibrary(Given), new TickchartRuntime(Given), new TickchartEditor(Given), new TickchartSamples(Given) })
				{
					Rules.RuntimeDependencies.ForEach(Staged => Console.WriteLine("stages " + Path.GetFileName(Staged)));
				}
			}
			catch (BuildException Error)
			{
				Console.WriteLine(Error.Message);
			}
		}
	}
}
