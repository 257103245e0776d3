#include "TickchartNames.h"

#include "TickchartConvert.h"

namespace Tickchart
{
// A longer FName stops the engine.
static FName BoundedName(const FString& Text)
{
	return FName(*Text.Left(NAME_SIZE - 1));
}

FName FNameTable::Add(const FString& Text, uint32 Id)
{
	FName Name = BoundedName(Text);
	int32 Number = 1;
	while (Ids.Contains(Name))
	{
		Name = FName(*FString::Printf(TEXT("%s_%d"), *Text.Left(NAME_SIZE - 16), ++Number));
	}
	if (Number > 1)
	{
		Renamings.Add(
			FString::Printf(TEXT("`%s` is `%s` in Unreal, whose names ignore letter case"), *Text, *Name.ToString()));
	}
	Ids.Add(Name, Id);
	Names.Add(Id, Name);
	return Name;
}

FChartNames::FChartNames(tickchart_chart InChart) : Chart(InChart)
{
	const tickchart_chart_info* Loaded = nullptr;
	if (Api().get_chart_info(Chart, &Loaded) != TICKCHART_OK)
	{
		return;
	}
	Info = *Loaded;
	for (size_t Index = 0; Index < Info.var_count; ++Index)
	{
		const tickchart_var_info* Variable = nullptr;
		Api().get_var_info(Chart, Info.vars[Index], &Variable);
		Variables.Add(FromUtf8(Variable->name), Info.vars[Index]);
	}
	for (size_t Index = 0; Index < Info.state_count; ++Index)
	{
		const tickchart_state_info* State = nullptr;
		tickchart_state ByPath = 0;
		Api().get_state_info(Chart, Info.states[Index], &State);
		Api().find_state(Chart, State->path, &ByPath);
		States.Add(FromUtf8(ByPath == Info.states[Index] ? State->path : State->key), Info.states[Index]);
	}
	for (size_t Index = 0; Index < Info.signal_count; ++Index)
	{
		const tickchart_signal_info* Signal = nullptr;
		Api().get_signal_info(Chart, Info.signals[Index], &Signal);
		Signals.Add(FromUtf8(Signal->name), Info.signals[Index]);
	}
	for (size_t Index = 0; Index < Info.function_count; ++Index)
	{
		const tickchart_function_info* Function = nullptr;
		Api().get_function_info(Chart, Info.functions[Index], &Function);
		Functions.Add(Info.functions[Index], BoundedName(FromUtf8(Function->name)));
	}
}

tickchart_var FChartNames::FindVariable(FName Name)
{
	tickchart_var Found = Variables.IdOf(Name);
	if (Found != 0)
	{
		return Found;
	}
	// An FName does not keep its spelling, so the whole's is taken from the chart.
	const FString Text = Name.ToString();
	std::string Exact = ToUtf8(Text);
	for (int32 End = Text.Len() - 1; End > 0; --End)
	{
		const tickchart_var Id =
			Text[End] == TEXT('[') || Text[End] == TEXT('.') ? Variables.IdOf(FName(*Text.Left(End))) : 0;
		const tickchart_var_info* Whole = nullptr;
		if (Id != 0 && Api().get_var_info(Chart, Id, &Whole) == TICKCHART_OK)
		{
			Exact = Whole->name + ToUtf8(Text.Mid(End).ToLower());
			break;
		}
	}
	if (Api().find_var(Chart, Exact.c_str(), &Found) == TICKCHART_OK)
	{
		Variables.Alias(Name, Found);
	}
	return Found;
}

tickchart_state FChartNames::FindState(FName Name) const
{
	tickchart_state Found = States.IdOf(Name);
	if (Found == 0)
	{
		Api().find_state(Chart, ToUtf8(Name.ToString()).c_str(), &Found);
	}
	return Found;
}

tickchart_signal FChartNames::FindSignal(FName Name) const
{
	tickchart_signal Found = Signals.IdOf(Name);
	if (Found == 0)
	{
		Api().find_signal(Chart, ToUtf8(Name.ToString()).c_str(), &Found);
	}
	return Found;
}

FName FChartNames::ElementName(tickchart_var Whole, uint32 Element)
{
	const uint64 Key = static_cast<uint64>(Whole) << 32 | Element;
	const tickchart_var_info* Variable = nullptr;
	if (!Elements.Contains(Key) && Api().get_var_info(Chart, Whole, &Variable) == TICKCHART_OK)
	{
		FString Indices;
		for (size_t Dimension = Variable->dimension_count; Dimension-- > 0; Element /= Variable->shape[Dimension])
		{
			Indices = FString::Printf(TEXT("[%d]"), static_cast<int32>(Element % Variable->shape[Dimension])) + Indices;
		}
		Elements.Add(Key, BoundedName(Variables.NameOf(Whole).ToString() + Indices));
	}
	return Elements.FindRef(Key);
}

FTickchartInterfaceNames FChartNames::Translate(const FTickchartInterface& Interface) const
{
	const auto Look =
		[this](const TArray<const char*>& Exact, decltype(&tickchart_find_var) Find, const FNameTable& Table)
	{
		TArray<FName> Found;
		for (const char* Name : Exact)
		{
			uint32_t Id = 0;
			Found.Add(Find(Chart, Name, &Id) == TICKCHART_OK ? Table.NameOf(Id) : BoundedName(FromUtf8(Name)));
		}
		return Found;
	};
	return {Look(Interface.Variables, Api().find_var, Variables), Look(Interface.Signals, Api().find_signal, Signals),
			Look(Interface.States, Api().find_state, States)};
}

TArray<FString> FChartNames::Renamings() const
{
	TArray<FString> All = Variables.Renamings;
	All.Append(States.Renamings);
	All.Append(Signals.Renamings);
	return All;
}
} // namespace Tickchart
