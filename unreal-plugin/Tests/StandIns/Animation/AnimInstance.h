#pragma once

#include "Animation/AnimNotifies/AnimNotify.h"

class UAnimInstance
{
public:
	TStandInDynamicMulticast<FName, const FBranchingPointNotifyPayload&> OnPlayMontageNotifyBegin;
};
