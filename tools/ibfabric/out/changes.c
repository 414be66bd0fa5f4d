// SPDX-License-Identifier: GPL-2.0
#include "model/link.h"
#include "out/changes.h"
#include "out/common.h"
#include "out/print.h"

static void print_cable(const char *key, const struct port *p)
{
	open_object(key);
	print_port("node", NULL, p);
	print_port("peer", NULL, p->peer);
	print_rate(link_rate(p));
	close_object();
}

static void print_side(const char *key, const struct node *n, const struct port *link)
{
	if (link) {
		print_cable(key, link);
		return;
	}
	if (!n) {
		print_null(key);
		return;
	}
	open_object(key);
	print_node_members(n);
	open_array("links");
	for_each_port(p, n) {
		if (port_linked(p))
			print_cable(NULL, p);
	}
	close_array();
	close_object();
}

static void print_line(char sign, const char *name, const char *text)
{
	enum colour colour = sign == '-' ? RED : sign == '+' ? GREEN : YELLOW;

	print_str("change", NULL, name);
	print_str("text", NULL, text);
	print_text("%s\n", colour_str(colour, strf("%c %s", sign, text)));
}

static void print_change(const struct change *c)
{
	open_object(NULL);
	print_line(!c->new_node ? '-' : !c->old_node ? '+' : '~', change_name(c->kind),
		   change_str(c));
	print_side("old", c->old_node, c->old_port);
	print_side("new", c->new_node, c->new_port);
	close_object();
}

void print_changes(const struct fabric *now, const struct changes *changes)
{
	print_str("fabric", NULL, now->name);
	open_list("changes");
	for (size_t i = 0; i < changes->count; i++)
		print_change(&changes->list[i]);
	close_list();
}

static char mismatch_sign(enum mismatch_kind kind)
{
	if (kind < PLAN_NODE_MISSING)
		return '?';
	return kind <= PLAN_LINK_MISSING ? '-' : kind == PLAN_LINK_NEW ? '+' : '~';
}

static void print_planned(const struct mismatch *m)
{
	if (!m->num_rows) {
		print_null("old");
		return;
	}
	open_object("old");
	print_port("node", NULL, m->rows[0]->end[0].port);
	print_port("peer", NULL, m->rows[0]->end[1].port);
	close_object();
}

static void print_mismatch(const struct fabric *f, const struct mismatch *m)
{
	open_object(NULL);
	print_line(mismatch_sign(m->kind), mismatch_name(m->kind), mismatch_str(m));
	print_str("fabric", NULL, f->name);
	open_array("rows");
	for (size_t i = 0; i < m->num_rows; i++)
		print_u64(NULL, NULL, m->rows[i]->number);
	close_array();
	print_planned(m);
	print_side("new", NULL, m->cable);
	open_array("moves");
	for (size_t i = 0; i < m->num_moves; i++) {
		open_object(NULL);
		print_port("from", NULL, m->moves[i].from);
		print_port("to", NULL, m->moves[i].to);
		print_port("peer", NULL, m->moves[i].from->peer);
		close_object();
	}
	close_array();
	close_object();
}

void print_mismatches_begin(const struct fabric *home)
{
	print_str("fabric", NULL, home->name);
	open_list("changes");
}

void print_mismatches(const struct fabric *f, const struct mismatches *found)
{
	for (size_t i = 0; i < found->count; i++)
		print_mismatch(f, &found->list[i]);
}

void print_mismatches_end(size_t outside)
{
	close_list();
	print_u64("cables_not_compared", NULL, outside);
	if (outside)
		remark(strf("%s not compared, beyond what the plan covers",
			    count_str(outside, "cable")));
}
