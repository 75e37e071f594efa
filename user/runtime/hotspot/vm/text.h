/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_HOTSPOT_VM_TEXT_H
#define JITPROF_RUNTIME_HOTSPOT_VM_TEXT_H

/*
 * The JVM encodes a character beyond U+FFFF as two surrogates. This function converts such pairs to
 * UTF-8.
 */
void hotspot_mend_text(char *text);

#endif
