# SPDX-License-Identifier: GPL-2.0-only
#
#   make             the reader, the libraries, the example, and the module if
#                    the running kernel's headers are installed
#   make module      only the module; KDIR= names other kernel headers
#   make install     see packaging/install.mk
#   JDK=DIR          whose headers the JVM agent is built with
#   BUILD=DIR        build there, and not in build/
#   KO=FILE          put the module there, and not in jitprof.ko
#   SANITIZE=1       with AddressSanitizer and UndefinedBehaviorSanitizer
#   WERROR=1         warnings are errors

VERSION := 0.1.0
BUILD := build
KO := jitprof.ko
KDIR := /lib/modules/$(shell uname -r)/build
JDK := $(patsubst %/include/jvmti.h,%,$(firstword $(wildcard \
	$(JAVA_HOME)/include/jvmti.h /usr/lib/jvm/*/include/jvmti.h)))
CFLAGS ?= -O2 -g

PACKAGES := glib-2.0 jansson libelf libdw zlib libzstd liblzma libtraceevent libtracefs \
	capstone
CACHE := $(or $(JITPROF_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/jitprof)

ifeq ($(shell pkg-config --exists libperf && echo found),found)
PACKAGES += libperf
else
LIBPERF := $(CACHE)/linux-tools
LIBPERF_CFLAGS := -I$(LIBPERF)/include
LIBPERF_LIBS := $(LIBPERF)/lib/libperf.a $(LIBPERF)/lib/libapi.a
endif

WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wformat=2 -Wvla \
	-Wno-unused-parameter -Wno-missing-field-initializers \
	$(if $(WERROR),-Werror)
SANITIZERS := $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined \
	-fno-sanitize-recover=all)
THEIR_HEADERS := $(patsubst -I%,-isystem %,$(LIBPERF_CFLAGS) \
	$(if $(JDK),-I$(JDK)/include -I$(JDK)/include/linux) \
	$(shell pkg-config --silence-errors --cflags $(PACKAGES)))
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	-DJITPROF_VERSION='"$(VERSION)"' \
	-Iinclude -Iinclude/uapi -iquote user $(THEIR_HEADERS)

# Records are read in place, through the struct that their type names.
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(SANITIZERS) -fPIC \
	-fno-semantic-interposition -fno-strict-aliasing -fno-omit-frame-pointer \
	$(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(SANITIZERS) $(CFLAGS) $(LDFLAGS) -pthread -o $@
READER_LIBS = $(LIBPERF_LIBS) $(shell pkg-config --libs $(PACKAGES)) -liberty -lm

objects = $(patsubst %.c,$(BUILD)/%.o,$(wildcard $(addprefix user/,$(1))))
objects_under = $(patsubst %.c,$(BUILD)/%.o,$(sort \
	$(shell find $(addprefix user/,$(1)) -name '*.c')))
for_preloading = $(patsubst $(BUILD)/%,$(BUILD)/preload/%,$(1))

# The reader is all of user/, but for what only other programs load.
CLI := $(call objects_under,cli)
STAGES := $(filter-out $(CLI) \
	$(call objects_under,lib preload example runtime/hotspot/agent), \
	$(call objects_under,*))
CLIENT := $(call objects,lib/*.c protocol/*.c format/jitdump/write.c \
	format/jitdump/out.c)
PRELOAD := $(call for_preloading,$(call objects,preload/*.c lib/device.c \
	launch/handover.c protocol/logfile.c protocol/notes.c protocol/spool.c protocol/tree.c \
	runtime/report.c runtime/switch.c runtime/*/*switch.c \
	runtime/v8/deopt-line.c runtime/v8/flags.c \
	$(addprefix process/exec/,environment.c own-files.c program.c settings.c start.c) \
	$(addprefix format/jitdump/,read.c mend.c lines.c stream.c pair/*.c)))
AGENT := $(call for_preloading,$(CLIENT) \
	$(call objects,runtime/hotspot/agent/*.c runtime/hotspot/vm/*.c))

.PHONY: all user module clean print-language print-version
.DELETE_ON_ERROR:

all: user $(if $(wildcard $(KDIR)/Makefile),module)
ifeq ($(wildcard $(KDIR)/Makefile),)
	@echo "jitprof.ko is not built: no kernel headers in $(KDIR)."
	@echo "Install them (linux-headers-$$(uname -r)), or name others with KDIR=."
endif
ifeq ($(JDK),)
	@echo "The JVM agent is not built: install a JDK, or name one with JDK=."
endif

user: $(addprefix $(BUILD)/,jitprof-read libjitprof.so libjitprof-preload.so \
	example-jit $(if $(JDK),libjitprof-jvm.so))

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

# The assembler copies these in.
$(BUILD)/user/output/page/page.o: $(wildcard $(addprefix user/output/page/,*.html \
	*.css script/*.js))

$(STAGES) $(CLI): | $(LIBPERF_LIBS)

$(LIBPERF_LIBS):
	$(error libperf and other libraries are missing; run scripts/setup build)

# AddressSanitizer has allocation functions of its own.
READER := $(filter-out $(if $(SANITIZE),%/cli/allocator.o),$(CLI)) $(STAGES)

$(BUILD)/jitprof-read: $(READER)
	$(LINK) $^ $(READER_LIBS)

$(BUILD)/libjitprof.so.1: $(CLIENT) user/lib/libjitprof.map
	$(LINK) -shared -Wl,-soname,$(@F),-z,nodelete \
		-Wl,--version-script,user/lib/libjitprof.map $(CLIENT)

$(BUILD)/libjitprof.so: $(BUILD)/libjitprof.so.1
	ln -sf $(<F) $@

# AddressSanitizer cannot be preloaded into a program that was built without it.
$(BUILD)/libjitprof-preload.so $(BUILD)/libjitprof-jvm.so: SANITIZERS :=
$(BUILD)/libjitprof-preload.so: $(PRELOAD)
	$(LINK) -shared -Wl,-z,now $^

$(BUILD)/libjitprof-jvm.so: $(AGENT) user/runtime/hotspot/agent/libjitprof-jvm.map
	$(LINK) -shared -Wl,-z,now,-z,nodelete \
		-Wl,--version-script,user/runtime/hotspot/agent/libjitprof-jvm.map $(AGENT)

# musl lacks the functions that a fortified build calls, and has to be able to load these.
$(PRELOAD): private COMPILE += -Wp,-U_FORTIFY_SOURCE

$(BUILD)/preload/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) -fvisibility=hidden -MMD -MP -c -o $@ $<

$(BUILD)/example-jit: $(BUILD)/user/example/jit.o $(BUILD)/libjitprof.so
	$(LINK) $< -L$(BUILD) -ljitprof -Wl,-rpath,'$$ORIGIN'

# Kbuild writes beside the sources, so it gets a tree of links to them, one for
# each kernel. BTF is left out: it would need pahole and the kernel's vmlinux.
MODULE_TREE = $(BUILD)/module-$(firstword $(shell realpath $(KDIR) | cksum))

module:
	@mkdir -p $(MODULE_TREE)/selftests
	@find $(MODULE_TREE) -xtype l -delete
	@cp -rsf $(abspath Kbuild kernel include) $(MODULE_TREE)
	@cp -rsf $(abspath selftests/modules) $(MODULE_TREE)/selftests
	$(MAKE) -C $(KDIR) M=$(abspath $(MODULE_TREE)) \
		CONFIG_DEBUG_INFO_BTF_MODULES= $(if $(WERROR),KCFLAGS=-Werror) modules
	cp $(MODULE_TREE)/jitprof.ko $(KO)
	$(if $(JITPROF_TESTS),cp $$(find $(MODULE_TREE)/*/ -name '*.ko') $(BUILD))

clean:
	rm -rf $(BUILD) $(KO)

print-language:
	@echo $(subst ',,$(subst ",\",$(LANGUAGE)))

print-version:
	@echo $(VERSION)

include packaging/install.mk
-include selftests/programs.mk
-include $(shell find $(addprefix $(BUILD)/,user preload selftests) \
	 -name '*.d' 2>/dev/null)
