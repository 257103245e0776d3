using System.IO;
using UnrealBuildTool;

public class TickchartSamples : ModuleRules
{
	public TickchartSamples(ReadOnlyTargetRules Target) : base(Target)
	{
		PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
		PrivateDependencyModuleNames.AddRange(new string[] {
			"Core", "CoreUObject", "Engine", "InputCore", "Projects", "TickchartRuntime" });
		RuntimeDependencies.Add(Path.Combine(PluginDirectory, "Charts", "*.sctx"));
	}
}
