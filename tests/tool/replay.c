// SPDX-License-Identifier: GPL-2.0
/*
 * Takes the place of source/netlink.c: dump N is the file N in the directory $REPLAY.
 * The file "index" there has each node's GUID and where its ports start; without it, the
 * module is one that cannot send some ports. Those that it sends are counted in "sent".
 * The default store is there too, and $REPLAY_NOW_MS and $REPLAY_BOOT_MS stop the clocks.
 */
#include <linux/genetlink.h>
#include <time.h>

#include "source/netlink.h"
#include "store/store.h"
#include "util/textfile.h"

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

static const char *path_str(const char *name)
{
	return strf("%s/%s", getenv("REPLAY"), name);
}

static const struct nlmsghdr *next_message(FILE *file)
{
	static char buffer[32768] __attribute__((__aligned__(MNL_ALIGNTO)));
	struct nlmsghdr *nlh = (void *)buffer;

	if (!fread(nlh, sizeof(*nlh), 1, file))
		return NULL;
	if (nlh->nlmsg_len > sizeof(buffer) ||
	    !fread(nlh + 1, nlh->nlmsg_len - sizeof(*nlh), 1, file))
		abort();
	return nlh;
}

static enum dump_result end_dump(FILE *file)
{
	fclose(file);
	return getenv("REPLAY_CHANGING") ? DUMP_CHANGED : DUMP_OK;
}

enum dump_result netlink_dump(u8 cmd, u32 fabric, bool no_counters,
			      void (*each)(const struct nlmsghdr *nlh, void *data), void *data)
{
	FILE *file = must(fopen(path_str(strf("%u", cmd)), "r"));

	for (const struct nlmsghdr *nlh; (nlh = next_message(file));)
		each(nlh, data);
	return end_dump(file);
}

static const void *payload_of(const struct nlmsghdr *nlh, int type)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, nlh, GENL_HDRLEN) {
		if (mnl_attr_get_type(attr) == type)
			return mnl_attr_get_payload(attr);
	}
	abort();
}

static int by_guid(const void *a, const void *b)
{
	return cmp_u64(*(const u64 *)a, *(const u64 *)b);
}

enum dump_result netlink_dump_ports(u32 fabric, const struct ib_fabric_port_id *ids, size_t count,
				    bool no_counters,
				    void (*each)(const struct nlmsghdr *nlh, void *data),
				    void *data)
{
	static u64 (*index)[2];
	static size_t len;
	FILE *file, *sent;
	char *error;

	index = index ?: (void *)textfile_read(path_str("index"), &len, &error);
	if (!len)
		return DUMP_REFUSED;
	file = must(fopen(path_str(strf("%u", IB_FABRIC_CMD_GET_PORT)), "r"));
	sent = must(fopen(path_str("sent"), "a"));
	for (const struct ib_fabric_port_id *id = ids; count--; id++) {
		u64 *entry = search(&id->guid, index, len / sizeof(*index), sizeof(*index),
				    by_guid);
		const struct nlmsghdr *nlh;

		if (!entry || fseek(file, entry[1], SEEK_SET))
			continue;
		while ((nlh = next_message(file)) &&
		       !memcmp(payload_of(nlh, IB_FABRIC_PORT_A_NODE_GUID), entry, sizeof(u64))) {
			u8 num = *(const u8 *)payload_of(nlh, IB_FABRIC_PORT_A_NUM);

			if (id->port && id->port != num)
				continue;
			each(nlh, data);
			fputc('.', sent);
			if (id->port)
				break;
		}
	}
	fclose(sent);
	return end_dump(file);
}

/* What the module would get goes to the file "keys" there. */
void netlink_set_keys(const char *dir, const struct ib_fabric_key *keys, size_t num_keys,
		      const struct ib_fabric_neighbor *neighbors, size_t num_neighbors)
{
	FILE *file = must(fopen(path_str("keys"), "w"));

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
	FILE *file = must(fopen(path_str("forgotten"), "a"));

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
