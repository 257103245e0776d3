#pragma once

#include "CoreMinimal.h"
#include "TickchartConvert.h"
#include "TickchartListener.h"
#include "TickchartNames.h"
#include "TickchartQueue.h"
#include "UObject/WeakObjectPtrTemplates.h"

#include <list>

class UTickchartAsset;

/**
 * A loaded chart with its instances, which tick in one call. It follows its asset's changes. Mistakes go to the log,
 * each once. It is for the game thread only.
 */
class FTickchartPool : public TSharedFromThis<FTickchartPool>
{
public:
	explicit FTickchartPool(UTickchartAsset* InAsset);
	~FTickchartPool();

	// Instances and ticks: TickchartPool.cpp

	/** Gives the new instance's slot, or INDEX_NONE. */
	int32 Add(FTickchartListener* Listener);
	void Remove(int32 Slot);
	/** Its id is 0 for an empty slot. */
	tickchart_instance InstanceAt(int32 Slot) const;
	int32 GetSlotCount() const { return Members.Num(); }
	int32 Num() const { return Count; }
	tickchart_chart GetHandle() const { return Chart; }
	UTickchartAsset* GetAsset() const { return Asset.Get(); }

	/** From the next call that runs the chart, these events are reported too. */
	void Need(tickchart_event_kind Kinds) { Wanted |= Kinds; }
	// The four stages of a frame. Take every pool through one before the next, and their order is of no account.
	void Advance(double DeltaTime, bool bIsWorldPaused);
	void Publish();
	void Deliver();
	void Finish(double DeltaTime);

	tickchart_status TickInJobs(double DeltaTime) const;
	/** Makes a call that runs the chart's actions, queues the events and delivers them. */
	bool Run(TFunctionRef<tickchart_status()> Operation, FName Subject = NAME_None);
	/** Likewise for a start, a stop or the like, whose events have to be collected. */
	bool RunAndCollect(TFunctionRef<tickchart_status()> Operation, FName Subject = NAME_None);

	/** Whether a call succeeded. If not, the library's message is reported. */
	bool Check(tickchart_status Status, FName Subject);
	void Report(FName Subject, tickchart_status Status, const FString& Message);
	/** Null, after a report, if the chart does not fit. After a reload, the names are brought up to date. */
	TSharedPtr<FTickchartInterfaceNames> Fit(const FTickchartInterface& Interface, FName ClassName);

	// Values and states: TickchartPoolValues.cpp

	/** A tuned value is one from the details panel, which saves leave out. */
	bool Set(int32 Slot, FName Name, const FTickchartValue& Value, bool bIsTuned = false);
	/** Unless None is wanted, another type is a mistake; but an enum is a String too, and an Int a Float. */
	FTickchartValue Get(int32 Slot, FName Name, ETickchartType WantedType);
	bool Send(int32 Slot, FName Name, const TArray<FTickchartValue>& Values);
	/** Null after a report. `OutComponents` is 2 or 3 for a whole vector, and otherwise 1. */
	const tickchart_var_info* FindVariable(FName Name, tickchart_var& OutId, int32& OutComponents);
	tickchart_state FindState(FName Name);
	bool IsStateActive(int32 Slot, FName State);
	void GetActiveStates(int32 Slot, bool bInnermostOnly, TArray<FName>& OutStates);
	FString Describe(int32 Slot);
	FTickchartSave Save(int32 Slot);
	bool LoadSave(int32 Slot, const FTickchartSave& Saved, bool bLossy);

	/** What the last reload or load of a save had no place for. */
	TArray<FTickchartUnmapped> Unmapped;

private:
	struct FMember
	{
		tickchart_instance Instance = {};
		FTickchartListener* Listener = nullptr;
	};

	/** A copy, because the library cannot be asked while it waits for an answer. */
	struct FSignature
	{
		tickchart_function Id = 0;
		tickchart_type Result = TICKCHART_TYPE_NONE;
		std::vector<tickchart_parameter> Parameters;
	};

	/** A name whose calls are answered during the tick. */
	struct FQuery
	{
		FTickchartPool* Pool = nullptr;
		std::string Exact;
		FName Name;
		std::vector<FSignature> Signatures;
	};

	struct FFitted
	{
		const FTickchartInterface* Interface;
		FName ClassName;
		TSharedPtr<FTickchartInterfaceNames> Names;
	};

	bool RunQuietly(TFunctionRef<tickchart_status()> Operation, FName Subject);
	void QueueEvents();
	void ForEachListener(TFunctionRef<void(FTickchartListener&)> Visit);
	void DeliverOne(const tickchart_event& Native);
	FTickchartListener* ListenerOf(tickchart_instance Instance, uint64 Slot) const;
	void FollowAsset(UTickchartAsset* Changed);
	void Load();
	bool CheckInterface(const FTickchartInterface& Interface, FName ClassName);
	void KeepUnmapped(bool bWarns);
	bool Convert(const FTickchartValue& Value, tickchart_type Type, tickchart_enum Enumeration, FName Subject,
				 std::string& Text, tickchart_value& Out);

	// Calls to the game: TickchartPoolCalls.cpp

	void BindQueries();
	static void Answer(void* Context, tickchart_call* Call);
	void AnswerQuery(const FQuery& Query, tickchart_call& Call);
	void Command(FTickchartListener& Listener, tickchart_function Id, FTickchartEvent& Call);
	/** Gives false if the target has no such function. */
	bool CallTarget(FTickchartListener& Listener, FName Name, const tickchart_function_info& Signature, int32 Slot,
					TArray<FTickchartValue>& Values, FTickchartValue* Result);

	TWeakObjectPtr<UTickchartAsset> Asset;
	FString Label;
	FDelegateHandle Following;
	tickchart_chart Chart = {};
	Tickchart::FChartNames Names;
	TArray<FMember> Members;
	int32 Count = 0;
	TArray<FFitted> Fitted;
	std::list<FQuery> Queries;
	TMap<FName, uint32> Reported;
	tickchart_event_kind Wanted = TICKCHART_EVENT_CALL;
	tickchart_event_kind Subscribed = TICKCHART_EVENT_CALL;

	bool bIsRunning = false;
	bool bIsDelivering = false;
	bool bWantsReload = false;
	/** Removed while the chart was running. */
	TArray<tickchart_instance> Doomed;
	Tickchart::FEventQueue Waiting;
	Tickchart::FEventQueue Delivering;

	// These only keep their memory from call to call.
	FTickchartEvent Event;
	TArray<FTickchartValue> Arguments;
	TArray<tickchart_state> StateIds;
	std::vector<tickchart_value> Payload;
	std::vector<std::string> Texts;
	std::vector<std::string> AnswerTexts;
};
