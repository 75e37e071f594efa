// SPDX-License-Identifier: GPL-2.0-only
/* /dev/jitprof, which makes descriptors. uapi/linux/jitprof.h is the manual. */

#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <uapi/linux/jitprof.h>

#include "owner.h"
#include "quota.h"
#include "session.h"

static long device_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	void __user *req = (void __user *)arg;

	switch (cmd) {
	case JITPROF_IOC_CODE_OPEN:
		return jitprof_owner_open(req);
	case JITPROF_IOC_SESSION_OPEN:
		return jitprof_session_open(req);
	default:
		return -ENOTTY;
	}
}

static const struct file_operations device_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

/* Anyone may register their own code; sessions check their own rights. */
static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "jitprof",
	.fops = &device_fops,
	.mode = 0666,
};

static int __init jitprof_init(void)
{
	return misc_register(&device);
}
module_init(jitprof_init);

static void __exit jitprof_exit(void)
{
	misc_deregister(&device);
	jitprof_quotas_exit();
}
module_exit(jitprof_exit);

MODULE_DESCRIPTION("Samples and JIT code events on one ordered clock");
MODULE_LICENSE("GPL");
