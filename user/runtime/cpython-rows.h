/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_CPYTHON_ROWS_H
#define JITPROF_RUNTIME_CPYTHON_ROWS_H

/* What the rows for all versions of CPython share; see runtime/runtime.h. */

#define CPYTHON_FRAMES                                                                                                                                                       \
	{                                                                                                                                                                    \
		.are_complete = true,                                                                                                                                        \
		.collector = "^(gc_collect_main|_PyGC_Collect)",                                                                                                             \
		.waiting =                                                                                                                                                   \
			"^[\\w.]*(\\b_?(try_)?wait\\w*|join|acquire|get|put|result|_result_or_cancel|as_completed|_?communicate|map|result_iterator|shutdown|__exit__|poll)" \
			" \\((threading|queue|queues|_base|thread|pool|subprocess|process|popen_fork|synchronize)\\.py\\)"                                                   \
			"|^(run|call|check_call|check_output) \\(subprocess\\.py\\)",                                                                                        \
	}

#define CPYTHON_COMMAND                                                     \
	{                                                                   \
		.program = "^python[.\\d]*[dt]?$",                          \
		.with_value = "^(-[a-zA-Z]*[WX]|--check-hash-based-pycs)$", \
		.without_script = "^-[bBdEiIOPqRsStuvx]*(c|m.)",            \
	}

#endif
