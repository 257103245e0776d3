#include "TickchartPool.h"

#include "Async/ParallelFor.h"
#include "HAL/PlatformMisc.h"
#include "TickchartAsset.h"

#include <utility>

FTickchartPool::FTickchartPool(UTickchartAsset* InAsset) : Asset(InAsset)
{
	Following = UTickchartAsset::OnChanged().AddRaw(this, &FTickchartPool::FollowAsset);
	Load();
}

FTickchartPool::~FTickchartPool()
{
	UTickchartAsset::OnChanged().Remove(Following);
	Tickchart::Api().unload(Chart);
}

void FTickchartPool::FollowAsset(UTickchartAsset* Changed)
{
	bWantsReload = bWantsReload || Changed == Asset.Get();
	if (bWantsReload && !bIsRunning)
	{
		Load();
	}
}

void FTickchartPool::Load()
{
	const UTickchartAsset* Source = Asset.Get();
	bWantsReload = false;
	if (Source == nullptr)
	{
		return;
	}
	Label = Source->Files.Num() > 0 ? Source->Files[0].Path : Source->GetName();
	Reported.Reset();
	const bool bIsReload = Chart.id != 0;
	bIsRunning = true;
	const bool bLoads = Check(Source->LoadNative(Chart), NAME_None);
	bIsRunning = false;
	if (bLoads && bIsReload)
	{
		KeepUnmapped(true);
	}
	Names = Tickchart::FChartNames(Chart);
	BindQueries();
	for (const FFitted& Each : Fitted)
	{
		CheckInterface(*Each.Interface, Each.ClassName);
		*Each.Names = Names.Translate(*Each.Interface);
	}
}

bool FTickchartPool::CheckInterface(const FTickchartInterface& Interface, FName ClassName)
{
	for (const char* Requirement : Interface.Requirements)
	{
		if (Tickchart::Api().check_interface(Chart, Requirement) != TICKCHART_OK)
		{
			Report(ClassName, TICKCHART_WRONG_TYPE, ClassName.ToString() + TEXT(": ") + Tickchart::LastError());
			return false;
		}
	}
	return true;
}

TSharedPtr<FTickchartInterfaceNames> FTickchartPool::Fit(const FTickchartInterface& Interface, FName ClassName)
{
	const FFitted* Known =
		Fitted.FindByPredicate([&Interface](const FFitted& Each) { return Each.Interface == &Interface; });
	if (Known != nullptr)
	{
		return Known->Names;
	}
	if (Chart.id == 0 || !CheckInterface(Interface, ClassName))
	{
		return nullptr;
	}
	TSharedPtr<FTickchartInterfaceNames> Translated = MakeShared<FTickchartInterfaceNames>(Names.Translate(Interface));
	Fitted.Add(FFitted{&Interface, ClassName, Translated});
	return Translated;
}

bool FTickchartPool::Check(tickchart_status Status, FName Subject)
{
	if (Status != TICKCHART_OK && (Reported.FindRef(Subject) & (1u << (Status & 31))) == 0)
	{
		Report(Subject, Status, Tickchart::LastError());
	}
	return Status == TICKCHART_OK;
}

void FTickchartPool::Report(FName Subject, tickchart_status Status, const FString& Message)
{
	uint32& Statuses = Reported.FindOrAdd(Subject);
	if ((Statuses & (1u << (Status & 31))) == 0)
	{
		Statuses |= 1u << (Status & 31);
		UE_LOG(LogTickchart, Error, TEXT("%s: %s"), *Label, *Message);
	}
}

void FTickchartPool::KeepUnmapped(bool bWarns)
{
	const tickchart_unmapped* First = nullptr;
	size_t Length = 0;
	Tickchart::Api().get_unmapped(Chart, &First, &Length);
	Unmapped.Reset();
	for (size_t Index = 0; Index < Length; ++Index)
	{
		FTickchartUnmapped Lost;
		Lost.Kind = static_cast<ETickchartUnmappedKind>(First[Index].kind - TICKCHART_UNMAPPED_STATE);
		Lost.Name = Tickchart::FromUtf8(First[Index].key);
		Lost.Message = Tickchart::FromUtf8(First[Index].message);
		Unmapped.Add(Lost);
		if (bWarns)
		{
			UE_LOG(LogTickchart, Warning, TEXT("%s: %s"), *Label, *Lost.Message);
		}
	}
}

