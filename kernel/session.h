/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _JITPROF_SESSION_H
#define _JITPROF_SESSION_H

#include <uapi/linux/jitprof.h>

int jitprof_session_open(struct jitprof_session_open __user *arg);

#endif /* _JITPROF_SESSION_H */
