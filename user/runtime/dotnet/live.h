/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_DOTNET_LIVE_H
#define JITPROF_RUNTIME_DOTNET_LIVE_H

#include "runtime/live.h"

/*
 * Names the code of a .NET process that jitprof has not started. The reader starts a helper for the
 * process, and copies the helper's records to the journal; see helper/helper.h.
 */
extern const struct live_ops dotnet_live_ops;

#endif /* JITPROF_RUNTIME_DOTNET_LIVE_H */
