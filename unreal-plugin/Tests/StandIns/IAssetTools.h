#pragma once

#include "CoreMinimal.h"

class FAssetTypeActions_Base;

struct IAssetTools
{
	void RegisterAssetTypeActions(const TSharedRef<FAssetTypeActions_Base>&) {}
	void UnregisterAssetTypeActions(const TSharedRef<FAssetTypeActions_Base>&) {}
};
