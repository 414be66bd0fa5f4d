// SPDX-License-Identifier: GPL-2.0
#include "live/bytes.h"
#include "live/cables.h"
#include "live/modules.h"
#include "live/questions.h"
#include "live/registers.h"
#include "model/link.h"

#define BAD_PARAMETER		0x1c
#define NO_CABLE		3	/* in the upper status byte, of a module's memory */
#define MAX_LOCAL_PORT		255
#define SPARE_LOCAL_PORTS	4

enum way { NO_WAY, BY_REGISTERS, BY_EEPROM };

/* What is known of a node. */
struct device {
	enum way way;
	u32 lacks;			/* BIT(enum question) */
	bool numbers_taken;		/* it answered for a port by its InfiniBand number */
	unsigned int queued;
	enum smp_result failure;	/* of the questions that tell its way */
};

/* One end of a cable. */
struct job {
	struct cable *cable;
	struct cable_end *end;
	struct device *device;
	unsigned int turn;		/* among those of its node */
	unsigned int local;		/* the chip's own number for the port, if it is needed */
	bool number_refused;
	struct eeprom *eeprom;		/* NULL once a part of it is missing */
	enum smp_result failure;
};

struct reader {
	struct live *live;
	struct device *devices;		/* by node_index() */
	struct job *jobs;		/* nodes take turns, so that all are asked at once */
	size_t count;
};

#define for_each_job(job, r) for (struct job *job = (r)->jobs; job < (r)->jobs + (r)->count; job++)

typedef bool wanted_fn(const struct job *job, enum question question);
/* Gets a good reply. False if it makes no sense. */
typedef bool take_fn(struct job *job, enum question question, const u8 *data);

static void take_refusal(struct job *job, enum question question, unsigned int status)
{
	if (question >= ASK_EEPROM_HEAD && status >> 8 == NO_CABLE) {
		job->end->module.kind = MODULE_NONE;
		job->end->has_module = true;
	} else if (status == BAD_PARAMETER) {
		job->number_refused |= question == ASK_MODULE;
	} else if (!(status >> 8)) {
		job->device->lacks |= BIT(question);
	}
}

static void take_result(struct job *job, enum question question, const struct smp_read *read,
			take_fn *take)
{
	if (question_not_offered(read))
		take_refusal(job, question, read->status);
	else if (read->result)
		job->failure = job->failure ?: read->result;
	else if (!question_answered(read) || !take(job, question, read->data))
		job->failure = SMP_NONSENSE;

	/* Limits may be missing: the values are then not judged. */
	if (read->result && question >= ASK_EEPROM_HEAD && question < ASK_EEPROM_MONITORS) {
		free(job->eeprom);
		job->eeprom = NULL;
	}
}

/* A node is asked about one port first, so that it refuses only once what it does not have. */
static void ask(struct reader *r, enum question question, wanted_fn *wanted, take_fn *take)
{
	struct smp_read *reads = xcalloc(r->count, sizeof(*reads));
	struct job **asked = xcalloc(r->count, sizeof(*asked));
	u8 *data = xcalloc(r->count, VENDOR_DATA_SIZE);
	bool *done = xcalloc(r->count, sizeof(*done));

	for_each_job(job, r)
		job->device->queued = 0;
	for (unsigned int round = 0; round < 2; round++) {
		size_t count = 0;

		for_each_job(job, r) {
			if (done[job - r->jobs] || (job->device->lacks & BIT(question)) ||
			    !wanted(job, question) || (!round && job->device->queued++))
				continue;
			done[job - r->jobs] = true;
			reads[count] = question_read(question, job->end->port, job->local,
						     data + count * VENDOR_DATA_SIZE);
			asked[count++] = job;
		}
		smp_run(r->live->smp, reads, count, question_subject(question));
		for (size_t i = 0; i < count; i++)
			take_result(asked[i], question, &reads[i], take);
	}
	free(done);
	free(data);
	free(asked);
	free(reads);
}

static bool is_wanted(const struct job *job, enum question question)
{
	const struct port *p = job->end->port;

	if (question == ASK_GENERAL_INFO || question == ASK_SMP_CAPABILITIES)
		return !job->turn && job->device->way == NO_WAY;
	if (job->device->way != (question < ASK_SMP_CAPABILITIES ? BY_REGISTERS : BY_EEPROM))
		return false;
	switch (question) {
	case ASK_MODULE:
		return true;
	case ASK_BIT_ERRORS:
		return port_linked(p);
	case ASK_FEC:
		return port_linked(p) && !job->cable->end[0].fec;
	case ASK_STATUS:
		return (!port_linked(p) || p->degraded) && !cable_is_absent(job->cable);
	case ASK_LAST_DOWN:
		return !cable_is_absent(job->cable);
	case ASK_EEPROM_MONITORS:
		return job->eeprom && eeprom_has_monitors(job->eeprom);
	case ASK_EEPROM_HEAT_LIMITS:
	case ASK_EEPROM_LIGHT_LIMITS:
		return job->eeprom && eeprom_has_limits(job->eeprom);
	default:
		return job->eeprom;
	}
}

static bool is_wanted_near(const struct job *job, enum question question)
{
	return job->end == job->cable->end && is_wanted(job, question);
}

static bool is_wanted_far(const struct job *job, enum question question)
{
	return job->end != job->cable->end && is_wanted(job, question);
}

static bool is_renumbered(const struct job *job, enum question question __maybe_unused)
{
	return job->local;
}

