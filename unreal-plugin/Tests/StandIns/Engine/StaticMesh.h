#pragma once

#include "UObject/Object.h"

class UStaticMesh : public UObject
{
public:
	STANDIN_CLASS(UStaticMesh, UObject, )
};
