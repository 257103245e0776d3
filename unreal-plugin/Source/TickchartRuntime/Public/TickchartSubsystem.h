#pragma once

#include "CoreMinimal.h"
#include "Engine/EngineBaseTypes.h"
#include "Subsystems/WorldSubsystem.h"
#include "TickchartSubsystem.generated.h"

class FTickchartPool;
class UTickchartAsset;
class UTickchartSubsystem;

/** When a component's chart ticks. */
UENUM(BlueprintType)
enum class ETickchartPhase : uint8
{
	/** First in the Post Physics group: it sees the inputs that actors set in this frame. */
	PostPhysics,
	/** First in the Pre Physics group: actors see its outputs in this frame. */
	PrePhysics,
	/** Only on Tick Chart, or on the subsystem's Tick Charts. */
	Manual
};

struct FTickchartTickFunction : public FTickFunction
{
	UTickchartSubsystem* Subsystem = nullptr;
	ETickchartPhase Phase = ETickchartPhase::PostPhysics;

	virtual void ExecuteTick(float DeltaTime, ELevelTick TickType, ENamedThreads::Type CurrentThread,
							 const FGraphEventRef& CompletionEvent) override;
	virtual FString DiagnosticMessage() override;
};

/** Ticks all components that share a chart in one batch. Events come after every chart of the phase has ticked. */
UCLASS()
class TICKCHARTRUNTIME_API UTickchartSubsystem : public UWorldSubsystem
{
	GENERATED_BODY()

public:
	/** Ticks the components of a phase, honouring the world's pause and each actor's time dilation. */
	UFUNCTION(BlueprintCallable, Category = "Tickchart")
	void TickCharts(ETickchartPhase Phase, float DeltaTime);

	/** The batch of a chart and a phase. The first call loads it. */
	TSharedPtr<FTickchartPool> FindPool(UTickchartAsset* Chart, ETickchartPhase Phase);

	virtual void Deinitialize() override;

private:
	struct FBatch
	{
		ETickchartPhase Phase;
		TSharedPtr<FTickchartPool> Pool;
	};

	void FollowSourceFiles(float DeltaTime);

	TArray<FBatch> Batches;
	FTickchartTickFunction PostPhysicsTick;
	FTickchartTickFunction PrePhysicsTick;
	float SinceFilesWereChecked = 0;
	bool bIsTicking = false;
};
