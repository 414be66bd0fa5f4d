/* SPDX-License-Identifier: GPL-2.0 */
/* P_Key tables. Where @only is not 0, other partitions' keys count as empty. */
#ifndef IBFABRIC_LIVE_PKEYS_H
#define IBFABRIC_LIVE_PKEYS_H

#include "live/smp.h"

#define PKEY_FULL	0x8000
#define PKEY_BASE	0x7fff

unsigned int pkey_table_size(const struct port *p);
/* For live_read(). Its data is malloc()ed. */
struct smp_read pkey_read(const struct port *p);
/* 0 for an empty entry. */
u16 pkey_at(const struct smp_read *read, unsigned int index, u16 only);

struct pkey_member {
	const struct port *port;
	u16 pkey;
};

/* malloc()ed, by partition and port. A port with both keys of a partition is one full member. */
struct pkey_member *pkey_members(const struct smp_read *reads, size_t num_reads, u16 only,
				 size_t *count);

static inline bool same_partition(u16 a, u16 b)
{
	return !((a ^ b) & PKEY_BASE);
}

#endif
