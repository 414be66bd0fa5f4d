// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "live/bytes.h"
#include "live/questions.h"
#include "live/vitals.h"

#define UPTIME_AT	28
#define TEMPERATURE_AT	(REGISTER_OFFSET + 6)	/* in eighths of a degree */
#define MIN_DEGREES	(-60)
#define MAX_DEGREES	200

static enum smp_result take_reply(struct vitals *v, enum question question,
				  const struct smp_read *read)
{
	double degrees = get_signed_be16(read->data + TEMPERATURE_AT) / 8.0;

	if (read->result)
		return question_not_offered(read) ? SMP_OK : read->result;
	if (question == ASK_GENERAL_INFO)
		v->uptime_s = get_be32(read->data + UPTIME_AT);
	else if (degrees < MIN_DEGREES || degrees > MAX_DEGREES)
		return SMP_NONSENSE;
	else if (degrees != 0)
		v->temperature = degrees;
	return SMP_OK;
}

/* Leaves in @asked those that offer registers, and returns their number. */
static size_t ask(struct live *live, enum question question, struct vitals **asked, size_t count)
{
	struct smp_read *reads = xcalloc(count, sizeof(*reads));
	u8 *data = xcalloc(count, VENDOR_DATA_SIZE);
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		reads[i] = question_read(question, asked[i]->node->ports, 0,
					 data + i * VENDOR_DATA_SIZE);
	smp_run(live->smp, reads, count, question_subject(question));
	for (size_t i = 0; i < count; i++) {
		enum smp_result failure = take_reply(asked[i], question, &reads[i]);

		live_fail(live, reads[i].port, failure);
		asked[i]->unread = failure;
		if (!reads[i].result && offers_registers(reads[i].data))
			asked[kept++] = asked[i];
	}
	free(data);
	free(reads);
	return kept;
}

void vitals_read(struct live *live, struct vitals *all, size_t count)
{
	struct vitals **asked = xcalloc(count, sizeof(*asked));
	size_t wanted = 0;

	for (struct vitals *v = all; count--; v++) {
		if (v->node->fabric != live->fabric)
			continue;
		v->temperature = NAN;
		v->unread = v->node->vendor_id == VENDOR_NVIDIA;
		if (v->unread && v->node->port_count)
			asked[wanted++] = v;
	}
	if (live->smp)
		ask(live, ASK_CHIP_TEMPERATURE, asked, ask(live, ASK_GENERAL_INFO, asked, wanted));
	free(asked);
}
