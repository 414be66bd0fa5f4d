# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_INFINIBAND_FABRIC) += ib_fabric.o

# These need no device, and are what the KUnit suites cover.
ib_fabric-y := wire.o pma.o link.o text.o topology.o route.o sweep.o visit.o question.o \
	       learn.o hint.o view.o diff.o counters.o

ib_fabric-y += mad.o stats.o ud.o trap.o fabric.o schedule.o local.o role.o params.o main.o
ib_fabric-y += sysfs.o sysfs_node.o sysfs_port.o event.o netlink.o netlink_attr.o debugfs.o
