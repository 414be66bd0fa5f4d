// SPDX-License-Identifier: GPL-2.0
/* Unit tests of table decoding, routes, multicast trees and SM verdicts, on built fabrics. */
#include <assert.h>

#include "live/sm.h"
#include "routing/fdb.h"
#include "routing/mtree.h"
#include "routing/trace.h"

#define MLID		0xc021
#define MAX_NODES	16

static struct fabric *f;
static struct fdbs *set;

static struct port *port(unsigned int node, unsigned int num)
{
	return node_port(&f->nodes[node], num);
}

static struct fdb *fdb(unsigned int node)
{
	return fdb_of(set, &f->nodes[node]);
}

static u8 *mft_bytes(unsigned int node)
{
	return (u8 *)fdb(node)->mft;
}

static void switch_info(unsigned int node, u16 cap, u16 top, u16 mcast_cap, u16 mcast_top)
{
	u8 info[64] = {
		[0] = cap >> 8, cap, [4] = mcast_cap >> 8, mcast_cap, top >> 8, top,
		[18] = mcast_top >> 8, mcast_top,
	};

	fdb_set_info(fdb(node), info);
}

static void release(void)
{
	if (set)
		fdbs_free(set);
	fabrics_free(f);
}

/* Switches first, then one-port hosts. Node i has LID i + 1, and every table is empty. */
static void build(unsigned int switches, unsigned int ports, unsigned int hosts)
{
	release();
	f = xcalloc(1, sizeof(*f));
	f->num_nodes = switches + hosts;
	f->nodes = xcalloc(f->num_nodes, sizeof(*f->nodes));
	for_each_node(n, f) {
		unsigned int i = n - f->nodes;

		n->guid = i + 1;
		n->desc = xasprintf("n%u", i);
		n->reachable = true;
		n->type = i < switches ? IB_FABRIC_NODE_SWITCH : IB_FABRIC_NODE_CA;
		n->num_ports = i < switches ? ports : 1;
		for (unsigned int num = i >= switches; num <= n->num_ports; num++)
			*array_push(f->ports, f->num_ports) = (struct port){
				.node = n, .num = num, .lid = i + 1,
				.state = num ? IB_FABRIC_PORT_DOWN : IB_FABRIC_PORT_ACTIVE,
			};
	}
	fabric_connect(f);
	set = fdbs_new(f);
	for_each_fdb(t, set) {
		switch_info(t - set->fdb, 0xc000, 0xbfff, 1024, 0);
		t->lft = memset(xcalloc(0xc000, 1), 255, 0xc000);
		memset(t->lft_read, true, sizeof(t->lft_read));
		t->mft_first = 1;
		t->mft_blocks = 1;
		t->mft = xcalloc(ports / 16 + 1, 64);
	}
}

static void cable(unsigned int a, unsigned int a_num, unsigned int b, unsigned int b_num)
{
	struct port *ends[] = { port(a, a_num), port(b, b_num) };

	for (int i = 0; i < 2; i++) {
		ends[i]->peer = ends[!i];
		ends[i]->state = IB_FABRIC_PORT_ACTIVE;
		ends[i]->width = IB_FABRIC_WIDTH_4X;
		ends[i]->speed = IB_FABRIC_SPEED_QDR;
	}
}

static void pull(unsigned int node, unsigned int num)
{
	port(node, num)->state = IB_FABRIC_PORT_DOWN;
	port(node, num)->peer->state = IB_FABRIC_PORT_DOWN;
}

/* MLID is the second big-endian word of each reply. */
static void flip(unsigned int node, unsigned int num)
{
	mft_bytes(node)[num / 16 * 64 + 2 + (num % 16 < 8)] ^= BIT(num % 8);
}

