#include "TickchartApi.h"

#include "HAL/PlatformProcess.h"
#include "Interfaces/IPluginManager.h"
#include "Misc/Paths.h"
#include "Modules/ModuleManager.h"

#include <string>

DEFINE_LOG_CATEGORY(LogTickchart);

namespace TickchartLibrary
{
static std::string Problem = "Tickchart's module has not started";
static FString DebuggerAddress;

template <class... ArgumentTypes>
static void Disable(tickchart_status (*&Function)(ArgumentTypes...))
{
	Function = [](ArgumentTypes...) -> tickchart_status { return TICKCHART_UNSUPPORTED; };
}

static void Disable(uint32_t (*&Function)())
{
	Function = []() -> uint32_t { return 0; };
}

static void Disable(const char* (*&Function)())
{
	Function = []() -> const char* { return Problem.c_str(); };
}

static FTickchartApi Disabled()
{
	FTickchartApi Api;
#define TICKCHART_DISABLE(Name) Disable(Api.Name);
	TICKCHART_FUNCTIONS(TICKCHART_DISABLE)
#undef TICKCHART_DISABLE
	return Api;
}

static FTickchartApi Functions = Disabled();

#if TICKCHART_IS_LINKED
static FString Load(FTickchartApi& Api)
{
#define TICKCHART_LINK(Name) Api.Name = &::tickchart_##Name;
	TICKCHART_FUNCTIONS(TICKCHART_LINK)
#undef TICKCHART_LINK
	return FString();
}
#else
static FString LibraryPath()
{
#if PLATFORM_WINDOWS
	const TCHAR* File = TEXT("Win64/tickchart.dll");
#elif PLATFORM_MAC
	const TCHAR* File = TEXT("Mac/libtickchart.dylib");
#else
	const TCHAR* File = TEXT("Linux/libtickchart.so");
#endif
	const TSharedPtr<IPlugin> Plugin = IPluginManager::Get().FindPlugin(TEXT("Tickchart"));
	const FString Base = Plugin.IsValid() ? Plugin->GetBaseDir() : FString();
	return FPaths::ConvertRelativePathToFull(Base / TEXT("Source/ThirdParty/TickchartLibrary") / File);
}

template <class FunctionType>
static bool Find(void* Library, const char* Name, FunctionType& Function)
{
	Function = reinterpret_cast<FunctionType>(FPlatformProcess::GetDllExport(Library, UTF8_TO_TCHAR(Name)));
	return Function != nullptr;
}

// The library is never unloaded: objects that hold charts can outlive the module.
static FString Load(FTickchartApi& Api)
{
	const FString Path = LibraryPath();
	if (!FPaths::FileExists(Path))
	{
		return Path + TEXT(" is missing");
	}
	void* Library = FPlatformProcess::GetDllHandle(*Path);
	if (Library == nullptr)
	{
		return Path + TEXT(" does not load; it is damaged, or for another system or processor");
	}
	if (!Find(Library, "tickchart_abi_version", Api.abi_version))
	{
		return Path + TEXT(" is not a Tickchart library");
	}
	if (Api.abi_version() < TICKCHART_ABI_VERSION)
	{
		return FString::Printf(TEXT("%s is too old: it has ABI version %d, and the plugin needs %d"), *Path,
							   static_cast<int32>(Api.abi_version()), TICKCHART_ABI_VERSION);
	}
	const char* Lacking = nullptr;
#define TICKCHART_FIND(Name) Lacking = Find(Library, "tickchart_" #Name, Api.Name) ? Lacking : "tickchart_" #Name;
	TICKCHART_FUNCTIONS(TICKCHART_FIND)
#undef TICKCHART_FIND
	return Lacking == nullptr ? FString() : Path + TEXT(" is too old: it lacks ") + UTF8_TO_TCHAR(Lacking);
}
#endif
} // namespace TickchartLibrary

const FTickchartApi& FTickchartApi::Get()
{
	return TickchartLibrary::Functions;
}

FString FTickchartApi::GetProblem()
{
	return FString(UTF8_TO_TCHAR(TickchartLibrary::Problem.c_str()));
}

FString FTickchartApi::StartDebugger()
{
#if !UE_BUILD_SHIPPING
	if (TickchartLibrary::DebuggerAddress.IsEmpty())
	{
		char Address[TICKCHART_DEBUGGER_ADDRESS_CAPACITY] = {};
		if (Get().debugger_start(0, Address, sizeof(Address), nullptr) != TICKCHART_OK)
		{
			UE_LOG(LogTickchart, Warning, TEXT("No live debugger: %s"), UTF8_TO_TCHAR(Get().last_error()));
			return FString();
		}
		TickchartLibrary::DebuggerAddress = UTF8_TO_TCHAR(Address);
		UE_LOG(LogTickchart, Display, TEXT("To watch the charts, run: tickchart studio --attach %s"),
			   *TickchartLibrary::DebuggerAddress);
	}
#endif
	return TickchartLibrary::DebuggerAddress;
}

class FTickchartRuntimeModule : public IModuleInterface
{
public:
	virtual void StartupModule() override
	{
		FTickchartApi Loaded;
		FString Problem = TickchartLibrary::Load(Loaded);
		TickchartLibrary::Functions = Problem.IsEmpty() ? Loaded : TickchartLibrary::Disabled();
		if (!Problem.IsEmpty())
		{
			Problem +=
				TEXT(". Install the whole plugin from one Tickchart release archive for this platform, or build ");
			Problem += TEXT("one with scripts/package, and restart. Until then no chart runs.");
			UE_LOG(LogTickchart, Error, TEXT("%s"), *Problem);
		}
		TickchartLibrary::Problem = TCHAR_TO_UTF8(*Problem);
	}

	virtual void ShutdownModule() override
	{
		FTickchartApi::Get().debugger_stop();
		TickchartLibrary::DebuggerAddress.Reset();
	}
};

IMPLEMENT_MODULE(FTickchartRuntimeModule, TickchartRuntime)
