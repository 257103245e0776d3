using UnrealBuildTool;

public class TickchartEditor : ModuleRules
{
	public TickchartEditor(ReadOnlyTargetRules Target) : base(Target)
	{
		PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
		PrivateDependencyModuleNames.AddRange(new string[] {
			"AssetTools", "Core", "CoreUObject", "Engine", "Slate", "SlateCore", "TickchartRuntime", "UnrealEd" });
	}
}
