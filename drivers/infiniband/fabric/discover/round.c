// SPDX-License-Identifier: GPL-2.0
/*
 * A PMA's reply does not say whose it is, and LIDs move. So a job keeps its
 * readings to itself until a NodeInfo, sent to the same LID after them, has
 * come back from the right port.
 *
 * Between limited members of the default partition, each query would be a P_Key
 * violation. SMPs are exempt, so a limited observer first reads the P_KeyTable.
 */
#include <linux/sched.h>
#include <linux/slab.h>

#include "discover/pace.h"
#include "discover/reading.h"
#include "discover/round.h"
#include "discover/trigger.h"

#define MAX_JOBS	256
#define MAX_REDIRECTS	3
/* A device may claim 2,048. Real ones have 4, and the default key in the first. */
#define MAX_PKEY_BLOCKS	8
/* An agent that has answered is allowed this many timeouts in one round. */
#define MAX_TIMEOUTS	2

struct sample {
	struct ibf_sample taken;
	bool wanted;
	bool peeked;		/* not wanted, but for its link_downed */
	u16 to_send, unread;	/* sets of ibf_pma_attrs */
};

/**
 * struct job - the counters behind one LID
 * @entry: in one of the round's lists, unless an SMP of it is under way
 * @round: its round
 * @owner: the port that has the LID
 * @to: where the agent is, after any redirection
 * @caps: what the agent offers
 * @layout: and so, where each counter comes from
 * @works: the optional attributes that it has answered
 * @lid: the LID, as it was when the job began
 * @status: what to tell of ports that were not read
 * @unsent: the last query that got no answer never left this host
 * @asks_pkeys: the port's membership is still to be found
 * @pkey_block: in this block of its table
 * @asks_class: ClassPortInfo is still to be sent
 * @answered: the agent is there, so two queries may be under way
 * @halted: nothing more is sent to the agent
 * @redirects: how often it has sent us elsewhere
 * @timeouts: queries that it left unanswered
 * @in_flight: queries under way
 * @cursor: no sample before this one has anything to send
 * @nr_samples: a switch has one for each port, any other node one
 * @samples: see @nr_samples
 */
struct job {
	struct list_head entry;
	struct ibf_round *round;
	struct ibf_port *owner;
	struct ibf_address to;
	u64 caps;
	struct ibf_pma_layout layout;
	u16 works;
	u16 lid;
	u8 status;
	bool unsent, asks_pkeys, asks_class, answered, halted;
	u8 pkey_block, redirects, timeouts, in_flight;
	unsigned int cursor, nr_samples;
	struct sample samples[];
};

void ibf_round_init(struct ibf_round *round, struct ibf_sweep *sweep)
{
	memset(round, 0, sizeof(*round));
	round->sweep = sweep;
	INIT_LIST_HEAD(&round->reading);
	INIT_LIST_HEAD(&round->proving);
}

void ibf_round_begin(struct ibf_round *round, const struct ibf_refresh *refresh)
{
	ibf_round_init(round, round->sweep);
	round->refresh = *refresh;
	round->more = true;
}

static void job_free(struct job *job)
{
	struct ibf_round *round = job->round;

	list_del(&job->entry);
	job->owner->node->work.pins--;
	round->nr_jobs--;
	if (round->more)
		ibf_pool_put(&round->pool, job, struct_size(job, samples, job->nr_samples));
	else
		kvfree(job);
}

static void begin_no_more_jobs(struct ibf_round *round)
{
	round->more = false;
	ibf_pool_drain(&round->pool);
}

/* Jobs with queries under way go when those have come back. */
void ibf_round_stop(struct ibf_round *round)
{
	struct job *job, *tmp;

	begin_no_more_jobs(round);
	round->stopped = true;
	list_splice_init(&round->proving, &round->reading);
	list_for_each_entry_safe(job, tmp, &round->reading, entry)
		if (!job->in_flight)
			job_free(job);
}

/* A switch port that was ever cabled is read when down too: its errors tell why. */
static bool is_polled(const struct ibf_port *port)
{
	if (!port->num)
		return port->node->view.facts.extra.switch_info.enhanced_port0;
	return port->view.facts.peer || port->had_cable;
}

