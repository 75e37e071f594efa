/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_READER_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_READER_H

#include "runtime/hotspot/frames/jvm.h"

/* Returns the interface by which a walk reads the frames of @jvm. The reader is part of @jvm. */
struct frame_reader *jvm_frame_reader(struct jvm_frames *jvm);

#endif /* JITPROF_RUNTIME_HOTSPOT_FRAMES_READER_H */
