/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * For guests only. A module of one function, SPIN, which is busy for as many
 * milliseconds as are written to the parameter "spin". Two such modules have
 * one layout, so the second takes the addresses of the first.
 */

#include <linux/jiffies.h>
#include <linux/module.h>

static int SPIN(const char *text, const struct kernel_param *parameter)
{
	unsigned int milliseconds;
	int ret = kstrtouint(text, 0, &milliseconds);
	unsigned long end;

	if (ret)
		return ret;
	end = jiffies + msecs_to_jiffies(milliseconds);
	while (time_before(jiffies, end))
		barrier();
	return 0;
}

module_param_call(spin, SPIN, NULL, NULL, 0200);

MODULE_DESCRIPTION("Spins on request, for tests of the kernel's symbols");
MODULE_LICENSE("GPL");
