// SPDX-License-Identifier: GPL-2.0
#include <infiniband/mad.h>

#include "cmd/command.h"
#include "cmd/live.h"
#include "live/live.h"
#include "live/smp.h"
#include "model/lookup.h"
#include "model/place.h"
#include "out/print.h"
#include "routing/fdb.h"
#include "source/load.h"

enum { OPT_PKEY = 256 };

#define PKEYS_PER_BLOCK	32
#define PKEY_FULL	0x8000
#define PKEY_BASE	0x7fff

struct member {
	const struct port *port;
	u16 pkey;
};

static u64 only_pkey;

/* A switch's external ports have tables only to filter with. */
static unsigned int table_size(const struct port *p)
{
	return p == smp_end_port(p) ? p->node->partition_cap : p->node->partition_enforcement_cap;
}

static struct smp_read pkey_read(const struct port *p)
{
	unsigned int blocks = howmany(table_size(p), PKEYS_PER_BLOCK);

	return (struct smp_read){
		.port = p,
		.data = xcalloc(blocks ?: 1, SMP_DATA_SIZE),
		.attr = IB_ATTR_PKEY_TBL,
		.first = node_is_switch(p->node) ? p->num << 16 : 0,
		.count = blocks,
	};
}

/* 0 for an entry that is empty, or not wanted. */
static u16 pkey_at(const struct smp_read *read, unsigned int index)
{
	u16 pkey = read->data[2 * index] << 8 | read->data[2 * index + 1];

	if (only_pkey && (pkey ^ only_pkey) & PKEY_BASE)
		return 0;
	return pkey & PKEY_BASE ? pkey : 0;
}

static const char *membership(u16 pkey)
{
	return pkey & PKEY_FULL ? "full" : "limited";
}

static void json_table(const struct smp_read *read)
{
	struct json_object *obj = json_port(read->port), *entries = json_object_new_array();

	for (unsigned int i = 0; i < table_size(read->port); i++) {
		u16 pkey = pkey_at(read, i);
		struct json_object *entry;

		if (!pkey)
			continue;
		entry = json_object_new_object();
		jadd_u64(entry, "index", i);
		jadd_u64(entry, "pkey", pkey);
		jadd_u64(entry, "partition", pkey & PKEY_BASE);
		jadd_str(entry, "membership", membership(pkey));
		json_object_array_add(entries, entry);
	}
	jadd_u64(obj, "capacity", table_size(read->port));
	jadd(obj, "pkeys", entries);
	jout_item(obj);
}

static void print_table(const struct smp_read *read)
{
	struct table *t = table_new(">INDEX", "P_KEY", "PARTITION", "MEMBERSHIP", NULL);
	unsigned int size = table_size(read->port), used = 0;

	for (unsigned int i = 0; i < size; i++) {
		u16 pkey = pkey_at(read, i);

		used += !!pkey;
		if (pkey)
			table_row(t, PLAIN, strf("%u", i), strf("0x%04x", pkey),
				  strf("0x%04x", pkey & PKEY_BASE), membership(pkey));
	}
	printf("%s: %s\n", colour_str(BOLD, port_str(read->port)),
	       size ? strf("%s, room for %u", count_str(used, "key"), size) : "it has no table");
	table_print(t);
}

static void show_tables(const struct smp_read *reads, size_t count)
{
	if (json_output)
		jout_list("ports");
	for (size_t i = 0; i < count; i++)
		if (reads[i].result == SMP_OK)
			(json_output ? json_table : print_table)(&reads[i]);
}

static int member_cmp(const void *a, const void *b)
{
	const struct member *x = a, *y = b;

	return cmp_u64(x->pkey & PKEY_BASE, y->pkey & PKEY_BASE) ?: port_cmp(x->port, y->port) ?:
	       cmp_u64(y->pkey, x->pkey);
}

static void json_partition(const struct member *members, size_t count)
{
	struct json_object *obj = json_object_new_object();
	struct json_object *full = json_object_new_array(), *limited = json_object_new_array();

	for (size_t i = 0; i < count; i++)
		json_object_array_add(members[i].pkey & PKEY_FULL ? full : limited,
				      json_port(members[i].port));
	jadd_u64(obj, "partition", members->pkey & PKEY_BASE);
	jadd(obj, "full", full);
	jadd(obj, "limited", limited);
	jout_item(obj);
}

