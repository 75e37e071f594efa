/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _JITPROF_COMPAT_H
#define _JITPROF_COMPAT_H

#include <linux/cgroup.h>
#include <linux/mm.h>
#include <linux/version.h>

/*
 * vm_flags became read-only in 6.3, with commit bc292ab00f6c ("mm: introduce
 * vma->vm_flags wrapper functions"). The name differs from the kernel's so that
 * a backport of the wrappers does not collide with it.
 */
static inline void jitprof_vm_flags_clear(struct vm_area_struct *vma,
					  vm_flags_t flags)
{
#if KERNEL_VERSION(6, 3, 0) > LINUX_VERSION_CODE
	vma->vm_flags &= ~flags;
#else
	vm_flags_clear(vma, flags);
#endif
}

/* Kernels without cgroups have no stand-ins for these two. */
static inline struct cgroup *jitprof_cgroup_get(int fd)
{
#ifdef CONFIG_CGROUPS
	return cgroup_get_from_fd(fd);
#else
	return ERR_PTR(-EBADF);
#endif
}

static inline void jitprof_cgroup_put(struct cgroup *cgroup)
{
#ifdef CONFIG_CGROUPS
	cgroup_put(cgroup);
#endif
}

#endif /* _JITPROF_COMPAT_H */
