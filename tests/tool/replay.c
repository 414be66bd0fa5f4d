// SPDX-License-Identifier: GPL-2.0
/*
 * Takes the place of source/netlink.c: dump N is the file N in the directory $REPLAY.
 * The default store is there too, and $REPLAY_NOW_MS and $REPLAY_BOOT_MS stop the clocks.
 */
#include <time.h>

#include "source/netlink.h"
#include "store/store.h"

static __attribute__((__constructor__)) void move_store(void)
{
	store_path = xasprintf("%s/state/history.db", getenv("REPLAY"));
}

int __real_clock_gettime(clockid_t clock, struct timespec *ts);

int __wrap_clock_gettime(clockid_t clock, struct timespec *ts)
{
	const char *ms = getenv(clock == CLOCK_BOOTTIME ? "REPLAY_BOOT_MS" : "REPLAY_NOW_MS");

	if (!ms)
		return __real_clock_gettime(clock, ts);
	*ts = (struct timespec){ atoll(ms) / 1000, atoll(ms) % 1000 * 1000000 };
	return 0;
}

enum dump_result netlink_dump(u8 cmd, u32 fabric, bool no_counters,
			      void (*each)(const struct nlmsghdr *nlh, void *data), void *data)
{
	static char buffer[1 << 20] __attribute__((__aligned__(MNL_ALIGNTO)));
	FILE *file = must(fopen(strf("%s/%u", getenv("REPLAY"), cmd), "r"));
	int len = fread(buffer, 1, sizeof(buffer), file);

	assert(feof(file));
	fclose(file);
	for (struct nlmsghdr *nlh = (void *)buffer; mnl_nlmsg_ok(nlh, len);
	     nlh = mnl_nlmsg_next(nlh, &len))
		each(nlh, data);
	return getenv("REPLAY_CHANGING") ? DUMP_CHANGED : DUMP_OK;
}

/* What the module would get goes to the file "keys" there. */
void netlink_set_keys(const char *dir, const struct ib_fabric_key *keys, size_t num_keys,
		      const struct ib_fabric_neighbor *neighbors, size_t num_neighbors)
{
	FILE *file = must(fopen(strf("%s/keys", getenv("REPLAY")), "w"));

	for (const struct ib_fabric_key *k = keys; num_keys--; k++)
		fprintf(file, "0x%016llx 0x%016llx\n", k->guid, k->m_key);
	for (const struct ib_fabric_neighbor *n = neighbors; num_neighbors--; n++)
		fprintf(file, "0x%016llx:%u 0x%016llx:%u\n", n->guid, n->port, n->peer_guid,
			n->peer_port);
	fclose(file);
}

void netlink_listen(void)
{
	abort();
}

bool netlink_receive(int timeout_ms, void (*each)(const struct nlmsghdr *nlh, void *data),
		     void *data)
{
	abort();
}
