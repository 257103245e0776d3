#include "TickchartPool.h"
#include "Engine/World.h"
#include "UObject/SoftObjectPath.h"

#include <algorithm>

const tickchart_var_info* FTickchartPool::FindVariable(FName Name, tickchart_var& OutId, int32& OutComponents)
{
	const tickchart_var_info* Variable = nullptr;
	OutId = Names.FindVariable(Name);
	if (!Check(OutId == 0 ? TICKCHART_UNKNOWN_NAME : Tickchart::Api().get_var_info(Chart, OutId, &Variable), Name))
	{
		return nullptr;
	}
	tickchart_type Type = TICKCHART_TYPE_NONE;
	Tickchart::Api().get_var_type(Chart, OutId, &Type);
	OutComponents = Type == TICKCHART_TYPE_VEC3 ? 3 : (Type == TICKCHART_TYPE_VEC2 ? 2 : 1);
	return Variable;
}

tickchart_state FTickchartPool::FindState(FName Name)
{
	const tickchart_state State = Names.FindState(Name);
	Check(State == 0 ? TICKCHART_UNKNOWN_NAME : TICKCHART_OK, Name);
	return State;
}

bool FTickchartPool::Convert(const FTickchartValue& Value, tickchart_type Type, tickchart_enum Enumeration,
							 FName Subject, std::string& Text, tickchart_value& Out)
{
	Out = Tickchart::ToNative(Value, Type, Text);
	const tickchart_enum_info* Enum = nullptr;
	if (Value.Type != ETickchartType::String || Enumeration == 0)
	{
		return true;
	}
	if (!Check(Tickchart::Api().get_enum_info(Chart, Enumeration, &Enum), Subject))
	{
		return false;
	}
	TArray<FString> Choices;
	for (size_t Index = 0; Index < Enum->value_count; ++Index)
	{
		if (Text == Enum->values[Index])
		{
			Out = Tickchart::ToNative(FTickchartValue(static_cast<int32>(Index)), Type, Text);
			return true;
		}
		Choices.Add(Tickchart::FromUtf8(Enum->values[Index]));
	}
	for (size_t Index = 0; Index < Enum->former_name_count; ++Index)
	{
		if (Text == Enum->former_names[Index])
		{
			Out = Tickchart::ToNative(FTickchartValue(static_cast<int32>(Enum->former_values[Index])), Type, Text);
			return true;
		}
	}
	Report(Subject, TICKCHART_OUT_OF_RANGE,
		   FString::Printf(TEXT("`%s` cannot be \"%s\"; it is one of %s"), *Subject.ToString(), *Value.String,
						   *FString::Join(Choices, TEXT(", "))));
	return false;
}

bool FTickchartPool::Set(int32 Slot, FName Name, const FTickchartValue& Value, bool bIsTuned)
{
	tickchart_var Id = 0;
	int32 Components = 0;
	const tickchart_var_info* Variable = FindVariable(Name, Id, Components);
	if (Variable == nullptr)
	{
		return false;
	}
	const bool bIsVector = Variable->type == TICKCHART_TYPE_VEC2 || Variable->type == TICKCHART_TYPE_VEC3;
	const tickchart_type Type = bIsVector && Components == 1 ? TICKCHART_TYPE_FLOAT : Variable->type;
	tickchart_value Native = {};
	Texts.resize(std::max<size_t>(Texts.size(), 1));
	return Convert(Value, Type, Variable->enumeration, Name, Texts[0], Native) &&
		   Check((bIsTuned ? Tickchart::Api().tune : Tickchart::Api().set_input)(InstanceAt(Slot), Id, &Native), Name);
}

FTickchartValue FTickchartPool::Get(int32 Slot, FName Name, ETickchartType WantedType)
{
	tickchart_var Id = Names.FindVariable(Name);
	tickchart_value Native = {};
	if (!Check(Id == 0 ? TICKCHART_UNKNOWN_NAME : Tickchart::Api().get_output(InstanceAt(Slot), Id, &Native), Name))
	{
		return FTickchartValue();
	}
	FTickchartValue Value = Tickchart::FromNative(Native);
	if (WantedType == ETickchartType::None || WantedType == Value.Type)
	{
		return Value;
	}
	if (WantedType == ETickchartType::Float && Value.Type == ETickchartType::Int)
	{
		return FTickchartValue(static_cast<double>(Value.Int));
	}
	int32 Components = 0;
	const tickchart_var_info* Variable = FindVariable(Name, Id, Components);
	const tickchart_enum_info* Enum = nullptr;
	if (WantedType == ETickchartType::String && Variable != nullptr && Variable->enumeration != 0 &&
		Tickchart::Api().get_enum_info(Chart, Variable->enumeration, &Enum) == TICKCHART_OK)
	{
		const bool bIsNamed = Value.Int >= 0 && static_cast<size_t>(Value.Int) < Enum->value_count;
		return FTickchartValue(bIsNamed ? Tickchart::FromUtf8(Enum->values[Value.Int]) : Value.ToString());
	}
	const TCHAR* Types[] = {TEXT("nothing"),  TEXT("a bool"),    TEXT("an int"), TEXT("a float"),
							TEXT("a string"), TEXT("an entity"), TEXT("a vec2"), TEXT("a vec3")};
	Report(Name, TICKCHART_WRONG_TYPE,
		   FString::Printf(TEXT("`%s` is %s, not %s"), *Name.ToString(), Types[static_cast<int32>(Value.Type)],
						   Types[static_cast<int32>(WantedType)]));
	return FTickchartValue();
}

