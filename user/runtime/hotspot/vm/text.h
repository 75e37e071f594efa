/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_HOTSPOT_VM_TEXT_H
#define JITPROF_RUNTIME_HOTSPOT_VM_TEXT_H

/* The JVM spells a character beyond U+FFFF as two surrogates. Makes UTF-8 of those. */
void hotspot_mend_text(char *text);

#endif
