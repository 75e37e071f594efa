/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_JOURNAL_TABLE_H
#define JITPROF_JOURNAL_TABLE_H

/*
 * The table of record types. A type's row says how a record is validated when a journal is
 * read, and what becomes of the record when a series rotates to its next journal. A type
 * without a row does not compile.
 */

#include "journal/format.h"

/* How the next journal of a series learns what a record says. See series/prologue/prologue.c. */
enum record_carry {
	/* The record is only about the time that its own journal covers. */
	CARRY_NEVER,
	/* Capture writes the record again in each journal that needs it. See series/cutover.c. */
	CARRY_BY_CAPTURE,
	/* The prologue has a copy if the record created an address space that is still needed. */
	CARRY_IF_BIRTH,
	/*
	 * The prologue has a copy of the latest record of the type for each address space that
	 * is still needed. The body must begin with the pid.
	 */
	CARRY_LATEST_OF_PROCESS,
	/* The same for each living thread. The body must begin with the pid and the tid. */
	CARRY_LATEST_OF_THREAD,
	/* prologue_write() has code of its own for the type, which works from the named recording. */
	CARRY_REBUILT,
};

/*
 * Whether all that the record's type promises lies within the record's size. A type that
 * this reader does not know promises nothing, and is not carried over.
 */
bool record_is_sound(const struct jitprof_record *record);
enum record_carry record_carry_of(const struct jitprof_record *record);

#endif /* JITPROF_JOURNAL_TABLE_H */
