// SPDX-License-Identifier: GPL-2.0
/*
 * A row for each record, with what each slot sent: a code of 16 bits, little-endian,
 * for each enum measure. A coarse row stands for five minutes of those, and has
 * the peaks after the means.
 */
#include <endian.h>

#include "model/flow.h"
#include "model/timeline.h"
#include "store/merge.h"
#include "store/traffic.h"

#define COARSE_MS	(5 * MINUTE_MS)
/* Rows that are this near follow each other. */
#define JOINT_MS	5000
/* One record thins no more than this; a backlog is left to the next ones. */
#define THIN_BYTES	(16 << 20)

enum { NO_LINK, UNREAD, SATURATED, FIRST_VALUE };

/* A value is the float 1 + value, cut to 10 bits of fraction: right to 1 part in 2,000. */
#define FLOAT_ONE	0x3f800000
#define CUT_BITS	13

union number {
	float value;
	u32 bits;
};

struct row {
	u64 id, clock_ms;
	struct period period;
	const u8 *data;
	size_t slots, width;		/* codes of a slot */
};

static u16 encode(double value, u16 unknown)
{
	union number n = { .value = 1 + value };
	u32 code = FIRST_VALUE + ((n.bits - FLOAT_ONE + BIT(CUT_BITS - 1)) >> CUT_BITS);

	return htole16(value < 0 ? unknown : MIN(code, UINT16_MAX));
}

static double decode(u16 code)
{
	union number n = { .bits = FLOAT_ONE + ((code - FIRST_VALUE) << CUT_BITS) };

	return n.value - 1;
}

static u16 code_at(const struct row *row, u32 slot, unsigned int index)
{
	const u8 *bytes = row->data + 2 * ((slot - 1) * row->width + index);

	return bytes[0] | bytes[1] << 8;
}

#define ROW_COLUMNS "id, clock_ms, from_ms, to_ms, coarse, data"

/* Valid until the query moves on. */
static struct row row_at(sqlite3_stmt *q)
{
	struct row row = {
		.id = store_u64(q, 0),
		.clock_ms = store_u64(q, 1),
		.period = { store_u64(q, 2), store_u64(q, 3) },
		.width = NUM_MEASURES + (store_u64(q, 4) ? NUM_PEAKS : 0),
		.data = sqlite3_column_blob(q, 5),
	};

	row.slots = sqlite3_column_bytes(q, 5) / 2 / row.width;
	return row;
}

static void put_row(u64 fabric, const struct row *row)
{
	sqlite3_stmt *q = store_query("REPLACE INTO traffic VALUES (nullif(?,0), ?, ?, ?, ?, ?, ?)",
				      row->id, fabric, row->clock_ms, row->period.from_ms,
				      row->period.to_ms, row->width > NUM_MEASURES);

	store_bind_blob(q, 7, row->data, 2 * row->slots * row->width);
	store_row(q);
}

static void add_peak(struct peak *peak, double value, double high, struct period period)
{
	peak->value = MAX(peak->value, value);
	if (value >= high)
		peak->high = (struct period){ peak->high.from_ms ?: period.from_ms, period.to_ms };
}

static void add_sample(struct traffic_log *log, const struct row *row, u32 slot)
{
	static const double high[] = { [MEASURE_SHARE] = HIGH_SHARE, [MEASURE_WAIT] = HIGH_WAIT };
	u64 ms = row->period.to_ms - row->period.from_ms;

	if (slot > row->slots)
		return;
	for (unsigned int i = 0; i < NUM_MEASURES; i++) {
		u16 code = code_at(row, slot, i);

		if (code < FIRST_VALUE) {
			log->unread_ms += i == MEASURE_BITS && code != NO_LINK ? ms : 0;
			log->wait_saturated |= i == MEASURE_WAIT && code == SATURATED;
			continue;
		}
		log->mean[i].sum += decode(code) * ms;
		log->mean[i].known_ms += ms;
		if (i >= NUM_PEAKS)
			continue;
		if (row->width > NUM_MEASURES)
			code = MAX(code, code_at(row, slot, NUM_MEASURES + i));
		add_peak(&log->peak[i], decode(code), high[i], row->period);
	}
}

static void add_step(const struct port *p, const struct row *row, u32 slot)
{
	struct traffic_log log = {};

	add_sample(&log, row, slot);
	timeline_add_traffic(p, &log, row->period);
}

