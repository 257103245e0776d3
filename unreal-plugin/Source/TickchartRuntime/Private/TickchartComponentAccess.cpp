#include "TickchartComponent.h"
#include "TickchartPool.h"

tickchart_instance UTickchartComponent::GetNativeInstance() const
{
	return Join().IsValid() ? Pool->InstanceAt(PoolSlot) : tickchart_instance{};
}

bool UTickchartComponent::SetValue(FName Name, const FTickchartValue& Value)
{
	if (Join().IsValid())
	{
		return Pool->Set(PoolSlot, Name, Value);
	}
	if (!bMayJoin || Name.IsNone())
	{
		return false;
	}
	// In a constructor or a construction script, it sets the value to start with.
	FTickchartInput* Known = Inputs.FindByPredicate([Name](const FTickchartInput& Each) { return Each.Name == Name; });
	FTickchartInput& Input = Known != nullptr ? *Known : Inputs.AddDefaulted_GetRef();
	Input.Name = Name;
	Input.Value = Value;
	return true;
}

FTickchartValue UTickchartComponent::Read(FName Name, ETickchartType Type) const
{
	if (Join().IsValid())
	{
		return Pool->Get(PoolSlot, Name, Type);
	}
	const FTickchartInput* Input =
		Inputs.FindByPredicate([Name](const FTickchartInput& Each) { return Each.Name == Name; });
	return Input != nullptr ? Input->Value : FTickchartValue();
}

bool UTickchartComponent::SendSignal(FName Name, const TArray<FTickchartValue>& Values)
{
	return Join().IsValid() && Pool->Send(PoolSlot, Name, Values);
}

bool UTickchartComponent::IsStateActive(FName State) const
{
	return Join().IsValid() && Pool->IsStateActive(PoolSlot, State);
}

TArray<FName> UTickchartComponent::GetActiveStates(bool bInnermostOnly) const
{
	TArray<FName> States;
	if (Join().IsValid())
	{
		Pool->GetActiveStates(PoolSlot, bInnermostOnly, States);
	}
	return States;
}

void UTickchartComponent::SetStateCallbacks(FName State, const FTickchartStateCallback& OnBegin,
											const FTickchartUpdateCallback& OnUpdate,
											const FTickchartStateCallback& OnExit)
{
	if (!Join().IsValid() || Pool->FindState(State) != 0)
	{
		StateCallbacks.Add(State, FStateCallbacks{OnBegin, OnUpdate, OnExit});
	}
}

float UTickchartComponent::GetTimeInState(FName State) const
{
	double Seconds = 0;
	const tickchart_state Id = Join().IsValid() ? Pool->FindState(State) : 0;
	if (Id != 0)
	{
		Pool->Check(Tickchart::Api().get_time_in_state(GetNativeInstance(), Id, &Seconds), State);
	}
	return static_cast<float>(Seconds);
}

bool UTickchartComponent::IsFinished() const
{
	uint8_t Finished = 0;
	return Join().IsValid() && Pool->Check(Tickchart::Api().is_finished(GetNativeInstance(), &Finished), NAME_None) &&
		   Finished != 0;
}

FString UTickchartComponent::DescribeChart() const
{
	return Join().IsValid() ? Pool->Describe(PoolSlot) : FString();
}

bool UTickchartComponent::ForceState(FName State)
{
	const tickchart_state Id = Join().IsValid() ? Pool->FindState(State) : 0;
	if (Id == 0)
	{
		return false;
	}
	SetPace(false, InstanceScale);
	return Pool->RunAndCollect([this, Id] { return Tickchart::Api().force(GetNativeInstance(), Id); }, State);
}

void UTickchartComponent::StartChart()
{
	if (Join().IsValid())
	{
		SetPace(false, InstanceScale);
		Pool->RunAndCollect([this] { return Tickchart::Api().start(GetNativeInstance()); });
	}
}

void UTickchartComponent::StopChart()
{
	if (Join().IsValid())
	{
		SetPace(false, InstanceScale);
		Pool->RunAndCollect([this] { return Tickchart::Api().stop(GetNativeInstance()); });
	}
}

void UTickchartComponent::ResetChart()
{
	if (Join().IsValid() && Pool->Check(Tickchart::Api().reset(GetNativeInstance()), NAME_None))
	{
		bFinishWasTold = false;
		ApplyInputs();
	}
}

void UTickchartComponent::TickChart(float DeltaTime)
{
	if (!Join().IsValid())
	{
		return;
	}
	SetPace(false, 1);
	const auto TickOne = [this, DeltaTime]
	{
		const tickchart_status Status = Tickchart::Api().tick(GetNativeInstance(), DeltaTime);
		if (Status == TICKCHART_OK)
		{
			PublishTick();
		}
		return Status;
	};
	if (Pool->Run(TickOne) && Pool.IsValid())
	{
		FinishTick(DeltaTime);
	}
}

void UTickchartComponent::SetSeed(int64 Seed)
{
	if (Join().IsValid())
	{
		Pool->Check(Tickchart::Api().set_seed(GetNativeInstance(), static_cast<uint64_t>(Seed)), NAME_None);
	}
}

FTickchartSave UTickchartComponent::Save()
{
	return Join().IsValid() ? Pool->Save(PoolSlot) : SavedChart;
}

bool UTickchartComponent::LoadSave(const FTickchartSave& Saved, bool bLossy)
{
	if (Join().IsValid())
	{
		Subscribe();
		return Pool->LoadSave(PoolSlot, Saved, bLossy);
	}
	SavedChart = Saved;
	bSavedChartIsLossy = bLossy;
	return bMayJoin;
}

TArray<FTickchartUnmapped> UTickchartComponent::GetUnmapped() const
{
	return Pool.IsValid() ? Pool->Unmapped : TArray<FTickchartUnmapped>();
}

TArray<uint8> UTickchartComponent::TakeSnapshot()
{
	TArray<uint8> Snapshot;
	if (Join().IsValid())
	{
		Pool->Check(Tickchart::Fill(Snapshot, Tickchart::Api().snapshot_instance, GetNativeInstance()), NAME_None);
	}
	return Snapshot;
}

bool UTickchartComponent::RestoreSnapshot(const TArray<uint8>& Snapshot)
{
	const size_t Size = static_cast<size_t>(Snapshot.Num());
	return Join().IsValid() &&
		   Pool->Check(Tickchart::Api().restore_instance(GetNativeInstance(), Snapshot.GetData(), Size), NAME_None);
}

FName UTickchartComponent::NameOfVariable(int32 Index, std::initializer_list<int32> Indices) const
{
	const FName Whole =
		Join().IsValid() ? TypedNames->Variables[Index] : FName(UTF8_TO_TCHAR(GetTypedInterface()->Variables[Index]));
	if (Indices.size() == 0)
	{
		return Whole;
	}
	FString Element = Whole.ToString();
	for (const int32 Each : Indices)
	{
		Element += FString::Printf(TEXT("[%d]"), Each);
	}
	return FName(*Element);
}

FName UTickchartComponent::NameOfSignal(int32 Index) const
{
	return Join().IsValid() ? TypedNames->Signals[Index] : FName();
}

FName UTickchartComponent::NameOfState(int32 Index) const
{
	return Join().IsValid() && TypedNames->States.IsValidIndex(Index) ? TypedNames->States[Index] : FName();
}