static void print_partition(const struct member *members, size_t count)
{
	struct table *t = table_new("NODE", ">PORT", ">LID", "MEMBERSHIP", NULL);
	unsigned int base = members->pkey & PKEY_BASE;
	size_t full = 0;

	for (const struct member *m = members; m < members + count; m++) {
		full += !!(m->pkey & PKEY_FULL);
		table_row(t, PLAIN, m->port->node->name, strf("%u", m->port->num),
			  strf("%u", m->port->lid), membership(m->pkey));
	}
	printf("%s%s: %zu full, %zu limited%s\n", colour_str(BOLD, strf("Partition 0x%04x", base)),
	       base == PKEY_BASE ? " (default)" : "", full, count - full,
	       full ? "" : "; limited members cannot talk to each other");
	table_print(t);
}

/* By partition and port. A port with both keys of a partition is one, full, member. */
static struct member *members_of(const struct smp_read *reads, size_t num_reads, size_t *count)
{
	struct member *members = NULL;
	size_t all = 0;

	for (size_t i = 0; i < num_reads; i++)
		for (unsigned int j = 0; !reads[i].result && j < table_size(reads[i].port); j++)
			if (pkey_at(&reads[i], j))
				*array_push(members, all) =
					(struct member){ reads[i].port, pkey_at(&reads[i], j) };
	sort(members, all, sizeof(*members), member_cmp);
	*count = !!all;
	for (size_t i = 1; i < all; i++)
		if (members[i].port != members[*count - 1].port ||
		    (members[i].pkey ^ members[*count - 1].pkey) & PKEY_BASE)
			members[(*count)++] = members[i];
	return members;
}

static void show_partitions(const struct smp_read *reads, size_t num_reads)
{
	size_t count, end;
	struct member *members = members_of(reads, num_reads, &count);

	if (json_output)
		jout_list("partitions");
	else if (!count)
		printf("No port that was read is in %s partition.\n", only_pkey ? "that" : "any");
	for (size_t i = 0; i < count; i = end) {
		for (end = i; end < count && !((members[i].pkey ^ members[end].pkey) & PKEY_BASE);)
			end++;
		if (i && !json_output)
			putchar('\n');
		(json_output ? json_partition : print_partition)(members + i, end - i);
	}
	free(members);
}

static struct smp_read *named_reads(struct fabric *f, const char *name, size_t *count)
{
	struct node_set set = nodes_lookup(f, name);
	struct smp_read *reads = NULL;

	for (size_t i = 0; i < set.count; i++)
		for_each_port(p, set.nodes[i])
			if (set.port < 0 ? p == smp_end_port(p) : p->num == set.port)
				*array_push(reads, *count) = pkey_read(p);
	if (!*count)
		die("'%s' has no such port in this subnet", clean_str(name));
	free(set.nodes);
	return reads;
}

static int run(int argc, char **argv)
{
	struct fabric *list = fabrics_load(LOAD_ROUTES);
	struct fabric *f = live_fabric(list, argc ? argv[0] : NULL);
	struct smp_read *reads = NULL;
	struct live live;
	size_t count = 0;
	int status;

	if (argc)
		reads = named_reads(f, argv[0], &count);
	else
		for_each_fabric_port(p, f)
			if (port_is_end(p))
				*array_push(reads, count) = pkey_read(p);
	if (live_open(&live, f)) {
		live_read(&live, reads, count, "P_Key tables");
		(argc ? show_tables : show_partitions)(reads, count);
	}
	status = live_finish(&live, false, stdout);

	for (size_t i = 0; i < count; i++)
		free(reads[i].data);
	free(reads);
	fabrics_free(list);
	return status;
}

static void option(int val, const char *arg)
{
	if (val != OPT_PKEY)
		live_option(val, arg);
	else if (!parse_number(arg, UINT16_MAX, &only_pkey) || !(only_pkey & PKEY_BASE))
		die("'%s' is not a P_Key: 0x0001 to 0x7fff, with or without bit 0x8000",
		    clean_str(arg));
}

const struct command cmd_pkeys = {
	.name = "pkeys",
	.args = "[--pkey KEY] [NODE[:PORT]]",
	.summary = "partitions and their members, or a port's P_Key table",
	.help = "Lists the full and limited members of each partition. With a NODE, prints the\n"
		"tables of its ports; SWITCH:PORT gives the table that the switch filters with.\n"
		"\n" LIVE_HELP "\n"
		"Options:\n"
		"      --pkey KEY     only this partition\n"
		LIVE_OPTIONS_HELP
		"\n"
		"Examples:\n"
		"  ibfabric pkeys --pkey 0x8012\n"
		"  ibfabric pkeys gpu1\n",
	.options = (const struct option[]) {
		{ "pkey", required_argument, NULL, OPT_PKEY },
		M_KEY_OPTION,
		TIMEOUT_OPTION,
		{}
	},
	.option = option,
	.max_args = 1,
	.trouble = LIVE_INCOMPLETE,
	.live = true,
	.run = run,
};
