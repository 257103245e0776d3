#pragma once

#include "Animation/AnimNotifies/AnimNotify.h"
#include "CoreMinimal.h"
#include "GameFramework/Character.h"
#include "ComboSample.generated.h"

class UAnimMontage;
class UComboChart;

/** Click to attack. The chart chooses the montages, and their notifies drive the chart. */
UCLASS()
class AComboSample : public ACharacter
{
	GENERATED_BODY()

public:
	AComboSample();

	UPROPERTY(VisibleAnywhere, BlueprintReadOnly, Category = "Combo")
	UComboChart* Combo = nullptr;

	/** For jab, hook and finisher, each with the Montage Notifies Impact and Recovered. A timer stands in for none. */
	UPROPERTY(EditAnywhere, Category = "Combo")
	TMap<FName, UAnimMontage*> Swings;

	UPROPERTY(VisibleAnywhere, BlueprintReadOnly, Category = "Combo")
	int32 DamageDealt = 0;

	virtual void BeginPlay() override;
	virtual void Tick(float DeltaSeconds) override;

private:
	/** The chart calls this by its name. */
	UFUNCTION()
	void Play(FName Clip);

	UFUNCTION()
	void Strike(int32 Amount);

	UFUNCTION()
	void HearNotify(FName NotifyName, const FBranchingPointNotifyPayload& Payload);

	/** Of a swing without a montage. */
	float SecondsLeft = 0;
};
