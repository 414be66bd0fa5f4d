# SPDX-License-Identifier: GPL-2.0
PREFIX ?= /usr/local

# systemd reads /usr/local and /usr, but no other prefix. An old udev, such as the 239 of
# RHEL 8, reads only /usr.
SYSTEMD_PREFIX := $(if $(filter /usr/local,$(PREFIX:/=)),/usr/local,/usr)
UDEV_PREFIX := $(shell [ "$$(udevadm --version 2>/dev/null)" -ge 245 ] 2>/dev/null && \
		 echo $(SYSTEMD_PREFIX) || echo /usr)

UNIT_DIR ?= $(SYSTEMD_PREFIX)/lib/systemd/system
UDEV_DIR ?= $(UDEV_PREFIX)/lib/udev
SYSUSERS_DIR ?= $(SYSTEMD_PREFIX)/lib/sysusers.d
LIBEXEC_DIR := $(PREFIX)/libexec/ibfabric
DATA_DIR := $(PREFIX)/share/ibfabric
UNITS := $(wildcard */*.service */*.timer */*.path)

# $(call put,file,directory) installs a file that names other installed files.
put = install -d $(DESTDIR)$(2) && sed 's|@PREFIX@|$(PREFIX)|g' $(1) >$(DESTDIR)$(2)/$(notdir $(1)) \
	&& chmod 644 $(DESTDIR)$(2)/$(notdir $(1))

.PHONY: install uninstall

install:
	$(foreach unit,$(UNITS),$(call put,$(unit),$(UNIT_DIR)) &&) true
	$(call put,udev/90-ib-fabric-keys.rules,$(UDEV_DIR)/rules.d)
	install -D -m 644 systemd/sysusers.conf $(DESTDIR)$(SYSUSERS_DIR)/ibfabric.conf
	$(call put,udev/90-ib-fabric.rules,$(UDEV_DIR)/rules.d)
	install -D -m 755 -t $(DESTDIR)$(LIBEXEC_DIR) udev/log-event udev/catch-up \
		slurm/drain-event slurm/drain-node slurm/drain-unmuted slurm/health-check
	install -m 644 -t $(DESTDIR)$(LIBEXEC_DIR) slurm/node.sh
	$(call put,slurm/91-ib-fabric-drain.rules,$(DATA_DIR)/slurm)
	install -D -m 644 -t $(DESTDIR)$(DATA_DIR)/prometheus prometheus/ibfabric.rules.yml
	install -D -m 644 -t $(DESTDIR)$(DATA_DIR)/grafana grafana/ibfabric.json

uninstall:
	rm -f $(addprefix $(DESTDIR)$(UNIT_DIR)/,$(notdir $(UNITS)))
	rm -f $(DESTDIR)$(SYSUSERS_DIR)/ibfabric.conf $(DESTDIR)$(UDEV_DIR)/rules.d/90-ib-fabric.rules
	rm -f $(DESTDIR)$(UDEV_DIR)/rules.d/90-ib-fabric-keys.rules
	rm -rf $(DESTDIR)$(LIBEXEC_DIR) $(DESTDIR)$(DATA_DIR)
