// SPDX-License-Identifier: GPL-2.0
#include "model/excuse.h"
#include "model/mute.h"
#include "model/successor.h"
#include "store/excuses.h"
#include "store/merge.h"

/* Further back than the verdict looks. */
#define RECENT_MS (7 * DAY_MS)

void excuses_merge(struct merge *m)
{
	struct history *h = &m->fabric->history;
	u64 from_ms = MIN(m->now_ms - RECENT_MS, h->period.to_ms ? h->period.from_ms : NEVER_MS);
	/* An ack does not reach back into a period that ended before it, nor precede its time. */
	u64 to_ms = MIN(m->now_ms, h->period.to_ms ?: NEVER_MS);
	sqlite3_stmt *q = store_query("SELECT guid, port, kind, from_ms, to_ms, reason FROM excuse "
				      "WHERE fabric = ? AND CASE kind WHEN ? THEN to_ms <= ? "
				      "ELSE to_ms >= ? END ORDER BY guid < 0, guid, port",
				      m->was.id, EXCUSE_ACK, to_ms, from_ms);

	while (store_row(q))
		*array_push(h->excuses, h->num_excuses) = (struct excuse){
			.guid = store_u64(q, 0),
			.port = store_u64(q, 1),
			.kind = store_u64(q, 2),
			.period = { store_u64(q, 3), store_u64(q, 4) },
			.reason = text_clean(store_text(q, 5)),
		};
	fabric_apply_mutes(m->fabric);
}

static void add(const struct node *n, u8 port, enum excuse_kind kind, struct period period,
		const char *reason)
{
	sqlite3_stmt *q = store_query("INSERT INTO excuse VALUES (?, ?, ?, ?, ?, ?, ?)",
				      n->fabric->history.id, n->guid, port, kind, period.from_ms,
				      period.to_ms);

	store_bind_text(q, 7, reason);
	store_row(q);
}

/* One that begins later is left from before the clock stepped back, and must not return. */
void store_unmute(const struct fabric *f, u64 guid, u8 port)
{
	store_do("UPDATE excuse SET to_ms = max(from_ms, ?1) "
		 "WHERE fabric = ? AND guid = ? AND port = ? AND kind = ? AND to_ms > ?1",
		 now_ms(), f->history.id, guid, port, EXCUSE_MUTE);
}

void store_mute(const struct node *n, u8 port, struct period period, const char *reason)
{
	store_unmute(n->fabric, n->guid, port);
	add(n, port, EXCUSE_MUTE, period, reason);
}

static void ack_end(const struct port *p)
{
	add(p->node, p->num, EXCUSE_ACK, (struct period){ 0, now_ms() }, "");
}

void store_ack(const struct port *p)
{
	ack_end(p);
	if (port_cabled(p))
		ack_end(p->peer);
}

/* Whatever is plugged in next must not inherit the link's past. */
static void clear_end(const struct port *p, bool uncabled)
{
	ack_end(p);
	store_do("UPDATE port SET uncabled = ?, downs = 0, earlier_downs = 0, last_change = ? "
		 "WHERE fabric = ? AND guid = ? AND num = ?", uncabled, p->last_change,
		 p->node->fabric->history.id, p->node->guid, p->num);
}

void store_forget_cable(const struct port *p)
{
	clear_end(p, true);
	if (port_cabled(p))
		clear_end(p->peer, true);
}

void store_forget_node(const struct node *n)
{
	store_unmute(n->fabric, n->guid, 0);
	for_each_port(p, n) {
		if (port_cabled(p))
			clear_end(p->peer, false);
	}
	store_do("UPDATE node SET forgotten = 1, lost_ms = ? WHERE fabric = ? AND guid = ?",
		 n->last_seen ? n->last_seen * 1000 : now_ms(), n->fabric->history.id, n->guid);
}

/* A new adapter is a repair of its links, and the work on its host may go on. */
static void hand_over(const struct node *n, const struct node *next)
{
	for_each_excuse(e, n->fabric) {
		if (e->guid == n->guid && excuse_mutes_now(e)) {
			store_mute(next, e->port, e->period, e->reason);
			store_unmute(n->fabric, n->guid, e->port);
		}
	}
	for_each_port(p, n) {
		if (p->peer)
			store_ack(p->peer);
	}
	store_forget_node(n);
}

void excuses_save(const struct merge *m)
{
	for_each_node(n, m->fabric) {
		const struct node *next = node_successor(n, false);

		if (next)
			hand_over(n, next);
	}
}
