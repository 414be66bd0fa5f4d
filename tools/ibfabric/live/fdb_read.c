// SPDX-License-Identifier: GPL-2.0
#include <infiniband/mad.h>

#include "live/fdb_read.h"

static struct smp_read *reads_new(const struct fdb *t, size_t count, u16 attr)
{
	struct smp_read *reads = xcalloc(count + 1, sizeof(*reads));

	for (size_t i = 0; i < count; i++) {
		reads[i].port = t[i].node->ports;
		reads[i].attr = attr;
	}
	return reads;
}

/* The module's copy will not do: the tops move whenever the SM routes. */
void fdb_read_info(struct live *live, struct fdb *t, size_t count)
{
	struct smp_read *reads = reads_new(t, count, IB_ATTR_SWITCH_INFO);
	u8 *data = xcalloc(count + 1, SMP_DATA_SIZE);

	for (size_t i = 0; i < count; i++) {
		reads[i].data = data + i * SMP_DATA_SIZE;
		reads[i].count = !t[i].has_info;
	}
	live_read(live, reads, count, "switches");
	for (size_t i = 0; i < count; i++)
		if (reads[i].count && reads[i].result == SMP_OK)
			fdb_set_info(&t[i], reads[i].data);
	free(data);
	free(reads);
}

void fdb_read_unicast(struct live *live, struct fdb *t, size_t count, u16 first, u16 last)
{
	struct smp_read *reads = reads_new(t, count, IB_ATTR_LINEARFORWTBL);

	for (size_t i = 0; i < count; i++) {
		if (!t[i].linear_cap || first > t[i].linear_top)
			continue;
		if (!t[i].lft)
			t[i].lft = xcalloc(t[i].linear_top / LFT_BLOCK_LIDS + 1, SMP_DATA_SIZE);
		reads[i].first = first / LFT_BLOCK_LIDS;
		reads[i].count = MIN(last, t[i].linear_top) / LFT_BLOCK_LIDS - reads[i].first + 1;
		reads[i].data = t[i].lft + reads[i].first * SMP_DATA_SIZE;
	}
	live_read(live, reads, count, "unicast tables");
	for (size_t i = 0; i < count; i++)
		if (reads[i].result == SMP_OK)
			memset(t[i].lft_read + reads[i].first, true, reads[i].count);
	free(reads);
}

void fdb_read_multicast(struct live *live, struct fdb *t, size_t count, u16 first, u16 last)
{
	struct smp_read *reads = reads_new(t, count, IB_ATTR_MULTICASTFORWTBL);

	for (size_t i = 0; i < count; i++) {
		unsigned int end;

		if (first > t[i].mcast_top)
			continue;
		end = (MIN(last, t[i].mcast_top) - MIN_MLID) / MFT_BLOCK_LIDS + 1;
		t[i].mft_first = (first - MIN_MLID) / MFT_BLOCK_LIDS;
		reads[i].first = t[i].mft_first;
		reads[i].positions = fdb_positions(&t[i]);
		reads[i].count = (end - reads[i].first) * reads[i].positions;
		free(t[i].mft);
		t[i].mft = xcalloc(reads[i].count, SMP_DATA_SIZE);
		reads[i].data = (u8 *)t[i].mft;
	}
	live_read(live, reads, count, "multicast tables");
	for (size_t i = 0; i < count; i++)
		t[i].mft_blocks = reads[i].result ? 0 : reads[i].count / fdb_positions(&t[i]);
	free(reads);
}

void fdb_confirm_inactive(struct live *live, const struct fdb *t, size_t count)
{
	struct port **ports = NULL;
	size_t num_ports = 0;

	for (size_t i = 0; i < count; i++) {
		bool used[MAX_PORT + 1] = {};

		fdb_mark_exits(&t[i], used);
		for_each_port(p, t[i].node)
			if (p->num && used[p->num] && p->state != IB_FABRIC_PORT_ACTIVE)
				*array_push(ports, num_ports) = p;
	}
	live_read_states(live, ports, num_ports);
	free(ports);
}
