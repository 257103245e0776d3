#pragma once

#include "UObject/Object.h"

struct FAssetImportInfo
{
	FString ToJson() const { return FString(); }
};

class UAssetImportData : public UObject
{
public:
	STANDIN_CLASS(UAssetImportData, UObject, )

#if WITH_EDITORONLY_DATA
	void Update(const FString& AbsoluteFilename)
	{
		Filename = AbsoluteFilename;
	}
	void UpdateFilenameOnly(const FString& InPath)
	{
		Filename = InPath;
	}
	FString GetFirstFilename() const
	{
		return Filename;
	}
	void ExtractFilenames(TArray<FString>& AbsoluteFilenames) const
	{
		AbsoluteFilenames.Add(Filename);
	}
	FAssetImportInfo GetSourceData() const
	{
		return {};
	}

private:
	FString Filename;
#endif
};
