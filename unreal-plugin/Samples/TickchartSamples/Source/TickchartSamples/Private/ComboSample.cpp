#include "ComboSample.h"

#include "Animation/AnimInstance.h"
#include "ComboChart.h"
#include "Components/SkeletalMeshComponent.h"
#include "Engine/World.h"
#include "GameFramework/PlayerController.h"
#include "InputCoreTypes.h"
#include "TickchartApi.h"
#include "TickchartSamples.h"

AComboSample::AComboSample()
{
	PrimaryActorTick.bCanEverTick = true;
	Combo = CreateDefaultSubobject<UComboChart>(TEXT("Combo"));
}

void AComboSample::BeginPlay()
{
	UseSampleChart(Combo, TEXT("combo.sctx"));
	Combo->OnStrike.AddDynamic(this, &AComboSample::Strike);
	if (UAnimInstance* Animation = GetMesh()->GetAnimInstance())
	{
		Animation->OnPlayMontageNotifyBegin.AddDynamic(this, &AComboSample::HearNotify);
	}
	Super::BeginPlay();
}

void AComboSample::Tick(float DeltaSeconds)
{
	Super::Tick(DeltaSeconds);
	const APlayerController* Player = GetWorld()->GetFirstPlayerController();
	if (Player != nullptr && Player->WasInputKeyJustPressed(EKeys::LeftMouseButton))
	{
		Combo->SendAttack();
	}
	if (SecondsLeft > 0 && SecondsLeft <= DeltaSeconds)
	{
		Combo->SendCue(EComboChartCue::Impact);
		Combo->SendCue(EComboChartCue::Recovered);
	}
	SecondsLeft = FMath::Max(SecondsLeft - DeltaSeconds, 0.0f);
}

void AComboSample::Play(FName Clip)
{
	const bool bPlays = PlayAnimMontage(Swings.FindRef(Clip)) > 0;
	SecondsLeft = bPlays || Clip == FName(TEXT("ready")) ? 0.0f : 0.5f;
}

void AComboSample::Strike(int32 Amount)
{
	DamageDealt += Amount;
	UE_LOG(LogTickchart, Display, TEXT("A strike of %d"), Amount);
}

void AComboSample::HearNotify(FName NotifyName, const FBranchingPointNotifyPayload&)
{
	if (NotifyName == FName(TEXT("Impact")))
	{
		Combo->SendCue(EComboChartCue::Impact);
	}
	else if (NotifyName == FName(TEXT("Recovered")))
	{
		Combo->SendCue(EComboChartCue::Recovered);
	}
}
