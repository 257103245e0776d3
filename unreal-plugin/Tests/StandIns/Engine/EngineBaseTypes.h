#pragma once

#include "CoreMinimal.h"

class FGraphEventRef
{
};
class ULevel;

enum ELevelTick
{
	LEVELTICK_ViewportsOnly,
	LEVELTICK_All,
	LEVELTICK_PauseTick
};

enum ETickingGroup
{
	TG_PrePhysics,
	TG_PostPhysics
};

namespace ENamedThreads
{
enum Type
{
	GameThread
};
} // namespace ENamedThreads

struct FTickFunction
{
	ETickingGroup TickGroup = TG_PrePhysics;
	ETickingGroup EndTickGroup = TG_PrePhysics;
	bool bCanEverTick = false;
	bool bHighPriority = false;
	bool bTickEvenWhenPaused = false;

	virtual ~FTickFunction() { UnRegisterTickFunction(); }
	void RegisterTickFunction(ULevel* Level);
	void UnRegisterTickFunction();
	bool IsTickFunctionRegistered() const { return StandInLevel != nullptr; }
	void SetTickFunctionEnable(bool) {}
	virtual void ExecuteTick(float, ELevelTick, ENamedThreads::Type, const FGraphEventRef&) {}
	virtual FString DiagnosticMessage() { return FString(); }

	ULevel* StandInLevel = nullptr;
};
