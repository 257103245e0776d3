#include "TickchartCrowd.h"

#include "TickchartAsset.h"
#include "TickchartPool.h"
#include "UObject/Package.h"

UTickchartCrowd* UTickchartCrowd::CreateCrowd(UTickchartAsset* InChart, int32 Count, UObject* InCallTarget,
											  bool bLiveDebugger)
{
	if (InChart == nullptr)
	{
		UE_LOG(LogTickchart, Error, TEXT("Create Crowd was given no chart"));
		return nullptr;
	}
	UTickchartCrowd* Crowd = NewObject<UTickchartCrowd>(InCallTarget != nullptr ? InCallTarget : GetTransientPackage());
	Crowd->Chart = InChart;
	Crowd->CallTarget = InCallTarget;
	Crowd->Pool = MakeShared<FTickchartPool>(InChart);
	bool bHasRoom = Crowd->GetNativeChart().id != 0;
	for (int32 Index = 0; Index < Count && bHasRoom; ++Index)
	{
		bHasRoom = Crowd->Spawn() != INDEX_NONE;
	}
	if (bLiveDebugger)
	{
		FTickchartApi::StartDebugger();
	}
	return bHasRoom ? Crowd : nullptr;
}

void UTickchartCrowd::BeginDestroy()
{
	Pool.Reset();
	Super::BeginDestroy();
}

tickchart_chart UTickchartCrowd::GetNativeChart() const
{
	return Pool.IsValid() ? Pool->GetHandle() : tickchart_chart{};
}

int32 UTickchartCrowd::Spawn()
{
	return Pool.IsValid() ? Pool->Add(this) : static_cast<int32>(INDEX_NONE);
}

void UTickchartCrowd::Despawn(int32 Slot)
{
	if (Pool.IsValid())
	{
		Pool->Remove(Slot);
	}
}

int32 UTickchartCrowd::GetSlotCount() const
{
	return Pool.IsValid() ? Pool->GetSlotCount() : 0;
}

bool UTickchartCrowd::TickCrowd(float DeltaTime)
{
	PrepareTick(false);
	const auto TickAll = [this, DeltaTime] {
		return bUseWorkerThreads ? Pool->TickInJobs(DeltaTime) : Tickchart::Api().tick_all(GetNativeChart(), DeltaTime);
	};
	return Pool.IsValid() && Pool->Run(TickAll);
}

bool UTickchartCrowd::BindFields(const TArray<FTickchartField>& Fields)
{
	TArray<tickchart_field> Native;
	for (const FTickchartField& Field : Fields)
	{
		const tickchart_var Id = FindFitting(Field.Name, Field.Layout, Field.Direction != TICKCHART_FIELD_INPUT);
		if (Id == 0)
		{
			return false;
		}
		Native.Add(tickchart_field{Id, Field.Direction, Field.Layout.Element, Field.Offset});
	}
	const int32 Size = Fields.Num() > 0 ? Fields[0].StructSize : 0;
	const tickchart_status Status = Tickchart::Api().bind_fields(
		GetNativeChart(), Native.GetData(), static_cast<size_t>(Native.Num()), static_cast<size_t>(Size));
	BoundSize = Status == TICKCHART_OK ? Size : BoundSize;
	return Pool.IsValid() && Pool->Check(Status, NAME_None);
}

bool UTickchartCrowd::TickStructs(double DeltaTime, void* Structs, int32 Count, int32 StructSize)
{
	if (!Pool.IsValid())
	{
		return false;
	}
	if (StructSize != BoundSize || Count < GetSlotCount())
	{
		Pool->Report(NAME_None, TICKCHART_OUT_OF_RANGE,
					 TEXT("TickFields needs one struct for each slot, of the type that BindFields was given"));
		return false;
	}
	PrepareTick(false);
	const auto TickAll = [&]() -> tickchart_status
	{
		const FTickchartApi& Api = Tickchart::Api();
		const uint32_t Length = static_cast<uint32_t>(Count);
		if (!bUseWorkerThreads || GetSlotCount() <= 1024)
		{
			return Api.tick_fields(GetNativeChart(), DeltaTime, Structs, Length);
		}
		tickchart_status Status = Api.write_fields(GetNativeChart(), Structs, Length);
		Status = Status == TICKCHART_OK ? Pool->TickInJobs(DeltaTime) : Status;
		return Status == TICKCHART_OK ? Api.read_fields(GetNativeChart(), Structs, Length) : Status;
	};
	return Pool->Run(TickAll);
}

