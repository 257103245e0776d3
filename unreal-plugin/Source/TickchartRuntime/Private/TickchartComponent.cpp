#include "TickchartComponent.h"

#include "Engine/World.h"
#include "GameFramework/Actor.h"
#include "TickchartPool.h"
#include "TickchartReflection.h"

// The component's life, and its part in a frame. What the game asks of it is in TickchartComponentAccess.cpp.

UTickchartComponent::UTickchartComponent()
{
	PrimaryComponentTick.bCanEverTick = false;
	bAutoActivate = true;
}

void UTickchartComponent::BeginPlay()
{
	bIsPlaying = true;
	bMayJoin = true;
	Join();
	Super::BeginPlay();
}

void UTickchartComponent::EndPlay(const EEndPlayReason::Type EndPlayReason)
{
	Super::EndPlay(EndPlayReason);
	bIsPlaying = false;
	ReleaseInstance();
}

void UTickchartComponent::OnComponentDestroyed(bool bDestroyingHierarchy)
{
	ReleaseInstance();
	Super::OnComponentDestroyed(bDestroyingHierarchy);
}

void UTickchartComponent::BeginDestroy()
{
	ReleaseInstance();
	Super::BeginDestroy();
}

void UTickchartComponent::SetChart(UTickchartAsset* NewChart)
{
	ReleaseInstance();
	Chart = NewChart;
	bMayJoin = true;
	if (bIsPlaying)
	{
		Join();
	}
}

TSharedPtr<FTickchartPool> UTickchartComponent::Join() const
{
	if (!Pool.IsValid() && bMayJoin && Chart != nullptr && IsRegistered() && GetWorld()->IsGameWorld())
	{
		const_cast<UTickchartComponent*>(this)->CreateInstance();
	}
	return Pool;
}

void UTickchartComponent::CreateInstance()
{
	bMayJoin = false;
	UTickchartSubsystem* Subsystem = GetWorld()->GetSubsystem<UTickchartSubsystem>();
	if (Subsystem == nullptr)
	{
		return;
	}
	const TSharedPtr<FTickchartPool> Found = Subsystem->FindPool(Chart, TickPhase);
	const FTickchartInterface* Typed = GetTypedInterface();
	if (Typed != nullptr)
	{
		TypedNames = Found->Fit(*Typed, GetClass()->GetFName());
	}
	PoolSlot = Typed == nullptr || TypedNames.IsValid() ? Found->Add(this) : static_cast<int32>(INDEX_NONE);
	if (PoolSlot == INDEX_NONE)
	{
		return;
	}
	Pool = Found;
	bInstanceIsPaused = false;
	InstanceScale = 1;
	bFinishWasTold = false;
#if !UE_BUILD_SHIPPING
	const UObject* Named = GetOwner() != nullptr ? static_cast<const UObject*>(GetOwner()) : this;
	Tickchart::Api().set_name(Pool->InstanceAt(PoolSlot), Tickchart::ToUtf8(Named->GetName()).c_str());
#endif
	if (bLiveDebugger)
	{
		FTickchartApi::StartDebugger();
	}
	ApplyInputs();
	if (SavedChart.Bytes.Num() > 0)
	{
		const FTickchartSave Waiting = SavedChart;
		SavedChart = FTickchartSave();
		Subscribe();
		Pool->LoadSave(PoolSlot, Waiting, bSavedChartIsLossy);
	}
}

void UTickchartComponent::ReleaseInstance()
{
	if (Pool.IsValid())
	{
		Pool->Remove(PoolSlot);
	}
	Pool.Reset();
	TypedNames.Reset();
	PoolSlot = INDEX_NONE;
	bMayJoin = false;
}

void UTickchartComponent::ApplyInputs()
{
	for (const FTickchartInput& Input : Inputs)
	{
		if (Input.IsOverridden())
		{
			Pool->Set(PoolSlot, Input.Name, Input.Value, true);
		}
	}
}

