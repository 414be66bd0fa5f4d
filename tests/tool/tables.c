// SPDX-License-Identifier: GPL-2.0
/* Unit tests of the tables of attributes and counters, and of what is read through them. */
#include <linux/genetlink.h>

#include "model/errors.h"
#include "model/fields.h"
#include "model/names.h"
#include "source/baseline.h"
#include "source/decode.h"

#define LAST_COUNTER IB_FABRIC_COUNTER_MAX

/* The build has counted the rows, so this leaves no attribute without one. */
static void attributes_have_one_row(void)
{
	const struct fields *all[] = { &fabric_fields, &node_fields, &port_fields, &event_fields };

	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		for_each_field(a, all[i]) {
			assert(a->attr && (a->key || !a->label));
			for_each_field(b, all[i])
				assert(a == b || a->attr != b->attr);
		}
	}
}

static void counters_have_whole_rows(void)
{
	for_each_counter(c) {
		const struct counter_info *info = &counter_table[c];

		assert(info->name && info->metric && info->kind && info->help);
		for (unsigned int other = 1; other < c; other++)
			assert(strcmp(info->name, counter_table[other].name) &&
			       strcmp(info->metric, counter_table[other].metric));
	}
}

static void failures_have_causes(void)
{
	for (unsigned int s = 0; strcmp(pma_status_name(s), "unknown"); s++)
		assert(!pma_failure_text(s) == (s == IB_FABRIC_PMA_IDLE || s == IB_FABRIC_PMA_OK));
	for (unsigned int s = 0; strcmp(traps_name(s), "unknown"); s++)
		assert(!traps_failure_text(s) == (s == IB_FABRIC_TRAPS_ACTIVE));
}

/* A port whose last counter is 7. @flag is sent in the nest of saturated ones, unless 0. */
static struct counters receive(u32 mask, unsigned int flag)
{
	static char buffer[256] __attribute__((__aligned__(MNL_ALIGNTO)));
	struct nlmsghdr *nlh = mnl_nlmsg_put_header(buffer);
	struct node node = { .guid = 1 };
	struct fabric f = { .nodes = &node, .num_nodes = 1 };
	struct counters counters;
	struct nlattr *nest;
	struct port p = {};

	mnl_nlmsg_put_extra_header(nlh, GENL_HDRLEN);
	mnl_attr_put_u64(nlh, IB_FABRIC_PORT_A_NODE_GUID, node.guid);
	nest = mnl_attr_nest_start(nlh, IB_FABRIC_PORT_A_COUNTERS);
	mnl_attr_put_u64(nlh, LAST_COUNTER, 7);
	mnl_attr_put_u64(nlh, LAST_COUNTER + 1, 8);	/* of a newer module */
	mnl_attr_nest_end(nlh, nest);
	mnl_attr_put_u32(nlh, IB_FABRIC_PORT_A_COUNTERS_SATURATED, mask);
	if (flag) {
		nest = mnl_attr_nest_start(nlh, IB_FABRIC_PORT_A_SATURATED);
		mnl_attr_put(nlh, flag, 0, "");
		mnl_attr_nest_end(nlh, nest);
	}
	assert(decode_port(nlh, &f, (struct port_parts){ .counters = true }, &p));
	assert(counter_value(p.counters, LAST_COUNTER) == 7 && !counter_value(p.counters, 1));
	counters = *p.counters;
	free(p.counters);
	return counters;
}

static void assert_only(const struct counter_set *set, unsigned int counter)
{
	assert(counter_set_empty(set) == !counter);
	for_each_counter(c)
		assert(counter_set_has(set, c) == (c == counter));
}

static void the_last_counter_is_decoded(void)
{
	struct counters counters = receive(0, LAST_COUNTER);

	assert_only(&counters.present, LAST_COUNTER);
	assert_only(&counters.saturated, LAST_COUNTER);
}

static void the_released_mask_is_decoded(void)
{
	struct counters counters = receive(BIT(9), 0);

	assert_only(&counters.saturated, 9);
	counters = receive(0, 0);
	assert_only(&counters.saturated, 0);
}

static void baselines_keep_64_bits(void)
{
	char text[] =
		"{\"format\": \"ibfabric-errors\", \"version\": 1, \"time\": 1, \"ports\": [\n"
		"{\"guid\": \"0x1\", \"peer\": {\"counters\": 5}, \"port\": 1, \"counters\": {\n"
		"  \"symbol_error\": 18446744073709551614, \"link_downed\" :\t9223372036854775807,\n"
		"  \"VL15_dropped\": 9007199254740993, \"QP1_dropped\": 9223372036854775809}},\n"
		"{\"counters\":{\"symbol_error\":18446744073709551615},\n"
		"\"guid\":\"0x2\",\"port\":1}]}";
	struct baseline base;
	const u64 *first;

	assert(!baseline_parse(&base, "input", text, strlen(text)) && base.count == 2);
	first = base.ports[0].value;
	assert(first[IB_FABRIC_COUNTER_SYMBOL_ERROR] == UINT64_MAX - 1);
	assert(first[IB_FABRIC_COUNTER_LINK_DOWNED] == INT64_MAX);
	assert(first[IB_FABRIC_COUNTER_VL15_DROPPED] == (1ULL << 53) + 1);
	assert(first[IB_FABRIC_COUNTER_QP1_DROPPED] == (1ULL << 63) + 1);
	assert(base.ports[1].value[IB_FABRIC_COUNTER_SYMBOL_ERROR] == UINT64_MAX);
	baseline_free(&base);
}

#define CASE(name) { #name, name }

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = {
		CASE(attributes_have_one_row),
		CASE(counters_have_whole_rows),
		CASE(failures_have_causes),
		CASE(the_last_counter_is_decoded),
		CASE(the_released_mask_is_decoded),
		CASE(baselines_keep_64_bits),
	};

	for (size_t i = 0; argc == 2 && i < ARRAY_SIZE(cases); i++) {
		if (!strcmp(argv[1], cases[i].name)) {
			cases[i].run();
			return EXIT_SUCCESS;
		}
	}
	return EXIT_FAILURE;
}
