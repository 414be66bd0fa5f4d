# SPDX-License-Identifier: GPL-2.0
CONFIG_INFINIBAND_FABRIC := m
export CONFIG_INFINIBAND_FABRIC

ib_fabric_top := $(src)
include $(ib_fabric_top)/scripts/Kbuild.compat

subdir-ccflags-y += -I$(src)/include/uapi
obj-m += drivers/infiniband/fabric/
