#pragma once

#include "CoreMinimal.h"
#include "GameFramework/Actor.h"
#include "RollingBallSample.generated.h"

class URollingBallChart;
class UStaticMeshComponent;

/** Put it on a floor with slopes. It rolls along X, and holds its speed. */
UCLASS()
class ARollingBallSample : public AActor
{
	GENERATED_BODY()

public:
	ARollingBallSample();

	UPROPERTY(VisibleAnywhere, BlueprintReadOnly, Category = "Ball")
	URollingBallChart* Governor = nullptr;

	UPROPERTY(VisibleAnywhere, BlueprintReadOnly, Category = "Ball")
	UStaticMeshComponent* Ball = nullptr;

	virtual void BeginPlay() override;
	virtual void Tick(float DeltaSeconds) override;
};
