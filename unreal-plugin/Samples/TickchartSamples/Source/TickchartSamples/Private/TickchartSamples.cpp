#include "TickchartSamples.h"

#include "Interfaces/IPluginManager.h"
#include "Modules/ModuleManager.h"
#include "TickchartApi.h"
#include "TickchartComponent.h"

IMPLEMENT_MODULE(FDefaultModuleImpl, TickchartSamples)

void UseSampleChart(UTickchartComponent* Component, const TCHAR* FileName)
{
	if (Component->Chart != nullptr)
	{
		return;
	}
	const FString Folder = IPluginManager::Get().FindPlugin(TEXT("TickchartSamples"))->GetBaseDir() / TEXT("Charts");
	FString Errors;
	Component->SetChart(UTickchartAsset::LoadChartFile(Folder / FileName, Errors));
	if (!Errors.IsEmpty())
	{
		UE_LOG(LogTickchart, Error, TEXT("%s"), *Errors);
	}
}
