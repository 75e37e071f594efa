/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_LISTED_H
#define JITPROF_NAME_LISTED_H

#include "name/codemap.h"
#include "name/files.h"
#include "name/quality.h"

void listed_code_add(struct codemap *map, const struct code_file *file,
		     struct quality *quality);

#endif
