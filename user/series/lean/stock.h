/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_LEAN_STOCK_H
#define JITPROF_SERIES_LEAN_STOCK_H

#include "name/recording.h"

/*
 * Spares a lean series from reading and writing all loaded code at each rotation, for as long as
 * its periods are quiet: they have few samples, and no process, thread, mapping or code comes or
 * goes. A quiet period hands its prologue on by a link. Beside the prologue goes the stock, a file
 * with the same contents as saved code, and a catalog of that. The next quiet period is named from
 * just the code that its samples call for.
 *
 * Only the run that wrote a stock reads it, and nothing is lost without it. So none of these
 * functions calls fail(); the caller goes the usual way instead.
 */

/*
 * Opens the recording in @dir by its stock, and hands the prologue and the stock on to @next.
 * Returns false if there is no stock, or if the period was not quiet. @owners is as for closing_open().
 */
bool stock_open(struct recording *recording, const struct folder *dir,
		u32 naming, struct script_owners *owners,
		const struct folder *next);
/*
 * If @recording, which is the one in @dir, was quiet, hands its prologue on to @next with a new
 * stock. Returns whether @next has its prologue.
 */
bool stock_hand_on(const struct recording *recording, const struct folder *dir,
		   const struct folder *next);
void stock_remove(const struct folder *dir);
/* Removes the stocks that earlier runs have left in the directory of a series. */
void stock_remove_all(const struct folder *series);

#endif
