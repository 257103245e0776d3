#pragma once

#include "UObject/Object.h"

class ULevel : public UObject
{
public:
	STANDIN_CLASS(ULevel, UObject, )
};
