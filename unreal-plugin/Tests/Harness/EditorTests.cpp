#include "Harness.h"

#include "TestActors.h"
#include "TickchartFactory.h"

using namespace Harness;

static UTickchartAsset* Import(UTickchartFactory*& Factory, const FString& Path)
{
	bool bWasCancelled = true;
	Factory = NewObject<UTickchartFactory>(GetTransientPackage());
	UObject* Made = Factory->FactoryCreateFile(Factory->SupportedClass, GetTransientPackage(), "Imported", RF_NoFlags,
											   Path, nullptr, nullptr, bWasCancelled);
	check(!bWasCancelled);
	return Cast<UTickchartAsset>(Made);
}

static std::string Lamp(const char* Declarations, const char* Effect = "")
{
	return std::string("scchart Lamp {\n enum Hue { Red, Green }\n output int n\n") + Declarations +
		   "\n immediate during do " + Effect + "n++\n initial state On\n}";
}

TEST(AnAssetHoldsItsImports)
{
	const FString Part =
		Write(TEXT("parts/part.sctx"), "scchart Part { output int n\n immediate during do n += 2\n initial state P }");
	for (const char* Imported : {"parts/part", "../scratch/parts/*"})
	{
		UTickchartFactory* Factory = nullptr;
		UTickchartAsset* Asset = Import(
			Factory, Write(TEXT("whole.sctx"), std::string("import \"") + Imported +
												   "\"\nscchart Whole { output int n\n initial state W is Part }"));
		check(Asset->Errors.IsEmpty() && Asset->Files[0].Path.Equals(TEXT("whole.sctx")));
		check(std::rename(TCHAR_TO_UTF8(*Part), TCHAR_TO_UTF8(*(Part + TEXT("~")))) == 0);
		UTickchartComponent* Chart = Spawn(*NewObject<UWorld>(&World), Asset);
		Chart->TickChart(0);
		check(Chart->GetInt("n") == 2 && std::rename(TCHAR_TO_UTF8(*(Part + TEXT("~"))), TCHAR_TO_UTF8(*Part)) == 0);
	}
}

TEST(ACompiledChartImports)
{
	UTickchartFactory* Factory = nullptr;
	UTickchartComponent* Chart = Spawn(World, Import(Factory, Folder() / TEXT("scratch/elevator.tick")));
	World.StandInTick(0);
	check(Chart->IsStateActive("Idle") && Factory->Formats.Num() == 6);
}

TEST(AReimportReloadsInPlaceAndKeepsEditedInputs)
{
	UTickchartFactory* Factory = nullptr;
	UTickchartAsset* Asset =
		Import(Factory, Write(TEXT("lamp.sctx"),
							  Lamp("@Param @Range 0, 9 input int watts = 1\n input Hue hue\n input int old")));
	UTickchartComponent* Chart = Place<ATestActor>(World, Asset);
	FPropertyChangedEvent Edit;
	Chart->PostEditChangeProperty(Edit);
	check(Chart->Inputs.Num() == 3 && Chart->Inputs[0].Hint.Equals(TEXT("From 0 to 9.")) &&
		  Chart->Inputs[1].Hint.Equals(TEXT("One of: Red, Green.")));
	Chart->Inputs[1].Value.String = TEXT("Green");
	Chart->Inputs[2].Value.Int = 7;
	Chart->GetOwner()->DispatchBeginPlay();
	World.StandInTick(0);
	check(Chart->GetInt("hue") == 1 && !Chart->SetValue("hue", TEXT("Blue")) && TakeLogged(TEXT("one of Red, Green")));

	Write(TEXT("lamp.sctx"), Lamp("input int"));
	check(Factory->Reimport(Asset) == EReimportResult::Failed && TakeLogged(TEXT("lamp.sctx:5:")));
	World.StandInTick(0);
	check(Chart->GetInt("n") == 2);

	Write(TEXT("lamp.sctx"),
		  Lamp("@Param input int watts = 2\n input Hue hue\n extern bool canSee(entity who)\n bool b",
			   "b = canSee(null); "));
	int32 Looks = 0;
	Cast<ATestActor>(Chart->GetOwner())->Act = [&] { ++Looks; };
	check(Factory->Reimport(Asset) == EReimportResult::Succeeded && Asset->Errors.IsEmpty() && TakeLogged(TEXT("old")));
	World.StandInTick(0);
	check(Chart->GetInt("n") == 3 && Chart->GetInt("watts") == 2 && Looks == 1);
	check(Chart->Inputs[0].Value.Int == 2 && Chart->Inputs[1].IsOverridden() && Chart->Inputs[2].Value.Int == 7);
}

TEST(AChartThatLacksADefineTakesItOnTheAsset)
{
	UTickchartFactory* Factory = nullptr;
	UTickchartAsset* Asset = Import(Factory, Write(TEXT("lamp.sctx"), Lamp("input int watts = `WATTS`")));
	check(TakeLogged(TEXT("WATTS")) && !Asset->Errors.IsEmpty());
	Asset->Defines.Add({TEXT("WATTS"), TEXT("60")});
	FProperty Edited;
	FPropertyChangedEvent Edit = {&Edited};
	Asset->PostEditChangeProperty(Edit);
	check(Asset->Errors.IsEmpty() && Spawn(World, Asset)->GetInt("watts") == 60);
}

TEST(PlayInEditorFollowsTheFile)
{
	World.WorldType = EWorldType::PIE;
	UTickchartComponent* Chart = Spawn(World, Load(Write(TEXT("lamp.sctx"), Lamp(""))));
	Write(TEXT("lamp.sctx"), Lamp("input int"));
	World.StandInTick(1);
	World.StandInTick(1);
	check(TakeLogged(TEXT("The version before goes on")) && Chart->GetInt("n") == 2);
	Write(TEXT("lamp.sctx"), Lamp("", "n += 10; "));
	World.StandInTick(1);
	World.StandInTick(1);
	check(TakeLogged(TEXT("Reloaded")) && Chart->GetInt("n") == 24);
}

TEST(NothingRunsInAnEditorWorld)
{
	World.WorldType = EWorldType::Editor;
	UTickchartComponent* Chart = Place(World, Load(TEXT("examples/elevator.sctx")));
	Chart->SetBool("blocked", true);
	check(Chart->GetNativeInstance().id == 0 && Chart->GetBool("blocked") && Chart->Inputs[0].IsOverridden());
}
