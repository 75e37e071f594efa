jitprof-read(1) "jitprof @VERSION@"

; SPDX-License-Identifier: GPL-2.0-only
; The completion is made from this page; ../completion/options.awk says how.

# NAME

jitprof-read - profile JIT-compiled code

# SYNOPSIS

*jitprof-read* [*record*] [_OPTIONS_] [*--* _COMMAND_...]++
*jitprof-read convert* _INPUT_ [_OPTIONS_]++
*jitprof-read diff* _OLD_ _NEW_ [_OPTIONS_]++
*jitprof-read check* _FILE_ [_OPTIONS_]++
*jitprof-read sort* _FILE_ *-o* _OUT_ [_OPTIONS_]++
*jitprof-read clock* [_OPTIONS_]++
*jitprof-read doctor*

# DESCRIPTION

*record* samples _COMMAND_ and its children, running processes, a cgroup or, by
default, the machine until Ctrl-C. It writes a directory with a flame graph, JFR,
perf.data and sorted jitdump files. Node, Deno, Bun, Java, JRuby, .NET, CPython,
Julia, PHP with its JIT on, Erlang and
Mono need no flags. The JVM, Node and .NET are named even if they are already
running.

With the module, which *modprobe jitprof* loads, samples and code loads share one
ordered clock. Without it, perf events are used.

*convert* writes a profile in another format. _INPUT_ is a recording, a perf.data, a
JFR or pprof file, a .cpuprofile, the text of *perf script* or collapsed stacks. A
file may be compressed with gzip. With
neither *-f* nor *-o*, it writes again the files that *--write* chose. *diff* shows what grew
and what shrank between two of them.

*check* lists a jitdump's faults, and *sort* writes it in order of time and mended.

*clock* measures how far the CPUs' clocks are apart. *doctor* says what works on
this machine, and how to mend the rest.

# OPTIONS

*-h*, *--help*
	Print a summary of the options.

*-V*, *--version*
	Print the version. It must come first.

## record

*-o*, *--output* _DIR_
	Where the recording goes; _jitprof.out_ by default. An earlier one is kept
	as _DIR.old_.

*-p*, *--pid* _PID_[,_PID_]
	Sample running processes, and their future children. A _PID_ may also be a
	program's name, or the main class, archive or script that it runs.

*-a*, *--all*
	Sample the machine, also with a _COMMAND_.

*-G*, *--cgroup* _CGROUP_
	Sample the tasks in a cgroup and below it.

*-d*, *--duration* _SECONDS_
	Stop sampling after this long.

*-F*, *--frequency* _HZ_
	Samples per second of CPU time; 999 by default.

*-e*, *--event* *cpu*|*wall*|*off-cpu*|*alloc*|*live*|*lock*|*jit*|_EVENT_
	What to sample; *cpu* by default. *alloc* and *lock* are for the JVM and
	.NET, and *live* is for the JVM. _EVENT_ is one of perf's software or
	hardware events, which may end in *:u* or *:k*, or _SUBSYSTEM_:_TRACEPOINT_. It
	may be repeated. *jit* adds the collections, pauses, deoptimizations and
	inlining decisions of the JVM, Node and .NET to the samples.

*-c*, *--count* _N_
	Sample one in _N_ counted events or, for a JVM's *alloc* and *live*, every _N_ bytes.

*--unwind* *auto*|*fp*|*stack*
	Find callers by frame pointers, or in copies of the stack. The default
	copies stacks, except for a 32-bit command and for events that are sampled
	at every hit.

*--user* _USER_
	Run _COMMAND_ as that user. The reader keeps its own rights.

*--preload*
	Have the module stamp the jitdump that _COMMAND_ writes, and give its JVMs
	the agent. This is the default for runtimes, scripts and programs that can
	start others.

*--no-preload*
	Load no library into _COMMAND_.

*--no-switch*
	Do not have runtimes announce their code, and attach to none. JVMs and Nodes
	are still named from their memory.

*--write* *flamegraph*|*jfr*|*perf*|*jitdump*|*pprof*|*otlp*|*none*
	The files that a recording gets beside its journal, with commas between
	them. The default is the first four. Without *jitdump*, the recording is
	lean: its journal keeps machine code only where samples hit it, so every
	format but a jitdump can still be written from it.

*--rotate* _SECONDS_
	Close a recording in _DIR_ this often, and go on in the next without a gap.

*--keep* _N_
	Remove all but the newest _N_ of those.

*--max-size* _BYTES_
	Remove the oldest of those until the closed ones take no more than this.
	*K*, *M* and *G* are powers of 1,024. The newest is always kept.

*--on-rotate* _SCRIPT_
	Run this shell command with the path of each as its last argument. Recording
	never waits for it.

## record and clock

*--source* *auto*|*module*|*perf*
	The default is the module if it is loaded and allowed.

## convert

