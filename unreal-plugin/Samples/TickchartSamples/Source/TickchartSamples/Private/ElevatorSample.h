#pragma once

#include "CoreMinimal.h"
#include "GameFramework/Actor.h"
#include "ElevatorSample.generated.h"

class UElevatorChart;
class UStaticMeshComponent;

/** Put it in a level, and press 1 to 4 to call it to a floor. */
UCLASS()
class AElevatorSample : public AActor
{
	GENERATED_BODY()

public:
	AElevatorSample();

	UPROPERTY(VisibleAnywhere, BlueprintReadOnly, Category = "Elevator")
	UElevatorChart* Controls = nullptr;

	UPROPERTY(VisibleAnywhere, BlueprintReadOnly, Category = "Elevator")
	UStaticMeshComponent* Platform = nullptr;

	UPROPERTY(VisibleAnywhere, BlueprintReadOnly, Category = "Elevator")
	UStaticMeshComponent* Door = nullptr;

	UPROPERTY(EditAnywhere, Category = "Elevator")
	float FloorHeight = 300;

	virtual void BeginPlay() override;
	virtual void Tick(float DeltaSeconds) override;

private:
	float Height = 0;
	float Openness = 0;
};