void traffic_merge(struct merge *m)
{
	struct history *h = &m->fabric->history;
	sqlite3_stmt *q = store_query("SELECT " ROW_COLUMNS " FROM traffic WHERE fabric = ? AND "
				      "to_ms > ? AND from_ms < ? ORDER BY to_ms",
				      m->was.id, h->period.from_ms, h->period.to_ms);
	u64 covered_ms = MAX(h->period.from_ms, h->first_ms);

	for_each_fabric_port(p, m->fabric)
		p->traffic = p->slot ? xcalloc(1, sizeof(*p->traffic)) : NULL;
	while (store_row(q)) {
		struct row row = row_at(q);

		gaps_add_traffic(h, covered_ms, row.period.from_ms);
		covered_ms = row.period.to_ms;
		row.period.from_ms = MAX(row.period.from_ms, h->period.from_ms);
		row.period.to_ms = MIN(row.period.to_ms, h->period.to_ms);
		for (u32 slot = 1; slot <= m->slots; slot++) {
			if (m->by_slot[slot])
				add_sample(m->by_slot[slot]->traffic, &row, slot);
			if (m->by_slot[slot] && h->timeline)
				add_step(m->by_slot[slot], &row, slot);
		}
	}
	gaps_add_traffic(h, covered_ms, MIN(h->period.to_ms, h->last_ms));
}

void traffic_save(const struct merge *m, u64 span_ms)
{
	u16 (*codes)[NUM_MEASURES] = xcalloc(m->slots, sizeof(*codes));

	for_each_fabric_port(p, m->fabric) {
		struct flow flow;
		u16 *code;

		if (!port_linked(p))
			continue;
		flow = port_flow(p);
		code = codes[p->slot - 1];
		code[MEASURE_SHARE] = encode(flow.share, UNREAD);
		code[MEASURE_WAIT] = encode(flow.wait, flow.wait_saturated ? SATURATED : UNREAD);
		code[MEASURE_BITS] = encode(flow.bits, UNREAD);
		code[MEASURE_PACKETS] = encode(flow.packets, UNREAD);
	}
	put_row(m->was.id, &(struct row){
		.clock_ms = m->clock_ms,
		.period = { m->now_ms - MIN(span_ms, m->now_ms), m->now_ms },
		.data = (u8 *)codes,
		.slots = m->slots,
		.width = NUM_MEASURES,
	});
	free(codes);
}

static void encode_coarse(u16 *code, const struct row *rows, size_t count, u32 slot)
{
	struct traffic_log log = {};

	while (count--)
		add_sample(&log, &rows[count], slot);
	for (unsigned int i = 0; i < NUM_MEASURES; i++)
		code[i] = encode(traffic_mean(&log, i),
				 i == MEASURE_WAIT && log.wait_saturated ? SATURATED :
				 log.unread_ms ? UNREAD : NO_LINK);
	for (unsigned int i = 0; i < NUM_PEAKS; i++)
		code[NUM_MEASURES + i] = encode(traffic_peak(&log, i), NO_LINK);
}

/* It takes the last one's place, so that the order of ids stays that of age. */
static void put_coarse(u64 fabric, const struct row *rows, size_t count)
{
	struct row coarse = rows[count - 1];
	u16 (*codes)[NUM_MEASURES + NUM_PEAKS] = xcalloc(coarse.slots, sizeof(*codes));

	for (u32 slot = 1; slot <= coarse.slots; slot++)
		encode_coarse(codes[slot - 1], rows, count, slot);
	for (size_t i = 0; i < count; i++)
		store_do("DELETE FROM traffic WHERE id = ?", rows[i].id);
	coarse.period.from_ms = rows[0].period.from_ms;
	coarse.width = ARRAY_SIZE(*codes);
	coarse.data = (u8 *)codes;
	put_row(fabric, &coarse);
	free(codes);
}

/* By their middles, as a timer fires just after the full minute. */
static bool belong_together(const struct period *a, const struct period *b)
{
	return b->from_ms + JOINT_MS - a->to_ms <= 2 * JOINT_MS &&
	       (a->from_ms + a->to_ms) / 2 / COARSE_MS == (b->from_ms + b->to_ms) / 2 / COARSE_MS;
}

/* Thins the oldest five minutes, if all of them are that old. Returns their size. */
static size_t thin_oldest(u64 fabric, u64 before_clock_ms)
{
	sqlite3_stmt *q = store_query("SELECT " ROW_COLUMNS " FROM traffic "
				      "WHERE fabric = ? AND coarse = 0 ORDER BY clock_ms", fabric);
	size_t count = 0, bytes = 0;
	struct row *rows = NULL;

	while (bytes < THIN_BYTES && store_row(q)) {
		struct row row = row_at(q);
		size_t size = 2 * row.slots * row.width;

		if (count && !belong_together(&rows[count - 1].period, &row.period))
			break;
		if (row.clock_ms >= before_clock_ms) {
			bytes = 0;
			break;
		}
		row.data = memcpy(xcalloc(1, size), row.data ?: (const u8 *)"", size);
		*array_push(rows, count) = row;
		bytes += size + 1;
	}
	sqlite3_reset(q);
	if (bytes)
		put_coarse(fabric, rows, count);
	while (count)
		free((void *)rows[--count].data);
	free(rows);
	return bytes;
}

void traffic_thin(u64 fabric, u64 before_clock_ms)
{
	for (size_t done = 0, bytes = 1; bytes && done < THIN_BYTES / 2; done += bytes)
		bytes = thin_oldest(fabric, before_clock_ms);
}
