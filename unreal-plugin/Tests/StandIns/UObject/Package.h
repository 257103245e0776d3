#pragma once

#include "UObject/Object.h"

class UPackage : public UObject
{
public:
	STANDIN_CLASS(UPackage, UObject, )
};
