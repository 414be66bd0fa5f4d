# SPDX-License-Identifier: GPL-2.0
KDIR ?= /lib/modules/$(shell uname -r)/build
KERNEL = $(shell scripts/kernel-release $(KDIR))
MODULE := drivers/infiniband/fabric/ib_fabric.ko
PACKAGE_VERSION = $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)

PREFIX ?= /usr/local
DKMS_DIR ?= /usr/src/ib-fabric-$(PACKAGE_VERSION)
DEB_DIR ?= build/deb
RPM_DIR ?= build/rpm

# What packages are built from.
SHIPPED := COPYING Kbuild Makefile dkms.conf Documentation drivers include scripts tools

# What an installation leaves to do. Files in a staging directory leave nothing.
todo = $(if $(DESTDIR),,@printf '%s\n' '' 'Left to do, as root:' $(1))
TODO_MODULE = '  modprobe ib_fabric'
TODO_DKMS = '  dkms install ib-fabric/$(PACKAGE_VERSION)' $(TODO_MODULE)
TODO_TOOL = '  systemd-sysusers && systemctl daemon-reload && udevadm control --reload' \
	'  systemctl enable --now ibfabric-metrics.timer    \# for Prometheus' \
	'  systemctl enable --now ibfabric-keys.path        \# for per-port M_Keys'

# What kbuild leaves behind. Its own clean target needs kernel headers.
KBUILD_OUTPUTS := '*.o' '*.ko' '*.mod' '*.mod.c' '.*.cmd' '.*.d' modules.order

.PHONY: all help module tool install install-module install-tool install-dkms uninstall \
	clean deb rpm test test-platforms lint demo bench soak

all: tool module

help:
	@echo 'make [KDIR=dir]          build the module and the command (or: module, tool)'
	@echo 'make install             install both (DESTDIR, PREFIX); never loads the module'
	@echo '     install-tool        only the command, its units and its rules'
	@echo '     install-dkms        only the source of the module, for DKMS'
	@echo 'make uninstall           undo "make install"'
	@echo 'make deb, make rpm       build packages in $(DEB_DIR) or $(RPM_DIR)'
	@echo 'make demo [FABRIC=file]  watch a simulated fabric in a virtual machine'
	@echo 'make test, test-platforms, lint, bench, soak, clean'

module:
	@scripts/check-kdir '$(KDIR)'
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

tool:
	$(MAKE) -C tools/ibfabric

install: install-module install-tool

install-module: module
	install -D -m 644 $(MODULE) $(DESTDIR)/lib/modules/$(KERNEL)/updates/ib_fabric.ko
	$(if $(DESTDIR),,depmod $(KERNEL))
	$(call todo,$(TODO_MODULE))

install-tool: tool
	$(MAKE) -C tools/ibfabric install PREFIX=$(PREFIX)
	$(MAKE) -C tools/integration install PREFIX=$(PREFIX)
	$(call todo,$(TODO_TOOL))

install-dkms:
	find Kbuild dkms.conf drivers include scripts/Kbuild.compat scripts/find-ofed \
		scripts/kernel-release -type f $(KBUILD_OUTPUTS:%=! -name %) | while read -r file; do \
		install -D -m $$([ -x $$file ] && echo 755 || echo 644) \
			$$file $(DESTDIR)$(DKMS_DIR)/$$file || exit; \
	done
	$(call todo,$(TODO_DKMS))

uninstall:
	$(MAKE) -C tools/ibfabric uninstall PREFIX=$(PREFIX)
	$(MAKE) -C tools/integration uninstall PREFIX=$(PREFIX)
	@scripts/check-kdir '$(KDIR)'
	rm -f $(DESTDIR)/lib/modules/$(KERNEL)/updates/ib_fabric.ko
	$(if $(DESTDIR),,depmod $(KERNEL))

clean:
	find drivers -type f \( -false $(KBUILD_OUTPUTS:%=-o -name %) \) -delete
	rm -f Module.symvers modules.order .*.cmd .module-common.o
	rm -rf build
	$(MAKE) -C tools/ibfabric clean

deb:
	scripts/build-deb $(DEB_DIR) $(SHIPPED)

rpm:
	scripts/build-rpm $(RPM_DIR) $(PACKAGE_VERSION) $(SHIPPED)

# These scripts run make themselves, for other kernels than KDIR's.
RUN := env -u MAKEFLAGS -u MAKELEVEL -u KDIR

test:
	@$(RUN) tests/run

test-platforms:
	@$(RUN) tests/platforms/run

lint:
	@$(RUN) tests/lint

# make puts FABRIC=file into the environment.
demo:
	@$(RUN) tests/demo

bench:
	@$(RUN) tests/benchmark

soak:
	@$(RUN) tests/soak
