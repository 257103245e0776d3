#include "RollingBallSample.h"

#include "Components/StaticMeshComponent.h"
#include "Engine/StaticMesh.h"
#include "RollingBallChart.h"
#include "TickchartSamples.h"
#include "UObject/ConstructorHelpers.h"

ARollingBallSample::ARollingBallSample()
{
	PrimaryActorTick.bCanEverTick = true;
	static ConstructorHelpers::FObjectFinder<UStaticMesh> Sphere(TEXT("/Engine/BasicShapes/Sphere.Sphere"));
	Ball = CreateDefaultSubobject<UStaticMeshComponent>(TEXT("Ball"));
	Ball->SetStaticMesh(Sphere.Object);
	SetRootComponent(Ball);
	// A controller should answer in the frame in which it measures, so the ball ticks the chart itself.
	Governor = CreateDefaultSubobject<URollingBallChart>(TEXT("Governor"));
	Governor->TickPhase = ETickchartPhase::Manual;
}

void ARollingBallSample::BeginPlay()
{
	UseSampleChart(Governor, TEXT("rolling_ball.sctx"));
	Ball->SetSimulatePhysics(true);
	Super::BeginPlay();
}

void ARollingBallSample::Tick(float DeltaSeconds)
{
	Super::Tick(DeltaSeconds);
	constexpr float UnitsPerMetre = 100;
	Governor->SetSpeed(static_cast<float>(Ball->GetPhysicsLinearVelocity().X) / UnitsPerMetre);
	Governor->TickChart(DeltaSeconds);
	// At the chart's gains, this is the push on a ball of 1 kg.
	const bool bIgnoresMass = true;
	Ball->AddForce(FVector(Governor->GetPush() * UnitsPerMetre, 0.0f, 0.0f), NAME_None, bIgnoresMass);
}
