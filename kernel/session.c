// SPDX-License-Identifier: GPL-2.0-only
/* A session descriptor: who may have one, and what it answers to. */

#include <linux/anon_inodes.h>
#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/log2.h>
#include <linux/module.h>
#include <linux/pid_namespace.h>
#include <linux/poll.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "clock.h"
#include "owner.h"
#include "queue.h"
#include "quota.h"
#include "request.h"
#include "sampler.h"
#include "session.h"

static bool allow_perfmon;
module_param(allow_perfmon, bool, 0644);
MODULE_PARM_DESC(
	allow_perfmon,
	"Let CAP_PERFMON sample every task, and read their stacks, registered code and tracepoint data");

struct session {
	struct jitprof_sampler sampler;
	struct jitprof_queue queue;
	struct pid_namespace *pid_ns;
	wait_queue_head_t wait;
	u64 earlier_refusals;
};

/*
 * perf_event_paranoid and the ptrace check are out of a module's reach, so only
 * those may sample whom neither would hold back.
 */
static int check_rights(void)
{
	if (READ_ONCE(allow_perfmon) ? !perfmon_capable() :
				       !capable(CAP_SYS_ADMIN))
		return -EPERM;
	return security_locked_down(LOCKDOWN_PERF);
}

static int ioctl_counter(struct session *session, void __user *arg)
{
	u32 known = JITPROF_COUNTER_CPU | JITPROF_COUNTER_ON_EXEC |
		    JITPROF_COUNTER_CGROUP;
	struct jitprof_counter req;
	int ret;

	ret = check_rights() ?:
			       jitprof_request_get(&req, sizeof(req), arg, known);
	return ret ?: jitprof_sampler_start(&session->sampler, &req);
}

static int ioctl_stop(struct session *session, void __user *arg)
{
	int ret = jitprof_request_get_bare(arg);

	if (!ret)
		jitprof_sampler_stop(&session->sampler);
	return ret;
}

static int ioctl_snapshot(struct session *session, void __user *arg)
{
	return jitprof_request_get_bare(arg) ?:
		       jitprof_owners_snapshot(&session->queue);
}

static int ioctl_watermark(struct session *session,
			   struct jitprof_watermark __user *arg)
{
	struct jitprof_watermark req;
	int ret;

	ret = jitprof_request_get(&req, sizeof(req), arg, 0);
	if (ret)
		return ret;

	req.time = jitprof_queue_watermark();
	ret = jitprof_sampler_wait_writers(&session->sampler);
	return ret ?: put_user(req.time, &arg->time);
}

static int ioctl_stats(struct session *session, void __user *arg)
{
	struct jitprof_stats req;
	int ret;

	ret = jitprof_request_get(&req, sizeof(req), arg, 0);
	if (ret)
		return ret;

	jitprof_sampler_stats(&session->sampler, &req);
	req.code_lost = jitprof_queue_lost(&session->queue);
	req.refusals = jitprof_quota_refusals() - session->earlier_refusals;
	jitprof_clock_clamps(&req.clamps, &req.largest_clamp);
	return copy_to_user(arg, &req, sizeof(req)) ? -EFAULT : 0;
}

static int ioctl_probe(void __user *arg)
{
	struct jitprof_probe req;
	int ret;

	ret = jitprof_request_get(&req, sizeof(req), arg, 0) ?:
		      jitprof_clock_probe(&req);
	if (ret)
		return ret;
	return copy_to_user(arg, &req, sizeof(req)) ? -EFAULT : 0;
}

static long session_ioctl(struct file *file, unsigned int cmd,
			  unsigned long arg)
{
	struct session *session = file->private_data;
	void __user *req = (void __user *)arg;

	switch (cmd) {
	case JITPROF_IOC_COUNTER:
		return ioctl_counter(session, req);
	case JITPROF_IOC_STOP:
		return ioctl_stop(session, req);
	case JITPROF_IOC_SNAPSHOT:
		return ioctl_snapshot(session, req);
	case JITPROF_IOC_WATERMARK:
		return ioctl_watermark(session, req);
	case JITPROF_IOC_STATS:
		return ioctl_stats(session, req);
	case JITPROF_IOC_PROBE:
		return ioctl_probe(req);
	default:
		return -ENOTTY;
	}
}

static ssize_t session_read(struct file *file, char __user *buf, size_t size,
			    loff_t *pos)
{
	struct session *session = file->private_data;

	return jitprof_queue_read(&session->queue, buf, size);
}

static __poll_t session_poll(struct file *file, poll_table *table)
{
	struct session *session = file->private_data;

	poll_wait(file, &session->wait, table);
	if (jitprof_sampler_wants_reader(&session->sampler) ||
	    jitprof_queue_wants_reader(&session->queue))
		return EPOLLIN | EPOLLRDNORM;
	return 0;
}

static int session_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct session *session = file->private_data;

	return jitprof_sampler_mmap(&session->sampler, vma);
}

/*
 * A mapping holds the file, so none is left. Sampling ends before the queue
 * goes: the next session resets the clock if it finds no queue.
 */
static void destroy_session(struct session *session)
{
	jitprof_sampler_exit(&session->sampler);
	jitprof_queue_exit(&session->queue);
	put_pid_ns(session->pid_ns);
	kfree(session);
}

static int session_release(struct inode *inode, struct file *file)
{
	destroy_session(file->private_data);
	return 0;
}

static const struct file_operations session_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = session_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.read = session_read,
	.poll = session_poll,
	.mmap = session_mmap,
	.release = session_release,
};

/* The queue comes first, since it is what counts the sessions. */
static struct session *create_session(const struct jitprof_session_open *req)
{
	struct pid_namespace *pid_ns = task_active_pid_ns(current);
	struct session *session;
	int ret;

	session = kzalloc(sizeof(*session), GFP_KERNEL_ACCOUNT);
	if (!session)
		return ERR_PTR(-ENOMEM);
	init_waitqueue_head(&session->wait);

	ret = jitprof_queue_init(&session->queue, req->queue_size, pid_ns,
				 &session->wait);
	if (ret)
		goto free_session;
	ret = jitprof_sampler_init(&session->sampler, req, pid_ns,
				   &session->wait);
	if (ret)
		goto exit_queue;

	session->pid_ns = get_pid_ns(pid_ns);
	session->earlier_refusals = jitprof_quota_refusals();
	return session;

exit_queue:
	jitprof_queue_exit(&session->queue);
free_session:
	kfree(session);
	return ERR_PTR(ret);
}

int jitprof_session_open(struct jitprof_session_open __user *arg)
{
	struct jitprof_session_open req;
	struct session *session;
	int ret;

	ret = check_rights() ?: jitprof_request_get(&req, sizeof(req), arg, 0);
	if (ret)
		return ret;
	if (req.ring_size > JITPROF_RING_MAX ||
	    req.queue_size > JITPROF_QUEUE_MAX ||
	    req.max_frames > JITPROF_FRAMES_MAX)
		return -EFBIG;
	if (!is_power_of_2(req.ring_size) || req.ring_size < PAGE_SIZE ||
	    !req.queue_size || !req.max_frames)
		return -EINVAL;
	if (put_user(nr_cpu_ids, &arg->nr_cpus))
		return -EFAULT;

	session = create_session(&req);
	if (IS_ERR(session))
		return PTR_ERR(session);

	ret = anon_inode_getfd("[jitprof-session]", &session_fops, session,
			       O_RDWR | O_CLOEXEC);
	if (ret < 0)
		destroy_session(session);
	return ret;
}
