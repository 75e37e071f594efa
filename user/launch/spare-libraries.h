/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_LAUNCH_SPARE_LIBRARIES_H
#define JITPROF_LAUNCH_SPARE_LIBRARIES_H

/*
 * Root's command may change to a user who cannot read our libraries, as in a private home. This
 * copies them to where all can, and returns that directory; or NULL, if that is needless or fails.
 * Free it with g_free().
 */
char *spare_libraries_offer(void);

#endif