/* Host 3, switches 0, 1 and 2 in a row, host 4; host 5 on the middle one; a spare from 2 to 0. */
static void build_row(void)
{
	build(3, 254, 3);
	cable(3, 1, 0, 1);
	cable(0, 200, 1, 128);
	cable(1, 254, 2, 2);
	cable(2, 16, 4, 1);
	cable(1, 5, 5, 1);
	cable(2, 9, 0, 9);
	fdb(0)->lft[5] = 200;
	fdb(1)->lft[5] = 254;
	fdb(2)->lft[5] = 16;
	flip(0, 1);
	flip(0, 200);
	flip(1, 128);
	flip(1, 254);
	flip(2, 2);
	flip(2, 16);
}

static void expect_route(u16 lid, enum trace_end end, size_t hops, unsigned int node,
			 unsigned int num)
{
	struct trace trace = trace_route(set, port(3, 1), port(4, 1), lid, NULL, NULL);

	assert(trace.stop.end == end && trace.count == hops);
	assert(trace.stop.node == &f->nodes[node] && trace.stop.port == num);
	assert(*stop_str(&trace.stop));
	free(trace.hops);
}

static void unicast_top(void)
{
	build_row();
	fdb(0)->lft[0] = 1;
	fdb(0)->lft[64] = 7;
	fdb(0)->lft[65] = 8;
	fdb(0)->lft[0xbfff] = 9;
	assert(fdb_unicast(fdb(0), 0) == FDB_NO_ENTRY);
	switch_info(0, 0xffff, 0xffff, 0, 0);
	assert(fdb_unicast(fdb(0), 0xbfff) == 9 && fdb_unicast(fdb(0), 0xc000) == FDB_ABOVE_TOP);
	switch_info(0, 1024, 64, 0, 0);
	assert(fdb_unicast(fdb(0), 64) == 7 && fdb_unicast(fdb(0), 65) == FDB_ABOVE_TOP);
	switch_info(0, 65, 1000, 0, 0);
	assert(fdb_unicast(fdb(0), 64) == 7 && fdb_unicast(fdb(0), 65) == FDB_ABOVE_TOP);
}

static void multicast_top(void)
{
	static const struct {
		bool kept;
		u16 cap, top, want;
	} cases[] = {
		{ true, 1024, 0, 0xc3ff }, { true, 1024, 0xbfff, 0xbfff },
		{ true, 1024, 0xc01f, 0xc01f }, { true, 1024, 0x1234, 0xc3ff },
		{ true, 32, 0xc100, 0xc01f }, { false, 1024, 0xbfff, 0xc3ff },
		{ false, 0xffff, 0, 0xfffe }, { false, 0, 0, 0xbfff },
	};

	build_row();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		port(0, 0)->cap_mask = cases[i].kept << 30;
		switch_info(0, 0, 0, cases[i].cap, cases[i].top);
		assert(fdb(0)->mcast_top == cases[i].want);
		assert(fdb_mcast_used(fdb(0), MLID) == (cases[i].want >= MLID));
	}
}

static void multicast_masks(void)
{
	build(1, 32, 0);
	mft_bytes(0)[2 * 64 + 3] = 0x02;		/* port 33, which does not exist */
	assert(!fdb_mcast_used(fdb(0), MLID) && !fdb_mcast_port(fdb(0), MLID, 33));
	mft_bytes(0)[2 * 64 + 3] = 0x01;
	assert(fdb_mcast_used(fdb(0), MLID));
	mft_bytes(0)[2] = 0x80;
	for (unsigned int num = 0; num <= 32; num++)
		assert(fdb_mcast_port(fdb(0), MLID, num) == (num == 15 || num == 32));
	assert(fdb_mcast_known(fdb(0), 0xc020) && !fdb_mcast_used(fdb(0), 0xc020));
	assert(!fdb_mcast_known(fdb(0), 0xc01f) && !fdb_mcast_known(fdb(0), 0xc040));
}