int32 FTickchartPool::Add(FTickchartListener* Listener)
{
	FMember Member;
	Member.Listener = Listener;
	// A chart that did not load has said so.
	if (Chart.id == 0 || !Check(Tickchart::Api().create(Chart, &Member.Instance), NAME_None))
	{
		return INDEX_NONE;
	}
	uint32_t Taken = 0;
	Tickchart::Api().get_slot(Member.Instance, &Taken);
	Tickchart::Api().set_user_value(Member.Instance, Taken);
	const int32 Slot = static_cast<int32>(Taken);
	while (Members.Num() <= Slot)
	{
		Members.Add(FMember());
	}
	Members[Slot] = Member;
	++Count;
	return Slot;
}

void FTickchartPool::Remove(int32 Slot)
{
	const tickchart_instance Instance = InstanceAt(Slot);
	if (Instance.id == 0)
	{
		return;
	}
	Members[Slot] = FMember();
	--Count;
	if (Tickchart::Api().destroy(Instance) == TICKCHART_BUSY)
	{
		Doomed.Add(Instance);
	}
}

tickchart_instance FTickchartPool::InstanceAt(int32 Slot) const
{
	return Members.IsValidIndex(Slot) ? Members[Slot].Instance : tickchart_instance{};
}

FTickchartListener* FTickchartPool::ListenerOf(tickchart_instance Instance, uint64 Slot) const
{
	const int32 Index = static_cast<int32>(Slot);
	return Members.IsValidIndex(Index) && Members[Index].Instance.id == Instance.id ? Members[Index].Listener : nullptr;
}

// The game's code can add and remove members meanwhile.
void FTickchartPool::ForEachListener(TFunctionRef<void(FTickchartListener&)> Visit)
{
	for (int32 Slot = 0; Slot < Members.Num(); ++Slot)
	{
		if (FTickchartListener* Listener = Members[Slot].Listener)
		{
			Visit(*Listener);
		}
	}
}

void FTickchartPool::Advance(double DeltaTime, bool bIsWorldPaused)
{
	ForEachListener([bIsWorldPaused](FTickchartListener& Listener) { Listener.PrepareTick(bIsWorldPaused); });
	if (Count > 0)
	{
		RunQuietly([this, DeltaTime] { return TickInJobs(DeltaTime); }, NAME_None);
	}
}

void FTickchartPool::Publish()
{
	ForEachListener([](FTickchartListener& Listener) { Listener.PublishTick(); });
}

void FTickchartPool::Finish(double DeltaTime)
{
	ForEachListener([DeltaTime](FTickchartListener& Listener) { Listener.FinishTick(DeltaTime); });
}

// The library makes no jobs of a small crowd, or of a chart that waits for answers from the game.
tickchart_status FTickchartPool::TickInJobs(double DeltaTime) const
{
	static const int32 Cores = FMath::Max(FPlatformMisc::NumberOfCores(), 1);
	const tickchart_chart Ticked = Chart;
	uint32_t Jobs = 0;
	const tickchart_status Status = Tickchart::Api().begin_tick(Ticked, DeltaTime, static_cast<uint32_t>(Cores), &Jobs);
	if (Status != TICKCHART_OK)
	{
		return Status;
	}
	if (Jobs > 1)
	{
		ParallelFor(static_cast<int32>(Jobs),
					[Ticked](int32 Job) { Tickchart::Api().run_job(Ticked, static_cast<uint32_t>(Job)); });
	}
	return Tickchart::Api().end_tick(Ticked);
}

bool FTickchartPool::Run(TFunctionRef<tickchart_status()> Operation, FName Subject)
{
	// The game may let go of the pool in any of its functions and handlers.
	const TSharedRef<FTickchartPool> KeptAlive = AsShared();
	const bool bSucceeds = RunQuietly(Operation, Subject);
	Deliver();
	return bSucceeds;
}

bool FTickchartPool::RunAndCollect(TFunctionRef<tickchart_status()> Operation, FName Subject)
{
	const auto Collecting = [this, &Operation]
	{
		const tickchart_status Status = Operation();
		Tickchart::Api().collect_events(Chart);
		return Status;
	};
	return Run(Collecting, Subject);
}

