/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_JFR_UNREAD_H
#define JITPROF_INPUT_JFR_UNREAD_H

/* Counts the events of a JFR file that are not read, by their types, and tells the user of them. */

#include "format/jfr/read.h"
#include "input/input.h"

GHashTable *jfr_unread_create(void);
void jfr_unread_add(GHashTable *unread, struct jfr_value event);
void jfr_unread_warn(GHashTable *unread, struct input *input);

#endif
