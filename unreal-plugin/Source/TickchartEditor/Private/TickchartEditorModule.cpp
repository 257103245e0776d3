#include "AssetToolsModule.h"
#include "AssetTypeActions_Base.h"
#include "CoreMinimal.h"
#include "EditorFramework/AssetImportData.h"
#include "IAssetTools.h"
#include "Modules/ModuleManager.h"
#include "TickchartAsset.h"
#include "TickchartComponent.h"
#include "UObject/UObjectIterator.h"

/** Gives a chart its name and colour in the Content Browser, and Reimport in its menu. */
class FTickchartAssetActions : public FAssetTypeActions_Base
{
public:
	virtual FText GetName() const override { return NSLOCTEXT("Tickchart", "AssetName", "Tickchart"); }
	virtual FColor GetTypeColor() const override { return FColor(64, 160, 216); }
	virtual UClass* GetSupportedClass() const override { return UTickchartAsset::StaticClass(); }
	virtual uint32 GetCategories() override { return EAssetTypeCategories::Misc; }
	virtual bool IsImportedAsset() const override { return true; }

	virtual void GetResolvedSourceFilePaths(const TArray<UObject*>& Assets, TArray<FString>& OutPaths) const override
	{
		for (UObject* Object : Assets)
		{
			const UTickchartAsset* Asset = Cast<UTickchartAsset>(Object);
			if (Asset != nullptr && Asset->AssetImportData != nullptr)
			{
				Asset->AssetImportData->ExtractFilenames(OutPaths);
			}
		}
	}
};

class FTickchartEditorModule : public IModuleInterface
{
public:
	virtual void StartupModule() override
	{
		Actions = MakeShared<FTickchartAssetActions>();
		FModuleManager::LoadModuleChecked<FAssetToolsModule>("AssetTools")
			.Get()
			.RegisterAssetTypeActions(Actions.ToSharedRef());
		Following = UTickchartAsset::OnChanged().AddRaw(this, &FTickchartEditorModule::FollowAsset);
	}

	virtual void ShutdownModule() override
	{
		UTickchartAsset::OnChanged().Remove(Following);
		if (FAssetToolsModule* Tools = FModuleManager::GetModulePtr<FAssetToolsModule>("AssetTools"))
		{
			Tools->Get().UnregisterAssetTypeActions(Actions.ToSharedRef());
		}
	}

private:
	void FollowAsset(UTickchartAsset* Changed)
	{
		Changed->MarkPackageDirty();
		// No flag is excluded, so that Blueprints' templates are among them.
		for (TObjectIterator<UTickchartComponent> Each(RF_NoFlags); Each; ++Each)
		{
			if (Each->Chart == Changed)
			{
				Each->RefreshInputs();
			}
		}
	}

	TSharedPtr<FTickchartAssetActions> Actions;
	FDelegateHandle Following;
};

IMPLEMENT_MODULE(FTickchartEditorModule, TickchartEditor)