static void route_ends(void)
{
	build_row();
	expect_route(5, TRACE_ARRIVED, 4, 2, 16);
	expect_route(0, TRACE_NO_LID, 0, 4, 1);
	expect_route(77, TRACE_NO_ENTRY, 1, 0, 0);
	fdb(2)->lft[5] = 9;
	expect_route(5, TRACE_LOOP, 4, 2, 9);
	fdb(2)->lft[5] = 0;
	expect_route(5, TRACE_WRONG_END, 3, 2, 0);
	fdb(2)->lft_read[0] = false;
	expect_route(5, TRACE_UNREAD, 3, 2, 0);
	switch_info(2, 0, 0, 0, 0);
	expect_route(5, TRACE_NOT_LINEAR, 3, 2, 0);
	switch_info(2, 64, 4, 0, 0);
	expect_route(5, TRACE_ABOVE_TOP, 3, 2, 0);
	port(1, 254)->peer_silent = true;
	expect_route(5, TRACE_UNKNOWN_PEER, 2, 1, 254);
	port(1, 254)->state = IB_FABRIC_PORT_INIT;
	expect_route(5, TRACE_PORT_DOWN, 2, 1, 254);
	f->nodes[1].num_ports = 253;
	expect_route(5, TRACE_BAD_PORT, 2, 1, 254);
	/* Another port with the same LID is still the wrong one. */
	port(5, 1)->lid = 5;
	fdb(1)->lft[5] = 5;
	expect_route(5, TRACE_WRONG_END, 3, 1, 5);
	pull(3, 1);
	expect_route(5, TRACE_PORT_DOWN, 0, 3, 1);
}

static void route_without_switch(void)
{
	build(0, 0, 5);
	cable(3, 1, 4, 1);
	expect_route(5, TRACE_ARRIVED, 1, 3, 1);
}

/* Hosts 2 and 3 have two planes each, on switches 0 and 1. */
static void route_over_planes(void)
{
	struct trace trace;

	build(4, 2, 0);
	for (unsigned int host = 2; host < 4; host++) {
		f->nodes[host].type = IB_FABRIC_NODE_CA;
		for (unsigned int plane = 1; plane <= 2; plane++) {
			cable(host, plane, plane - 1, host - 1);
			port(host, plane)->guid = host;
		}
	}
	fdb(0)->lft[4] = 2;
	trace = trace_route(set, port(2, 1), port(3, 2), 4, NULL, NULL);
	assert(trace.stop.end == TRACE_ARRIVED && trace.count == 2);
	free(trace.hops);

	port(3, 2)->guid++;
	trace = trace_route(set, port(2, 1), port(3, 2), 4, NULL, NULL);
	assert(trace.stop.end == TRACE_WRONG_END);
	free(trace.hops);
}

static void route_narrowest(void)
{
	struct trace trace;

	build_row();
	/* 1X EDR carries 25 Gb/s, less than 4X QDR's 32; 12X SDR only 24. */
	port(0, 200)->width = IB_FABRIC_WIDTH_1X;
	port(0, 200)->speed = IB_FABRIC_SPEED_EDR;
	port(1, 254)->width = IB_FABRIC_WIDTH_12X;
	port(1, 254)->speed = IB_FABRIC_SPEED_SDR;
	port(2, 16)->speed = IB_FABRIC_SPEED_UNKNOWN;
	trace = trace_route(set, port(3, 1), port(4, 1), 5, NULL, NULL);
	assert(trace_narrowest(&trace) == port(1, 254));
	free(trace.hops);
}

static void lids_with_lmc(void)
{
	const struct port **owners;

	build_row();
	port(4, 1)->lid = 0xbffc;
	port(4, 1)->lmc = 3;
	owners = lid_owners(f);
	assert(!owners[0] && !owners[0xbffb] && owners[0xbffc] == port(4, 1));
	assert(owners[0xbfff] == port(4, 1) && owners[2] == port(1, 0));
	assert(lid_owner(f, 2) == port(1, 0) && !lid_owner(f, 0));
	free(owners);
}

