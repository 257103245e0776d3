#pragma once

enum class EKeys
{
	Invalid,
	One,
	Two,
	Three,
	Four,
	LeftMouseButton
};

using FKey = EKeys;
