#pragma once

#include "tickchart.h"

#include <cstring>
#include <vector>

namespace Tickchart
{
/** A copy of events, which lasts when a handler runs the chart again. It keeps its memory. */
class FEventQueue
{
public:
	size_t Num() const { return Events.size(); }

	void Clear()
	{
		Events.clear();
		Values.clear();
		Text.clear();
	}

	void Add(const tickchart_event& Event)
	{
		Events.push_back(Event);
		for (uint32_t Index = 0; Index < Event.value_count; ++Index)
		{
			const tickchart_value& Value = Event.values[Index];
			Values.push_back(Value);
			if (Value.type == TICKCHART_TYPE_STRING)
			{
				const char* First = Value.data.as_string;
				Text.insert(Text.end(), First, First + std::strlen(First) + 1);
			}
		}
	}

	/** Points the events at the copies, which hold until the next `Add`. */
	const std::vector<tickchart_event>& Seal()
	{
		const char* NextText = Text.data();
		for (tickchart_value& Value : Values)
		{
			if (Value.type == TICKCHART_TYPE_STRING)
			{
				Value.data.as_string = NextText;
				NextText += std::strlen(NextText) + 1;
			}
		}
		const tickchart_value* NextValue = Values.data();
		for (tickchart_event& Event : Events)
		{
			Event.values = NextValue;
			NextValue += Event.value_count;
		}
		return Events;
	}

private:
	std::vector<tickchart_event> Events;
	std::vector<tickchart_value> Values;
	std::vector<char> Text;
};
} // namespace Tickchart
