#pragma once

#include "UObject/Object.h"

class FFeedbackContext;

class UFactory : public UObject
{
public:
	STANDIN_CLASS(UFactory, UObject, )
	virtual UObject* FactoryCreateFile(UClass*, UObject*, FName, EObjectFlags, const FString&, const TCHAR*,
									   FFeedbackContext*, bool&) = 0;

	UClass* SupportedClass = nullptr;
	TArray<FString> Formats;
	bool bCreateNew = true;
	bool bEditorImport = false;
};
