/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_MAPPED_FILE_H
#define JITPROF_CAPTURE_MAPPED_FILE_H

#include "journal/format.h"

bool mapping_has_file(const struct journal_mmap *map);
int mapped_file_open(const struct journal_mmap *map);

#endif /* JITPROF_CAPTURE_MAPPED_FILE_H */
