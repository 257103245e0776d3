#pragma once

#include "IAssetTools.h"

class FAssetToolsModule
{
	IAssetTools Tools;

public:
	IAssetTools& Get() { return Tools; }
};
