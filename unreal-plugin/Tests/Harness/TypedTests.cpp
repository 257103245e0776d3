// The classes of `tickchart gen unreal`, and the samples, which use them.
#include "Harness.h"

#include "Animation/AnimInstance.h"
#include "Animation/AnimMontage.h"
#include "AwkwardChart.h"
#include "ComboChart.h"
#include "ComboSample.h"
#include "Components/SkeletalMeshComponent.h"
#include "Components/StaticMeshComponent.h"
#include "ElevatorChart.h"
#include "ElevatorSample.h"
#include "EmptyChart.h"
#include "GameFramework/PlayerController.h"
#include "RollingBallSample.h"
#include "TestActors.h"
#include "TurretChart.h"

#include <algorithm>

using namespace Harness;

TEST(ATypedComponentHasTheChartsNames)
{
	UTurretChart* Chart = Spawn<ATestActor, UTurretChart>(World, Load(TEXT("" CHARTS "turret.sctx")));
	FWords Heard;
	Chart->OnEntered.StandInAdd([&](ETurretChartState State)
								{ Heard.push_back(State == ETurretChartState::AliveFiring ? "firing" : "other"); });
	Chart->OnFired.StandInAdd([&](UObject* At, const FString& Sound)
							  { Heard.push_back(At == &World ? Text(*Sound) : "missed"); });
	Chart->OnHealthChanged.StandInAdd([&](int32 Health) { Heard.push_back(std::to_string(Health)); });
	Chart->StartChart();
	Heard.clear();
	Chart->SetPowered(true);
	Chart->SetTarget(&World);
	Chart->SetCallsign(TEXT("bang"));
	Chart->SetGrid(1, 2, 9);
	Chart->SendHit(25, FVector(1, 2, 3));
	World.StandInTick(0);
	std::sort(Heard.begin(), Heard.end());
	check(Heard == FWords({"75", "bang", "firing"}) && Chart->GetGrid(1, 2) == 9 &&
		  Chart->GetMood() == ETurretChartMood::Angry);
	check(Chart->ForceToState(ETurretChartState::Wreck) && Chart->IsInState(ETurretChartState::Wreck));
}

TEST(NamesThatCollideStayApart)
{
	UTickchartAsset* Asset = Load(TEXT("crates/tickchart-codegen/tests/charts/awkward.sctx"));
	check(Asset->Warnings.Contains(TEXT("`MAXHEALTH` is `")));
	UAwkwardChart* Chart = Spawn<ATestActor, UAwkwardChart>(World, Asset);
	int32 Entered = 0;
	Chart->OnCall.StandInAdd([](FName, const TArray<FTickchartValue>&) {});
	Chart->OnEntered_.StandInAdd([&](int32 Number, const FString&) { Entered = Number; });
	Chart->StartChart();
	Chart->SetSwitch(1);
	Chart->SetMaxHealth(2);
	Chart->SetMaxHealth2(3);
	Chart->SetMaxhealth3(4);
	Chart->SendDelete(12, 0, EAwkwardChartState2::None2);
	World.StandInTick(0);
	check(Chart->GetSum2() == 4321 && Chart->GetInt("maxHealth_2") == 4 && Entered == 42 &&
		  Chart->IsInState(EAwkwardChartState::Max_));
}

TEST(AClassThatDoesNotFitSaysSo)
{
	UTickchartAsset* Elevator = Load(TEXT("examples/elevator.sctx"));
	UTurretChart* Wrong = Spawn<AActor, UTurretChart>(World, Elevator);
	Spawn<AActor, UTurretChart>(World, Elevator);
	check(TakeLogged(TEXT("TurretChart: ")) && Wrong->GetHealth() == 0 && Wrong->GetNativeInstance().id == 0);
	UTickchartAsset* Empty = Compile(TEXT("scchart Empty { initial state Only }"));
	Spawn<AActor, UEmptyChart>(World, Empty);
	check(Empty->ReloadText(TEXT("test.sctx"), TEXT("scchart Empty { initial state Other }")));
	check(TakeLogged(TEXT("`state Only` is gone")));
}

template <class ActorType>
static ActorType* Play(
	UWorld& World, const std::function<void(ActorType&)>& Prepare = [](ActorType&) {})
{
	ActorType* Actor = NewObject<ActorType>(&World);
	Actor->RegisterAllComponents();
	Prepare(*Actor);
	Actor->DispatchBeginPlay();
	World.StandInTick(0);
	return Actor;
}

static void Wait(UWorld& World, float Seconds)
{
	for (int32 Frame = 0; Frame < static_cast<int32>(Seconds * 64); ++Frame)
	{
		World.StandInTick(1.0f / 64);
	}
}

TEST(TheElevatorComesWhenCalled)
{
	AElevatorSample* Elevator = Play<AElevatorSample>(World);
	World.StandInPlayer->StandInPressed = EKeys::Three;
	Wait(World, 3);
	check(Elevator->Controls->GetFloor() == 2 && Elevator->Platform->StandInLocation.Z == 600 &&
		  Elevator->Door->StandInLocation.Y == 200);
}

TEST(TheBallHoldsItsSpeedOnASlope)
{
	UStaticMeshComponent& Ball = *Play<ARollingBallSample>(World)->Ball;
	for (int32 Frame = 0; Frame < 64 * 15; ++Frame)
	{
		World.StandInTick(1.0f / 64);
		Ball.StandInVelocity.X += (Ball.StandInForce.X - 200) / 64;
	}
	check(Ball.StandInVelocity.X > 495 && Ball.StandInVelocity.X < 505);
}

TEST(TheComboFollowsItsNotifies)
{
	UAnimInstance Animation;
	AComboSample* Fighter = Play<AComboSample>(World,
											   [&](AComboSample& Actor)
											   {
												   Actor.GetMesh()->StandInAnimation = &Animation;
												   Actor.Swings.Add("jab", NewObject<UAnimMontage>(&World));
											   });
	World.StandInPlayer->StandInPressed = EKeys::LeftMouseButton;
	Wait(World, 1);
	check(Fighter->Combo->IsInState(EComboChartState::JabWindingUp));
	World.StandInPlayer->StandInPressed = EKeys::LeftMouseButton;
	Animation.OnPlayMontageNotifyBegin.Broadcast("Impact", {});
	Animation.OnPlayMontageNotifyBegin.Broadcast("Recovered", {});
	Wait(World, 1);
	check(Fighter->DamageDealt == 25 && Fighter->Combo->IsInState(EComboChartState::Ready));
}
