# SPDX-License-Identifier: GPL-2.0-only
# The kernel selftests, against the jitprof.ko that is loaded. As root:
#
#   make -C selftests run_tests

BUILD := build
PROGRAMS := $(patsubst %.c,../$(BUILD)/selftests/%,$(wildcard kernel/*.c))

.PHONY: all run_tests

all:
	@$(MAKE) -s -C .. BUILD=$(BUILD) kselftests

run_tests: all
	@kernel/run $(PROGRAMS)
