libjitprof(3) "jitprof @VERSION@"

; SPDX-License-Identifier: GPL-2.0-only

# NAME

libjitprof - tell profilers about generated code

# SYNOPSIS

```
#include <jitprof.h>

int jitprof_open(struct jitprof **ret);
void jitprof_close(struct jitprof *jp);
int jitprof_load(struct jitprof *jp, const struct jitprof_code *code);
int jitprof_move(struct jitprof *jp, const void *from, const void *to);
int jitprof_unload(struct jitprof *jp, const void *start);
const char *jitprof_dump_path(struct jitprof *jp);
```

Build with the flags that *pkg-config --cflags --libs jitprof* prints.

# DESCRIPTION

A JIT opens one handle. It calls *jitprof_load*() once code is written and before
any thread can run it, *jitprof_move*() when code gets a new address, and
*jitprof_unload*() when it dies. A load unloads whatever it overlaps, and
*jitprof_close*() unloads everything.

With the module loaded, each call is stamped on the clock that orders samples.
Without it, calls append to a jitdump, which *jitprof_dump_path*() names.

Any thread may call, but no signal handler. A forked child goes on using its
parent's handle, which there starts out empty.

The header describes *struct jitprof_code*, with its lines, inlined frames and
unwind data, and each function's errors.

# RETURN VALUE

0, or a negative errno. *jitprof_dump_path*() returns NULL if the module is used.

# ENVIRONMENT

*JITPROF_DUMP_DIR*
	Where the jitdump goes; _/tmp_ by default.

*JITPROF_NO_MODULE*
	If not empty, write a jitdump even with the module.

# FILES

_@INCLUDEDIR@/jitprof.h_
	The reference.

_@INCLUDEDIR@/linux/jitprof.h_
	The module's own interface.

# EXAMPLES

```
struct jitprof *jp;
struct jitprof_code code = {
	.size = sizeof(code),
	.name = "fib",
	.start = buffer,
	.length = length,
};

if (!jitprof_open(&jp))
	jitprof_load(jp, &code);
```

# SEE ALSO

*jitprof-read*(1)
