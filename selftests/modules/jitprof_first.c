// SPDX-License-Identifier: GPL-2.0-only

#define SPIN spin_in_first
#include "spin.h"