/* LID-routed packets cross only ACTIVE links. */
static bool can_be_asked(const struct ibf_topology *topo, const struct ibf_port *owner)
{
	unsigned int i;

	if (!owner->view.facts.reached || !ibf_lid_is_unicast(owner->view.facts.lid) ||
	    topo->root->view.facts.state != IB_FABRIC_PORT_ACTIVE)
		return false;
	for (i = !owner->num; i < ibf_ports_behind(owner); i++)
		if (ibf_port_behind(owner, i)->view.facts.state == IB_FABRIC_PORT_ACTIVE)
			return true;
	return false;
}

static void count_status(struct ibf_round *round, struct ibf_port *port, u8 status, bool unsent)
{
	struct ibf_counters *counters = &port->view.counters;

	lockdep_assert_held_write(&round->sweep->topo->view.lock);

	counters->status = status;
	counters->unsent = unsent && status == IB_FABRIC_PMA_TIMEOUT;
	round->failures += status != IB_FABRIC_PMA_OK && status != IB_FABRIC_PMA_IDLE;
	round->timeouts += status == IB_FABRIC_PMA_TIMEOUT && !unsent;
}

static void pass_over(struct ibf_round *round, struct ibf_port *owner, u8 status)
{
	struct ibf_topology *topo = round->sweep->topo;
	unsigned int i;

	down_write(&topo->view.lock);
	for (i = 0; i < ibf_ports_behind(owner); i++) {
		struct ibf_port *port = ibf_port_behind(owner, i);

		count_status(round, port, is_polled(port) ? status : IB_FABRIC_PMA_IDLE, false);
	}
	up_write(&topo->view.lock);
}

static void set_caps(struct job *job, u64 caps)
{
	u16 rows = ibf_pma_layout(caps, &job->layout);
	u16 peek = BIT(job->layout.row[IB_FABRIC_COUNTER_LINK_DOWNED]);
	unsigned int i;

	job->caps = caps;
	for (i = 0; i < job->nr_samples; i++) {
		struct sample *sample = &job->samples[i];

		sample->unread = sample->peeked ? peek : rows;
		sample->to_send = sample->wanted || sample->peeked ? sample->unread : 0;
	}
	job->cursor = 0;
}

static bool job_start(struct ibf_round *round, struct ibf_port *owner, bool refresh)
{
	unsigned int i, nr = ibf_ports_behind(owner);
	struct job *job = ibf_pool_zalloc(&round->pool, struct_size(job, samples, nr));

	if (!job)
		return false;
	job->round = round;
	job->owner = owner;
	job->lid = owner->view.facts.lid;
	job->to = ibf_lid_qp1(job->lid);
	job->status = IB_FABRIC_PMA_REFUSED;
	job->nr_samples = nr;
	job->asks_class = refresh || !owner->agent.has_caps;
	for (i = 0; i < nr; i++) {
		const struct ibf_port *port = ibf_port_behind(owner, i);
		struct sample *sample = &job->samples[i];

		sample->taken.layout = &job->layout;
		sample->taken.epoch = round->sweep->topo->epoch;
		sample->wanted = is_polled(port);
		/* A first cable may be so bad that no read of its port ever meets it. */
		sample->peeked = i && !sample->wanted && (job->asks_class || port->fell_before);
	}
	if (!job->asks_class)
		set_caps(job, owner->agent.caps);

	owner->node->work.pins++;
	round->nr_jobs++;
	owner->agent.is_full &= round->sweep->topo->limited && !job->asks_class;
	job->asks_pkeys = round->sweep->topo->limited && !owner->agent.is_full;
	list_add_tail(&job->entry, job->asks_pkeys ? &round->proving : &round->reading);
	return true;
}

static bool is_barred(const struct ibf_topology *topo, const struct ibf_port *owner)
{
	return topo->limited && owner->agent.status == IB_FABRIC_PMA_LIMITED;
}

