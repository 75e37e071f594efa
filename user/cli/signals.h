/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_SIGNALS_H
#define JITPROF_CLI_SIGNALS_H

#include <sys/types.h>

void signals_post_witness(void);
void signals_catch(void);
int signals_relay(pid_t command);

#endif /* JITPROF_CLI_SIGNALS_H */
