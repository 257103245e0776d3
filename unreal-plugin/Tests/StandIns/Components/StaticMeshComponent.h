#pragma once

#include "Components/SceneComponent.h"

class UStaticMesh;

class UStaticMeshComponent : public USceneComponent
{
public:
	STANDIN_CLASS(UStaticMeshComponent, USceneComponent, )

	bool SetStaticMesh(UStaticMesh*) { return true; }
	void SetSimulatePhysics(bool) {}
	FVector GetPhysicsLinearVelocity() { return StandInVelocity; }
	void AddForce(FVector Force, FName, bool) { StandInForce = Force; }

	FVector StandInVelocity = FVector::ZeroVector;
	FVector StandInForce = FVector::ZeroVector;
};