static bool start_next_job(struct ibf_round *round)
{
	bool started = false;

	while (!started && round->more && round->nr_jobs < MAX_JOBS) {
		struct ibf_port *owner = ibf_lid_owner_at(round->sweep->topo, &round->next);
		struct ibf_agent *agent;
		bool refresh;

		if (!owner) {
			begin_no_more_jobs(round);
			break;
		}
		agent = &owner->agent;
		refresh = ibf_refresh_covers(&round->refresh, ibf_port_phase(owner));

		if (!can_be_asked(round->sweep->topo, owner)) {
			/* It may come back with other firmware. */
			memset(agent, 0, sizeof(*agent));
			pass_over(round, owner, IB_FABRIC_PMA_IDLE);
		} else if ((agent->skip || is_barred(round->sweep->topo, owner)) &&
			   agent->lid == owner->view.facts.lid && !refresh) {
			agent->skip -= agent->skip > 0;
			pass_over(round, owner, agent->status);
		} else if (job_start(round, owner, refresh)) {
			started = true;
		} else {
			break;
		}
		round->next = ibf_lid_after(owner);
		cond_resched();
	}
	return started;
}

static bool is_good(const struct sample *sample)
{
	return sample->taken.read_at && !sample->unread;
}

static void note_agent(struct job *job, bool proven)
{
	struct ibf_port *owner = job->owner;
	struct ibf_agent *agent = &owner->agent;
	bool barred = job->status == IB_FABRIC_PMA_LIMITED;

	if (proven || barred || agent->lid != job->lid) {
		agent->misses = 0;
		agent->skip = 0;
	}
	agent->lid = job->lid;
	agent->status = job->status;
	if (proven) {
		agent->caps = job->caps;
		agent->has_caps = true;
		agent->works |= job->works;
		return;
	}

	agent->has_caps = false;
	if (barred)
		return;

	/* The LID may have moved, or the host hung: a quiet sweep would not notice. */
	if (!agent->misses)
		ibf_trigger_port(job->round->sweep, owner, IBF_WANT_LOOK, false);
	agent->skip = ibf_back_off(&agent->misses);
}

static bool was_unsent(const struct job *job)
{
	return job->unsent && job->status == IB_FABRIC_PMA_TIMEOUT;
}

static void job_finish(struct job *job, bool proven)
{
	struct ibf_topology *topo = job->round->sweep->topo;
	unsigned int i;

	down_write(&topo->view.lock);
	for (i = 0; i < job->nr_samples; i++) {
		struct ibf_port *port = ibf_port_behind(job->owner, i);
		struct sample *sample = &job->samples[i];
		u8 status = sample->wanted ? job->status : IB_FABRIC_PMA_IDLE;

		if (proven && is_good(sample) && sample->peeked) {
			ibf_store_link_downed(job->round->sweep, port, &sample->taken);
		} else if (proven && is_good(sample)) {
			ibf_store_sample(job->round->sweep, port, &sample->taken);
			status = IB_FABRIC_PMA_OK;
		}
		count_status(job->round, port, status, was_unsent(job));
	}
	up_write(&topo->view.lock);

	/* What never left this host tells nothing of the agent. */
	if (proven || !was_unsent(job))
		note_agent(job, proven);
	job_free(job);
}

/* Returns false if the round was stopped meanwhile, and the query is of no interest. */
static bool query_returned(struct job *job, const struct ibf_query *q)
{
	ibf_pace_note(q);
	job->owner->node->work.in_flight--;
	job->in_flight--;
	if (!job->round->stopped)
		return true;
	if (!job->in_flight)
		job_free(job);
	return false;
}

static void note_failure(struct job *job, enum ibf_result result)
{
	job->unsent = result == IBF_UNSENT;
	job->status = job->unsent || result == IBF_TIMEOUT ? IB_FABRIC_PMA_TIMEOUT :
							     IB_FABRIC_PMA_REFUSED;
}

