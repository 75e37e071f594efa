/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_V8_ACTIVITIES_H
#define JITPROF_RUNTIME_V8_ACTIVITIES_H

/* V8's part of struct runtime_frames, which Node and Deno share. */

/* clang-format off */
#define V8_FRAMES { \
	.are_complete = true, \
	.entry = "^Builtin:JSEntry$", \
	.compiler = "^v8::internal::(compiler::|maglev::|baseline::|Optimiz\\w*Compil|BackgroundCompile|LazyCompile|Compiler::|wasm::.*Compil)", \
	.collector = "^(cppgc::|heap::base::|v8::internal::(Scaveng|ConcurrentMark|(Minor)?Mark(Compact|Sweep)|YoungGenerationMark|Sweeper|ArrayBufferSweeper|\\w*Evacuat|PointersUpdating|IncrementalMarking|MinorGC|Heap::\\w*Garbage|MemoryAllocator::Unmapper))", \
	.housekeeping = "^node::.*(PlatformWorkerThread|DelayedTaskScheduler|StartIoThreadMain)", \
	.interpreter = "^Builtin(:|s_)InterpreterEntryTrampoline$", \
	.own = "\\b(v8|node|unibrow|cppgc)::|^Builtins_|^(node|libnode\\.so|deno)[.\\d]*\\+0x", \
	.quick = "^Builtin:(Baseline|\\w+_?Baseline$)", \
	.library = "^(node|ext):", \
}
/* clang-format on */

#endif
