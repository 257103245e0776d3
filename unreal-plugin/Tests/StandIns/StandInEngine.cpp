// Objects, actors and the frame.
#include "Components/SkeletalMeshComponent.h"
#include "Engine/Level.h"
#include "Engine/World.h"
#include "GameFramework/Character.h"
#include "GameFramework/PlayerController.h"
#include "UObject/AssetRegistryTagsContext.h"
#include "UObject/ObjectKey.h"
#include "UObject/Package.h"
#include "UObject/SoftObjectPath.h"
#include "UObject/UObjectIterator.h"
#include "UObject/UnrealType.h"

#include <list>

namespace StandIn
{
static UObject* NextOuter;
static UClass* NextClass;
static FName NextName;
static TArray<FTickFunction*> TickFunctions;
/** Unlike an address, a serial number is never used again. */
static std::map<const UObject*, uint64> Serials;
static std::map<uint64, UObject*> BySerial;

std::vector<std::unique_ptr<UObject>>& Objects()
{
	static std::vector<std::unique_ptr<UObject>> All;
	return All;
}

void Prepare(UObject* Outer, UClass* Class, FName Name)
{
	NextOuter = Outer;
	NextClass = Class;
	NextName = Name.IsNone() ? FName(*Class->GetFName().ToString(), static_cast<int32>(Objects().size()) + 1) : Name;
}

UClass* NewClass(const char* Name, UClass* Super)
{
	static std::list<UClass> Classes;
	Classes.emplace_back();
	Classes.back().StandInName = Name + 1;
	Classes.back().StandInSuper = Super;
	return &Classes.back();
}

void CollectEverything()
{
	for (const auto& Each : Objects())
	{
		Each->BeginDestroy();
	}
	Serials.clear();
	BySerial.clear();
	Objects().clear();
}

template <class Action>
static void ForEachComponent(const AActor* Actor, Action Do)
{
	for (TObjectIterator<UActorComponent> Each(RF_NoFlags); Each; ++Each)
	{
		if (Each->GetOwner() == Actor)
		{
			Do(*Each.operator->());
		}
	}
}
} // namespace StandIn

UObject::UObject() : OuterPrivate(StandIn::NextOuter), ClassPrivate(StandIn::NextClass), NamePrivate(StandIn::NextName)
{
	static uint64 LastSerial = 0;
	StandIn::Objects().emplace_back(this);
	StandIn::Serials[this] = ++LastSerial;
	StandIn::BySerial[LastSerial] = this;
}

UClass* UObject::StaticClass()
{
	static UClass* Made = StandIn::NewClass("UObject", nullptr);
	return Made;
}

bool UObject::IsA(const UClass* Wanted) const
{
	const UStruct* Each = ClassPrivate;
	while (Each != nullptr && Each != Wanted)
	{
		Each = Each->StandInSuper;
	}
	return Each != nullptr;
}

UFunction* UObject::FindFunction(FName Name) const
{
	const auto Found = ClassPrivate->StandInFunctions.find(Name.StandInNumber);
	return Found != ClassPrivate->StandInFunctions.end() ? &Found->second : nullptr;
}

void UObject::ProcessEvent(UFunction* Function, void* Parameters)
{
	Function->StandInCall(this, Parameters);
}

#if STANDIN_ENGINE_MAJOR >= 5
void UObject::GetAssetRegistryTags(FAssetRegistryTagsContext) const {}
#endif

FProperty* UStruct::FindPropertyByName(FName Name) const
{
	for (const auto& Each : StandInProperties)
	{
		if (Each->StandInName == Name)
		{
			return Each.get();
		}
	}
	return nullptr;
}

UPackage* GetTransientPackage()
{
	UPackage* Found = FindObject<UPackage>(nullptr, TEXT("Transient"));
	return Found != nullptr ? Found : NewObject<UPackage>(nullptr, "Transient");
}

FObjectKey::FObjectKey(const UObject* Object) : StandInNumber(Object != nullptr ? StandIn::Serials.at(Object) : 0) {}

UObject* FObjectKey::ResolveObjectPtr() const
{
	const auto Found = StandIn::BySerial.find(StandInNumber);
	return Found != StandIn::BySerial.end() && IsValid(Found->second) ? Found->second : nullptr;
}

UObject* FSoftObjectPath::ResolveObject() const
{
	for (const auto& Each : StandIn::Objects())
	{
		if (IsValid(Each.get()) && Each->GetPathName() == Path)
		{
			return Each.get();
		}
	}
	return nullptr;
}

void FTickFunction::RegisterTickFunction(ULevel* Level)
{
	check(bCanEverTick && StandInLevel == nullptr);
	StandInLevel = Level;
	StandIn::TickFunctions.Add(this);
}

void FTickFunction::UnRegisterTickFunction()
{
	StandInLevel = nullptr;
	StandIn::TickFunctions.RemoveAll([this](FTickFunction* Each) { return Each == this; });
}

UWorld::UWorld()
	: PersistentLevel(NewObject<ULevel>(this, "PersistentLevel")), StandInPlayer(NewObject<APlayerController>(this))
{
}

void UWorld::StandInTick(float DeltaTime)
{
	for (const ETickingGroup Group : {TG_PrePhysics, TG_PostPhysics})
	{
		for (const bool bIsEarly : {true, false})
		{
			for (int32 Index = 0; Index < StandIn::TickFunctions.Num(); ++Index)
			{
				FTickFunction& Each = *StandIn::TickFunctions[Index];
				if (Each.StandInLevel == PersistentLevel && Each.TickGroup == Group && Each.bHighPriority == bIsEarly &&
					(!IsPaused() || Each.bTickEvenWhenPaused))
				{
					Each.ExecuteTick(DeltaTime, IsPaused() ? LEVELTICK_PauseTick : LEVELTICK_All,
									 ENamedThreads::GameThread, FGraphEventRef());
				}
			}
			for (TObjectIterator<AActor> Actor(RF_NoFlags); Actor && !bIsEarly && !IsPaused(); ++Actor)
			{
				if (Actor->GetWorld() == this && Actor->PrimaryActorTick.bCanEverTick &&
					Actor->PrimaryActorTick.TickGroup == Group)
				{
					Actor->Tick(DeltaTime * Actor->CustomTimeDilation);
				}
			}
		}
	}
	StandInPlayer->StandInPressed = EKeys::Invalid;
}

AActor* UActorComponent::GetOwner() const
{
	return Cast<AActor>(GetOuter());
}

void AActor::RegisterAllComponents()
{
	StandIn::ForEachComponent(this, [](UActorComponent& Each) { Each.RegisterComponent(); });
}

void AActor::BeginPlay()
{
	StandIn::ForEachComponent(this, [](UActorComponent& Each) { Each.BeginPlay(); });
}

void AActor::Destroy()
{
	StandIn::ForEachComponent(this,
							  [](UActorComponent& Each)
							  {
								  Each.EndPlay(EEndPlayReason::Destroyed);
								  Each.OnComponentDestroyed(true);
								  Each.bStandInIsGarbage = true;
							  });
	bStandInIsGarbage = true;
}

ACharacter::ACharacter() : Mesh(CreateDefaultSubobject<USkeletalMeshComponent>("Mesh")) {}