void UTickchartComponent::RefreshInputs()
{
	TArray<FTickchartInput> Fresh = Chart != nullptr ? Chart->Inputs : TArray<FTickchartInput>();
	for (const FTickchartInput& Old : Inputs)
	{
		FTickchartInput* Same =
			Fresh.FindByPredicate([&Old](const FTickchartInput& Each) { return Each.Name == Old.Name; });
		if (Same == nullptr)
		{
			Same = Fresh.FindByPredicate([&Old](const FTickchartInput& Each)
										 { return Each.FormerNames.Contains(Old.Name); });
		}
		if (Old.IsOverridden() && Same != nullptr)
		{
			Same->Value = Old.Value;
		}
		else if (Old.IsOverridden())
		{
			const int32 Kept = Fresh.Add(Old);
			Fresh[Kept].Hint = TEXT("The chart lists no such input.");
		}
	}
	Inputs = Fresh;
}

#if WITH_EDITOR
void UTickchartComponent::PostLoad()
{
	Super::PostLoad();
	if (Chart != nullptr)
	{
		Chart->ConditionalPostLoad();
		RefreshInputs();
	}
}

void UTickchartComponent::PostEditChangeProperty(FPropertyChangedEvent& Event)
{
	RefreshInputs();
	Super::PostEditChangeProperty(Event);
}
#endif

void UTickchartComponent::Serialize(FArchive& Ar)
{
	const bool bSavesInstance = Ar.IsSaveGame() && Ar.IsSaving() && Pool.IsValid();
	if (bSavesInstance)
	{
		SavedChart = Save();
	}
	Super::Serialize(Ar);
	if (bSavesInstance || (Ar.IsSaveGame() && Ar.IsLoading() && Pool.IsValid()))
	{
		const FTickchartSave Held = SavedChart;
		SavedChart = FTickchartSave();
		if (!bSavesInstance && Held.Bytes.Num() > 0)
		{
			LoadSave(Held);
		}
	}
}

UObject* UTickchartComponent::GetCallTarget() const
{
	return IsValid(CallTarget) ? CallTarget : GetOwner();
}

void UTickchartComponent::SetPace(bool bIsPaused, float Scale)
{
	const FTickchartApi& Api = Tickchart::Api();
	if (bIsPaused != bInstanceIsPaused &&
		Pool->Check(Api.set_paused(GetNativeInstance(), bIsPaused ? 1 : 0), NAME_None))
	{
		bInstanceIsPaused = bIsPaused;
	}
	if (Scale != InstanceScale && Pool->Check(Api.set_time_scale(GetNativeInstance(), Scale), NAME_None))
	{
		InstanceScale = Scale;
	}
	Subscribe();
	if (!bIsPaused)
	{
		MoveBindings(true);
	}
}

void UTickchartComponent::Subscribe()
{
	tickchart_event_kind Kinds = GetTypedEvents();
	Kinds |= OnStateEntered.IsBound() ? TICKCHART_EVENT_ENTERED : 0;
	Kinds |= OnStateExited.IsBound() ? TICKCHART_EVENT_EXITED : 0;
	Kinds |= OnStateResumed.IsBound() ? TICKCHART_EVENT_RESUMED : 0;
	Kinds |= OnTransition.IsBound() ? TICKCHART_EVENT_TRANSITION : 0;
	Kinds |= OnSignal.IsBound() ? TICKCHART_EVENT_EMITTED : 0;
	Kinds |= OnOutputChanged.IsBound() ? TICKCHART_EVENT_CHANGED : 0;
	Kinds |= StateCallbacks.Num() > 0 ? TICKCHART_EVENT_ENTERED | TICKCHART_EVENT_EXITED : 0;
	Pool->Need(Kinds);
}

void UTickchartComponent::PrepareTick(bool bIsWorldPaused)
{
	const AActor* Actor = GetOwner();
	SetPace(!bIsPlaying || !IsActive() || (bIsWorldPaused && !bTickWhenPaused),
			Actor != nullptr ? Actor->CustomTimeDilation : 1.0f);
}

void UTickchartComponent::PublishTick()
{
	if (Pool.IsValid() && !bInstanceIsPaused)
	{
		MoveBindings(false);
	}
}

