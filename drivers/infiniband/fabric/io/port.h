/* SPDX-License-Identifier: GPL-2.0 */
/* A port of this host, and what both ways of sending from it share. */
#ifndef IBF_PORT_H
#define IBF_PORT_H

#include <rdma/ib_cache.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_verbs.h>

struct ibf_local_port {
	struct ib_device *device;	/* NULL: this lane is not to be had */
	u32 num;
};

/* Asks for another run of the owner's worker. Called in any context. */
struct ibf_kick {
	void (*call)(void *owner);
	void *owner;
};

/* Of the default partition. Two such ports drop each other's packets, but for SMPs. */
static inline bool ibf_is_limited_member(const struct ibf_local_port *port)
{
	u16 index, pkey;

	return port->device &&
	       !ib_find_cached_pkey(port->device, port->num, IB_DEFAULT_PKEY_FULL, &index) &&
	       !ib_get_cached_pkey(port->device, port->num, index, &pkey) &&
	       pkey == IB_DEFAULT_PKEY_PARTIAL;
}

static inline struct ib_ah *ibf_create_ah(struct ib_pd *pd, u32 port_num, u16 lid, u8 sl)
{
	struct rdma_ah_attr attr = { .type = RDMA_AH_ATTR_TYPE_IB };

	rdma_ah_set_dlid(&attr, lid);
	rdma_ah_set_sl(&attr, sl);
	rdma_ah_set_port_num(&attr, port_num);
	return rdma_create_ah(pd, &attr, RDMA_CREATE_AH_SLEEPABLE);
}

/* Takes NULL too. */
static inline void ibf_destroy_ah(struct ib_ah *ah)
{
	if (ah)
		rdma_destroy_ah(ah, RDMA_DESTROY_AH_SLEEPABLE);
}

#endif