bool FTickchartPool::Send(int32 Slot, FName Name, const TArray<FTickchartValue>& Values)
{
	const tickchart_signal Id = Names.FindSignal(Name);
	const tickchart_signal_info* Signal = nullptr;
	if (!Check(Id == 0 ? TICKCHART_UNKNOWN_NAME : Tickchart::Api().get_signal_info(Chart, Id, &Signal), Name))
	{
		return false;
	}
	Payload.resize(static_cast<size_t>(Values.Num()));
	Texts.resize(std::max(Texts.size(), Payload.size()));
	size_t Parameter = 0;
	size_t Element = 0;
	for (size_t Index = 0; Index < Payload.size(); ++Index)
	{
		// The library refuses values beyond the last parameter.
		const tickchart_parameter Declared =
			Parameter < Signal->parameter_count ? Signal->parameters[Parameter] : tickchart_parameter{};
		if (!Convert(Values[static_cast<int32>(Index)], Declared.type, Declared.enumeration, Name, Texts[Index],
					 Payload[Index]))
		{
			return false;
		}
		if (++Element >= Declared.length)
		{
			++Parameter;
			Element = 0;
		}
	}
	return Check(Tickchart::Api().send(InstanceAt(Slot), Id, Payload.data(), Payload.size()), Name);
}

bool FTickchartPool::IsStateActive(int32 Slot, FName State)
{
	const tickchart_state Id = FindState(State);
	uint8_t IsActive = 0;
	return Id != 0 && Check(Tickchart::Api().is_active(InstanceAt(Slot), Id, &IsActive), State) && IsActive != 0;
}

void FTickchartPool::GetActiveStates(int32 Slot, bool bInnermostOnly, TArray<FName>& OutStates)
{
	const FTickchartApi& Api = Tickchart::Api();
	Check(
		Tickchart::Fill(StateIds, bInnermostOnly ? Api.get_innermost_states : Api.get_active_states, InstanceAt(Slot)),
		NAME_None);
	OutStates.Reset();
	for (const tickchart_state Id : StateIds)
	{
		OutStates.Add(Names.States.NameOf(Id));
	}
}

FString FTickchartPool::Describe(int32 Slot)
{
	TArray<FName> States;
	GetActiveStates(Slot, true, States);
	TArray<FString> Lines;
	for (const FName& State : States)
	{
		Lines.Add(State.ToString());
	}
	for (size_t Index = 0; Index < Names.Info.var_count; ++Index)
	{
		const tickchart_var_info* Variable = nullptr;
		if (Tickchart::Api().get_var_info(Chart, Names.Info.vars[Index], &Variable) == TICKCHART_OK &&
			Variable->dimension_count == 0)
		{
			const FName Name = Names.Variables.NameOf(Names.Info.vars[Index]);
			const ETickchartType Type = Variable->enumeration != 0 ? ETickchartType::String : ETickchartType::None;
			Lines.Add(Name.ToString() + TEXT(" = ") + Get(Slot, Name, Type).ToString());
		}
	}
	return FString::Join(Lines, TEXT("\n"));
}

FTickchartSave FTickchartPool::Save(int32 Slot)
{
	const FTickchartApi& Api = Tickchart::Api();
	const tickchart_instance Instance = InstanceAt(Slot);
	FTickchartSave Saved;
	TArray<uint8> Snapshot;
	if (!Check(Tickchart::Fill(Saved.Bytes, Api.save, Instance), NAME_None) ||
		!Check(Tickchart::Fill(Snapshot, Api.snapshot_instance, Instance), NAME_None))
	{
		return FTickchartSave();
	}
	// Only a load tells which entities a save holds, hidden ones too. The snapshot then undoes it.
	const auto Note = [](void* Context, uint64_t Entity) -> uint64_t
	{
		FTickchartSave& Noted = *static_cast<FTickchartSave*>(Context);
		const UObject* Object = Tickchart::ObjectOf(Entity);
		if (Object != nullptr && !Noted.Entities.Contains(static_cast<int64>(Entity)))
		{
			Noted.Entities.Add(static_cast<int64>(Entity));
			Noted.Paths.Add(UWorld::RemovePIEPrefix(Object->GetPathName()));
		}
		return Entity;
	};
	Check(Api.load_save_as(Instance, Saved.Bytes.GetData(), static_cast<size_t>(Saved.Bytes.Num()),
						   TICKCHART_SAVE_QUIET, Note, &Saved),
		  NAME_None);
	Check(Api.restore_instance(Instance, Snapshot.GetData(), static_cast<size_t>(Snapshot.Num())), NAME_None);
	return Saved;
}

bool FTickchartPool::LoadSave(int32 Slot, const FTickchartSave& Saved, bool bLossy)
{
	const auto Remap = [](void* Context, uint64_t Entity) -> uint64_t
	{
		const FTickchartSave& Noted = *static_cast<const FTickchartSave*>(Context);
		const int32 Index = Noted.Entities.IndexOfByKey(static_cast<int64>(Entity));
		return Noted.Paths.IsValidIndex(Index)
				   ? Tickchart::EntityOf(FSoftObjectPath(Noted.Paths[Index]).ResolveObject())
				   : 0;
	};
	FTickchartSave Context = Saved;
	const auto LoadIt = [&]
	{
		const tickchart_status Status = Tickchart::Api().load_save_as(
			InstanceAt(Slot), Context.Bytes.GetData(), static_cast<size_t>(Context.Bytes.Num()),
			bLossy ? TICKCHART_SAVE_LOSSY : 0, Remap, &Context);
		KeepUnmapped(Status == TICKCHART_OK);
		return Status;
	};
	return RunAndCollect(LoadIt);
}