void UTickchartComponent::MoveBindings(bool bInward)
{
	for (const FTickchartBinding& Binding : Bindings)
	{
		tickchart_var Id = 0;
		int32 Components = 0;
		const tickchart_var_info* Variable = Pool->FindVariable(Binding.Variable, Id, Components);
		const bool bIsOnlyAnInput = Variable != nullptr && Variable->is_input != 0 && Variable->is_output == 0;
		if (Variable == nullptr || (bInward ? Variable->is_input == 0 : bIsOnlyAnInput))
		{
			continue;
		}
		const FName Property = Binding.Property.IsNone() ? Binding.Variable : Binding.Property;
		FTickchartValue Value;
		if (bInward && Tickchart::ReadProperty(GetCallTarget(), Property, Value))
		{
			Pool->Set(PoolSlot, Binding.Variable, Value);
		}
		else if (bInward || !Tickchart::WriteProperty(GetCallTarget(), Property, GetValue(Binding.Variable)))
		{
			Pool->Report(
				Binding.Variable, TICKCHART_INVALID_ARGUMENT,
				FString::Printf(TEXT("`%s` is bound to `%s`, and the call target has no such property of its type"),
								*Binding.Variable.ToString(), *Property.ToString()));
		}
	}
}

void UTickchartComponent::Hear(const FTickchartEvent& Event)
{
	int32 Typed = INDEX_NONE;
	const TSharedPtr<FTickchartInterfaceNames> Known = TypedNames;
	switch (Event.Kind)
	{
	case TICKCHART_EVENT_ENTERED:
		OnStateEntered.Broadcast(Event.Name);
		StateCallbacks.FindRef(Event.Name).Begin.ExecuteIfBound();
		Typed = Known.IsValid() ? Known->States.IndexOfByKey(Event.Name) : Typed;
		break;
	case TICKCHART_EVENT_EXITED:
		OnStateExited.Broadcast(Event.Name);
		StateCallbacks.FindRef(Event.Name).Exit.ExecuteIfBound();
		Typed = Known.IsValid() ? Known->States.IndexOfByKey(Event.Name) : Typed;
		break;
	case TICKCHART_EVENT_RESUMED:
		OnStateResumed.Broadcast(Event.Name);
		break;
	case TICKCHART_EVENT_EMITTED:
		OnSignal.Broadcast(Event.Name, Event.Values);
		Typed = Known.IsValid() ? Known->Signals.IndexOfByKey(Event.Name) : Typed;
		break;
	case TICKCHART_EVENT_CHANGED:
		OnOutputChanged.Broadcast(Event.Name, Event.Values[0]);
		Typed = Known.IsValid() ? Known->Variables.IndexOfByKey(Event.Whole) : Typed;
		break;
	case TICKCHART_EVENT_TRANSITION:
		OnTransition.Broadcast(Event.Name, Event.Target);
		break;
	case TICKCHART_EVENT_CALL:
		OnCall.Broadcast(Event.Name, Event.Values);
		break;
	case TICKCHART_EVENT_FAULT:
		OnFault.Broadcast(Event.Values[0].String);
		break;
	default:
		break;
	}
	if (Typed != INDEX_NONE && Pool.IsValid())
	{
		HearTyped(Typed, Event);
	}
}

void UTickchartComponent::FinishTick(double DeltaTime)
{
	if (bInstanceIsPaused)
	{
		return;
	}
	if (OnStateUpdated.IsBound() || StateCallbacks.Num() > 0)
	{
		Pool->GetActiveStates(PoolSlot, false, UpdatedStates);
		// A handler may destroy the actor, or tick it again.
		for (int32 Index = 0; Index < UpdatedStates.Num() && Pool.IsValid(); ++Index)
		{
			const FName State = UpdatedStates[Index];
			const float Elapsed = static_cast<float>(DeltaTime * InstanceScale);
			OnStateUpdated.Broadcast(State, Elapsed);
			StateCallbacks.FindRef(State).Update.ExecuteIfBound(Elapsed);
		}
	}
	if (OnFinished.IsBound() && IsFinished() != bFinishWasTold)
	{
		bFinishWasTold = !bFinishWasTold;
		if (bFinishWasTold)
		{
			OnFinished.Broadcast();
		}
	}
}