static void build_random(void)
{
	unsigned int switches = 1 + random() % 8;

	build(switches, 6, MAX_NODES - switches);
	for (int i = 0; i < 40; i++) {
		unsigned int a = random() % switches, b = random() % (i % 2 ? switches : MAX_NODES);
		struct port *p = port(a, 1 + random() % 6);
		struct port *q = port(b, b < switches ? 1 + random() % 6 : 1);

		if (p != q && !p->peer && !q->peer)
			cable(a, p->num, b, q->num);
	}
}

/* The survey, which remembers, must find just what tracing each pair finds. */
static void survey_equals_traces(void)
{
	for (int round = 0; round < 100; round++) {
		u32 lids[NUM_TRACE_ENDS][MAX_NODES][8] = {};
		static const u8 none[sizeof(lids)];
		const struct port **owners;
		struct dead_end *found;
		size_t count;

		build_random();
		owners = lid_owners(f);
		for_each_fdb(t, set)
			for (int lid = 1; lid <= MAX_NODES; lid++)
				t->lft[lid] = random() % 16 ? random() % 8 : 255;
		for (int lid = 1; lid <= MAX_NODES; lid++) {
			for (size_t i = 0; owners[lid] && i < set->count; i++) {
				struct trace t = trace_route(set, port(i, 0), owners[lid], lid,
							     NULL, NULL);
				const struct node *again = t.count ?
					t.hops[t.count - 1]->peer->node : NULL;

				/* A loop goes by its first switch. */
				for (size_t h = t.count; t.stop.end == TRACE_LOOP && h--;) {
					if (t.hops[h]->node < t.stop.node)
						t.stop = (struct stop){
							TRACE_LOOP, t.hops[h]->node, t.hops[h]->num,
						};
					if (t.hops[h]->node == again)
						break;
				}
				if (t.stop.end != TRACE_ARRIVED)
					lids[t.stop.end][node_index(t.stop.node)][t.stop.port] |=
						BIT(lid);
				free(t.hops);
			}
		}
		found = trace_all(set, owners, NULL, &count);
		for (struct dead_end *d = found; count && d < found + count; d++) {
			u32 *want = &lids[d->stop.end][node_index(d->stop.node)][d->stop.port];

			assert(d->lids == (u32)__builtin_popcount(*want));
			assert(d->first_lid == __builtin_ctz(*want));
			*want = 0;
		}
		assert(!memcmp(lids, none, sizeof(lids)));
		free(found);
		free(owners);
	}
}

#define MAX_CHANNELS (MAX_NODES * 7)

/* Along a random spanning tree for each LID, so that every route that can arrive does. */
static void route_at_random(void)
{
	for_each_node(n, f) {
		unsigned int lid = n->ports->lid;

		for (int try = 0; try < 400; try++) {
			struct fdb *t = &set->fdb[random() % set->count];
			const struct port *p = node_port(t->node, 1 + random() % 6);
			const struct fdb *far = p->peer ? fdb_of(set, p->peer->node) : NULL;

			if (t->node == n)
				t->lft[lid] = 0;
			else if (t->lft[lid] == 255 && p->peer &&
				 (p->peer->node == n || (far && far->lft[lid] != 255)))
				t->lft[lid] = p->num;
		}
	}
}

static void trace_all_hosts(bool waits[MAX_CHANNELS][MAX_CHANNELS])
{
	for_each_node(a, f) {
		for_each_node(b, f) {
			struct trace t;

			if (node_is_switch(a) || node_is_switch(b))
				continue;
			t = trace_route(set, a->ports, b->ports, b->ports->lid, NULL, NULL);
			for (size_t h = 1; t.stop.end == TRACE_ARRIVED && h < t.count; h++)
				waits[port_index(t.hops[h - 1])][port_index(t.hops[h])] = true;
			free(t.hops);
		}
	}
}

/* By Warshall's closure, which it leaves in @waits. */
static bool has_cycle(bool waits[MAX_CHANNELS][MAX_CHANNELS])
{
	for (size_t k = 0; k < f->num_ports; k++) {
		for (size_t i = 0; i < f->num_ports; i++)
			for (size_t j = 0; waits[i][k] && j < f->num_ports; j++)
				waits[i][j] |= waits[k][j];
		if (waits[k][k])
			return true;
	}
	return false;
}

