# SPDX-License-Identifier: GPL-2.0-only
# The top-level Makefile includes this. packaging/install has the lists of files.
#
#   make install          the reader, the libraries, the headers and the manuals
#   make install-module   the module that make has built, for its kernel
#   make install-dkms     the module's sources, for DKMS
#   make uninstall, uninstall-module, uninstall-dkms
#   DESTDIR=DIR           put it all under DIR, to be moved to / later

PREFIX ?= /usr/local
BINDIR = $(PREFIX)/bin
LIBDIR = $(PREFIX)/lib
INCLUDEDIR = $(PREFIX)/include
DATADIR = $(PREFIX)/share
# udev and systemd do not look in lib64, or in an architecture's directory.
SYSLIBDIR = $(PREFIX)/lib

INSTALLS := install install-module install-dkms
INSTALL_SETTINGS := VERSION BUILD KO DESTDIR PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR \
	SYSLIBDIR

quoted = '$(subst ','\'',$(1))'
INSTALLER = $(foreach name,$(INSTALL_SETTINGS),$(name)=$(call quoted,$($(name)))) \
	packaging/install

.PHONY: built $(INSTALLS) $(addprefix un,$(INSTALLS))

# Only the checkout's owner builds in it. Root, under sudo, has no libperf in its cache.
built:
	@$(MAKE) -sq user LIBPERF_LIBS= || if [ -O . ]; then $(MAKE) user; else \
		echo "$(BUILD) is not up to date; run make as the checkout's owner" >&2; \
		exit 1; fi

built install-module: | $(filter all user module,$(MAKECMDGOALS))
install: built

$(INSTALLS) $(addprefix un,$(INSTALLS)):
	@$(INSTALLER) $@
