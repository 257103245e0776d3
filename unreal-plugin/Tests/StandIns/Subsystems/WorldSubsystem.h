#pragma once

#include "UObject/Object.h"

class UWorldSubsystem : public UObject
{
public:
	STANDIN_CLASS(UWorldSubsystem, UObject, )
	virtual void Deinitialize() {}
};
