/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_CPYTHON_ROWS_H
#define JITPROF_RUNTIME_CPYTHON_ROWS_H

/* What the rows for all versions of CPython share; see runtime/runtime.h. */

#define CPYTHON_FRAMES                                                                                                                                        \
	{                                                                                                                                                     \
		.are_complete = true,                                                                                                                         \
		.collector = "^(gc_collect_main|_PyGC_Collect)",                                                                                              \
		.waiting =                                                                                                                                    \
			"^((Condition|Event|Barrier)\\.wait\\w*|Thread\\.join|Semaphore\\.acquire) \\(threading\\.py\\)|^Queue\\.(get|put) \\(queue\\.py\\)", \
	}

#define CPYTHON_COMMAND                                                     \
	{                                                                   \
		.program = "^python[.\\d]*[dt]?$",                          \
		.with_value = "^(-[a-zA-Z]*[WX]|--check-hash-based-pycs)$", \
		.without_script = "^-[bBdEiIOPqsSuv]*(c|m.)",               \
	}

#endif
