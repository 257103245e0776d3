#pragma once

#include "CoreMinimal.h"
#include "TickchartListener.h"
#include "tickchart.h"

namespace Tickchart
{
/**
 * Names for one kind of id. An FName ignores letter case and a chart does not, so a name that an earlier one took gets
 * `_2`, `_3` and so on.
 */
class FNameTable
{
public:
	FName Add(const FString& Text, uint32 Id);
	/** Another name for an id. */
	void Alias(FName Name, uint32 Id) { Ids.Add(Name, Id); }
	/** 0 if there is none. */
	uint32 IdOf(FName Name) const { return Ids.FindRef(Name); }
	FName NameOf(uint32 Id) const { return Names.FindRef(Id); }

	TArray<FString> Renamings;

private:
	TMap<FName, uint32> Ids;
	TMap<uint32, FName> Names;
};

/** The names of one version of a chart. Where a search gives 0, the library's last error says why. */
class FChartNames
{
public:
	FChartNames() {}
	explicit FChartNames(tickchart_chart InChart);

	/** Also finds elements and components, such as "grid[1][2]" and "aim.x". */
	tickchart_var FindVariable(FName Name);
	tickchart_state FindState(FName Name) const;
	tickchart_signal FindSignal(FName Name) const;
	/** Of a single value or one of an array's, the last dimension varying fastest. */
	FName ElementName(tickchart_var Whole, uint32 Element);
	FTickchartInterfaceNames Translate(const FTickchartInterface& Interface) const;
	TArray<FString> Renamings() const;

	FNameTable Variables;
	FNameTable States;
	FNameTable Signals;
	/** A function has an id for each signature, and they share a name. */
	TMap<uint32, FName> Functions;
	/** Empty for a chart that did not load. */
	tickchart_chart_info Info = {};

private:
	tickchart_chart Chart = {};
	TMap<uint64, FName> Elements;
};
} // namespace Tickchart
