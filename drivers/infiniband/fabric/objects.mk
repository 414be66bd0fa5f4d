# SPDX-License-Identifier: GPL-2.0
# The first three need no device, and the KUnit module is built from them too.
ibf-wire := $(addprefix wire/,keys.o link.o mad.o phy.o pma.o sa.o smp.o stats.o text.o)
ibf-model := model/topology.o
ibf-discover := $(addprefix discover/,queue.o route.o probe.o update.o visit.o trigger.o sweep.o \
		name.o reading.o round.o inspect.o dispatch.o derive.o diff.o publish.o \
		schedule.o)

ibf-io := $(addprefix io/,engine.o ud.o subscription.o trap.o)
ibf-export := $(addprefix export/,ring.o export.o column.o node_columns.o port_columns.o \
	      sysfs_name.o sysfs_port.o sysfs_node.o sysfs.o message.o set_keys.o netlink.o \
	      uevent.o deliver.o debugfs.o)
ibf-top := wake.o params.o fabric.o local.o role.o main.o
