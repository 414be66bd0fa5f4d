// SPDX-License-Identifier: GPL-2.0
#include "model/mismatch.h"
#include "model/names.h"
#include "model/place.h"

#define MAX_ROWS_SHOWN 4

struct mismatch *mismatch_add(struct mismatches *all, enum mismatch_kind kind,
			      const struct plan_row *row, const struct port *cable)
{
	struct mismatch *m = array_push(all->list, all->count);

	m->kind = kind;
	m->cable = cable;
	if (row)
		mismatch_add_row(m, row);
	return m;
}

void mismatch_add_row(struct mismatch *m, const struct plan_row *row)
{
	if (!m->num_rows || m->rows[m->num_rows - 1] != row)
		*array_push(m->rows, m->num_rows) = row;
}

static int row_cmp(const void *a, const void *b)
{
	return cmp_u64((*(const struct plan_row * const *)a)->number,
		       (*(const struct plan_row * const *)b)->number);
}

static int mismatch_cmp(const void *pa, const void *pb)
{
	const struct mismatch *a = pa, *b = pb;

	if (a->kind != b->kind)
		return cmp_u64(a->kind, b->kind);
	if (a->kind == PLAN_LINK_NEW)
		return port_cmp(a->cable, b->cable);
	return row_cmp(a->rows, b->rows) ?: cmp_u64((uintptr_t)a->end, (uintptr_t)b->end) ?:
	       row_cmp(&a->rows[a->num_rows - 1], &b->rows[b->num_rows - 1]);
}

void mismatches_sort(struct mismatches *all)
{
	for (size_t i = 0; i < all->count; i++)
		sort(all->list[i].rows, all->list[i].num_rows, sizeof(*all->list->rows), row_cmp);
	sort(all->list, all->count, sizeof(*all->list), mismatch_cmp);
}

void mismatches_free(struct mismatches *all)
{
	for (size_t i = 0; i < all->count; i++) {
		free(all->list[i].rows);
		free(all->list[i].moves);
	}
	free(all->list);
	free(all->outside);
}

const char *mismatch_name(enum mismatch_kind kind)
{
	static const char * const names[] = {
		[PLAN_CONFLICT] = "plan_conflict",
		[PLAN_NAME_AMBIGUOUS] = "name_ambiguous",
		[PLAN_NAME_UNKNOWN] = "name_unknown",
		[PLAN_PORT_UNKNOWN] = "port_unknown",
		[PLAN_NODE_MISSING] = "node_missing",
		[PLAN_LINK_MISSING] = "link_missing",
		[PLAN_LINK_SWAPPED] = "link_swapped",
		[PLAN_LINK_MOVED] = "link_moved",
		[PLAN_LINK_NEW] = "link_new",
		[PLAN_LINK_RATE] = "link_rate",
	};

	static_assert(ARRAY_SIZE(names) == NUM_MISMATCH_KINDS, "a name is missing");
	return names[kind];
}

const struct port *mismatch_port(const struct mismatch *m)
{
	return m->cable ?: m->rows[0]->end[0].port ?: m->rows[0]->end[1].port;
}

static const char *rows_str(const struct mismatch *m)
{
	const char *text = m->num_rows == 1 ? "row" : "rows";

	for (size_t i = 0; i < MIN(m->num_rows, MAX_ROWS_SHOWN); i++)
		text = strf("%s%s %u", text, i ? "," : "", m->rows[i]->number);
	if (m->num_rows > MAX_ROWS_SHOWN)
		text = strf("%s and %zu more", text, m->num_rows - MAX_ROWS_SHOWN);
	return text;
}

static const char *moves_str(const struct mismatch *m)
{
	char *text;
	size_t len;
	FILE *out = must(open_memstream(&text, &len));

	for (const struct move *move = m->moves; move < m->moves + m->num_moves; move++) {
		if (move > m->moves && move->from == move[-1].from->peer)
			fputs(", and its other end", out);
		else
			fprintf(out, "%s of %s", move > m->moves ? ", and that" : "move the cable",
				port_str(move->from->peer));
		fprintf(out, " from %s to %s", port_str(move->from), port_str(move->to));
	}
	fclose(out);
	return short_lived(must(text));
}

static const char *ambiguous_str(const struct plan_end *end)
{
	const struct node *a = end->node, *b = end->rival;

	if (strcasecmp(a->name, b->name))
		return strf("'%s' is ambiguous: it fits %s and %s; give the whole name",
			    end->subject, a->name, b->name);
	return strf("'%s' is ambiguous: it fits %s and %s; give a GUID, or map one to a name",
		    end->subject, guid_str(a->guid), guid_str(b->guid));
}

static const char *missing_str(const struct mismatch *m)
{
	const struct port *far = mismatch_port(m);

	return strf("missing '%s'%s: %s", m->end->subject,
		    far && m->num_rows == 1 && !row_is_spare(m->rows[0]) ?
		    strf(", planned on %s", port_str(far)) : "",
		    m->end->node ? "it is lost" : "no device has this name");
}

static const char *bad_port_str(const struct plan_end *end)
{
	if (!*end->label || (!node_is_switch(end->node) && strcmp(end->subject, end->device)))
		return strf("'%s' does not tell which of the %s of %s", end->label,
			    count_str(end->node->num_ports, "port"), end->node->name);
	return strf("%s has no port '%s'%s", end->node->name, end->label,
		    strchr(end->label, '/') ? " that is known by its label; give its number" : "");
}

static const char *what_str(const struct mismatch *m)
{
	const struct port *p = m->cable;

	switch (m->kind) {
	case PLAN_CONFLICT:
		return strf("the plan has two uses for %s", port_str(m->end->port));
	case PLAN_NAME_AMBIGUOUS:
		return ambiguous_str(m->end);
	case PLAN_NAME_UNKNOWN:
		return strf("unknown name '%s': %s leads to %s", m->end->subject, port_str(p),
			    port_str(p->peer));
	case PLAN_PORT_UNKNOWN:
		return bad_port_str(m->end);
	case PLAN_NODE_MISSING:
		return missing_str(m);
	case PLAN_LINK_MISSING:
		return strf("missing cable %s",
			    cable_str(m->rows[0]->end[0].port, m->rows[0]->end[1].port));
	case PLAN_LINK_SWAPPED:
		return strf("swapped: %s", moves_str(m));
	case PLAN_LINK_MOVED:
		return strf("wrong port: %s", moves_str(m));
	case PLAN_LINK_NEW:
		return strf("extra cable %s", cable_str(p, p->peer));
	case PLAN_LINK_RATE:
		return strf("rate of %s is %s, not %s", cable_str(p, p->peer),
			    rate_str(link_rate(p).width, link_rate(p).speed),
			    plan_rate_str(m->rows[0]->rate));
	case NUM_MISMATCH_KINDS:
		break;
	}
	return "unknown";
}

const char *mismatch_str(const struct mismatch *m)
{
	const char *what = what_str(m);

	return m->num_rows ? strf("%s: %s", rows_str(m), what) : what;
}
