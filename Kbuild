# SPDX-License-Identifier: GPL-2.0-only

ccflags-y := -I$(src)/include
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

# For define_trace.h to find trace.h
CFLAGS_kernel/queue.o := -I$(src)/kernel

obj-m := jitprof.o
jitprof-y := $(addprefix kernel/, \
	clock.o event.o main.o owner.o queue.o quota.o region.o request.o \
	ring.o sampler.o session.o stack.o)
jitprof-$(CONFIG_UPROBES) += kernel/uprobes.o

# uprobe_task.auprobe came in 6.12, with commit cfa7f3d2c526 ("perf,x86: avoid
# missing caller address in stack traces captured in uprobe"). Some stable
# kernels have it too, so the version number does not tell.
ccflags-y += $(shell grep -qsw auprobe $(srctree)/include/linux/uprobes.h && \
	echo -DJITPROF_HAVE_AUPROBE)

# Modules for guests only; scripts/vm asks for them. The suites need 6.10.
ifdef JITPROF_TESTS
obj-m += selftests/modules/jitprof_steady.o
obj-m += selftests/modules/jitprof_skew.o
obj-m += selftests/modules/jitprof_first.o selftests/modules/jitprof_other.o
ifdef CONFIG_X86_64
obj-m += selftests/modules/jitprof_entry.o
endif
ifdef CONFIG_KUNIT
obj-m += $(patsubst %,kernel/tests/jitprof_%_kunit.o,clock regions ring)
endif
endif
