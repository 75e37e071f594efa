# SPDX-License-Identifier: GPL-2.0-only
# The test programs. The top-level Makefile includes this.

TESTS := $(BUILD)/selftests

programs_in = $(patsubst %.c,$(BUILD)/%,$(wildcard selftests/$(1)/*.c))
wrap = $(patsubst %,-Xlinker --wrap=%,$(1))

UNIT_OBJECTS := $(addsuffix .o,$(call programs_in,unit))
KSELFTESTS := $(call programs_in,kernel)
KSELFTEST_LIB := $(addsuffix .o,$(call programs_in,kernel/lib))
STRESS := $(call programs_in,stress)
STRESS_LIB := $(addsuffix .o,$(call programs_in,stress/lib))
BENCHMARKS := $(call programs_in,bench)
REPLAY := $(TESTS)/bench/replay
WORKLOAD_LIB := $(addsuffix .o,$(call programs_in,workloads/lib))
WORKLOADS := $(call programs_in,workloads) $(addprefix $(TESTS)/workloads/,shapes \
	bare bare++)

.PHONY: tests kselftests benchmarks narrow
tests: user kselftests $(WORKLOADS) $(TESTS)/unit/run $(TESTS)/e2e/plain-journal \
	$(REPLAY) \
	$(if $(SANITIZE),,$(if $(filter x86_64,$(shell uname -m)),narrow) benchmarks $(STRESS))
kselftests: $(KSELFTESTS)
benchmarks: $(BENCHMARKS) $(addprefix $(TESTS)/workloads/,bare crowd loads)

# A 32-bit libjitprof, and a JIT on it. The kernel's headers serve both sizes.
narrow:
	@$(MAKE) BUILD=$(BUILD)/32 $(BUILD)/32/selftests/workloads/portable \
		CC='$(CC) -m32 -idirafter /usr/include/x86_64-linux-gnu'

ifneq ($(SANITIZE),)
$(BUILD)/jitprof-read $(REPLAY): $(TESTS)/e2e/libperf-leaks.o
$(BUILD)/jitprof-read $(REPLAY): private LINK += $(call wrap, \
	perf_cpu_map__new perf_cpu_map__new_online_cpus perf_thread_map__new_dummy \
	perf_thread_map__new_array perf_evlist__mmap)
endif

$(REPLAY): private LINK += $(call wrap,source_open capture_step backlog_room_for \
	crew_useful_size crew_help crew_finish walker_walk)
$(REPLAY): $(REPLAY).o $(READER)
	$(LINK) $^ $(READER_LIBS)

$(UNIT_OBJECTS) $(REPLAY).o $(TESTS)/e2e/libperf-leaks.o: | $(LIBPERF_LIBS)

$(TESTS)/unit/run: $(UNIT_OBJECTS) $(STAGES) \
	$(call objects,preload/assembler.c lib/frames.c)
	$(LINK) $^ $(READER_LIBS) $(shell pkg-config --libs check)

# These two use the reader's code.
JOURNAL_TOOLS := $(TESTS)/e2e/plain-journal $(TESTS)/bench/lengthen

$(JOURNAL_TOOLS): %: %.o $(STAGES)
	$(LINK) $^ $(READER_LIBS)

$(KSELFTESTS) $(filter-out $(JOURNAL_TOOLS) $(REPLAY),$(BENCHMARKS)): %: %.o $(KSELFTEST_LIB)
	$(LINK) $^

$(STRESS): %: %.o $(STRESS_LIB) $(KSELFTEST_LIB)
	$(LINK) $^

$(call programs_in,workloads): %: %.o $(WORKLOAD_LIB) $(BUILD)/libjitprof.so
	$(LINK) $< $(WORKLOAD_LIB) \
		-Wl,--as-needed -L$(BUILD) -ljitprof -Wl,-rpath,'$$ORIGIN/../..'

$(TESTS)/workloads/lazy: private LINK += -Wl,-z,lazy

# Its stacks are compared with its source, so it is built one way only.
$(TESTS)/workloads/shapes: selftests/workloads/shapes.cpp
	@mkdir -p $(@D)
	$(CXX) -Wall -Wextra -Werror -O0 -fno-omit-frame-pointer -pthread -o $@ $<

BARE := -Wall -Werror -O2 -g -fomit-frame-pointer

$(TESTS)/workloads/bare: selftests/workloads/bare/bare.c
	@mkdir -p $(@D)
	$(CC) $(BARE) -o $@ $<

# For arm64: with frame records, which leaves lack, and with signed return addresses.
$(TESTS)/workloads/bare-framed: selftests/workloads/bare/bare.c
	@mkdir -p $(@D)
	$(CC) $(BARE) -fno-omit-frame-pointer -mbranch-protection=standard -o $@ $<

$(TESTS)/workloads/bare-signed: selftests/workloads/bare/bare.c
	@mkdir -p $(@D)
	$(CC) $(BARE) -mbranch-protection=pac-ret+leaf -o $@ $<

$(TESTS)/workloads/bare-example: user/example/jit.c $(BUILD)/libjitprof.so
	@mkdir -p $(@D)
	$(CC) $(BARE) -fno-inline -Iinclude -o $@ $< \
		-L$(BUILD) -ljitprof -Wl,-rpath,'$$ORIGIN/../..'

.PHONY: arm64-tests
arm64-tests: user kselftests $(addprefix $(TESTS)/workloads/,bare-framed \
	bare-signed bare-example frameless lazy reuse)

$(TESTS)/workloads/bare++: selftests/workloads/bare/bare.c
	@mkdir -p $(@D)
	$(CXX) $(BARE) -o $@ -x c++ $<

# libFuzzer needs clang, and everything built for it.
FUZZERS := $(call programs_in,fuzz)

.PHONY: fuzzers fuzzers-here
fuzzers:
	@$(MAKE) BUILD=$(BUILD)/fuzz CC=clang-14 SANITIZE=1 WARNINGS=-w \
		CFLAGS='-O1 -gline-tables-only -fsanitize=fuzzer-no-link' fuzzers-here
fuzzers-here: $(FUZZERS)
$(TESTS)/fuzz/v8-heap: $(TESTS)/unit/v8-builder.o

$(FUZZERS): %: %.o $(TESTS)/fuzz/lib/harness.o $(STAGES) \
	$(call objects,preload/assembler.c lib/frames.c)
	$(LINK) -fsanitize=fuzzer $^ $(READER_LIBS)
