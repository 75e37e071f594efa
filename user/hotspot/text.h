/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_HOTSPOT_TEXT_H
#define JITPROF_HOTSPOT_TEXT_H

/* The JVM spells a character beyond U+FFFF as two surrogates. Makes UTF-8 of those. */
void hotspot_mend_text(char *text);

#endif
