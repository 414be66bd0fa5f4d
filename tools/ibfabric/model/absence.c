// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "model/absence.h"
#include "model/lookup.h"
#include "model/planes.h"

/* A host that shuts down takes its links down one by one, */
#define FALLING_MS	(2 * 60 * 1000)
/* and firmware, boot loader and driver each train them anew. */
#define BOOTING_MS	(5 * 60 * 1000)

struct span {
	u64 from_ms, to_ms;
};

/* A switch, or a host with all its adapters. */
struct box {
	struct span *spans;
	size_t count;
	u32 links, down;
	u64 fell_ms;		/* when a link of it last fell */
	bool away;
};

struct absences {
	size_t *box_of;		/* by node */
	struct box *boxes, fabric;
	size_t num_boxes;
};

struct adapter {
	char *host;
	size_t node;
};

static int by_host(const void *a, const void *b)
{
	return strcasecmp(((const struct adapter *)a)->host, ((const struct adapter *)b)->host);
}

static size_t *group_hosts(const struct fabric *f)
{
	size_t *box_of = xcalloc(f->num_nodes, sizeof(*box_of)), count = 0;
	struct adapter *all = NULL;

	for_each_node(n, f) {
		box_of[node_index(n)] = node_index(n);
		if (node_has_host(n))
			*array_push(all, count) =
				(struct adapter){ xstrdup(host_str(n->name)), node_index(n) };
	}
	sort(all, count, sizeof(*all), by_host);
	for (size_t i = 1; i < count; i++) {
		if (!by_host(&all[i - 1], &all[i]))
			box_of[all[i].node] = box_of[all[i - 1].node];
	}
	while (count)
		free(all[--count].host);
	free(all);
	return box_of;
}

size_t absences_box(const struct absences *a, const struct node *n)
{
	return a->box_of[node_index(n)];
}

static struct box *box_of(const struct absences *a, const struct node *n)
{
	return &a->boxes[absences_box(a, n)];
}

static void leave(struct box *box, u64 ms)
{
	if (!box->away)
		*array_push(box->spans, box->count) = (struct span){ ms - FALLING_MS, UINT64_MAX };
	box->away = true;
}

static void come_back(struct box *box, u64 ms)
{
	if (box->away)
		box->spans[box->count - 1].to_ms = ms + BOOTING_MS;
	box->away = false;
}

/* The end of a link event that is no switch. Planes fall together, being one cable. */
static const struct port *host_end(const struct fabric *f, const struct event *e)
{
	const struct node *n = fabric_node(f, e->peer_guid);
	const struct port *p = n && !node_is_switch(n) ? node_port(n, e->peer_port) : NULL;

	return p ? first_plane(p) : NULL;
}

enum fate { UNTOLD, UP, DOWN };

/*
 * A host is away when the last of its links falls soon after another. With one
 * link, or one that has long been dead, a reboot looks like a bad cable.
 */
static void follow_host_link(struct box *box, const struct event *e, u8 *fate)
{
	if (e->type == IB_FABRIC_EVENT_LINK_UP) {
		box->down -= *fate == DOWN;
		*fate = UP;
		come_back(box, e->time_ms);
	} else if (e->type == IB_FABRIC_EVENT_LINK_DOWN && *fate != DOWN) {
		*fate = DOWN;
		if (++box->down == box->links && box->down > 1 &&
		    e->time_ms - box->fell_ms <= FALLING_MS)
			leave(box, e->time_ms);
		/* An earlier fall of this very link is no company. */
		if (box->down < box->links)
			box->fell_ms = e->time_ms;
	}
}

static void count_host_links(struct absences *a, const struct fabric *f, u8 *fates)
{
	for (size_t i = 0; i < f->num_events; i++) {
		const struct port *p = host_end(f, &f->events[i]);

		if (p)
			fates[port_index(p)] = UP;
	}
	for_each_fabric_port(p, f) {
		if (port_linked(p))
			fates[port_index(first_plane(p))] = UP;
	}
	for_each_fabric_port(p, f)
		box_of(a, p->node)->links += fates[port_index(p)] == UP;
}

struct absences *absences_find(const struct fabric *f)
{
	struct absences *a = xcalloc(1, sizeof(*a));
	u8 *fates = xcalloc(f->num_ports, sizeof(*fates));

	a->box_of = group_hosts(f);
	a->boxes = xcalloc(f->num_nodes, sizeof(*a->boxes));
	a->num_boxes = f->num_nodes;
	count_host_links(a, f, fates);

	for (size_t i = 0; i < f->num_events; i++) {
		const struct event *e = &f->events[i];
		const struct node *n = fabric_node(f, e->node_guid);
		const struct port *host = host_end(f, e);

		if (e->type == IB_FABRIC_EVENT_OFFLINE)
			leave(&a->fabric, e->time_ms);
		else if (e->type == IB_FABRIC_EVENT_READY)
			come_back(&a->fabric, e->time_ms);
		else if (e->type == IB_FABRIC_EVENT_NODE_LOST && n && node_is_switch(n))
			leave(box_of(a, n), e->time_ms);
		else if (e->type == IB_FABRIC_EVENT_NODE_FOUND && n && node_is_switch(n))
			come_back(box_of(a, n), e->time_ms);
		else if (host)
			follow_host_link(box_of(a, host->node), e, &fates[port_index(host)]);
	}
	free(fates);
	return a;
}

static bool overlaps(const struct box *box, u64 from_ms, u64 to_ms)
{
	size_t low = 0, high = box->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (box->spans[middle].to_ms < from_ms)
			low = middle + 1;
		else
			high = middle;
	}
	return low < box->count && box->spans[low].from_ms <= to_ms;
}

bool absences_overlap(const struct absences *a, const struct node *n, u64 from_ms, u64 to_ms)
{
	return overlaps(&a->fabric, from_ms, to_ms) || overlaps(box_of(a, n), from_ms, to_ms);
}

void absences_free(struct absences *a)
{
	for (size_t i = 0; i < a->num_boxes; i++)
		free(a->boxes[i].spans);
	free(a->fabric.spans);
	free(a->boxes);
	free(a->box_of);
	free(a);
}
