#pragma once

#include "UObject/UnrealType.h"

class FEnumProperty : public TStandInProperty<9>
{
public:
	FNumericProperty* GetUnderlyingProperty() const { return StandInUnderlying.get(); }

	std::unique_ptr<FNumericProperty> StandInUnderlying;
};
