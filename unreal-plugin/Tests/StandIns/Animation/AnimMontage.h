#pragma once

#include "UObject/Object.h"

class UAnimMontage : public UObject
{
public:
	STANDIN_CLASS(UAnimMontage, UObject, )
};
