/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_SIGNALS_H
#define JITPROF_CLI_SIGNALS_H

#include <sys/types.h>

void signals_catch(void);
void signals_pass_to(pid_t command);
int signals_stop_requests(void);

#endif /* JITPROF_CLI_SIGNALS_H */
