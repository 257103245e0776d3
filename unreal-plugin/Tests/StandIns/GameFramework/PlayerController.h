#pragma once

#include "GameFramework/Actor.h"
#include "InputCoreTypes.h"

class APlayerController : public AActor
{
public:
	STANDIN_CLASS(APlayerController, AActor, )
	bool WasInputKeyJustPressed(FKey Key) const { return Key == StandInPressed; }

	FKey StandInPressed = EKeys::Invalid;
};
