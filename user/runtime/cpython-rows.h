/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_CPYTHON_ROWS_H
#define JITPROF_RUNTIME_CPYTHON_ROWS_H

/* What the rows for all versions of CPython share; see runtime/runtime.h. */

#define CPYTHON_FRAMES                                                                                                                                                                                  \
	{                                                                                                                                                                                               \
		.are_complete = true,                                                                                                                                                                   \
		.collector = "^(gc_collect_main|_PyGC_Collect)",                                                                                                                                        \
		.waiting =                                                                                                                                                                              \
			"^((Condition|Event|Barrier)\\._?wait\\w*|Thread\\.(join|_wait_for_tstate_lock)|Semaphore\\.acquire|(SemLock|Condition)\\.__enter__|_shutdown) \\((threading|synchronize)\\.py" \
			"|^(Simple|Joinable)?Queue\\.(get|put|join) \\(queues?\\.py"                                                                                                                    \
			"|^(Future\\.result|_result_or_cancel|wait|as_completed|Executor\\.(__exit__|map\\S*)) \\(_base\\.py"                                                                           \
			"|^((Thread|Process)PoolExecutor\\.shutdown \\((thread|process)|BaseProcess\\.join \\(process|Popen\\.(wait|poll) \\(popen_fork(server)?)\\.py"                                 \
			"|^(ApplyResult\\.(wait|get)|IMapIterator\\.next|Pool\\.(map|starmap|apply|join)) \\(pool\\.py"                                                                                 \
			"|^(wait|(_ConnectionBase|Connection)\\._?(poll|recv(_bytes)?)) \\(connection\\.py|^BaseProxy\\._callmethod \\(managers\\.py"                                                   \
			"|^_PollLikeSelector\\.select \\(selectors\\.py"                                                                                                                                \
			"|^(Popen\\.(_?(try_)?wait|_?communicate|__exit__)|run|call|check_call|check_output) \\(subprocess\\.py",                                                                       \
	}

#define CPYTHON_COMMAND                                                     \
	{                                                                   \
		.program = "^python[.\\d]*[dt]?$",                          \
		.with_value = "^(-[a-zA-Z]*[WX]|--check-hash-based-pycs)$", \
		.without_script = "^-[bBdEiIOPqRsStuvx]*(c|m.)",            \
	}

#endif
