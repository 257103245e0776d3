#include "TickchartSubsystem.h"

#include "Engine/Level.h"
#include "Engine/World.h"
#include "TickchartAsset.h"
#include "TickchartPool.h"

void FTickchartTickFunction::ExecuteTick(float DeltaTime, ELevelTick TickType, ENamedThreads::Type,
										 const FGraphEventRef&)
{
	if (TickType != LEVELTICK_ViewportsOnly)
	{
		Subsystem->TickCharts(Phase, DeltaTime);
	}
}

FString FTickchartTickFunction::DiagnosticMessage()
{
	return TEXT("Tickchart");
}

TSharedPtr<FTickchartPool> UTickchartSubsystem::FindPool(UTickchartAsset* Chart, ETickchartPhase Phase)
{
	for (const FBatch& Batch : Batches)
	{
		if (Batch.Phase == Phase && Batch.Pool->GetAsset() == Chart)
		{
			return Batch.Pool;
		}
	}
	FTickchartTickFunction& Function = Phase == ETickchartPhase::PrePhysics ? PrePhysicsTick : PostPhysicsTick;
	if (Phase != ETickchartPhase::Manual && !Function.IsTickFunctionRegistered())
	{
		Function.Subsystem = this;
		Function.Phase = Phase;
		Function.TickGroup = Phase == ETickchartPhase::PrePhysics ? TG_PrePhysics : TG_PostPhysics;
		Function.EndTickGroup = Function.TickGroup;
		Function.bCanEverTick = true;
		Function.bHighPriority = true;
		Function.bTickEvenWhenPaused = true;
		Function.RegisterTickFunction(GetWorld()->PersistentLevel);
		Function.SetTickFunctionEnable(true);
	}
	TSharedPtr<FTickchartPool> Pool = MakeShared<FTickchartPool>(Chart);
	Batches.Add(FBatch{Phase, Pool});
	return Pool;
}

void UTickchartSubsystem::TickCharts(ETickchartPhase Phase, float DeltaTime)
{
	if (bIsTicking)
	{
		UE_LOG(LogTickchart, Error, TEXT("Tick Charts cannot be called while charts tick, or from their events"));
		return;
	}
	bIsTicking = true;
	// A chart stays loaded for as long as its asset, so a respawn does not compile it again.
	Batches.RemoveAll([](const FBatch& Batch) { return Batch.Pool->Num() == 0 && Batch.Pool->GetAsset() == nullptr; });
	FollowSourceFiles(DeltaTime);

	// The game's code can add batches, which wait for the next frame, or end the world.
	const bool bIsWorldPaused = GetWorld()->IsPaused();
	const int32 Ticked = Batches.Num();
	const auto ForEachPool = [this, Ticked, Phase](TFunctionRef<void(FTickchartPool&)> Stage)
	{
		for (int32 Index = 0; Index < Ticked && Index < Batches.Num(); ++Index)
		{
			const FBatch Batch = Batches[Index];
			if (Batch.Phase == Phase)
			{
				Stage(*Batch.Pool);
			}
		}
	};
	ForEachPool([DeltaTime, bIsWorldPaused](FTickchartPool& Pool) { Pool.Advance(DeltaTime, bIsWorldPaused); });
	ForEachPool([](FTickchartPool& Pool) { Pool.Publish(); });
	ForEachPool([](FTickchartPool& Pool) { Pool.Deliver(); });
	ForEachPool([DeltaTime](FTickchartPool& Pool) { Pool.Finish(DeltaTime); });
	bIsTicking = false;
}

// The editor reimports nothing during play, so the charts that run watch their own files.
void UTickchartSubsystem::FollowSourceFiles(float DeltaTime)
{
	SinceFilesWereChecked += DeltaTime;
	if (SinceFilesWereChecked < 0.5f)
	{
		return;
	}
	SinceFilesWereChecked = 0;
	for (int32 Index = 0; GetWorld()->WorldType == EWorldType::PIE && Index < Batches.Num(); ++Index)
	{
		if (UTickchartAsset* Chart = Batches[Index].Pool->GetAsset())
		{
			Chart->FollowSourceFiles();
		}
	}
}

void UTickchartSubsystem::Deinitialize()
{
	PostPhysicsTick.UnRegisterTickFunction();
	PrePhysicsTick.UnRegisterTickFunction();
	Batches.Reset();
	Super::Deinitialize();
}
