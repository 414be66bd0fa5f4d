// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "model/absence.h"
#include "model/lookup.h"
#include "model/planes.h"

/* A host that shuts down takes its links down one by one, */
#define FALLING_MS	(2 * 60 * 1000)
/* and firmware, boot loader and driver each train them anew. */
#define BOOTING_MS	(5 * 60 * 1000)
/* No switch is back from a power cycle sooner. */
#define LEAST_BOOT_MS	15000
/* From a fabric's return to the last event that tells of the time before it. */
#define TELLING_MS	1000

struct span {
	u64 from_ms, to_ms;
};

/* In the order of time. */
struct spans {
	struct span *list;
	size_t count;
};

/* A switch, or a host with all its adapters. */
struct box {
	struct spans seen;	/* by the module, to be away */
	struct spans unseen;	/* by its links, to have been away while the fabric was offline */
	u32 links, down;
	u64 fell_ms;		/* when a link of it last fell */
	const struct port *stirred;	/* a link of it that had an event around... */
	size_t stirred_in;		/* ...this span of being offline */
};

struct absences {
	size_t *box_of;		/* by node */
	struct box *boxes;
	struct spans offline;	/* for long enough that a switch can have booted */
	struct spans blind;	/* the same, without the times of falling and booting */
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

size_t *fabric_boxes(const struct fabric *f)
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

static struct box *box_of(const struct absences *a, const struct node *n)
{
	return &a->boxes[a->box_of[node_index(n)]];
}

static bool is_away(const struct spans *s)
{
	return s->count && s->list[s->count - 1].to_ms == UINT64_MAX;
}

static void leave(struct spans *s, u64 ms)
{
	if (!is_away(s))
		*array_push(s->list, s->count) = (struct span){ ms - FALLING_MS, UINT64_MAX };
}

static void come_back(struct spans *s, u64 ms)
{
	if (is_away(s))
		s->list[s->count - 1].to_ms = ms + BOOTING_MS;
}

static int by_end(const void *ms, const void *span)
{
	return cmp_u64(*(const u64 *)ms, ((const struct span *)span)->to_ms);
}

static const struct span *overlap(const struct spans *s, u64 from_ms, u64 to_ms)
{
	const struct span *first = lower_bound(&from_ms, s->list, s->count, sizeof(*first), by_end);

	return first && first->from_ms <= to_ms ? first : NULL;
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
		come_back(&box->seen, e->time_ms);
	} else if (e->type == IB_FABRIC_EVENT_LINK_DOWN && *fate != DOWN) {
		*fate = DOWN;
		if (++box->down == box->links && box->down > 1 &&
		    e->time_ms - box->fell_ms <= FALLING_MS)
			leave(&box->seen, e->time_ms);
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

/* Nobody sees a switch go that takes the observer along. It shows on two other links. */
static void note_stir(struct absences *a, const struct port *p, const struct span *offline)
{
	size_t index = offline - a->offline.list;
	struct box *box = box_of(a, p->node);

	if (!node_is_switch(p->node))
		return;
	if (!box->stirred || box->stirred_in != index) {
		box->stirred = p;
		box->stirred_in = index;
	} else if (box->stirred != p && !overlap(&box->unseen, offline->to_ms, offline->to_ms)) {
		*array_push(box->unseen.list, box->unseen.count) = *offline;
	}
}

static void come_online(struct absences *a, u64 ms)
{
	u64 from_ms;

	if (!is_away(&a->offline))
		return;
	from_ms = a->offline.list[a->offline.count - 1].from_ms + FALLING_MS;
	if (ms < from_ms + LEAST_BOOT_MS) {
		a->offline.count--;
		return;
	}
	come_back(&a->offline, ms);
	*array_push(a->blind.list, a->blind.count) = (struct span){ from_ms, ms + TELLING_MS };
}

static void find_unseen(struct absences *a, const struct fabric *f)
{
	for (size_t i = 0; i < f->num_events && a->offline.count; i++) {
		const struct event *e = &f->events[i];
		const struct span *offline = overlap(&a->offline, e->time_ms, e->time_ms);
		const struct port *ends[] = { fabric_port(f, e->node_guid, e->port),
					      fabric_port(f, e->peer_guid, e->peer_port) };

		if (!offline || event_kind(e->type)->about != ABOUT_LINK ||
		    e->peer_guid == f->node_guid)
			continue;
		for (int j = 0; j < 2; j++) {
			if (ends[j])
				note_stir(a, ends[j], offline);
		}
	}
}

struct absences *absences_find(const struct fabric *f)
{
	struct absences *a = xcalloc(1, sizeof(*a));
	u8 *fates = xcalloc(f->num_ports, sizeof(*fates));

	a->box_of = fabric_boxes(f);
	a->boxes = xcalloc(f->num_nodes, sizeof(*a->boxes));
	a->num_boxes = f->num_nodes;
	count_host_links(a, f, fates);

	for (size_t i = 0; i < f->num_events; i++) {
		const struct event *e = &f->events[i];
		const struct node *n = fabric_node(f, e->node_guid);
		const struct port *host = host_end(f, e);

		if (e->type == IB_FABRIC_EVENT_OFFLINE)
			leave(&a->offline, e->time_ms);
		else if (e->type == IB_FABRIC_EVENT_READY)
			come_online(a, e->time_ms);
		else if (e->type == IB_FABRIC_EVENT_NODE_LOST && n && node_is_switch(n))
			leave(&box_of(a, n)->seen, e->time_ms);
		else if (e->type == IB_FABRIC_EVENT_NODE_FOUND && n && node_is_switch(n))
			come_back(&box_of(a, n)->seen, e->time_ms);
		else if (host)
			follow_host_link(box_of(a, host->node), e, &fates[port_index(host)]);
	}
	find_unseen(a, f);
	free(fates);
	return a;
}

bool absences_known(const struct absences *a, const struct node *n, u64 from_ms, u64 to_ms)
{
	const struct box *box = box_of(a, n);

	return overlap(&box->seen, from_ms, to_ms) || overlap(&box->unseen, from_ms, to_ms);
}

bool absences_overlap(const struct absences *a, const struct node *n, u64 from_ms, u64 to_ms)
{
	return overlap(&a->blind, from_ms, to_ms) || absences_known(a, n, from_ms, to_ms);
}

void absences_free(struct absences *a)
{
	for (size_t i = 0; i < a->num_boxes; i++) {
		free(a->boxes[i].seen.list);
		free(a->boxes[i].unseen.list);
	}
	free(a->offline.list);
	free(a->blind.list);
	free(a->boxes);
	free(a->box_of);
	free(a);
}
