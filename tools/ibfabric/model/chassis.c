// SPDX-License-Identifier: GPL-2.0
#include "model/chassis.h"
#include "model/namemap.h"

/* Cisco, SilverStorm and Xsigo keep the slot in this byte of the system image GUID. */
#define SLOT_SHIFT	24
#define SLOT_MASK	(0xffULL << SLOT_SHIFT)
#define XSIGO_IO_LEAF	0x0013970102ULL

static const struct port *far_end(const struct port *p, enum chassis_rules rules)
{
	if (!p || (rules == CHASSIS_IBNETDISCOVER && !port_linked(p)))
		return NULL;
	return p->peer;
}

static const struct port *backplane_end(const struct port *p, enum chassis_rules rules)
{
	const struct port *far = far_end(p, rules);

	return far && voltaire_backplane(p) && voltaire_backplane(far) ? far : NULL;
}

static int board_cmp(const struct board *a, const struct board *b)
{
	/* Router boards sit among the line boards. */
	return cmp_u64(a->kind == BOARD_ROUTER ? BOARD_LINE : a->kind,
		       b->kind == BOARD_ROUTER ? BOARD_LINE : b->kind) ?:
	       cmp_u64(a->slot, b->slot) ?: cmp_u64(a->chip, b->chip) ?:
	       cmp_u64(a->node->guid, b->node->guid);
}

/* Give one key to all that the backplane joins to @first: the first spine's GUID, less one. */
static void gather_voltaire(struct chassis_set *set, struct board *first, enum chassis_rules rules)
{
	struct board **queue = set->order, *lowest = first;
	size_t count = 0;

	queue[count++] = first;
	first->key = 1;
	for (size_t i = 0; i < count; i++) {
		if (board_cmp(queue[i], lowest) < 0)
			lowest = queue[i];
		for_each_port(p, queue[i]->node) {
			const struct port *far = backplane_end(p, rules);
			struct board *b = far ? &set->boards[node_index(far->node)] : NULL;

			if (b && b->slot && !b->key) {
				b->key = 1;
				queue[count++] = b;
			}
		}
	}
	for (size_t i = 0; i < count; i++)
		queue[i]->key = lowest->node->guid - 1;
}

static void read_xsigo_ca(struct board *b, enum chassis_rules rules)
{
	const struct port *far = far_end(node_port(b->node, 1), rules);

	if (!far)
		return;
	if (far->node->sys_image_guid >> SLOT_SHIFT == XSIGO_IO_LEAF)
		b->key = far->node->sys_image_guid & ~SLOT_MASK;
	if (xsigo_kind(b->node->guid) == XSIGO_TCA)
		b->slot = far->num;
}

static bool has_slot_byte(const struct node *n)
{
	return n->vendor_id == VENDOR_CISCO || n->vendor_id == VENDOR_SILVERSTORM;
}

static void read_board(struct board *b, enum chassis_rules rules)
{
	const struct node *n = b->node;
	unsigned int xsigo = xsigo_kind(n->sys_image_guid);

	if (n->vendor_id == VENDOR_VOLTAIRE) {
		for_each_port(p, n)
			if (backplane_end(p, rules) && voltaire_locate(b, p->peer))
				break;
		return;
	}

	b->key = n->sys_image_guid;
	if (has_slot_byte(n)) {
		b->slot = (b->key & SLOT_MASK) >> SLOT_SHIFT;
		b->key &= ~SLOT_MASK;
	} else if (xsigo == XSIGO_SWITCH) {
		b->key &= ~SLOT_MASK;
	} else if (xsigo == XSIGO_HCA || xsigo == XSIGO_TCA) {
		read_xsigo_ca(b, rules);
	}

	/* Only a switch is believed: any host can choose a description. */
	if (node_is_switch(n) &&
	    (rules == CHASSIS_PHYSICAL ||
	     (n->vendor_id == VENDOR_MELLANOX && n->device_id == DEVICE_INFINISCALE4))) {
		char *desc = text_clean(n->desc);

		board_parse(b, desc);
		free(desc);
	}
}

