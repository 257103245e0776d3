#pragma once

#include "UObject/UnrealType.h"

using FTextProperty = TStandInProperty<8>;
