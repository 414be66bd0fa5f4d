// SPDX-License-Identifier: GPL-2.0
#include "routing/credit.h"

struct dependencies dependencies_new(const struct fabric *f)
{
	struct dependencies d = { .fabric = f };

	d.next = xcalloc(f->num_ports, sizeof(*d.next));
	return d;
}

void dependencies_free(struct dependencies *d)
{
	free(d->next);
}

/* The first exit that @p waits for whose number is above @after; or NULL. */
static const struct port *next_exit(const struct dependencies *d, const struct port *p,
				    unsigned int after)
{
	const u64 *bits = d->next[port_index(p)];

	for (unsigned int num = after + 1; p->peer && num <= p->peer->node->num_ports; num++) {
		if (bits[num / 64] >> num % 64 & 1)
			return node_port(p->peer->node, num);
	}
	return NULL;
}

/* Depth first, with no recursion: a path may be as long as the fabric has ports. */
static const struct port *exit_on_a_cycle(const struct dependencies *d)
{
	struct mark {
		const struct port *parent;
		u8 tried;			/* the number of the last exit after it */
		bool seen, on_path;
	} *marks = xcalloc(d->fabric->num_ports, sizeof(*marks));
	const struct port *found = NULL;

	for_each_fabric_port(start, d->fabric) {
		for (const struct port *p = start; p && !found;) {
			struct mark *here = &marks[port_index(p)];
			const struct port *next = next_exit(d, p, here->tried);

			here->seen = true;
			here->on_path = next;
			if (!next) {
				p = p == start ? NULL : here->parent;
				continue;
			}
			here->tried = next->num;
			if (marks[port_index(next)].on_path) {
				found = next;
			} else if (!marks[port_index(next)].seen) {
				marks[port_index(next)].parent = p;
				p = next;
			}
		}
	}
	free(marks);
	return found;
}

/* Breadth first from an exit on a cycle, so that the one to be read is short. */
const struct port **credit_loop(const struct dependencies *d, size_t *count)
{
	const struct port *start = exit_on_a_cycle(d), **before, **queue, *p;
	size_t head = 0, tail = 0;

	*count = 0;
	if (!start)
		return NULL;
	before = xcalloc(d->fabric->num_ports, sizeof(*before));
	queue = xcalloc(d->fabric->num_ports + 1, sizeof(*queue));
	for (queue[tail++] = start; !before[port_index(start)];) {
		p = queue[head++];
		for (const struct port *q = next_exit(d, p, 0); q; q = next_exit(d, p, q->num)) {
			if (before[port_index(q)])
				continue;
			before[port_index(q)] = p;
			queue[tail++] = q;
		}
	}
	for (p = start; !*count || p != start; p = before[port_index(p)])
		++*count;
	for (size_t i = *count; i--;) {
		p = before[port_index(p)];
		queue[i] = p;
	}
	free(before);
	return queue;
}
