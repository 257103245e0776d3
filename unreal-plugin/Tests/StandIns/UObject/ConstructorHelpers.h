#pragma once

#include "UObject/Object.h"

struct ConstructorHelpers
{
	template <class T>
	struct FObjectFinder
	{
		FObjectFinder(const TCHAR*) {}
		T* Object = nullptr;
	};
};