static bool is_candidate(const struct board *b, enum chassis_rules rules)
{
	if (rules == CHASSIS_IBNETDISCOVER)
		return b->key && b->node->reachable;
	return (b->key || (*b->host && b->slot)) && !node_is_aggregation(b->node);
}

/* Boards with no system image are told apart by the host name in their descriptions. */
static int key_cmp(const struct board *a, const struct board *b)
{
	return cmp_u64(a->key, b->key) ?: a->key ? 0 : strcmp(a->host, b->host);
}

static int order_cmp(const void *a, const void *b)
{
	const struct board *x = *(struct board * const *)a, *y = *(struct board * const *)b;

	return key_cmp(x, y) ?: board_cmp(x, y);
}

static bool is_chassis(struct board * const *boards, size_t count, enum chassis_rules rules)
{
	size_t switches = 0, modules = 0;

	if (rules == CHASSIS_IBNETDISCOVER)
		return count > 1;
	for (size_t i = 0; i < count; i++) {
		const struct node *n = boards[i]->node;

		if (boards[i]->kind != BOARD_OTHER)
			return true;
		if (node_is_switch(n))
			switches++;
		else if (has_slot_byte(n) || xsigo_kind(n->guid))
			modules++;
	}
	return switches && switches + modules > 1;
}

static void name_chassis(struct chassis *c, const struct fabric *f)
{
	/* A map entry for a GUID that a board has too is the name of that board. */
	const char *name = c->guid && !fabric_node(f, c->guid) ? namemap_lookup(c->guid) : NULL;

	for (size_t i = 0; i < c->count; i++) {
		struct board *b = c->boards[i];

		b->chassis = c;
		if (!c->model && *b->model)
			c->model = b->model;
		if (!name && *b->host)
			name = b->host;
		if (!name && xsigo_kind(b->node->guid) == XSIGO_HCA)
			name = b->node->name;
	}
	c->name = name ? xstrdup(name) : xasprintf(GUID_FMT, c->guid);
}

struct chassis_set *chassis_group(const struct fabric *f, enum chassis_rules rules)
{
	struct chassis_set *set = xcalloc(1, sizeof(*set));
	size_t count = 0, end;

	set->boards = xcalloc(f->num_nodes + 1, sizeof(*set->boards));
	set->order = xcalloc(f->num_nodes + 1, sizeof(*set->order));
	for_each_node(n, f) {
		struct board *b = &set->boards[node_index(n)];

		b->node = n;
		b->kind = BOARD_OTHER;
		read_board(b, rules);
	}
	for (struct board *b = set->boards; b->node; b++)
		if (b->kind == BOARD_SPINE && !b->key && b->node->vendor_id == VENDOR_VOLTAIRE)
			gather_voltaire(set, b, rules);

	for (struct board *b = set->boards; b->node; b++)
		if (is_candidate(b, rules))
			set->order[count++] = b;
	sort(set->order, count, sizeof(*set->order), order_cmp);

	for (size_t i = 0; i < count; i = end) {
		struct chassis *c;

		for (end = i + 1; end < count && !key_cmp(set->order[i], set->order[end]);)
			end++;
		if (!is_chassis(set->order + i, end - i, rules))
			continue;
		c = array_push(set->chassis, set->count);
		c->boards = set->order + i;
		c->count = end - i;
		c->guid = set->order[i]->key;
	}
	for (size_t i = 0; i < set->count; i++)
		name_chassis(&set->chassis[i], f);
	return set;
}

void chassis_free(struct chassis_set *set)
{
	for (size_t i = 0; i < set->count; i++)
		free(set->chassis[i].name);
	free(set->chassis);
	free(set->boards);
	free(set->order);
	free(set);
}

const struct chassis_set *fabric_chassis(struct fabric *f)
{
	if (!f->chassis) {
		f->chassis = chassis_group(f, CHASSIS_PHYSICAL);
		f->free_chassis = chassis_free;
	}
	return f->chassis;
}

const struct board *node_board(const struct node *n)
{
	const struct board *b = &fabric_chassis(n->fabric)->boards[node_index(n)];

	return b->chassis ? b : NULL;
}
