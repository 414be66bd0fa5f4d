# SPDX-License-Identifier: GPL-2.0
CONFIG_INFINIBAND_FABRIC := m
export CONFIG_INFINIBAND_FABRIC

subdir-ccflags-y += -I$(src)/include/uapi
obj-m += drivers/infiniband/fabric/
