// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "model/panel.h"
#include "model/plan.h"
#include "model/roster.h"

/* "Port 7", "P7" and a spreadsheet's "'7" are 7. */
static const char *skip_port_word(const char *s)
{
	const char *rest;

	s += *s == '\'';
	rest = s + (!strncasecmp(s, "port", 4) ? 4 : *s == 'p' || *s == 'P');
	rest += strspn(rest, " #-_");
	return rest > s && isalpha((unsigned char)*s) && isdigit((unsigned char)*rest) ? rest : s;
}

/* 0 if it is none. A column of numbers may have been saved with decimals. */
static unsigned int port_number(const char *s)
{
	unsigned long number;
	char *end;

	s = skip_port_word(s);
	if (!isdigit((unsigned char)*s))
		return 0;
	number = strtoul(s, &end, 10);
	if (*end == '.' || *end == ',')
		end += 1 + strspn(end + 1, "0");
	return *end ? 0 : MIN(number, MAX_PORT + 1);
}

/* mlx5_0 and HCA-1 are a host's first adapter. -1 for a name of another form. */
static int adapter_index(const char *name)
{
	u64 n;

	if (!strncasecmp(name, "mlx5_", 5) && parse_number(name + 5, MAX_PORT, &n))
		return n;
	if (!strncasecmp(name, "hca", 3) &&
	    parse_number(name + 3 + strspn(name + 3, " -_"), MAX_PORT, &n))
		return (int)n - 1;
	return -1;
}

/* "mlx4_0/2", "mlx4_0:2" or "mlx4_0 port 2". The name may be empty, and the number 0. */
static const char *split_adapter_str(const char *label, unsigned int *number)
{
	*number = port_number(label);
	if (*number || isdigit((unsigned char)*skip_port_word(label)))
		return "";
	for (const char *s = label; adapter_index(label) < 0 && (s = strpbrk(s, "/: ")); s++) {
		*number = port_number(s + strspn(s, "/: "));
		if (*number)
			return strf("%.*s", (int)(s - label), label);
	}
	return label;
}

/* Hosts of one cluster go by both conventions, depending on who set the description last. */
static struct roster_match find_adapter(const struct roster *r, const char *host, const char *name)
{
	struct roster_match match = roster_find(r, strf("%s %s", host, name));
	int index = adapter_index(name);

	if (!match.node && index >= 0)
		match = roster_find(r, strf("%s HCA-%d", host, index + 1));
	if (!match.node && index >= 0)
		match = roster_find(r, strf("%s mlx5_%d", host, index));
	return match;
}

/* An adapter needs no number if it has but one port, or one in use. */
static unsigned int only_port(const struct node *n)
{
	unsigned int number = 0;

	for_each_port(p, n) {
		if (port_linked(p) && number)
			return 0;
		if (port_linked(p))
			number = p->num;
	}
	return number ?: 1;
}

static void set_port(struct plan_end *end, unsigned int number)
{
	const struct node *n = end->node;

	/* A list of ports does not tell how many an adapter has. */
	if (!number || number > (n->fabric->guids_guessed && !node_is_switch(n) ? MAX_PORT :
										    n->num_ports)) {
		end->fault = END_BAD_PORT;
		return;
	}
	end->port = node_port(n, number);
	if (end->port)
		return;
	end->unseen = xcalloc(1, sizeof(*end->unseen));
	*end->unseen = (struct port){ .node = (struct node *)n, .num = number };
	end->port = end->unseen;
}

static void forget(struct plan_end *end)
{
	free(end->unseen);
	free(end->subject);
	*end = (struct plan_end){ .device = end->device, .label = end->label };
}

static void locate_end(struct plan_end *end, const struct roster *r)
{
	struct roster_match match = roster_find(r, end->device);
	const char *subject = end->device, *adapter;
	unsigned int number;

	adapter = split_adapter_str(end->label, &number);
	if (match.node && *adapter && !node_is_switch(match.node)) {
		struct roster_match own = find_adapter(r, end->device, adapter);

		/* Otherwise the device's name is that of the adapter already. */
		if (own.node || match.by_host) {
			match = own;
			subject = strf("%s %s", end->device, adapter);
		}
	}
	end->node = match.node;
	end->rival = match.rival;
	if (match.rival)
		end->fault = END_AMBIGUOUS;
	else if (!match.node || !match.node->reachable)
		end->fault = END_ABSENT;
	else if (node_is_switch(match.node))
		set_port(end, port_number(end->label) ?:
			      panel_port(match.node, skip_port_word(end->label)));
	else
		set_port(end, number ?: *adapter || !*end->label ? only_port(match.node) : 0);
	if (end->fault)
		end->subject = xstrdup(subject);
}

/* Returns how well the row fits. */
static unsigned int locate_row(struct plan_row *row, const struct roster *r)
{
	unsigned int score = 0;

	row->fabric = r->fabric;
	for (struct plan_end *end = row->end; end < row->end + 2 && end->device; end++) {
		forget(end);
		locate_end(end, r);
		score += !!end->node + (end->port && !end->unseen);
	}
	return score + row_is_cabled(row);
}

struct candidate {
	struct roster roster;
	size_t score;
	bool *taken;			/* by port_index(): its cable is that of some row */
};

static void try_plan(struct candidate *c, struct plan *plan, const struct fabric *f)
{
	c->roster = roster_new(f);
	c->taken = xcalloc(f->num_ports, sizeof(*c->taken));
	for_each_row(row, plan) {
		c->score += locate_row(row, &c->roster);
		for (int i = 0; i < 2 && row_is_cabled(row); i++)
			c->taken[port_index(row->end[i].port)] = true;
	}
}

/* Of two fabrics with the same names, a row is not of the one where another row has its port. */
static unsigned int try_row(const struct candidate *c, struct plan_row *row)
{
	unsigned int score = 2 * locate_row(row, &c->roster);

	for (const struct plan_end *end = row->end; end < row->end + 2; end++) {
		if (end->port && !end->unseen && c->taken[port_index(end->port)])
			return score;
	}
	return score + 1;
}

static int best_first(const void *pa, const void *pb)
{
	const struct candidate *a = pa, *b = pb;

	return cmp_u64(b->score, a->score) ?:
	       cmp_u64(a->roster.fabric->index, b->roster.fabric->index);
}

const struct fabric *plan_locate(struct plan *plan, struct fabric *list)
{
	struct candidate *all = NULL;
	const struct fabric *home;
	size_t count = 0;

	for_each_fabric(f, list)
		try_plan(array_push(all, count), plan, f);
	/* Fabrics may share names and hosts: a tie goes to the one that the plan fits best. */
	sort(all, count, sizeof(*all), best_first);
	for (size_t i = 0; count > 1 && i < plan->count; i++) {
		unsigned int best = 0, most = 0;

		for (size_t c = 0; c < count; c++) {
			unsigned int score = try_row(&all[c], &plan->rows[i]);

			best = score > most ? c : best;
			most = MAX(most, score);
		}
		locate_row(&plan->rows[i], &all[best].roster);
	}
	home = all->roster.fabric;
	while (count--) {
		roster_free(&all[count].roster);
		free(all[count].taken);
	}
	free(all);
	return home;
}

void plans_free(struct plan *list)
{
	while (list) {
		struct plan *plan = list;

		list = plan->next;
		for_each_row(row, plan) {
			for (struct plan_end *end = row->end; end < row->end + 2; end++) {
				forget(end);
				free(end->device);
				free(end->label);
			}
		}
		free(plan->rows);
		free(plan);
	}
}