tickchart_var UTickchartCrowd::FindFitting(FName Name, const FTickchartLayout& Layout, bool bIsRead) const
{
	tickchart_var Id = 0;
	int32 Components = 0;
	const tickchart_var_info* Variable = Pool.IsValid() ? Pool->FindVariable(Name, Id, Components) : nullptr;
	// A number above 1 is no valid bool.
	if (Variable != nullptr &&
		(Components != Layout.Components || (bIsRead && Layout.bIsBool && Variable->type != TICKCHART_TYPE_BOOL)))
	{
		Pool->Report(Name, TICKCHART_WRONG_TYPE,
					 FString::Printf(TEXT("`%s` has another type than the array or field for it"), *Name.ToString()));
		return 0;
	}
	return Variable != nullptr ? Id : 0;
}

bool UTickchartCrowd::Write(FName Name, const FTickchartLayout& Layout, const void* Data, int32 Count)
{
	const tickchart_var Id = FindFitting(Name, Layout, false);
	const uint32_t Length = static_cast<uint32_t>(Count);
	return Id != 0 && Pool->Check(Tickchart::Api().write_inputs(GetNativeChart(), Id, 0, Length, Layout.Element, Data,
																static_cast<size_t>(Layout.Size)),
								  Name);
}

bool UTickchartCrowd::Read(FName Name, const FTickchartLayout& Layout, void* Data)
{
	const tickchart_var Id = FindFitting(Name, Layout, true);
	const uint32_t Length = static_cast<uint32_t>(GetSlotCount());
	return Id != 0 && Pool->Check(Tickchart::Api().read_outputs(GetNativeChart(), Id, 0, Length, Layout.Element, Data,
																static_cast<size_t>(Layout.Size)),
								  Name);
}

bool UTickchartCrowd::SetValue(int32 Slot, FName Name, const FTickchartValue& Value)
{
	return Pool.IsValid() && Pool->Set(Slot, Name, Value);
}

FTickchartValue UTickchartCrowd::GetValue(int32 Slot, FName Name) const
{
	return Pool.IsValid() ? Pool->Get(Slot, Name, ETickchartType::None) : FTickchartValue();
}

bool UTickchartCrowd::SendSignal(int32 Slot, FName Name, const TArray<FTickchartValue>& Values)
{
	return Pool.IsValid() && Pool->Send(Slot, Name, Values);
}

bool UTickchartCrowd::IsStateActive(int32 Slot, FName State) const
{
	return Pool.IsValid() && Pool->IsStateActive(Slot, State);
}

bool UTickchartCrowd::ForceState(int32 Slot, FName State)
{
	PrepareTick(false);
	const tickchart_state Id = Pool.IsValid() ? Pool->FindState(State) : 0;
	return Id != 0 && Pool->RunAndCollect([&] { return Tickchart::Api().force(Pool->InstanceAt(Slot), Id); }, State);
}

FTickchartSave UTickchartCrowd::Save(int32 Slot)
{
	return Pool.IsValid() ? Pool->Save(Slot) : FTickchartSave();
}

bool UTickchartCrowd::LoadSave(int32 Slot, const FTickchartSave& Saved, bool bLossy)
{
	PrepareTick(false);
	return Pool.IsValid() && Pool->LoadSave(Slot, Saved, bLossy);
}

TArray<FTickchartUnmapped> UTickchartCrowd::GetUnmapped() const
{
	return Pool.IsValid() ? Pool->Unmapped : TArray<FTickchartUnmapped>();
}

UObject* UTickchartCrowd::GetCallTarget() const
{
	return IsValid(CallTarget) ? CallTarget : nullptr;
}

void UTickchartCrowd::PrepareTick(bool)
{
	tickchart_event_kind Kinds = 0;
	Kinds |= OnStateEntered.IsBound() ? TICKCHART_EVENT_ENTERED : 0;
	Kinds |= OnStateExited.IsBound() ? TICKCHART_EVENT_EXITED : 0;
	Kinds |= OnStateResumed.IsBound() ? TICKCHART_EVENT_RESUMED : 0;
	Kinds |= OnSignal.IsBound() ? TICKCHART_EVENT_EMITTED : 0;
	if (Pool.IsValid())
	{
		Pool->Need(Kinds);
	}
}

void UTickchartCrowd::Hear(const FTickchartEvent& Event)
{
	if (Event.Kind == TICKCHART_EVENT_ENTERED || Event.Kind == TICKCHART_EVENT_EXITED)
	{
		(Event.Kind == TICKCHART_EVENT_ENTERED ? OnStateEntered : OnStateExited).Broadcast(Event.Slot, Event.Name);
	}
	else if (Event.Kind == TICKCHART_EVENT_RESUMED)
	{
		OnStateResumed.Broadcast(Event.Slot, Event.Name);
	}
	else if (Event.Kind == TICKCHART_EVENT_EMITTED || Event.Kind == TICKCHART_EVENT_CALL)
	{
		(Event.Kind == TICKCHART_EVENT_EMITTED ? OnSignal : OnCall).Broadcast(Event.Slot, Event.Name, Event.Values);
	}
}