static void credit_loops(void)
{
	unsigned int with = 0, rounds = 300;

	for (unsigned int round = 0; round < rounds; round++) {
		bool waits[MAX_CHANNELS][MAX_CHANNELS] = {};
		unsigned int switches = 4 + random() % 5;
		const struct port **owners, **loop;
		struct dependencies deps;
		size_t count;

		/* A ring with a chord; some switches have no host. */
		build(switches, 6, switches);
		for (unsigned int i = 0; i < switches; i++) {
			cable(i, 1, (i + 1) % switches, 2);
			if (random() % 4)
				cable(i, 3, switches + i, 1);
		}
		cable(0, 4, random() % switches, 5);
		route_at_random();
		trace_all_hosts(waits);

		owners = lid_owners(f);
		deps = dependencies_new(f);
		free(trace_all(set, owners, &deps, &count));
		loop = credit_loop(&deps, &count);
		for (size_t i = 0; i < count; i++)
			assert(waits[port_index(loop[i])][port_index(loop[(i + 1) % count])]);
		assert(!!count == has_cycle(waits));
		with += !!count;
		free(loop);
		dependencies_free(&deps);
		free(owners);
	}
	assert(with > rounds / 10 && with < rounds - rounds / 10);
}

/* @shape has each branch as depth, parent's port, and the first letter of its kind. */
static void expect_tree(unsigned int root, const char *shape, unsigned int faults)
{
	struct mtree tree = mtree_build(set, MLID);
	const char *text = "";

	for_each_branch(b, &tree) {
		text = strf("%s%s%u.%u%c", text, *text ? " " : "", b->depth,
			    b->via ? b->via->num : 0, "smldu"[b->kind]);
		for_each_fault(fault, b->faults)
			assert(*mtree_fault_str(b, fault) && mtree_fault_port(b, fault));
	}
	fprintf(stderr, "%s\n", text);
	assert(!strcmp(text, shape) && tree.faults == faults);
	assert(tree.branches->node == &f->nodes[root]);
	free(tree.branches);
}

#define ROW "0.0s 1.128s 2.1m 1.254s 2.16m"

static void tree_whole(void)
{
	build_row();
	expect_tree(1, ROW, 0);
	assert(!mtree_build(set, MLID + 1).count);
	flip(2, 0);
	expect_tree(1, "0.0s 1.128s 2.1m 1.254s 2.0m 2.16m", 0);
}

static void tree_loop(void)
{
	build_row();
	cable(1, 7, 1, 8);
	flip(1, 7);
	flip(1, 8);
	expect_tree(1, "0.0s 1.7l 1.128s 2.1m 1.254s 2.16m", BIT(MTREE_LOOP));
}

static void tree_one_way(void)
{
	for (int end = 0; end < 2; end++) {
		struct mtree tree;

		build_row();
		flip(end, end ? 128 : 200);
		expect_tree(1, ROW, BIT(MTREE_ONE_WAY));
		tree = mtree_build(set, MLID);
		assert(tree.branches[1].missing == port(end, end ? 128 : 200));
		free(tree.branches);
	}
}

static void tree_pieces(void)
{
	build_row();
	flip(0, 200);
	flip(1, 128);
	expect_tree(0, "0.0s 1.1m 0.0s 1.254s 2.16m", BIT(MTREE_PIECES));
}

static void tree_port_down(void)
{
	build_row();
	pull(4, 1);
	expect_tree(1, "0.0s 1.128s 2.1m 1.254s 2.16d", BIT(MTREE_PORT_DOWN));
}

static void tree_no_table(void)
{
	build_row();
	switch_info(1, 0, 0, 0, 0);
	expect_tree(1, ROW, BIT(MTREE_NO_TABLE));
}

