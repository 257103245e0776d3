#pragma once

#include "Components/ActorComponent.h"

class USceneComponent : public UActorComponent
{
public:
	STANDIN_CLASS(USceneComponent, UActorComponent, )

	void SetupAttachment(USceneComponent*) {}
	void SetRelativeScale3D(FVector) {}
	void SetRelativeLocation(FVector Location) { StandInLocation = Location; }

	FVector StandInLocation = FVector::ZeroVector;
};
