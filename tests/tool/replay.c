// SPDX-License-Identifier: GPL-2.0
/*
 * Takes the place of source/netlink.c: dump N is the file N in the directory $REPLAY.
 * The default store is there too, and $REPLAY_NOW_MS and $REPLAY_BOOT_MS stop the clocks.
 */
#include <time.h>

#include "source/netlink.h"
#include "store/store.h"

static const char *stopped_now, *stopped_boot;

static __attribute__((__constructor__)) void read_environment(void)
{
	store_path = xasprintf("%s/state/history.db", getenv("REPLAY"));
	stopped_now = getenv("REPLAY_NOW_MS");
	stopped_boot = getenv("REPLAY_BOOT_MS");
}

int __real_clock_gettime(clockid_t clock, struct timespec *ts);

int __wrap_clock_gettime(clockid_t clock, struct timespec *ts)
{
	const char *text = clock == CLOCK_BOOTTIME ? stopped_boot : stopped_now;
	long long ms;

	if (!text)
		return __real_clock_gettime(clock, ts);
	ms = atoll(text);
	*ts = (struct timespec){ ms / 1000, ms % 1000 * 1000000 };
	return 0;
}

enum dump_result netlink_dump(u8 cmd, u32 fabric, bool no_counters,
			      void (*each)(const struct nlmsghdr *nlh, void *data), void *data)
{
	static char buffer[32768] __attribute__((__aligned__(MNL_ALIGNTO)));
	FILE *file = must(fopen(strf("%s/%u", getenv("REPLAY"), cmd), "r"));
	struct nlmsghdr *nlh = (void *)buffer;

	while (fread(nlh, sizeof(*nlh), 1, file)) {
		if (nlh->nlmsg_len > sizeof(buffer) ||
		    !fread(nlh + 1, nlh->nlmsg_len - sizeof(*nlh), 1, file))
			abort();
		each(nlh, data);
	}
	fclose(file);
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

/* Added to the file "forgotten" there. The dumps stay, as until the module's next commit. */
void netlink_forget(u32 fabric, u64 guid, u8 port)
{
	FILE *file = must(fopen(strf("%s/forgotten", getenv("REPLAY")), "a"));

	fprintf(file, GUID_FMT ":%u\n", guid, port);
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