static void tree_silence_is_no_fault(void)
{
	build_row();
	fdb(1)->mft_blocks = 0;
	expect_tree(1, ROW, 0);
	f->nodes[1].reachable = false;
	expect_tree(0, "0.0s 1.1m 1.200u 0.0s 1.2u 1.16m", 0);
}

/* On any masks: a link too many is a loop, and pieces are what union-find says. */
static void tree_random(void)
{
	for (int round = 0; round < 300; round++) {
		unsigned int piece[MAX_NODES] = {}, loops = 0, members = 0, labels = 0;
		struct mtree tree;

		build_random();
		for_each_fdb(t, set) {
			for_each_port(p, t->node) {
				if (random() % 4)
					continue;
				flip(node_index(t->node), p->num);
				piece[node_index(t->node)] = node_index(t->node) + 1;
				members += !p->num || (p->peer && !node_is_switch(p->peer->node));
			}
		}
		for_each_fabric_port(p, f) {
			size_t a = node_index(p->node), b = p->peer ? node_index(p->peer->node) : 0;
			unsigned int from, to;

			if (!p->peer || p > p->peer || b >= set->count ||
			    !(fdb_mcast_port(fdb(a), MLID, p->num) ||
			      fdb_mcast_port(fdb(b), MLID, p->peer->num)))
				continue;
			piece[a] = piece[a] ?: a + 1;
			piece[b] = piece[b] ?: b + 1;
			from = piece[a];
			to = piece[b];
			loops += from == to;
			for (size_t i = 0; i < set->count; i++)
				piece[i] = piece[i] == from ? to : piece[i];
		}
		for (size_t i = 0; i < set->count; i++)
			labels |= piece[i] ? BIT(piece[i]) : 0;
		tree = mtree_build(set, MLID);
		for_each_branch(b, &tree)
			loops -= b->kind == BRANCH_LOOP;
		assert(!loops && tree.members == members);
		assert(tree.pieces == (u32)__builtin_popcount(labels));
		free(tree.branches);
	}
}

static void sm_verdicts(void)
{
	static const struct {
		enum sm_state named, other;
		enum sm_fault want;
	} cases[] = {
		{ SM_MASTER, SM_STANDBY, SM_FAULT_NONE },
		{ SM_SILENT, SM_MASTER, SM_FAULT_NONE },
		{ SM_MASTER, SM_MASTER, SM_FAULT_SEVERAL_MASTERS },
		{ SM_SILENT, SM_STANDBY, SM_FAULT_MASTER_SILENT },
		{ SM_UNKNOWN, SM_STANDBY, SM_FAULT_NONE },
		{ SM_DISCOVERING, SM_SILENT, SM_FAULT_NO_MASTER },
	};

	build_row();
	assert(sms_judge(&(struct sms){}) == SM_FAULT_NO_MASTER);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct sm sm[] = {
			{ .port = port(3, 1), .state = cases[i].named },
			{ .port = port(4, 1), .state = cases[i].other },
		};

		assert(sms_judge(&(struct sms){ sm, 2, port(3, 1) }) == cases[i].want);
	}
}

#define CASE(name) { #name, name }

static const struct {
	const char *name;
	void (*run)(void);
} cases[] = {
	CASE(unicast_top), CASE(multicast_top), CASE(multicast_masks), CASE(route_ends),
	CASE(route_without_switch), CASE(route_narrowest), CASE(lids_with_lmc),
	CASE(route_over_planes), CASE(credit_loops),
	CASE(survey_equals_traces), CASE(tree_whole), CASE(tree_loop), CASE(tree_one_way),
	CASE(tree_pieces), CASE(tree_port_down), CASE(tree_no_table),
	CASE(tree_silence_is_no_fault), CASE(tree_random), CASE(sm_verdicts),
};

int main(int argc, char **argv)
{
	srandom(1);
	for (size_t i = 0; argc == 2 && i < ARRAY_SIZE(cases); i++) {
		if (strcmp(argv[1], cases[i].name))
			continue;
		cases[i].run();
		release();
		return EXIT_SUCCESS;
	}
	return EXIT_FAILURE;
}
