// SPDX-License-Identifier: GPL-2.0
#include "live/pkeys.h"
#include "model/place.h"
#include "out/common.h"
#include "out/pkeys.h"
#include "out/print.h"
#include "out/table.h"

static const char *membership(u16 pkey)
{
	return pkey & PKEY_FULL ? "full" : "limited";
}

static void print_table(const struct smp_read *read, u16 only)
{
	unsigned int size = pkey_table_size(read->port), used = 0;

	open_object(NULL);
	print_port_members(NULL, read->port);
	print_u64("capacity", NULL, size);
	open_array("pkeys");
	table_begin(">INDEX", "P_KEY", "PARTITION", "MEMBERSHIP", NULL);
	for (unsigned int i = 0; i < size; i++) {
		u16 pkey = pkey_at(read, i, only);

		if (!pkey)
			continue;
		used++;
		row_begin();
		print_u64("index", "INDEX", i);
		print_number("pkey", "P_KEY", pkey, "0x%04x", pkey);
		print_number("partition", "PARTITION", pkey & PKEY_BASE, "0x%04x",
			     pkey & PKEY_BASE);
		print_str("membership", "MEMBERSHIP", membership(pkey));
		row_end(PLAIN);
	}
	print_text("%s: %s\n", colour_str(BOLD, port_str(read->port)),
		   size ? strf("%s, room for %u", count_str(used, "key"), size) :
			  "it has no table");
	table_print();
	close_array();
	close_object();
}

void print_pkey_tables(const struct smp_read *reads, size_t count, u16 only)
{
	open_list("ports");
	for (size_t i = 0; i < count; i++)
		if (reads[i].result == SMP_OK)
			print_table(&reads[i], only);
	close_list();
}

/* Those of the membership @kind; with NULL, all. */
static void print_members(const struct pkey_member *members, size_t count, const char *kind)
{
	open_array(kind);
	for (const struct pkey_member *m = members; m < members + count; m++) {
		if (kind && strcmp(kind, membership(m->pkey)))
			continue;
		row_begin();
		print_port_members("NODE", m->port);
		print_cell("MEMBERSHIP", membership(m->pkey));
		row_end(PLAIN);
	}
	close_array();
}

static void print_partition(const struct pkey_member *members, size_t count)
{
	unsigned int base = members->pkey & PKEY_BASE;
	size_t full = 0;

	for (size_t i = 0; i < count; i++)
		full += !!(members[i].pkey & PKEY_FULL);
	open_object(NULL);
	print_u64("partition", NULL, base);
	print_text("%s%s: %zu full, %zu limited%s\n",
		   colour_str(BOLD, strf("Partition 0x%04x", base)),
		   base == PKEY_BASE ? " (default)" : "", full, count - full,
		   full ? "" : "; limited members cannot talk to each other");
	table_begin("NODE", ">PORT", ">LID", "MEMBERSHIP", NULL);
	if (json_output) {
		print_members(members, count, "full");
		print_members(members, count, "limited");
	} else {
		print_members(members, count, NULL);
	}
	table_print();
	close_object();
}

void print_partitions(const struct smp_read *reads, size_t num_reads, u16 only)
{
	size_t count, end;
	struct pkey_member *members = pkey_members(reads, num_reads, only, &count);

	open_list("partitions");
	if (!count)
		print_text("No port that was read is in %s partition.\n", only ? "that" : "any");
	for (size_t i = 0; i < count; i = end) {
		for (end = i; end < count && same_partition(members[i].pkey, members[end].pkey);)
			end++;
		if (i)
			print_text("\n");
		print_partition(members + i, end - i);
	}
	close_list();
	free(members);
}
