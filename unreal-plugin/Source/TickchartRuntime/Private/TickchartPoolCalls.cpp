#include "TickchartPool.h"
#include "TickchartAsset.h"
#include "TickchartReflection.h"

#include <algorithm>

void FTickchartPool::BindQueries()
{
	// A name stays bound, and its query in place, even when a reload drops it.
	for (FQuery& Query : Queries)
	{
		Query.Signatures.clear();
	}
	for (const bool bIsFirstPass : {true, false})
	{
		for (size_t Index = 0; Index < Names.Info.function_count; ++Index)
		{
			const tickchart_function Id = Names.Info.functions[Index];
			const tickchart_function_info* Function = nullptr;
			Tickchart::Api().get_function_info(Chart, Id, &Function);
			FSignature Signature;
			Signature.Id = Id;
			Signature.Result = Function->result != nullptr ? Function->result->type : TICKCHART_TYPE_NONE;
			Signature.Parameters.assign(Function->parameters, Function->parameters + Function->parameter_count);
			auto Query = std::find_if(Queries.begin(), Queries.end(),
									  [Function](const FQuery& Each) { return Each.Exact == Function->name; });
			if (bIsFirstPass && Function->must_be_bound != 0)
			{
				Query = Query != Queries.end() ? Query : Queries.emplace(Queries.end());
				Query->Pool = this;
				Query->Exact = Function->name;
				Query->Name = Names.Functions.FindRef(Id);
				Check(Tickchart::Api().bind(Chart, Function->name, &FTickchartPool::Answer, &*Query), Query->Name);
			}
			else if (!bIsFirstPass && Query != Queries.end())
			{
				Query->Signatures.push_back(Signature);
			}
		}
	}
}

void FTickchartPool::Answer(void* Context, tickchart_call* Call)
{
	const FQuery& Query = *static_cast<const FQuery*>(Context);
	Query.Pool->AnswerQuery(Query, *Call);
}

void FTickchartPool::AnswerQuery(const FQuery& Query, tickchart_call& Call)
{
	const auto Matches = [&Call](const FSignature& Each)
	{
		size_t Next = 0;
		for (const tickchart_parameter& Parameter : Each.Parameters)
		{
			if (Next >= Call.argument_count || Call.arguments[Next].type != Parameter.type)
			{
				return false;
			}
			Next += Parameter.length > 0 ? Parameter.length : 1;
		}
		return Next == Call.argument_count && Each.Result == Call.result.type;
	};
	const auto Signature = std::find_if(Query.Signatures.begin(), Query.Signatures.end(), Matches);
	FTickchartListener* Listener = ListenerOf(Call.instance, Call.user_value);
	if (Listener == nullptr || Signature == Query.Signatures.end())
	{
		return;
	}
	const tickchart_parameter Awaited = {};
	tickchart_function_info Info = {};
	Info.parameters = Signature->Parameters.data();
	Info.parameter_count = Signature->Parameters.size();
	Info.result = Signature->Result != TICKCHART_TYPE_NONE ? &Awaited : nullptr;
	Arguments.Reset();
	for (size_t Index = 0; Index < Call.argument_count; ++Index)
	{
		Arguments.Add(Tickchart::FromNative(Call.arguments[Index]));
	}

	FTickchartValue Result;
	if (!CallTarget(*Listener, Query.Name, Info, static_cast<int32>(Call.user_value), Arguments, &Result))
	{
		if (Info.result != nullptr)
		{
			Report(Query.Name, TICKCHART_UNBOUND_FUNCTION,
				   FString::Printf(
					   TEXT("the chart needs the result of `%s`, and its call target has no UFUNCTION of that name"),
					   *Query.Name.ToString()));
			return;
		}
		tickchart_event Unanswered = {};
		Unanswered.instance = Call.instance;
		Unanswered.user_value = Call.user_value;
		Unanswered.kind = TICKCHART_EVENT_CALL;
		Unanswered.subject = Signature->Id;
		Unanswered.values = Call.arguments;
		Unanswered.value_count = static_cast<uint32_t>(Call.argument_count);
		Waiting.Add(Unanswered);
		return;
	}

	AnswerTexts.resize(std::max(AnswerTexts.size(), Call.argument_count + 1));
	const auto Give = [this, &Query](const FTickchartValue& Value, tickchart_value& Place, std::string& Text)
	{
		const tickchart_value Native = Tickchart::ToNative(Value, Place.type, Text);
		if (Native.type == Place.type)
		{
			Place = Native;
			return;
		}
		Report(Query.Name, TICKCHART_WRONG_TYPE,
			   FString::Printf(TEXT("`%s` gives another type than the chart needs"), *Query.Name.ToString()));
	};
	if (Info.result != nullptr)
	{
		Give(Result, Call.result, AnswerTexts[Call.argument_count]);
	}
	size_t Next = 0;
	for (const tickchart_parameter& Parameter : Signature->Parameters)
	{
		for (const size_t End = Next + (Parameter.length > 0 ? Parameter.length : 1); Next < End; ++Next)
		{
			if (Parameter.by_reference != 0)
			{
				Give(Arguments[static_cast<int32>(Next)], Call.arguments[Next], AnswerTexts[Next]);
			}
		}
	}
}

void FTickchartPool::Command(FTickchartListener& Listener, tickchart_function Id, FTickchartEvent& Call)
{
	const tickchart_function_info* Signature = nullptr;
	if (Tickchart::Api().get_function_info(Chart, Id, &Signature) != TICKCHART_OK ||
		CallTarget(Listener, Call.Name, *Signature, Call.Slot, Call.Values, nullptr) || Listener.HearsCalls())
	{
		return;
	}
	if (Call.Name == FName(TEXT("print")) || Call.Name == FName(TEXT("printf")) || Call.Name == FName(TEXT("log")))
	{
		TArray<FString> Words;
		for (const FTickchartValue& Value : Call.Values)
		{
			Words.Add(Value.ToString());
		}
		UE_LOG(LogTickchart, Display, TEXT("%s: %s"), *Label, *FString::Join(Words, TEXT(" ")));
		return;
	}
	Report(
		Call.Name, TICKCHART_UNBOUND_FUNCTION,
		FString::Printf(TEXT("the chart calls `%s`; add a UFUNCTION of that name to its call target, or bind On Call"),
						*Call.Name.ToString()));
}

bool FTickchartPool::CallTarget(FTickchartListener& Listener, FName Name, const tickchart_function_info& Signature,
								int32 Slot, TArray<FTickchartValue>& Values, FTickchartValue* Result)
{
	UObject* Target = Listener.GetCallTarget();
	UFunction* Function =
		Tickchart::FindCallable(Target, Name, GetAsset() != nullptr && GetAsset()->bCallsEngineFunctions);
	if (Function == nullptr)
	{
		return false;
	}
	const FString Mistake = Tickchart::CallFunction(
		Target, Function, Signature, Listener.IsCrowd() ? Slot : static_cast<int32>(INDEX_NONE), Values, Result);
	if (!Mistake.IsEmpty())
	{
		Report(Name, TICKCHART_WRONG_TYPE,
			   FString::Printf(TEXT("`%s` of %s %s"), *Name.ToString(), *Target->GetName(), *Mistake));
	}
	return true;
}
