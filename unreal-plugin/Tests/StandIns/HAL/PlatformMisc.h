#pragma once

#include "CoreMinimal.h"

struct FPlatformMisc
{
	static int32 NumberOfCores() { return 4; }
};
