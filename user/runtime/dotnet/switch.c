// SPDX-License-Identifier: MIT

#include "runtime/switch.h"

const struct runtime_switch switch_dotnet = {
	/* Without the second setting, .NET 10 stops its dump at once. */
	.settings = { { "DOTNET_PerfMapEnabled", "01" },
		      { "DOTNET_PerfMapStubGranularity", "2" },
		      { "DOTNET_EnableEventPipe" } },
	.commands = { "dotnet" },
};
