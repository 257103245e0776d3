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

enum EFunctionFlags
{
	FUNC_UbergraphFunction = 0x8000
};

class UFunction : public UStruct
{
public:
	bool HasAnyFunctionFlags(EFunctionFlags Flags) const { return (FunctionFlags & Flags) != 0; }
	UObject* GetOutermost() const
	{
		return StandInPackage != nullptr ? StandInPackage : reinterpret_cast<UObject*>(GetTransientPackage());
	}

	uint32 FunctionFlags = 0;
	UObject* StandInPackage = nullptr;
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