static bool take_offer(struct job *job, enum question question, const u8 *data)
{
	if (question == ASK_GENERAL_INFO && offers_registers(data))
		job->device->way = BY_REGISTERS;
	if (question == ASK_SMP_CAPABILITIES && offers_eeprom(data))
		job->device->way = BY_EEPROM;
	return true;
}

static bool take_register(struct job *job, enum question question, const u8 *data)
{
	static bool (* const takers[])(struct cable_end *e, const u8 *reg) = {
		[ASK_MODULE] = take_module,
		[ASK_FEC] = take_fec,
		[ASK_STATUS] = take_status,
		[ASK_LAST_DOWN] = take_last_down,
		[ASK_BIT_ERRORS] = take_bit_errors,
	};

	job->device->numbers_taken = true;
	return takers[question](job->end, data + REGISTER_OFFSET);
}

static bool take_eeprom(struct job *job, enum question question, const u8 *data)
{
	struct eeprom_part part = question_part(question);

	memcpy((part.page ? job->eeprom->page3 : job->eeprom->page0) + part.address,
	       data + EEPROM_OFFSET, part.length);
	return true;
}

/* A switch that takes only its own numbers for ports is asked which is which. */
static void find_local_ports(struct reader *r, const struct job *first)
{
	const struct port *p = first->end->port;
	unsigned int count = MIN(2U * p->node->num_ports + SPARE_LOCAL_PORTS, MAX_LOCAL_PORT);
	u8 data[VENDOR_DATA_SIZE], local_of[MAX_PORT + 1] = {};

	for (unsigned int local = 1; local <= count; local++) {
		struct smp_read read = question_read(ASK_PORT_NUMBER, p, local, data);
		unsigned int number;

		smp_run(r->live->smp, &read, 1, question_subject(ASK_PORT_NUMBER));
		if (read.result && read.status != BAD_PARAMETER)
			break;
		number = read.result ? 0 : get_be16(data + REGISTER_OFFSET + 2) & 0x3ff;
		if (number <= MAX_PORT && !local_of[number])
			local_of[number] = local;
	}
	for_each_job(job, r) {
		if (job->device == first->device)
			job->local = local_of[job->end->port->num];
	}
}

static void read_registers(struct reader *r)
{
	ask(r, ASK_MODULE, is_wanted, take_register);
	for_each_job(job, r) {
		if (!job->turn && job->number_refused && !job->device->numbers_taken &&
		    node_is_switch(job->end->port->node))
			find_local_ports(r, job);
	}
	ask(r, ASK_MODULE, is_renumbered, take_register);
	/* Both ends have the same FEC. */
	ask(r, ASK_FEC, is_wanted_near, take_register);
	ask(r, ASK_FEC, is_wanted_far, take_register);
	ask(r, ASK_STATUS, is_wanted, take_register);
	ask(r, ASK_LAST_DOWN, is_wanted, take_register);
	ask(r, ASK_BIT_ERRORS, is_wanted, take_register);
}

static void read_eeproms(struct reader *r)
{
	for_each_job(job, r) {
		if (job->device->way == BY_EEPROM)
			job->eeprom = xcalloc(1, sizeof(*job->eeprom));
	}
	for (enum question question = ASK_EEPROM_HEAD; question < NUM_QUESTIONS; question++)
		ask(r, question, is_wanted, take_eeprom);
	for_each_job(job, r) {
		struct cable_end *e = job->end;

		if (!job->eeprom)
			continue;
		e->has_module = module_from_eeprom(&e->module, e->port, job->eeprom);
		if (!e->has_module)
			job->failure = SMP_NONSENSE;
		free(job->eeprom);
	}
}

static void find_ways(struct reader *r)
{
	ask(r, ASK_GENERAL_INFO, is_wanted, take_offer);
	ask(r, ASK_SMP_CAPABILITIES, is_wanted, take_offer);
	for_each_job(job, r) {
		if (!job->turn)
			job->device->failure = job->failure;
		job->failure = job->device->failure;
	}
}

static void account(struct reader *r)
{
	for_each_job(job, r) {
		if (!job->failure)
			continue;
		job->end->unread = smp_result_text(job->failure);
		live_fail(r->live, job->end->port, job->failure);
	}
}

static int by_turn(const void *pa, const void *pb)
{
	const struct job *a = pa, *b = pb;
	const struct port *p = a->end->port, *q = b->end->port;

	return cmp_u64(a->turn, b->turn) ?: node_is_switch(q->node) - node_is_switch(p->node) ?:
	       cmp_u64(port_index(p), port_index(q));
}

/* Only a switch can speak for a port whose link is down. */
static void add_job(struct reader *r, struct cable *c, struct cable_end *e)
{
	const struct node *n = e->port->node;
	struct device *device = &r->devices[node_index(n)];

	if (n->vendor_id != VENDOR_NVIDIA)
		return;
	if (!n->reachable || (!node_is_switch(n) && !port_linked(e->port)))
		e->unread = "out of reach";
	else if (!r->live->smp)
		e->unread = "this host cannot ask";
	else
		*array_push(r->jobs, r->count) =
			(struct job){ c, e, device, .turn = device->queued++ };
}

void cables_read(struct live *live, struct cables *all)
{
	struct reader r = {
		.live = live,
		.devices = xcalloc(live->fabric->num_nodes, sizeof(*r.devices)),
	};

	for_each_cable(c, all) {
		for_each_end(e, c) {
			if (e->port->node->fabric == live->fabric)
				add_job(&r, c, e);
		}
	}
	if (r.count) {
		sort(r.jobs, r.count, sizeof(*r.jobs), by_turn);
		find_ways(&r);
		read_registers(&r);
		read_eeproms(&r);
		account(&r);
	}
	free(r.jobs);
	free(r.devices);
}
