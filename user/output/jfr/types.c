// SPDX-License-Identifier: GPL-2.0-only
/*
 * async-profiler's reader hard-codes the JDK's types, so their fields must stay exactly as they are
 * here, in this order.
 */

#include "output/jfr/types.h"

/* clang-format off */
#define TEXT(name, label) { name, JFR_STRING, INLINE, label }
#define BYTES(name, label) { name, JFR_LONG, INLINE, label, JFR_DATA_AMOUNT, "BYTES" }
#define TICKS(name, label) { name, JFR_LONG, INLINE, label, JFR_TIMESPAN, "TICKS" }
#define DURATION TICKS("duration", "Duration")
#define EVENT_THREAD { "eventThread", JFR_THREAD, POOLED, "Event Thread" }
#define COLLECTION_ID { "gcId", JFR_INT, INLINE, "GC Identifier" }
#define SAFEPOINT_ID { "safepointId", JFR_LONG, INLINE, "Safepoint Identifier" }
#define COMPILE_ID { "compileId", JFR_INT, INLINE, "Compilation Identifier" }
#define VIRTUAL_MACHINE "Java Virtual Machine"

const struct type jfr_types[JFR_TYPES] = {
	[JFR_BOOLEAN] = { "boolean" },
	[JFR_INT] = { "int" },
	[JFR_LONG] = { "long" },
	[JFR_SHORT] = { "short" },
	/* No field has this type, but Grafana's parser refuses a file without it. */
	[JFR_FLOAT] = { "float" },
	[JFR_STRING] = { "java.lang.String" },
	[JFR_THREAD] = { "java.lang.Thread", .fields = {
		{ "osName", JFR_STRING },
		{ "osThreadId", JFR_LONG },
		{ "javaName", JFR_STRING },
		{ "javaThreadId", JFR_LONG },
	} },
	[JFR_CLASS] = { "java.lang.Class", .fields = {
		{ "classLoader", JFR_CLASS_LOADER, POOLED },
		{ "name", JFR_SYMBOL, POOLED },
		{ "package", JFR_PACKAGE, POOLED },
		{ "modifiers", JFR_INT },
	} },
	[JFR_CLASS_LOADER] = { "jdk.types.ClassLoader", .fields = {
		{ "type", JFR_CLASS, POOLED },
		{ "name", JFR_SYMBOL, POOLED },
	} },
	[JFR_PACKAGE] = { "jdk.types.Package", .fields = {
		{ "name", JFR_SYMBOL, POOLED },
	} },
	[JFR_SYMBOL] = { "jdk.types.Symbol", .simple = true, .fields = {
		{ "string", JFR_STRING },
	} },
	[JFR_METHOD] = { "jdk.types.Method", .fields = {
		{ "type", JFR_CLASS, POOLED },
		{ "name", JFR_SYMBOL, POOLED },
		{ "descriptor", JFR_SYMBOL, POOLED },
		{ "modifiers", JFR_INT },
		{ "hidden", JFR_BOOLEAN },
	} },
	[JFR_FRAME_TYPE] = { "jdk.types.FrameType", .simple = true, .fields = {
		{ "description", JFR_STRING },
	} },
	[JFR_THREAD_STATE] = { "jdk.types.ThreadState", .simple = true, .fields = {
		{ "name", JFR_STRING },
	} },
	[JFR_STACK_FRAME] = { "jdk.types.StackFrame", .fields = {
		{ "method", JFR_METHOD, POOLED },
		{ "lineNumber", JFR_INT },
		{ "bytecodeIndex", JFR_INT },
		{ "type", JFR_FRAME_TYPE, POOLED },
	} },
	[JFR_STACK_TRACE] = { "jdk.types.StackTrace", .fields = {
		{ "truncated", JFR_BOOLEAN },
		{ "frames", JFR_STACK_FRAME, ARRAY },
	} },
	[JFR_LABEL] = { "jdk.jfr.Label", ANNOTATION, .fields = {
		{ "value", JFR_STRING },
	} },
	[JFR_TIMESTAMP] = { "jdk.jfr.Timestamp", ANNOTATION, .fields = {
		{ "value", JFR_STRING },
	} },
	[JFR_TIMESPAN] = { "jdk.jfr.Timespan", ANNOTATION, .fields = {
		{ "value", JFR_STRING },
	} },
	[JFR_CATEGORY] = { "jdk.jfr.Category", ANNOTATION, .fields = {
		{ "value", JFR_STRING, ARRAY },
	} },
	[JFR_DATA_AMOUNT] = { "jdk.jfr.DataAmount", ANNOTATION, .fields = {
		{ "value", JFR_STRING },
	} },
	[JFR_MEMORY_ADDRESS] = { "jdk.jfr.MemoryAddress", ANNOTATION },
	[JFR_UNSIGNED] = { "jdk.jfr.Unsigned", ANNOTATION },
	[JFR_EXECUTION_SAMPLE] = { "jdk.ExecutionSample", EVENT,
				   .label = "Method Profiling Sample",
				   .category = "Profiling", .fields = {
		START_TIME,
		{ "sampledThread", JFR_THREAD, POOLED, "Thread" },
		{ "stackTrace", JFR_STACK_TRACE, POOLED, "Stack Trace" },
		{ "state", JFR_THREAD_STATE, POOLED, "Thread State" },
	} },
	[JFR_WALL_SAMPLE] = { "profiler.WallClockSample", EVENT,
			      .label = "Wall Clock Sample",
			      .category = "Profiling", .fields = {
		START_TIME,
		{ "sampledThread", JFR_THREAD, POOLED, "Thread" },
		{ "stackTrace", JFR_STACK_TRACE, POOLED, "Stack Trace" },
		{ "state", JFR_THREAD_STATE, POOLED, "Thread State" },
		{ "samples", JFR_INT, INLINE, "Sampling Periods" },
		NANOSECONDS("timeSpan", "Time Span"),
	} },
	[JFR_ALLOCATION_SAMPLE] = { "jdk.ObjectAllocationSample", EVENT,
				    .label = "Object Allocation Sample",
				    .category = "Java Application", .fields = {
		START_TIME,
		EVENT_THREAD,
		{ "stackTrace", JFR_STACK_TRACE, POOLED, "Stack Trace" },
		{ "objectClass", JFR_CLASS, POOLED, "Object Class" },
		{ "weight", JFR_LONG, INLINE, "Sample Weight", JFR_DATA_AMOUNT, "BYTES" },
	} },
	[JFR_MONITOR_ENTER] = { "jdk.JavaMonitorEnter", EVENT, .label = "Java Monitor Blocked",
				.category = "Java Application", .fields = {
		START_TIME,
		DURATION,
		EVENT_THREAD,
		{ "stackTrace", JFR_STACK_TRACE, POOLED, "Stack Trace" },
		{ "monitorClass", JFR_CLASS, POOLED, "Monitor Class" },
		{ "previousOwner", JFR_THREAD, POOLED, "Previous Monitor Owner" },
		{ "address", JFR_LONG, INLINE, "Monitor Address", JFR_MEMORY_ADDRESS },
	} },
	[JFR_THREAD_PARK] = { "jdk.ThreadPark", EVENT, .label = "Java Thread Park",
			      .category = "Java Application", .fields = {
		START_TIME,
		DURATION,
		EVENT_THREAD,
		{ "stackTrace", JFR_STACK_TRACE, POOLED, "Stack Trace" },
		{ "parkedClass", JFR_CLASS, POOLED, "Class Parked On" },
		NANOSECONDS("timeout", "Park Timeout"),
		{ "until", JFR_LONG, INLINE, "Park Until", JFR_TIMESTAMP, "MILLISECONDS_SINCE_EPOCH" },
		{ "address", JFR_LONG, INLINE, "Address of Object Parked", JFR_MEMORY_ADDRESS },
	} },
	[JFR_LIVE_OBJECT] = { "profiler.LiveObject", EVENT, .label = "Live Object",
			      .category = "Java Application", .fields = {
		START_TIME,
		EVENT_THREAD,
		{ "stackTrace", JFR_STACK_TRACE, POOLED, "Stack Trace" },
		{ "objectClass", JFR_CLASS, POOLED, "Object Class" },
		BYTES("allocationSize", "Sample Weight"),
		{ "allocationTime", JFR_LONG, INLINE, "Allocation Time", JFR_TIMESTAMP, "TICKS" },
	} },
	[JFR_CODE_LOAD] = { "jitprof.CodeLoad", EVENT, .label = "Code Load",
			    .category = "Profiling", .fields = {
		START_TIME,
		EVENT_THREAD,
		{ "method", JFR_METHOD, POOLED, "Method" },
		{ "tier", JFR_STRING, INLINE, "Tier" },
		{ "type", JFR_FRAME_TYPE, POOLED, "Frame Type" },
		{ "address", JFR_LONG, INLINE, "Address", JFR_MEMORY_ADDRESS },
		{ "size", JFR_LONG, INLINE, "Size", JFR_DATA_AMOUNT, "BYTES" },
		{ "moved", JFR_BOOLEAN, INLINE, "Moved from Another Address" },
	} },
	[JFR_CLOCK] = { "jitprof.Clock", EVENT, .label = "Clock Quality",
			.category = "Profiling", .fields = {
		START_TIME,
		{ "ordered", JFR_BOOLEAN, INLINE, "Samples Ordered by the Module" },
		NANOSECONDS("skew", "Skew Between CPUs"),
		NANOSECONDS("skewError", "Error of the Skew"),
		{ "clamps", JFR_LONG, INLINE, "Timestamps Raised" },
		NANOSECONDS("largestClamp", "Largest Raise"),
	} },
	[JFR_APPROXIMATION] = { "jitprof.Approximation", EVENT,
				.label = "Approximate Lines and Inlined Frames",
				.category = "Profiling", .fields = {
		START_TIME,
		{ "samples", JFR_LONG, INLINE, "Samples Affected" },
		{ "reason", JFR_STRING, INLINE, "Reason" },
	} },
	[JFR_SETTING] = { "jdk.ActiveSetting", EVENT, .label = "Recording Setting",
			  .category = "Flight Recorder", .fields = {
		START_TIME,
		{ "id", JFR_LONG, INLINE, "Event Id" },
		{ "name", JFR_STRING, INLINE, "Setting Name" },
		{ "value", JFR_STRING, INLINE, "Setting Value" },
	} },
	/* These have the JDK's names, and those of its fields that are known for every event. */
	[JFR_CALLEE] = { "jdk.types.CalleeMethod", .fields = {
		TEXT("type", "Class"),
		TEXT("name", "Method Name"),
		TEXT("descriptor", "Method Descriptor"),
	} },
	[JFR_HEAP_SPACE] = { "jdk.types.VirtualSpace", .fields = {
		BYTES("committedSize", "Committed Size"),
	} },
	[JFR_COLLECTION] = { "jdk.GarbageCollection", EVENT, .label = "Garbage Collection",
			     .category = VIRTUAL_MACHINE, .fields = {
		START_TIME, DURATION, COLLECTION_ID,
		TEXT("name", "Name"),
		TEXT("cause", "Cause"),
		TICKS("sumOfPauses", "Sum of Pauses"),
		TICKS("longestPause", "Longest Pause"),
	} },
	[JFR_COLLECTION_PAUSE] = { "jdk.GCPhasePause", EVENT, .label = "GC Phase Pause",
				   .category = VIRTUAL_MACHINE, .fields = {
		START_TIME, DURATION, EVENT_THREAD, COLLECTION_ID,
		TEXT("name", "Name"),
	} },
	[JFR_HEAP_SUMMARY] = { "jdk.GCHeapSummary", EVENT, .label = "Heap Summary",
			       .category = VIRTUAL_MACHINE, .fields = {
		START_TIME, COLLECTION_ID,
		TEXT("when", "When"),
		{ "heapSpace", JFR_HEAP_SPACE, INLINE, "Heap Space" },
		BYTES("heapUsed", "Heap Used"),
	} },
	[JFR_COLLECTORS] = { "jdk.GCConfiguration", EVENT, .label = "GC Configuration",
			     .category = VIRTUAL_MACHINE, .fields = {
		START_TIME,
		TEXT("youngCollector", "Young Garbage Collector"),
		TEXT("oldCollector", "Old Garbage Collector"),
		{ "parallelGCThreads", JFR_INT, INLINE, "Parallel GC Threads" },
		{ "concurrentGCThreads", JFR_INT, INLINE, "Concurrent GC Threads" },
	} },
	[JFR_SAFEPOINT_BEGIN] = { "jdk.SafepointBegin", EVENT, .label = "Safepoint Begin",
				  .category = VIRTUAL_MACHINE, .fields = {
		START_TIME, DURATION, EVENT_THREAD, SAFEPOINT_ID,
		{ "totalThreadCount", JFR_INT, INLINE, "Total Threads" },
	} },
	[JFR_SAFEPOINT_END] = { "jdk.SafepointEnd", EVENT, .label = "Safepoint End",
				.category = VIRTUAL_MACHINE, .fields = {
		START_TIME, DURATION, EVENT_THREAD, SAFEPOINT_ID,
	} },
	[JFR_OPERATION] = { "jdk.ExecuteVMOperation", EVENT, .label = "VM Operation",
			    .category = VIRTUAL_MACHINE, .fields = {
		START_TIME, DURATION, EVENT_THREAD, SAFEPOINT_ID,
		TEXT("operation", "Operation"),
		{ "safepoint", JFR_BOOLEAN, INLINE, "At Safepoint" },
		{ "caller", JFR_THREAD, POOLED, "Caller" },
	} },
	[JFR_COMPILATION] = { "jdk.Compilation", EVENT, .label = "Compilation",
			      .category = VIRTUAL_MACHINE, .fields = {
		START_TIME, DURATION, EVENT_THREAD, COMPILE_ID,
		TEXT("compiler", "Compiler"),
		{ "method", JFR_METHOD, POOLED, "Method" },
		{ "compileLevel", JFR_SHORT, INLINE, "Compilation Level" },
		{ "succeded", JFR_BOOLEAN, INLINE, "Succeeded" },
		{ "isOsr", JFR_BOOLEAN, INLINE, "On Stack Replacement" },
		BYTES("codeSize", "Compiled Code Size"),
		BYTES("inlinedBytes", "Inlined Code Size"),
	} },
	[JFR_COMPILATION_FAILURE] = { "jdk.CompilationFailure", EVENT, .label = "Compilation Failure",
				      .category = VIRTUAL_MACHINE, .fields = {
		START_TIME, EVENT_THREAD,
		TEXT("failureMessage", "Failure Message"),
		COMPILE_ID,
	} },
	[JFR_DEOPTIMIZATION] = { "jdk.Deoptimization", EVENT, .label = "Deoptimization",
				 .category = VIRTUAL_MACHINE, .fields = {
		START_TIME, EVENT_THREAD, COMPILE_ID,
		{ "method", JFR_METHOD, POOLED, "Method" },
		{ "lineNumber", JFR_INT, INLINE, "Line Number" },
		{ "bci", JFR_INT, INLINE, "Bytecode Index" },
		TEXT("instruction", "Instruction"),
		TEXT("reason", "Reason"),
		TEXT("action", "Action"),
	} },
	[JFR_INLINING] = { "jdk.CompilerInlining", EVENT, .label = "Method Inlining",
			   .category = VIRTUAL_MACHINE, .fields = {
		START_TIME, EVENT_THREAD, COMPILE_ID,
		{ "caller", JFR_METHOD, POOLED, "Caller Method" },
		{ "callee", JFR_CALLEE, INLINE, "Callee Method" },
		{ "succeeded", JFR_BOOLEAN, INLINE, "Succeeded" },
		TEXT("message", "Message"),
		{ "bci", JFR_INT, INLINE, "Bytecode Index" },
	} },
};
/* clang-format on */
