using UnrealBuildTool;

public class TickchartRuntime : ModuleRules
{
	public TickchartRuntime(ReadOnlyTargetRules Target) : base(Target)
	{
		PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
		PublicDependencyModuleNames.AddRange(new string[] { "Core", "CoreUObject", "Engine", "TickchartLibrary" });
		PrivateDependencyModuleNames.AddRange(new string[] { "Projects" });
	}
}
