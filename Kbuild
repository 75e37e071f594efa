# SPDX-License-Identifier: GPL-2.0-only

ccflags-y := -I$(src)/include
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

obj-m := jitprof.o
jitprof-y := $(addprefix kernel/, \
	clock.o main.o owner.o queue.o quota.o region.o request.o ring.o \
	sampler.o session.o stack.o)

# Modules for guests only; scripts/vm asks for them.
ifdef JITPROF_TESTS
obj-m += $(addprefix selftests/modules/, jitprof_skew.o jitprof_steady.o)
ifdef CONFIG_KUNIT
obj-m += $(addprefix kernel/tests/, clock_kunit.o regions_kunit.o ring_kunit.o)
endif
endif
