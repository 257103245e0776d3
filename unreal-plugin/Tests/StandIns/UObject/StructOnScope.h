#pragma once

#include "UObject/Class.h"

class FStructOnScope
{
	std::shared_ptr<void> Memory;

public:
	FStructOnScope(const UFunction* Function) : Memory(Function->StandInNewFrame()) {}
	uint8* GetStructMemory() { return static_cast<uint8*>(Memory.get()); }
};
