#pragma once

#include "Engine/EngineBaseTypes.h"
#include "UObject/Class.h"

class AActor;

namespace EEndPlayReason
{
enum Type
{
	Destroyed
};
} // namespace EEndPlayReason

class UActorComponent : public UObject
{
public:
	STANDIN_CLASS(UActorComponent, UObject, )

	AActor* GetOwner() const;
	bool IsRegistered() const { return bRegistered; }
	bool IsActive() const { return bIsActive; }
	void SetActive(bool bNewActive) { bIsActive = bNewActive; }
	void RegisterComponent()
	{
		bRegistered = true;
		bIsActive = bAutoActivate;
	}
	virtual void BeginPlay() {}
	virtual void EndPlay(const EEndPlayReason::Type) {}
	virtual void OnComponentDestroyed(bool) { bRegistered = false; }

	FTickFunction PrimaryComponentTick;
	bool bAutoActivate = false;

private:
	bool bRegistered = false;
	bool bIsActive = false;
};
