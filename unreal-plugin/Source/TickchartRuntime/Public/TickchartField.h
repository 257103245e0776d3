#pragma once

#include "CoreMinimal.h"
#include "tickchart.h"

/** How the game stores a value: as one to three numbers of one kind. */
struct FTickchartLayout
{
	tickchart_element Element;
	int32 Components;
	int32 Size;
	bool bIsBool;

	static FTickchartLayout Of(const bool*) { return {TICKCHART_U8, 1, 1, true}; }
	static FTickchartLayout Of(const uint8*) { return {TICKCHART_U8, 1, 1, false}; }
	static FTickchartLayout Of(const int32*) { return {TICKCHART_I32, 1, 4, false}; }
	static FTickchartLayout Of(const float*) { return {TICKCHART_F32, 1, 4, false}; }
	static FTickchartLayout Of(const double*) { return {TICKCHART_F64, 1, 8, false}; }
	static FTickchartLayout Of(const FVector2D*) { return OfVector(2, sizeof(FVector2D)); }
	static FTickchartLayout Of(const FVector*) { return OfVector(3, sizeof(FVector)); }

private:
	// Vectors hold floats in Unreal 4, and doubles in Unreal 5.
	static FTickchartLayout OfVector(int32 Count, int32 Bytes)
	{
		return {Bytes == 4 * Count ? TICKCHART_F32 : TICKCHART_F64, Count, Bytes, false};
	}
};

/** Where a variable lies in the game's struct: `FTickchartField::Input(TEXT("health"), &FGuard::Health)`. */
struct FTickchartField
{
	FName Name;
	tickchart_direction Direction;
	FTickchartLayout Layout;
	uint32 Offset;
	int32 StructSize;

	template <class StructType, class MemberType>
	static FTickchartField Input(FName Variable, MemberType StructType::*Member)
	{
		return Make(Variable, TICKCHART_FIELD_INPUT, Member);
	}

	template <class StructType, class MemberType>
	static FTickchartField Output(FName Variable, MemberType StructType::*Member)
	{
		return Make(Variable, TICKCHART_FIELD_OUTPUT, Member);
	}

	/** Faster, for a member that the game never writes: a value that has not changed may be left out. */
	template <class StructType, class MemberType>
	static FTickchartField ChangedOutput(FName Variable, MemberType StructType::*Member)
	{
		return Make(Variable, TICKCHART_FIELD_CHANGED_OUTPUT, Member);
	}

private:
	template <class StructType, class MemberType>
	static FTickchartField Make(FName Variable, tickchart_direction Way, MemberType StructType::*Member)
	{
		const StructType Sample = StructType();
		const auto Bytes = reinterpret_cast<const uint8*>(&(Sample.*Member)) - reinterpret_cast<const uint8*>(&Sample);
		return {Variable, Way, FTickchartLayout::Of(&(Sample.*Member)), static_cast<uint32>(Bytes),
				static_cast<int32>(sizeof(StructType))};
	}
};
