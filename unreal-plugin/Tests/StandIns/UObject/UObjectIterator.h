#pragma once

#include "UObject/Object.h"

template <class T>
class TObjectIterator
{
	size_t At = 0;

public:
	explicit TObjectIterator(EObjectFlags) {}
	explicit operator bool()
	{
		while (At < StandIn::Objects().size() && !IsValid(operator->()))
		{
			++At;
		}
		return At < StandIn::Objects().size();
	}
	void operator++() { ++At; }
	T* operator->() const { return Cast<T>(StandIn::Objects()[At].get()); }
};