bool FTickchartPool::RunQuietly(TFunctionRef<tickchart_status()> Operation, FName Subject)
{
	if (bIsRunning)
	{
		Report(NAME_None, TICKCHART_BUSY, TEXT("a function that the chart waits for cannot run that chart"));
		return false;
	}
	if (Wanted != Subscribed && Check(Tickchart::Api().subscribe(Chart, Wanted, nullptr, 0), NAME_None))
	{
		Subscribed = Wanted;
	}
	bIsRunning = true;
	const bool bSucceeds = Check(Operation(), Subject);
	bIsRunning = false;
	// A tick that was given a bad answer fails, and has its events all the same.
	QueueEvents();
	for (const tickchart_instance Instance : Doomed)
	{
		Tickchart::Api().destroy(Instance);
	}
	Doomed.Reset();
	if (bWantsReload)
	{
		Load();
	}
	return bSucceeds;
}

void FTickchartPool::QueueEvents()
{
	const tickchart_event* Events = nullptr;
	size_t Length = 0;
	Tickchart::Api().get_events(Chart, &Events, &Length);
	for (size_t Index = 0; Index < Length; ++Index)
	{
		Waiting.Add(Events[Index]);
	}
	// This empties the list, so that a call that is refused does not give the same events again.
	if (Length > 0)
	{
		Tickchart::Api().collect_events(Chart);
	}
}

// Inside a handler it does nothing: the events wait their turn, so handlers never nest.
void FTickchartPool::Deliver()
{
	if (bIsDelivering || bIsRunning)
	{
		return;
	}
	bIsDelivering = true;
	size_t Allowance = 100000 + 16 * Waiting.Num();
	while (Waiting.Num() > 0 && Waiting.Num() <= Allowance)
	{
		Allowance -= Waiting.Num();
		std::swap(Waiting, Delivering);
		for (const tickchart_event& Native : Delivering.Seal())
		{
			DeliverOne(Native);
		}
		Delivering.Clear();
	}
	if (Waiting.Num() > 0)
	{
		Report(NAME_None, TICKCHART_OUT_OF_MEMORY, TEXT("handlers keep causing events; the rest are dropped"));
		Waiting.Clear();
	}
	bIsDelivering = false;
}

void FTickchartPool::DeliverOne(const tickchart_event& Native)
{
	FTickchartListener* Listener = ListenerOf(Native.instance, Native.user_value);
	if (Listener == nullptr)
	{
		return;
	}
	Event.Kind = Native.kind;
	Event.Slot = static_cast<int32>(Native.user_value);
	Event.Values.Reset();
	for (uint32 Index = 0; Index < Native.value_count; ++Index)
	{
		Event.Values.Add(Tickchart::FromNative(Native.values[Index]));
	}
	const tickchart_transition_info* Transition = nullptr;
	switch (Native.kind)
	{
	case TICKCHART_EVENT_CALL:
		Event.Name = Names.Functions.FindRef(Native.subject);
		Command(*Listener, Native.subject, Event);
		Listener = ListenerOf(Native.instance, Native.user_value);
		break;
	case TICKCHART_EVENT_EMITTED:
		Event.Name = Names.Signals.NameOf(Native.subject);
		break;
	case TICKCHART_EVENT_CHANGED:
		Event.Name = Names.ElementName(Native.subject, Native.element);
		Event.Whole = Names.Variables.NameOf(Native.subject);
		Event.Element = static_cast<int32>(Native.element);
		break;
	case TICKCHART_EVENT_TRANSITION:
		Tickchart::Api().get_transition_info(Chart, Native.subject, &Transition);
		Event.Name = Names.States.NameOf(Transition != nullptr ? Transition->source : 0);
		Event.Target = Names.States.NameOf(Transition != nullptr ? Transition->target : 0);
		break;
	case TICKCHART_EVENT_FAULT:
	case TICKCHART_EVENT_OVERFLOW:
		Event.Name = FName(TEXT("Fault"), static_cast<int32>(Native.subject));
		Event.Values.Add(FTickchartValue(Tickchart::FromUtf8(
			Native.kind == TICKCHART_EVENT_FAULT ? Native.name
												 : "an instance reached the event limit; its later events are lost")));
		Event.Kind = TICKCHART_EVENT_FAULT;
		Report(Event.Name, TICKCHART_OK, Event.Values[0].String);
		break;
	default:
		Event.Name = Names.States.NameOf(Native.subject);
		break;
	}
	if (Listener != nullptr)
	{
		Listener->Hear(Event);
	}
}
