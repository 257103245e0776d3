#pragma once

#include "GameFramework/Actor.h"

class UAnimMontage;
class USkeletalMeshComponent;

class ACharacter : public AActor
{
public:
	STANDIN_CLASS(ACharacter, AActor, )
	ACharacter();

	USkeletalMeshComponent* GetMesh() const { return Mesh; }
	float PlayAnimMontage(UAnimMontage* Montage) { return Montage != nullptr ? 1.0f : 0.0f; }

private:
	USkeletalMeshComponent* Mesh;
};
