/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_SERIALS_H
#define JITPROF_PROFILE_SERIALS_H

/*
 * Removes from @name the numbers and addresses that a runtime gives out as it runs, as in
 * "Shop$$Lambda$4". They differ from run to run, and so are no part of a function's identity.
 */
void serials_remove(char *name);

#endif
