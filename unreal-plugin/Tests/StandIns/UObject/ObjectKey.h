#pragma once

#include "UObject/Object.h"

struct FObjectKey
{
	FObjectKey(const UObject* Object = nullptr);
	UObject* ResolveObjectPtr() const;

	uint64 StandInNumber;
};
