# SPDX-License-Identifier: GPL-2.0-only

ccflags-y := -I$(src)/include
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

# For define_trace.h to find trace.h
CFLAGS_kernel/queue.o := -I$(src)/kernel

obj-m := jitprof.o
jitprof-y := $(addprefix kernel/, \
	clock.o event.o main.o owner.o queue.o quota.o region.o request.o \
	ring.o sampler.o session.o stack.o)

# Modules for guests only; scripts/vm asks for them. The suites need 6.10.
ifdef JITPROF_TESTS
obj-m += selftests/modules/jitprof_steady.o
obj-m += selftests/modules/jitprof_skew.o
ifdef CONFIG_KUNIT
obj-m += $(patsubst %,kernel/tests/jitprof_%_kunit.o,clock regions ring)
endif
endif
