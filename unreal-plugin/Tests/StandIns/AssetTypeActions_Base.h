#pragma once

#include "CoreMinimal.h"

namespace EAssetTypeCategories
{
enum Type
{
	Misc = 128
};
} // namespace EAssetTypeCategories

class FAssetTypeActions_Base
{
public:
	virtual ~FAssetTypeActions_Base() {}
	virtual FText GetName() const = 0;
	virtual FColor GetTypeColor() const = 0;
	virtual UClass* GetSupportedClass() const = 0;
	virtual uint32 GetCategories() = 0;
	virtual bool IsImportedAsset() const { return false; }
	virtual void GetResolvedSourceFilePaths(const TArray<UObject*>&, TArray<FString>&) const {}
};
