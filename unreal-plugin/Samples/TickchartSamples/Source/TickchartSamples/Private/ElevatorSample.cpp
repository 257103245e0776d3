#include "ElevatorSample.h"

#include "Components/SceneComponent.h"
#include "Components/StaticMeshComponent.h"
#include "ElevatorChart.h"
#include "Engine/StaticMesh.h"
#include "Engine/World.h"
#include "GameFramework/PlayerController.h"
#include "InputCoreTypes.h"
#include "TickchartSamples.h"
#include "UObject/ConstructorHelpers.h"

AElevatorSample::AElevatorSample()
{
	PrimaryActorTick.bCanEverTick = true;
	static ConstructorHelpers::FObjectFinder<UStaticMesh> Cube(TEXT("/Engine/BasicShapes/Cube.Cube"));
	SetRootComponent(CreateDefaultSubobject<USceneComponent>(TEXT("Shaft")));
	Platform = CreateDefaultSubobject<UStaticMeshComponent>(TEXT("Platform"));
	Platform->SetupAttachment(GetRootComponent());
	Platform->SetStaticMesh(Cube.Object);
	Platform->SetRelativeScale3D(FVector(2.0f, 2.0f, 0.1f));
	Door = CreateDefaultSubobject<UStaticMeshComponent>(TEXT("Door"));
	Door->SetupAttachment(GetRootComponent());
	Door->SetStaticMesh(Cube.Object);
	Door->SetRelativeScale3D(FVector(0.1f, 2.0f, 2.0f));
	Controls = CreateDefaultSubobject<UElevatorChart>(TEXT("Controls"));
}

void AElevatorSample::BeginPlay()
{
	UseSampleChart(Controls, TEXT("elevator.sctx"));
	Super::BeginPlay();
}

void AElevatorSample::Tick(float DeltaSeconds)
{
	Super::Tick(DeltaSeconds);
	const APlayerController* Player = GetWorld()->GetFirstPlayerController();
	const FKey Buttons[] = {EKeys::One, EKeys::Two, EKeys::Three, EKeys::Four};
	for (int32 Floor = 0; Player != nullptr && Floor < 4; ++Floor)
	{
		if (Player->WasInputKeyJustPressed(Buttons[Floor]))
		{
			Controls->SendCall(Floor);
		}
	}

	// The chart takes a second for a floor, and half a second for the doors.
	const int32 Way = Controls->IsInState(EElevatorChartState::Moving) ? Controls->GetDirection() : 0;
	Height = FMath::FInterpConstantTo(Height, static_cast<float>(Controls->GetFloor() + Way), DeltaSeconds, 1.0f);
	Openness = FMath::FInterpConstantTo(Openness, Controls->GetDoorsOpen() ? 1.0f : 0.0f, DeltaSeconds, 2.0f);
	Platform->SetRelativeLocation(FVector(0.0f, 0.0f, Height * FloorHeight));
	Door->SetRelativeLocation(FVector(100.0f, 200.0f * Openness, Height * FloorHeight + 100.0f));
}
