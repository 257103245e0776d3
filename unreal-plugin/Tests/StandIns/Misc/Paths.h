#pragma once

#include "CoreMinimal.h"

struct FPaths
{
	static bool IsRelative(const FString& Path) { return Path.IsEmpty() || Path[0] != TEXT('/'); }
	static bool FileExists(const FString& Path);
	static bool DirectoryExists(const FString& Path);
	static FString ConvertRelativePathToFull(const FString& Path);
	static FString GetPath(const FString& Path);
	static FString GetCleanFilename(const FString& Path);
};
