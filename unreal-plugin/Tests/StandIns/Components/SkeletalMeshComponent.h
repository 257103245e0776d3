#pragma once

#include "Components/SceneComponent.h"

class UAnimInstance;

class USkeletalMeshComponent : public USceneComponent
{
public:
	STANDIN_CLASS(USkeletalMeshComponent, USceneComponent, )
	UAnimInstance* GetAnimInstance() const { return StandInAnimation; }

	UAnimInstance* StandInAnimation = nullptr;
};