*-f*, *--format* *flamegraph*|*tree*|*top*|*jfr*|*perf*|*pprof*|*otlp*|*collapsed*|*jit*|*annotate*
	By default, the output's extension implies it. *jit* reports why code is slow,
	and each hot function's compilations. *annotate* lists source lines and
	machine code with their samples. *otlp* is OpenTelemetry's format for
	profiles, as of version 1.10 of the protocol.

*--split*
	For *pprof* and *otlp*: make the output a new directory of parts, each of
	which a profile store accepts in one request. The file _index_ there lists
	each part with its number of samples and its event.

*--function* _REGEX_
	For *annotate* and *--embed-code*: the functions to list. It may be
	repeated.

*--threads*
	Keep the threads apart.

*--pools*
	The same, but threads whose names differ only in a last number are one.

*--processes*
	Keep the processes apart, as a page always does.

*--embed-source*
	For a page: include the text of the sampled lines, from the files that are here.

*--embed-code*
	For a page: include the machine code of the hottest functions.

*--lines*
	For *top*: count by source line.

## diff

*-f*, *--format* *table*|*flamegraph*|*tree*
	By default, a table unless the output ends in _.html_.

*--no-scale*
	Compare amounts, and not shares of each total.

## convert and diff

*-o*, *--output* _FILE_
	The default, *-*, is the standard output.

*-e*, *--event* *cpu*|*wall*|*off-cpu*|*alloc*|*live*|*lock*|_EVENT_
	Only this of the events that were recorded.

*--pid* _PID_[,_PID_]
	Only these processes.

*--thread* _REGEX_
	Only threads whose name matches, or whose id this is. It may be repeated.

*-I*, *--include* _REGEX_
	Only stacks with a frame that matches. It may be repeated.

*-X*, *--exclude* _REGEX_
	No stacks with a frame that matches. It may be repeated.

*--from* _SECONDS_, *--to* _SECONDS_
	Only this time range. A negative time is counted from the end.

*--samples*, *--total*
	Count samples, or add up their weights.

*--tiers*
	Count each tier of a function by itself.

*--hidden*
	Keep the frames that JRuby and Clojure call through.

*--own*
	Fold the runtime's, native and kernel frames into the nearest frame of the
	program's language.

*--no-source-maps*
	Leave JavaScript at its generated places.

*--reverse*
	Begin at the leaves, and show their callers.

*--title* _TEXT_, *--icicle*, *--width* _PIXELS_, *--frame-height* _PIXELS_
	How the page looks.

*--min-width* _PIXELS_|_PERCENT_%
	Draw no frame that is narrower.

*--sort* *self*|*total*
	For *top* and *table*: the column to sort by.

*--rows* _N_|*all*
	For *top* and *table*: how many to show; 30 by default.

## check

*--json*
	Report in JSON.

## sort

*-o*, *--output* _FILE_
	It may be the input.

*--byte-order* *little*|*big*
	That of the output.

## check and sort

*--strict*
	Equal times are a fault too.

# EXIT STATUS

0 on success, 1 on failure and 2 for a bad option.

*record* exits with _COMMAND_'s status, or 128 plus its signal; with 126 if it
could not be run, and 127 if it was not found. *check* exits with 1 if there are
faults, and 2 if the file cannot be read. *doctor* exits with 1 if you cannot
record your own processes.

# SIGNALS

*record* passes signals on to _COMMAND_. A second SIGINT or SIGTERM, or without a
_COMMAND_ the first, ends the recording. A further one stops the writing of its
files, which *convert* can then do.

# ENVIRONMENT

*JITPROF_DEBUG_PATH*
	Directories with debug files, with colons between them. The default is
	_/usr/lib/debug_. *convert* and *diff* take the names and lines that a
	recording lacks from there too.

*DEBUGINFOD_URLS*
	Servers that are asked for missing debug files, though never while samples
	are taken.

*DEBUGINFOD_MAXTIME*
	The seconds that all requests to those servers get together. The default is
	60, and 0 is no limit.

*OTEL_SERVICE_NAME*
	For *otlp*: the service of each process that has not named its own.

*OTEL_RESOURCE_ATTRIBUTES*
	For *otlp*: further attributes of each process, as _KEY_=_VALUE_ with commas
	between them.

# FILES

_/dev/jitprof_
	The module. Sampling through it needs CAP_SYS_ADMIN.

_/var/lib/jitprof_, _/etc/default/jitprof_
	The recordings of *jitprof.service*, and its *JITPROF_OPTIONS*.

_/tmp/.jitprof-run-\*_
	One for each run, until it ends. The next run clears that of a killed one.

_/var/cache/jitprof_
	Copies of the libraries for other users, if the originals are private.

_@LIBDIR@/jitprof_
	This program, the library that it preloads and the JVM's agent.

_@DATADIR@/doc/jitprof_
	The full manual.

# EXAMPLES

```
jitprof-read -o out -- node app.js
jitprof-read -e wall -p 1234 -d 30
jitprof-read convert out -f top --lines
```

# SEE ALSO

*libjitprof*(3), *perf*(1), *jfr*(1)
