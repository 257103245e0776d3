#pragma once

#include "CoreMinimal.h"

struct IFileManager
{
	static IFileManager& Get();
	void FindFiles(TArray<FString>& FileNames, const TCHAR* Filename, bool Files, bool Directories);
};
