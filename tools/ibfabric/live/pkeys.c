// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <infiniband/mad.h>
#include <linux/types.h>

#include "live/pkeys.h"

#define PKEYS_PER_BLOCK		32
#define MODIFIER_PORT_SHIFT	16

/* A switch's external ports have tables only to filter with. */
unsigned int pkey_table_size(const struct port *p)
{
	return p == smp_end_port(p) ? p->node->partition_cap : p->node->partition_enforcement_cap;
}

struct smp_read pkey_read(const struct port *p)
{
	unsigned int blocks = howmany(pkey_table_size(p), PKEYS_PER_BLOCK);

	return (struct smp_read){
		.port = p,
		.data = xcalloc(blocks ?: 1, SMP_DATA_SIZE),
		.attr = IB_ATTR_PKEY_TBL,
		.first = node_is_switch(p->node) ? p->num << MODIFIER_PORT_SHIFT : 0,
		.count = blocks,
	};
}

u16 pkey_at(const struct smp_read *read, unsigned int index, u16 only)
{
	const __be16 *table = (const void *)read->data;
	u16 pkey = be16toh(table[index]);

	if (only && !same_partition(pkey, only))
		return 0;
	return pkey & PKEY_BASE ? pkey : 0;
}

static int member_cmp(const void *a, const void *b)
{
	const struct pkey_member *x = a, *y = b;

	return cmp_u64(x->pkey & PKEY_BASE, y->pkey & PKEY_BASE) ?: port_cmp(x->port, y->port) ?:
	       cmp_u64(y->pkey, x->pkey);
}

struct pkey_member *pkey_members(const struct smp_read *reads, size_t num_reads, u16 only,
				 size_t *count)
{
	struct pkey_member *members = NULL;
	size_t all = 0;

	for (size_t i = 0; i < num_reads; i++) {
		const struct smp_read *read = &reads[i];

		for (unsigned int j = 0; !read->result && j < pkey_table_size(read->port); j++) {
			struct pkey_member member = { read->port, pkey_at(read, j, only) };

			if (member.pkey)
				*array_push(members, all) = member;
		}
	}
	sort(members, all, sizeof(*members), member_cmp);
	*count = !!all;
	for (size_t i = 1; i < all; i++)
		if (members[i].port != members[*count - 1].port ||
		    !same_partition(members[i].pkey, members[*count - 1].pkey))
			members[(*count)++] = members[i];
	return members;
}
