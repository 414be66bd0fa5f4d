# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_INFINIBAND_FABRIC) += ib_fabric.o

include $(src)/objects.mk

ib_fabric-y := $(ibf-wire) $(ibf-model) $(ibf-discover) $(ibf-io) $(ibf-export) $(ibf-top)
ccflags-y += -I$(src)
