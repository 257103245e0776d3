#pragma once

#include "StandInContainers.h"

#include <string>

using TCHAR = wchar_t;
#define TEXT(Literal) L##Literal

namespace StandIn
{
std::wstring Widen(const char* Text);
std::string Narrow(const TCHAR* Text);
} // namespace StandIn

// As in the engine, the result lasts to the end of the statement.
#define UTF8_TO_TCHAR(Text) StandIn::Widen(Text).c_str()
#define TCHAR_TO_UTF8(Text) StandIn::Narrow(Text).c_str()

namespace ESearchCase
{
enum Type
{
	CaseSensitive,
	IgnoreCase
};
} // namespace ESearchCase

class FString
{
public:
	FString() {}
	FString(const TCHAR* Text) { *this += Text; }

	const TCHAR* operator*() const { return IsEmpty() ? TEXT("") : Characters.GetData(); }
	TCHAR operator[](int32 Index) const { return Characters[Index]; }
	int32 Len() const { return Characters.Num() > 0 ? Characters.Num() - 1 : 0; }
	bool IsEmpty() const { return Len() == 0; }
	void Reset() { Characters.Reset(); }
	FString Left(int32 Count) const;
	FString Mid(int32 Start) const { return **this + Start; }
	FString ToLower() const;
	bool Contains(const TCHAR* Part) const;
	bool Equals(const FString& Other, ESearchCase::Type Case = ESearchCase::CaseSensitive) const;
	bool operator==(const FString& Other) const { return Equals(Other, ESearchCase::IgnoreCase); }
	bool operator<(const FString& Other) const;
	FString& operator+=(const FString& More) { return *this += *More; }
	FString& operator+=(const TCHAR* More);
	friend FString operator+(FString Left, const FString& Right) { return Left += Right; }
	friend FString operator/(const FString& Left, const FString& Right) { return Left + TEXT("/") + Right; }
	static FString Join(const TArray<FString>& Parts, const TCHAR* Separator);

	template <size_t Length, class... Arguments>
	static FString Printf(const TCHAR (&Format)[Length], Arguments... Given)
	{
		return Formatted(Format, Scalar(Given)...);
	}

private:
	template <class T>
	static T Scalar(T Value)
	{
		static_assert(std::is_arithmetic<T>::value || std::is_same<T, const TCHAR*>::value,
					  "Printf takes numbers and TCHAR*");
		return Value;
	}
	static FString Formatted(const TCHAR* Format, ...);

	TArray<TCHAR> Characters;
};

enum EName
{
	NAME_None
};

enum
{
	NAME_SIZE = 1024
};

// As in a packaged game, a name keeps the spelling that was seen first.
class FName
{
public:
	FName() {}
	FName(EName) {}
	FName(const TCHAR* Text);
	FName(const char* Text) : FName(UTF8_TO_TCHAR(Text)) {}
	FName(const TCHAR* Text, int32 Number) : FName(*FString::Printf(TEXT("%s_%d"), Text, Number - 1)) {}

	FString ToString() const;
	bool IsNone() const { return StandInNumber == 0; }
	bool operator==(const FName& Other) const { return StandInNumber == Other.StandInNumber; }

	uint32 StandInNumber = 0;
};

class FText
{
	FString Text;

public:
	static FText FromString(const FString& In)
	{
		FText Made;
		Made.Text = In;
		return Made;
	}
	const FString& ToString() const { return Text; }
};

#define NSLOCTEXT(Namespace, Key, Literal) FText::FromString(TEXT(Literal))
