#pragma once

#include "CoreMinimal.h"

struct FMessageLog
{
	explicit FMessageLog(const FName&) {}
	void Error(const FText& Message) { StandIn::Log(StandIn::EVerbosity::Error, Message.ToString()); }
	void Warning(const FText& Message) { StandIn::Log(StandIn::EVerbosity::Warning, Message.ToString()); }
	void Notify(const FText&) {}
};
