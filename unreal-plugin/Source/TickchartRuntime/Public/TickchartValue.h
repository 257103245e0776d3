#pragma once

#include "CoreMinimal.h"
#include "Kismet/BlueprintFunctionLibrary.h"
#include "TickchartValue.generated.h"

/** The type of a chart's value. An enum's value is an Int, and may be given as a String with its name. */
UENUM(BlueprintType)
enum class ETickchartType : uint8
{
	None,
	Bool,
	Int,
	Float,
	String,
	Entity,
	Vec2,
	Vec3
};

/** A value of any type. Blueprints make and read one with the functions under Tickchart|Value. */
USTRUCT(BlueprintType)
struct TICKCHARTRUNTIME_API FTickchartValue
{
	GENERATED_BODY()

	UPROPERTY(VisibleAnywhere, BlueprintReadOnly, Category = "Tickchart")
	ETickchartType Type = ETickchartType::None;

	UPROPERTY(EditAnywhere, Category = "Tickchart",
			  meta = (EditCondition = "Type == ETickchartType::Bool", EditConditionHides))
	bool bBool = false;

	UPROPERTY(EditAnywhere, Category = "Tickchart",
			  meta = (EditCondition = "Type == ETickchartType::Int", EditConditionHides))
	int32 Int = 0;

	UPROPERTY(EditAnywhere, Category = "Tickchart",
			  meta = (EditCondition = "Type == ETickchartType::Float", EditConditionHides))
	double Float = 0;

	UPROPERTY(EditAnywhere, Category = "Tickchart",
			  meta = (EditCondition = "Type == ETickchartType::String", EditConditionHides))
	FString String;

	UPROPERTY(EditAnywhere, Category = "Tickchart",
			  meta = (EditCondition = "Type == ETickchartType::Entity", EditConditionHides))
	UObject* Entity = nullptr;

	UPROPERTY(EditAnywhere, Category = "Tickchart",
			  meta = (EditCondition = "Type == ETickchartType::Vec2", EditConditionHides))
	FVector2D Vec2 = FVector2D::ZeroVector;

	UPROPERTY(EditAnywhere, Category = "Tickchart",
			  meta = (EditCondition = "Type == ETickchartType::Vec3", EditConditionHides))
	FVector Vec3 = FVector::ZeroVector;

	FTickchartValue() {}
	FTickchartValue(bool bValue) : Type(ETickchartType::Bool), bBool(bValue) {}
	FTickchartValue(int32 Value) : Type(ETickchartType::Int), Int(Value) {}
	FTickchartValue(double Value) : Type(ETickchartType::Float), Float(Value) {}
	FTickchartValue(const FString& Value) : Type(ETickchartType::String), String(Value) {}
	FTickchartValue(const TCHAR* Value) : Type(ETickchartType::String), String(Value) {}
	FTickchartValue(UObject* Value) : Type(ETickchartType::Entity), Entity(Value) {}
	FTickchartValue(const FVector2D& Value) : Type(ETickchartType::Vec2), Vec2(Value) {}
	FTickchartValue(const FVector& Value) : Type(ETickchartType::Vec3), Vec3(Value) {}
	// Any other pointer would quietly become a bool.
	FTickchartValue(const void*) = delete;

	FString ToString() const;
};

/** One instance by the names of its states and variables, so that it loads after the chart is edited. */
USTRUCT(BlueprintType)
struct TICKCHARTRUNTIME_API FTickchartSave
{
	GENERATED_BODY()

	UPROPERTY(SaveGame)
	TArray<uint8> Bytes;

	/** The entities in the bytes, and the path of each one's object. */
	UPROPERTY(SaveGame)
	TArray<int64> Entities;

	UPROPERTY(SaveGame)
	TArray<FString> Paths;
};

UENUM(BlueprintType)
enum class ETickchartUnmappedKind : uint8
{
	State,
	Variable,
	Value,
	Event
};

/** Something in a save, or in an instance before a reload, that the chart has no place for. */
USTRUCT(BlueprintType)
struct TICKCHARTRUNTIME_API FTickchartUnmapped
{
	GENERATED_BODY()

	UPROPERTY(BlueprintReadOnly, Category = "Tickchart")
	ETickchartUnmappedKind Kind = ETickchartUnmappedKind::State;

	/** The dotted path of the state or variable, or the name of the event. */
	UPROPERTY(BlueprintReadOnly, Category = "Tickchart")
	FString Name;

	/** A sentence for a log, with what to add to the chart. */
	UPROPERTY(BlueprintReadOnly, Category = "Tickchart")
	FString Message;
};

/** Makes and reads the values of signals and calls. A value of another type reads as zero. */
UCLASS()
class TICKCHARTRUNTIME_API UTickchartValues : public UBlueprintFunctionLibrary
{
	GENERATED_BODY()

public:
	UFUNCTION(BlueprintPure, Category = "Tickchart|Value")
	static FTickchartValue MakeBoolValue(bool Value) { return FTickchartValue(Value); }

	UFUNCTION(BlueprintPure, Category = "Tickchart|Value")
	static bool ValueAsBool(const FTickchartValue& Value) { return Value.bBool; }

	UFUNCTION(BlueprintPure, Category = "Tickchart|Value")
	static FTickchartValue MakeIntValue(int32 Value) { return FTickchartValue(Value); }

	UFUNCTION(BlueprintPure, Category = "Tickchart|Value")
	static int32 ValueAsInt(const FTickchartValue& Value) { return Value.Int; }

	UFUNCTION(BlueprintPure, Category = "Tickchart|Value")
	static FTickchartValue MakeFloatValue(float Value) { return FTickchartValue(Value); }

	UFUNCTION(BlueprintPure, Category = "Tickchart|Value")
	static float ValueAsFloat(const FTickchartValue& Value) { return static_cast<float>(Value.Float); }

	UFUNCTION(BlueprintPure, Category = "Tickchart|Value")
	static FTickchartValue MakeStringValue(const FString& Value) { return FTickchartValue(Value); }

	UFUNCTION(BlueprintPure, Category = "Tickchart|Value")
	static FString ValueAsString(const FTickchartValue& Value) { return Value.String; }

	UFUNCTION(BlueprintPure, Category = "Tickchart|Value")
	static FTickchartValue MakeEntityValue(UObject* Value) { return FTickchartValue(Value); }

	UFUNCTION(BlueprintPure, Category = "Tickchart|Value")
	static UObject* ValueAsEntity(const FTickchartValue& Value) { return Value.Entity; }

	UFUNCTION(BlueprintPure, Category = "Tickchart|Value")
	static FTickchartValue MakeVec2Value(FVector2D Value) { return FTickchartValue(Value); }

	UFUNCTION(BlueprintPure, Category = "Tickchart|Value")
	static FVector2D ValueAsVec2(const FTickchartValue& Value) { return Value.Vec2; }

	UFUNCTION(BlueprintPure, Category = "Tickchart|Value")
	static FTickchartValue MakeVec3Value(FVector Value) { return FTickchartValue(Value); }

	UFUNCTION(BlueprintPure, Category = "Tickchart|Value")
	static FVector ValueAsVec3(const FTickchartValue& Value) { return Value.Vec3; }

	/** A value of any type, for a log. */
	UFUNCTION(BlueprintPure, Category = "Tickchart|Value")
	static FString DescribeValue(const FTickchartValue& Value) { return Value.ToString(); }
};
