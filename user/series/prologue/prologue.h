/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_PROLOGUE_PROLOGUE_H
#define JITPROF_SERIES_PROLOGUE_PROLOGUE_H

/*
 * The prologue tells the next journal of a series what still holds of the ended one. It has
 * the ended journal's own records, without those that can no longer help to name a sample.
 * So a prologue is read like any journal, and its size depends on how much code is loaded,
 * not on how long the series has run.
 */

#include "name/recording.h"
#include "process/processes.h"

/* Writes into @dir the prologue for the processes @living, which go on after @ended. */
int prologue_write(struct recording *ended, const struct processes *living,
		   const struct folder *dir);

#endif
