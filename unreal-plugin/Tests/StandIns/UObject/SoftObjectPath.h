#pragma once

#include "UObject/Object.h"

class FSoftObjectPath
{
	FString Path;

public:
	FSoftObjectPath(const FString& InPath) : Path(InPath) {}
	UObject* ResolveObject() const;
};
