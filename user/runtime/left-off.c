// SPDX-License-Identifier: GPL-2.0-only

#include "base/types.h"
#include "process/exec/signs.h"
#include "runtime/left-off.h"

static const struct {
	enum sign sign;
	const char *why;
} reasons[] = {
	{ SIGN_FILE_LIMITS,
	  "its limits may leave no room for the files that name its code; lift 'ulimit -f', and raise 'ulimit -n' to 64" },
	{ SIGN_NO_TMP,
	  "it cannot write in /tmp; give it a /tmp that it can write in" },
	{ SIGN_NODE_NO_SPOOL,
	  "it can write neither in the recording nor in /tmp; give it a /tmp that it can write in" },
	{ SIGN_NODE_SNAPSHOT,
	  "V8 takes a snapshot only with the flags that it was made with" },
	{ SIGN_NODE_CODE_CACHE,
	  "its script mentions cached code, which V8 takes only with the flags that it was made with; to name it all the same, set NODE_OPTIONS='--perf-prof --interpreted-frames-native-stack'" },
	{ SIGN_NODE_DIRECTORY,
	  "it did not get the preloaded library, and may be unable to write in its working directory; use one that everyone may write in, and that is not noexec" },
	{ SIGN_PYTHON_JIT,
	  "naming its functions would switch its JIT off; set PYTHON_JIT=0 to have them named" },
	{ SIGN_PYTHON_STACK,
	  "naming its functions could overflow a stack of under 4 MiB; raise 'ulimit -s'" },
	{ SIGN_PYTHON_MEMORY,
	  "naming its functions takes larger stacks, for which its memory limit may leave no room; lift 'ulimit -v'" },
	{ SIGN_PYTHON_NO_LIBRARY,
	  "it did not get the preloaded library, which keeps its jitdump out of the program's own files; to name it all the same, set PYTHONPERFSUPPORT=1" },
	{ SIGN_PYTHON_SANDBOX,
	  "it may not make executable memory, as under systemd's MemoryDenyWriteExecute" },
};

const char *why_left_off(const struct runtime *runtime, unsigned int signs)
{
	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++) {
		if (signs & runtime->signs & reasons[i].sign)
			return reasons[i].why;
	}
	return NULL;
}
