#pragma once

#include "CoreMinimal.h"

struct IPlugin
{
	FString GetBaseDir() const { return StandInFolder; }
	FString StandInFolder;
};

struct IPluginManager
{
	static IPluginManager& Get();
	TSharedPtr<IPlugin> FindPlugin(const FString& Name);
	FString StandInFolder;
};
