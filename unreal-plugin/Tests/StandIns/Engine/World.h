#pragma once

#include "Subsystems/WorldSubsystem.h"

class APlayerController;
class ULevel;

namespace EWorldType
{
enum Type
{
	Game,
	Editor,
	PIE
};
} // namespace EWorldType

class UWorld : public UObject
{
public:
	STANDIN_CLASS(UWorld, UObject, )
	UWorld();

	UWorld* GetWorld() const override { return const_cast<UWorld*>(this); }
	bool IsGameWorld() const { return WorldType != EWorldType::Editor; }
	bool IsPaused() const { return bStandInIsPaused; }
	APlayerController* GetFirstPlayerController() const { return StandInPlayer; }
	static FString RemovePIEPrefix(const FString& Source) { return Source; }
	template <class T>
	T* GetSubsystem()
	{
		StandInSubsystem = StandInSubsystem != nullptr ? StandInSubsystem : NewObject<T>(this);
		return Cast<T>(StandInSubsystem);
	}

	/** A frame: the tick groups in order, each with its functions of high priority first. */
	void StandInTick(float DeltaTime);

	EWorldType::Type WorldType = EWorldType::Game;
	ULevel* PersistentLevel;
	APlayerController* StandInPlayer;
	UWorldSubsystem* StandInSubsystem = nullptr;
	bool bStandInIsPaused = false;
};
