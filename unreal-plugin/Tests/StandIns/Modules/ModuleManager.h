#pragma once

#include "CoreMinimal.h"

class IModuleInterface
{
public:
	virtual ~IModuleInterface() {}
	virtual void StartupModule() {}
	virtual void ShutdownModule() {}
};

class FDefaultModuleImpl : public IModuleInterface
{
};

struct FModuleManager
{
	template <class Module>
	static Module& LoadModuleChecked(FName)
	{
		static Module Loaded;
		return Loaded;
	}
	template <class Module>
	static Module* GetModulePtr(FName Name)
	{
		return &LoadModuleChecked<Module>(Name);
	}
};

#define IMPLEMENT_MODULE(Class, Name)                                                                                  \
	IModuleInterface& StandInModule##Name()                                                                            \
	{                                                                                                                  \
		return FModuleManager::LoadModuleChecked<Class>(#Name);                                                        \
	}
