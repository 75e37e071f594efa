// SPDX-License-Identifier: GPL-2.0-only

#include "launch/left-off.h"
#include "handover/signs.h"

const char *why_left_off(const struct runtime *runtime, unsigned int signs)
{
	signs &= runtime->signs;
	if (signs & SIGN_NODE_SNAPSHOT)
		return "V8 takes a snapshot only with the flags that it was made with";
	if (signs & SIGN_NODE_CODE_CACHE)
		return "the script uses cached code, which V8 takes only with the flags that it was made with";
	if (signs & SIGN_NODE_DIRECTORY)
		return "it cannot have the preloaded library, and may be unable to write in its working directory; use one that its user may write in, and that is not noexec";
	if (signs & SIGN_PYTHON_JIT)
		return "naming its functions would switch its JIT off; set PYTHON_JIT=0 to have them named";
	if (signs & SIGN_PYTHON_STACK)
		return "naming its functions could overflow a stack of under 4 MiB; raise 'ulimit -s'";
	return NULL;
}