static void proof_complete(struct ibf_query *q)
{
	struct job *job = q->owner;
	struct ibf_port *owner = job->owner;
	struct ibf_node_info info;
	bool proven = false;

	if (!query_returned(job, q))
		return;

	if (q->result != IBF_OK || !ibf_smp_node_info(ibf_query_data(q), &info))
		note_failure(job, q->result);
	else if (!ibf_lid_leads_to(owner, &info))
		job->status = IB_FABRIC_PMA_WRONG_LID;
	else
		proven = true;
	job_finish(job, proven);
}

static void pkeys_complete(struct ibf_query *q)
{
	struct job *job = q->owner;
	unsigned int size = job->owner->node->info.partition_cap;
	bool refused = q->result == IBF_UNSUPPORTED || q->result == IBF_REFUSED;

	if (!query_returned(job, q))
		return;

	/* Where there is no table to read, only a query can tell. */
	if (q->result == IBF_OK ? ibf_smp_has_pkey(ibf_query_data(q), IB_DEFAULT_PKEY_FULL) :
				  refused && !job->pkey_block) {
		job->asks_pkeys = false;
		job->owner->agent.is_full = true;
		list_add_tail(&job->entry, &job->round->reading);
	} else if (q->result != IBF_OK && !refused) {
		note_failure(job, q->result);
		job_finish(job, false);
	} else if (!refused && ++job->pkey_block < MAX_PKEY_BLOCKS &&
		   job->pkey_block * IBF_PKEYS_PER_BLOCK < size) {
		list_add(&job->entry, &job->round->proving);
	} else {
		job->status = IB_FABRIC_PMA_LIMITED;
		job_finish(job, false);
	}
}

static void ask_again(struct job *job, const struct ibf_query *q)
{
	unsigned int i = q->port - job->owner->num;

	if (q->attr == IBF_PMA_CLASS_PORT_INFO) {
		job->asks_class = true;
		return;
	}
	job->samples[i].to_send |= ibf_pma_bit(q->attr);
	job->cursor = min(job->cursor, i);
}

static void follow_redirect(struct job *job, const struct ibf_query *q)
{
	/* Of two queries under way, only the first back moves the job on. */
	if (q->to.lid == job->to.lid && q->to.qpn == job->to.qpn &&
	    (++job->redirects > MAX_REDIRECTS || !ibf_pma_redirect(ibf_query_data(q), &job->to)))
		job->halted = true;
	ask_again(job, q);
}

static void take_answer(struct job *job, const struct ibf_query *q)
{
	struct sample *sample = &job->samples[q->port - job->owner->num];

	if (q->attr->caps)
		job->works |= ibf_pma_bit(q->attr);
	if (q->attr == IBF_PMA_CLASS_PORT_INFO) {
		set_caps(job, ibf_pma_caps(ibf_query_data(q)));
		return;
	}
	job->answered = true;
	sample->unread &= ~ibf_pma_bit(q->attr);
	ibf_pma_decode(q->attr, ibf_query_data(q), &job->layout, &sample->taken.reading);
	/* The traffic counters come first, and their time is the one that rates need. */
	sample->taken.read_at = sample->taken.read_at ?: q->ended_at;
}

/* An agent may advertise what it then does not know. PortCounters is mandatory, and stays. */
static void fall_back(struct job *job, const struct ibf_query *q)
{
	u16 works = job->works | job->owner->agent.works;

	if (q->attr == IBF_PMA_CLASS_PORT_INFO && !works)
		set_caps(job, 0);
	else if ((job->caps & q->attr->caps) && !(works & ibf_pma_bit(q->attr)))
		set_caps(job, job->caps & ~q->attr->caps);
}

static bool has_more_to_send(struct job *job)
{
	while (job->cursor < job->nr_samples && !job->samples[job->cursor].to_send)
		job->cursor++;
	return !job->halted && (job->asks_class || job->cursor < job->nr_samples);
}

static void end_reading(struct job *job)
{
	unsigned int i;

	for (i = 0; i < job->nr_samples; i++) {
		if (job->samples[i].wanted && is_good(&job->samples[i])) {
			list_move_tail(&job->entry, &job->round->proving);
			return;
		}
	}
	job_finish(job, false);
}

