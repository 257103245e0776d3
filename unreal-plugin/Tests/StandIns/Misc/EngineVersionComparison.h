#pragma once

#define UE_VERSION_OLDER_THAN(Major, Minor, Patch)                                                                     \
	(STANDIN_ENGINE_MAJOR * 100 + STANDIN_ENGINE_MINOR < Major * 100 + Minor)
