#pragma once

#include "CoreMinimal.h"

struct FBranchingPointNotifyPayload
{
};
