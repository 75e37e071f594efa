/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_COLLAPSED_RECOGNIZE_H
#define JITPROF_INPUT_COLLAPSED_RECOGNIZE_H

/* Tells collapsed stacks, even with mistakes in them, from other files. */

#include "input/input.h"

enum input_match collapsed_recognize(const struct input *input);

#endif
