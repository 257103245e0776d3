#pragma once

#include "CoreMinimal.h"

class UTickchartComponent;

/** Loads a file of the Charts folder, unless the component has an asset. A game would import its charts. */
void UseSampleChart(UTickchartComponent* Component, const TCHAR* FileName);