/* An agent need not answer about ports with no cable. They cost it one timeout at most. */
static enum ibf_result excuse_peek(struct job *job, const struct ibf_query *q)
{
	unsigned int i;

	if (q->attr == IBF_PMA_CLASS_PORT_INFO || !job->samples[q->port - job->owner->num].peeked)
		return q->result;
	switch (q->result) {
	case IBF_TIMEOUT:
	case IBF_BUSY:
	case IBF_MALFORMED:
		for (i = 0; i < job->nr_samples; i++)
			if (job->samples[i].peeked)
				job->samples[i].to_send = 0;
		fallthrough;
	case IBF_UNSUPPORTED:
		return IBF_REFUSED;
	default:
		return q->result;
	}
}

static void pma_complete(struct ibf_query *q)
{
	struct job *job = q->owner;

	if (!query_returned(job, q))
		return;

	switch (excuse_peek(job, q)) {
	case IBF_OK:
		take_answer(job, q);
		break;
	case IBF_REDIRECT:
		follow_redirect(job, q);
		break;
	case IBF_UNSUPPORTED:
		fall_back(job, q);
		break;
	case IBF_REFUSED:
		/* That costs no time, and may concern this port alone. */
		break;
	case IBF_UNSENT:
		note_failure(job, q->result);
		job->halted = true;
		break;
	default:
		/* These have used up the whole time. */
		if (q->result == IBF_TIMEOUT)
			note_failure(job, q->result);
		job->halted |= !job->answered || ++job->timeouts >= MAX_TIMEOUTS;
	}

	if (!has_more_to_send(job) && !job->in_flight)
		end_reading(job);
}

static void address_job_query(struct job *job, struct ibf_query *q)
{
	struct ibf_port *owner = job->owner;

	q->node = owner->node;
	q->lag_ms = ibf_node_lag(owner->node);
	q->owner = job;
	q->port = owner->num;
	q->abandoned = &job->round->stopped;
	if (owner->agent.misses && owner->agent.lid == job->lid && !job->answered)
		q->patience = IBF_WAIT_BRIEF;
	owner->node->work.in_flight++;
	job->in_flight++;
}

static bool job_next(struct job *job, struct ibf_query *q)
{
	struct sample *sample;

	/* A dead agent must not take both of its node's slots from the sweep. */
	if (job->owner->node->work.in_flight >= IBF_MAX_PER_NODE ||
	    (job->in_flight && !job->answered) || !has_more_to_send(job))
		return false;

	address_job_query(job, q);
	q->to = job->to;
	q->complete = pma_complete;
	if (job->asks_class) {
		job->asks_class = false;
		q->attr = IBF_PMA_CLASS_PORT_INFO;
		return true;
	}

	sample = &job->samples[job->cursor];
	q->port += job->cursor;
	q->attr = &ibf_pma_attrs[__ffs(sample->to_send)];
	sample->to_send &= ~ibf_pma_bit(q->attr);
	return true;
}

bool ibf_round_next_pma(struct ibf_round *round, struct ibf_query *q)
{
	struct job *job;

	if (round->stopped)
		return false;
	list_for_each_entry(job, &round->reading, entry)
		if (job_next(job, q))
			return true;
	while (start_next_job(round))
		if (!list_empty(&round->reading) &&
		    job_next(list_last_entry(&round->reading, struct job, entry), q))
			return true;
	return false;
}

bool ibf_round_next_smp(struct ibf_round *round, struct ibf_query *q)
{
	struct job *job;

	list_for_each_entry(job, &round->proving, entry) {
		if (job->owner->node->work.in_flight >= IBF_MAX_PER_NODE)
			continue;
		list_del_init(&job->entry);
		address_job_query(job, q);
		q->to.lid = job->lid;
		q->to_guid = job->owner->guid;
		if (job->asks_pkeys) {
			q->attr = IBF_SMP(PKEY_TABLE_BY_LID);
			q->modifier = job->pkey_block;
			q->complete = pkeys_complete;
		} else {
			q->attr = IBF_SMP(NODE_INFO_BY_LID);
			q->complete = proof_complete;
		}
		return true;
	}
	return false;
}
