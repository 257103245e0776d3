#pragma once

#include "Components/ActorComponent.h"

class USceneComponent;

class AActor : public UObject
{
public:
	STANDIN_CLASS(AActor, UObject, )

	bool SetRootComponent(USceneComponent* Root) { return (RootComponent = Root) != nullptr; }
	USceneComponent* GetRootComponent() const { return RootComponent; }
	void RegisterAllComponents();
	void DispatchBeginPlay() { BeginPlay(); }
	virtual void Tick(float) {}
	void Destroy();

	FTickFunction PrimaryActorTick;
	float CustomTimeDilation = 1;

protected:
	virtual void BeginPlay();

	USceneComponent* RootComponent = nullptr;
};
