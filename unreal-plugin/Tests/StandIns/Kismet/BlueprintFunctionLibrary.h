#pragma once

#include "UObject/Object.h"

class UBlueprintFunctionLibrary : public UObject
{
public:
	STANDIN_CLASS(UBlueprintFunctionLibrary, UObject, )
};
