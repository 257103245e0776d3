#include "TickchartFactory.h"

#include "EditorFramework/AssetImportData.h"
#include "Logging/MessageLog.h"
#include "TickchartAsset.h"

UTickchartFactory::UTickchartFactory()
{
	SupportedClass = UTickchartAsset::StaticClass();
	bCreateNew = false;
	bEditorImport = true;
	Formats.Add(TEXT("sctx;SCCharts chart"));
	Formats.Add(TEXT("scxml;SCXML chart"));
	Formats.Add(TEXT("scmx;Statechart XML"));
	Formats.Add(TEXT("fsm;State machine table"));
	Formats.Add(TEXT("behavior;Behaviour script"));
	Formats.Add(TEXT("tick;Compiled Tickchart chart"));
}

bool UTickchartFactory::ImportInto(UTickchartAsset& Asset, const FString& Filename)
{
	// The project's own charts may import from anywhere.
	Asset.Root = Asset.Root.IsEmpty() ? FString(TEXT("/")) : Asset.Root;
	const bool bLoads = Asset.ReloadFile(Filename);
	Asset.AssetImportData->Update(Filename);
	FMessageLog Log(TEXT("AssetTools"));
	if (!bLoads)
	{
		Log.Error(FText::FromString(Asset.Errors));
		Log.Notify(FText::FromString(Filename + TEXT(" has errors")));
	}
	else if (!Asset.Warnings.IsEmpty())
	{
		Log.Warning(FText::FromString(Asset.Warnings));
	}
	return bLoads;
}

// A chart with errors becomes an asset too, which shows them, takes defines and can be reimported.
UObject* UTickchartFactory::FactoryCreateFile(UClass*, UObject* InParent, FName InName, EObjectFlags InFlags,
											  const FString& Filename, const TCHAR*, FFeedbackContext*,
											  bool& bOutOperationCanceled)
{
	bOutOperationCanceled = false;
	// Importing over an asset keeps its options, and its last good version.
	UTickchartAsset* Asset = FindObject<UTickchartAsset>(InParent, *InName.ToString());
	Asset = Asset != nullptr ? Asset : NewObject<UTickchartAsset>(InParent, InName, InFlags);
	ImportInto(*Asset, Filename);
	return Asset;
}

bool UTickchartFactory::CanReimport(UObject* Object, TArray<FString>& OutFilenames)
{
	UTickchartAsset* Asset = Cast<UTickchartAsset>(Object);
	if (Asset == nullptr || Asset->AssetImportData == nullptr)
	{
		return false;
	}
	Asset->AssetImportData->ExtractFilenames(OutFilenames);
	return true;
}

void UTickchartFactory::SetReimportPaths(UObject* Object, const TArray<FString>& NewReimportPaths)
{
	UTickchartAsset* Asset = Cast<UTickchartAsset>(Object);
	if (Asset != nullptr && NewReimportPaths.Num() == 1)
	{
		Asset->AssetImportData->UpdateFilenameOnly(NewReimportPaths[0]);
	}
}

EReimportResult::Type UTickchartFactory::Reimport(UObject* Object)
{
	UTickchartAsset* Asset = Cast<UTickchartAsset>(Object);
	if (Asset == nullptr || !ImportInto(*Asset, Asset->AssetImportData->GetFirstFilename()))
	{
		return EReimportResult::Failed;
	}
	Asset->MarkPackageDirty();
	return EReimportResult::Succeeded;
}
