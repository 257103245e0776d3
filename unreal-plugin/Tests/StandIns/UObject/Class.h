#pragma once

#include "UObject/Object.h"

class UStruct
{
public:
	FProperty* FindPropertyByName(FName Name) const;

	UStruct* StandInSuper = nullptr;
	std::vector<std::shared_ptr<FProperty>> StandInProperties;
};

class UScriptStruct : public UStruct
{
};

template <class T>
struct TBaseStructure
{
	static UScriptStruct* Get()
	{
		static UScriptStruct Described;
		return &Described;
	}
};

class UFunction : public UStruct
{
public:
	std::shared_ptr<void> (*StandInNewFrame)();
	std::function<void(UObject*, void*)> StandInCall;
};

class UClass : public UStruct
{
public:
	FName GetFName() const { return StandInName; }

	FName StandInName;
	std::map<uint32, UFunction> StandInFunctions;
};
