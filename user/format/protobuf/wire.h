/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_PROTOBUF_WIRE_H
#define JITPROF_FORMAT_PROTOBUF_WIRE_H

/* A field begins with its number and, in the low three bits, its wire type. */
enum wire_type {
	WIRE_NUMBER = 0,
	WIRE_64_BITS = 1,
	WIRE_BYTES = 2,
	WIRE_32_BITS = 5,
};

#endif
