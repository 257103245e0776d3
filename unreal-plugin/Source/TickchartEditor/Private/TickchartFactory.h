#pragma once

#include "CoreMinimal.h"
#include "EditorReimportHandler.h"
#include "Factories/Factory.h"
#include "TickchartFactory.generated.h"

class UTickchartAsset;

/** Imports and reimports charts of every format. */
UCLASS()
class UTickchartFactory : public UFactory, public FReimportHandler
{
	GENERATED_BODY()

public:
	UTickchartFactory();

	virtual UObject* FactoryCreateFile(UClass* InClass, UObject* InParent, FName InName, EObjectFlags InFlags,
									   const FString& Filename, const TCHAR* Parms, FFeedbackContext* Warn,
									   bool& bOutOperationCanceled) override;

	virtual bool CanReimport(UObject* Object, TArray<FString>& OutFilenames) override;
	virtual void SetReimportPaths(UObject* Object, const TArray<FString>& NewReimportPaths) override;
	virtual EReimportResult::Type Reimport(UObject* Object) override;

private:
	static bool ImportInto(UTickchartAsset& Asset, const FString& Filename);
};
