// SPDX-License-Identifier: GPL-2.0
/* As in a round, a job keeps what it has read until a NodeInfo shows whose LID it was. */
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "discover/inspect.h"
#include "discover/pace.h"

#define MAX_JOBS	32
#define MAX_REDIRECTS	3
#define MAX_TIMEOUTS	2
/* Silent devices may hold this part of a window. */
#define WINDOW_PART	4
/* How long a topic is left alone: if the way there may be to blame, at first, and from then on. */
#define SHORT_PAUSE_S	300
#define PAUSE_S		3600
#define LONG_PAUSE_S	86400

/* In the order in which they are read: the mode and the options tell about those after them. */
enum topic { FIRMWARE, FEC_MODE, FEC_COUNTERS, SAMPLES, RCV_DETAILS, DISCARD_DETAILS };

static const struct ibf_attr * const attrs[] = {
	[FIRMWARE]		= IBF_PMA(GENERAL_INFO),
	[FEC_MODE]		= IBF_SMP(PORT_INFO_EXT_BY_LID),
	[FEC_COUNTERS]		= IBF_PMA(SPEEDS_COUNTERS),
	[SAMPLES]		= IBF_PMA(SAMPLES_CONTROL),
	[RCV_DETAILS]		= IBF_PMA(RCV_DETAILS),
	[DISCARD_DETAILS]	= IBF_PMA(DISCARD_DETAILS),
};

static_assert(ARRAY_SIZE(attrs) == IBF_TOPICS);

/* Copies of a port's, and the sets of topics that were answered and not. */
struct sample {
	struct ibf_phy phy;
	u32 parents[2];
	u8 era, answered, failed;
};

/**
 * struct job - what is due behind one LID, one query at a time
 * @entry: in the inspection's list
 * @in: its inspection
 * @owner: the port that has the LID
 * @to: where its PMA is, after any redirection
 * @firmware: once the first sample has that answer
 * @caps: of its PMA
 * @lid: the LID, as it was when the job began
 * @answered: topics that some port has answered
 * @lacking: topics that none is going to
 * @redirects: how often the PMA has sent us elsewhere
 * @timeouts: queries that used up their time
 * @in_flight: a query is under way
 * @cursor: the sample being read; @nr_samples when only the proof is left
 * @topic: and what is asked about it
 * @nr_samples: a switch has one for each port, any other node one
 * @samples: see @nr_samples
 */
struct job {
	struct list_head entry;
	struct ibf_inspection *in;
	struct ibf_port *owner;
	struct ibf_address to;
	struct ibf_firmware firmware;
	u64 caps;
	u16 lid;
	u8 answered, lacking, redirects, timeouts;
	bool in_flight;
	unsigned int cursor, topic, nr_samples;
	struct sample samples[];
};

void ibf_inspection_init(struct ibf_inspection *in, struct ibf_topology *topo,
			 const struct ibf_config *config)
{
	*in = (struct ibf_inspection){ .topo = topo, .config = config };
	INIT_LIST_HEAD(&in->jobs);
}

/* The tick, the options and the FEC mode change only while a link trains. */
static u8 lasting_topics(const struct ibf_port *port)
{
	const unsigned long *stuck = port->view.counters.reading.saturated;

	return BIT(SAMPLES) | (test_bit(IB_FABRIC_COUNTER_LINK_DOWNED, stuck) ? 0 : BIT(FEC_MODE));
}

/* After a round that had this share of the refresh. A rescan also ends all pauses. */
void ibf_inspection_begin(struct ibf_inspection *in, const struct ibf_refresh *refresh,
			  bool rescan, ktime_t now)
{
	struct ibf_node *node;
	struct ibf_port *port;

	in->now_s = ktime_divns(now, NSEC_PER_SEC);
	ibf_for_each_node_from(node, in->topo, 0) {
		ibf_for_each_port(port, node) {
			struct ibf_port_inspection *state = &port->inspection;

			if (rescan)
				*state = (struct ibf_port_inspection){ .era = state->era + 1 };
			else if (ibf_refresh_covers(refresh, ibf_port_phase(ibf_end_port(port))))
				state->fresh &= lasting_topics(port);
		}
		cond_resched();
	}
	in->stopped = false;
	in->again = true;
}

/* A link trains anew, perhaps under other firmware. While it is down, its errors tell why. */
void ibf_inspection_link_changed(struct ibf_topology *topo, struct ibf_port *port, bool is_up)
{
	struct ibf_phy *phy = &port->view.counters.phy;

	lockdep_assert_held_write(&topo->view.lock);

	port->inspection.era++;
	port->inspection.fresh &= BIT(RCV_DETAILS) | BIT(DISCARD_DETAILS);
	memset(port->inspection.paused_until_s, 0, sizeof(port->inspection.paused_until_s));
	phy->has_fec_mode = false;
	phy->tick = 0;
	if (is_up && phy->nr_lanes) {
		ibf_phy_drop(phy, attrs[FEC_COUNTERS]);
		ibf_topology_mark_unsynced(topo, port->node);
	}
}

/* Its counters say that it may have trained between two reads. */
void ibf_inspection_doubt_link(struct ibf_port *port)
{
	port->inspection.fresh &= ~BIT(FEC_MODE);
}

/* What the details of @topic add up to. It is only ever compared. */
static u32 parent_of(const struct ibf_port *port, enum topic topic)
{
	const u64 *value = port->view.counters.reading.value;
	u64 sum = topic == DISCARD_DETAILS ? value[IB_FABRIC_COUNTER_XMIT_DISCARDS] :
		  value[IB_FABRIC_COUNTER_RCV_ERRORS] +
		  value[IB_FABRIC_COUNTER_RCV_SWITCH_RELAY_ERRORS];

	return lower_32_bits(sum) + upper_32_bits(sum);
}

static bool parent_is_stuck(const struct ibf_port *port, enum topic topic)
{
	const unsigned long *stuck = port->view.counters.reading.saturated;

	if (topic == DISCARD_DETAILS)
		return test_bit(IB_FABRIC_COUNTER_XMIT_DISCARDS, stuck);
	return test_bit(IB_FABRIC_COUNTER_RCV_ERRORS, stuck) ||
	       test_bit(IB_FABRIC_COUNTER_RCV_SWITCH_RELAY_ERRORS, stuck);
}

/* @phy is the port's, with what has been read so far. */
static bool is_due(const struct ibf_inspection *in, const struct ibf_port *port,
		   const struct ibf_phy *phy, u64 caps, enum topic topic)
{
	const struct ibf_port_inspection *state = &port->inspection;
	const struct ibf_port_facts *facts = &port->view.facts;
	bool stale = !(state->fresh & BIT(topic));
	bool linked = port->num && ibf_link_is_known(&facts->link);

	if (in->now_s < state->paused_until_s[topic] ||
	    (topic != FIRMWARE && port->view.counters.status != IB_FABRIC_PMA_OK))
		return false;

	switch (topic) {
	case FIRMWARE:
		return stale && (!port->num || !ibf_is_switch(port->node)) &&
		       ibf_phy_offers_firmware(port->node->info.vendor_id, facts->cap_mask);
	case FEC_MODE:
		return stale && linked && ibf_phy_offers_fec_mode(facts->cap_mask2);
	case FEC_COUNTERS:
		return stale && linked && facts->link.speed.active >= IB_FABRIC_SPEED_FDR &&
		       ibf_phy_fec_layout(phy, caps) != IBF_FEC_UNKNOWN;
	case SAMPLES:
		/* No capability announces it, so it waits until there is something to explain. */
		return stale && (port->view.counters.reading.value[IB_FABRIC_COUNTER_XMIT_WAIT] ||
				 parent_of(port, RCV_DETAILS) || parent_of(port, DISCARD_DETAILS));
	default:
		return (parent_of(port, topic) != state->parents[topic - RCV_DETAILS] ||
			(stale && parent_is_stuck(port, topic))) &&
		       ibf_phy_offers_details(phy, attrs[topic]);
	}
}

/* The last round has shown that this LID is the port's, and that its partition lets us in. */
static bool can_be_asked(const struct ibf_port *owner)
{
	return owner->view.facts.reached && owner->agent.has_caps &&
	       owner->agent.lid == owner->view.facts.lid;
}

static bool has_due_topic(const struct ibf_inspection *in, const struct ibf_port *owner)
{
	unsigned int i, topic;

	for (i = 0; i < ibf_ports_behind(owner); i++) {
		const struct ibf_port *port = ibf_port_behind(owner, i);

		for (topic = 0; topic < IBF_TOPICS; topic++)
			if (is_due(in, port, &port->view.counters.phy, owner->agent.caps, topic))
				return true;
	}
	return false;
}

/* Moves on to the first topic that is due, from the present one. */
static void seek(struct job *job)
{
	for (; job->cursor < job->nr_samples; job->cursor++, job->topic = 0) {
		struct ibf_port *port = ibf_port_behind(job->owner, job->cursor);
		struct sample *sample = &job->samples[job->cursor];

		for (; job->topic < IBF_TOPICS; job->topic++) {
			if (!is_due(job->in, port, &sample->phy, job->caps, job->topic))
				continue;
			if (!(job->lacking & BIT(job->topic)))
				return;
			sample->failed |= BIT(job->topic);
		}
	}
}

/* Without memory, all stays due until the next round has ended. */
static void job_start(struct ibf_inspection *in, struct ibf_port *owner)
{
	unsigned int i, nr = ibf_ports_behind(owner);
	struct job *job = kvzalloc(struct_size(job, samples, nr), GFP_KERNEL);

	if (!job)
		return;
	job->in = in;
	job->owner = owner;
	job->lid = owner->agent.lid;
	job->to = ibf_lid_qp1(job->lid);
	job->caps = owner->agent.caps;
	job->nr_samples = nr;
	for (i = 0; i < nr; i++) {
		const struct ibf_port *port = ibf_port_behind(owner, i);

		job->samples[i].phy = port->view.counters.phy;
		job->samples[i].era = port->inspection.era;
	}
	seek(job);

	owner->node->work.pins++;
	in->nr_jobs++;
	list_add_tail(&job->entry, &in->jobs);
}

static void job_free(struct job *job)
{
	list_del(&job->entry);
	job->owner->node->work.pins--;
	job->in->nr_jobs--;
	kvfree(job);
}

/* Jobs with a query under way go when that has come back. */
void ibf_inspection_stop(struct ibf_inspection *in)
{
	struct job *job, *tmp;

	in->more = false;
	in->again = false;
	in->stopped = true;
	list_for_each_entry_safe(job, tmp, &in->jobs, entry)
		if (!job->in_flight)
			job_free(job);
}

/* One walk ends before the next begins, so that no LID has two jobs. */
static void start_jobs(struct ibf_inspection *in)
{
	while (in->nr_jobs < MAX_JOBS && (in->more || (in->again && !in->nr_jobs))) {
		struct ibf_port *owner;

		if (!in->more) {
			in->next = (struct ibf_lid_cursor){};
			in->again = false;
		}
		owner = ibf_lid_owner_at(in->topo, &in->next);
		in->more = owner;
		if (!owner)
			continue;
		in->next = ibf_lid_after(owner);
		if (can_be_asked(owner) && has_due_topic(in, owner))
			job_start(in, owner);
		cond_resched();
	}
}

static void store_answers(const struct job *job, struct ibf_port *port, const struct sample *sample)
{
	struct ibf_port_inspection *state = &port->inspection;
	unsigned int topic;

	port->view.counters.phy = sample->phy;
	state->fresh |= sample->answered;
	for (topic = 0; topic < IBF_TOPICS; topic++) {
		if (!(sample->answered & BIT(topic)))
			continue;
		state->paused_until_s[topic] = 0;
		if (topic == FIRMWARE)
			port->node->view.firmware = job->firmware;
		else if (topic >= RCV_DETAILS)
			state->parents[topic - RCV_DETAILS] = sample->parents[topic - RCV_DETAILS];
	}
}

static void store_sample(struct job *job, struct ibf_port *port, const struct sample *sample,
			 bool proven)
{
	u32 *until = port->inspection.paused_until_s;
	struct ibf_phy *phy = &port->view.counters.phy;
	u16 present = phy->present;
	unsigned int topic;

	if (proven)
		store_answers(job, port, sample);
	for (topic = 0; topic < IBF_TOPICS; topic++) {
		if (!(sample->failed & BIT(topic)))
			continue;
		/* A counter that is no longer read must not seem to stand still. */
		ibf_phy_drop(phy, attrs[topic]);
		until[topic] = job->in->now_s +
			       (!proven ? SHORT_PAUSE_S : until[topic] ? LONG_PAUSE_S : PAUSE_S);
	}
	if (phy->present != present)
		ibf_topology_mark_unsynced(job->in->topo, port->node);
}

static void job_finish(struct job *job, bool proven)
{
	struct ibf_view *view = &job->in->topo->view;
	unsigned int i;

	down_write(&view->lock);
	for (i = 0; i < job->nr_samples; i++) {
		struct ibf_port *port = ibf_port_behind(job->owner, i);

		if (job->samples[i].era == port->inspection.era)
			store_sample(job, port, &job->samples[i], proven);
	}
	up_write(&view->lock);
	job_free(job);
}

/* Returns NULL if the job has ended. What never left this host tells nothing of the device. */
static struct job *query_returned(const struct ibf_query *q)
{
	struct job *job = q->owner;

	job->owner->node->work.in_flight--;
	job->in->in_flight[ibf_attr_lane(q->attr)]--;
	job->in_flight = false;
	if (!job->in->stopped && q->result != IBF_UNSENT)
		return job;
	job_free(job);
	return NULL;
}

static void proof_complete(struct ibf_query *q)
{
	struct job *job = query_returned(q);
	struct ibf_node_info info;

	if (job)
		job_finish(job, q->result == IBF_OK &&
			   ibf_smp_node_info(ibf_query_data(q), &info) &&
			   ibf_lid_leads_to(job->owner, &info));
}

static void take_answer(struct job *job, struct sample *sample, const u8 *data)
{
	const struct ibf_port *port = ibf_port_behind(job->owner, job->cursor);
	struct ibf_phy *phy = &sample->phy;

	switch (job->topic) {
	case FIRMWARE:
		ibf_phy_firmware(data, port->node->info.device_id, &job->firmware);
		break;
	case FEC_MODE:
		ibf_phy_fec_mode(data, phy);
		if (ibf_phy_fec_layout(phy, job->caps) == IBF_FEC_UNKNOWN)
			ibf_phy_drop(phy, attrs[FEC_COUNTERS]);
		break;
	case FEC_COUNTERS:
		ibf_phy_fec_counters(data, ibf_phy_fec_layout(phy, job->caps),
				     ibf_link_lanes(&port->view.facts.link), phy);
		break;
	case SAMPLES:
		ibf_phy_samples_control(data, phy);
		break;
	default:
		ibf_phy_details(data, attrs[job->topic], phy);
	}
	sample->answered |= BIT(job->topic);
	job->answered |= BIT(job->topic);
}

/* A refusal costs no time, and may concern one port alone, as that of an aggregation node. */
static void note_failure(struct job *job, struct sample *sample, enum ibf_result result)
{
	sample->failed |= BIT(job->topic);
	if (result == IBF_REFUSED)
		return;
	if (!(job->answered & BIT(job->topic)) ||
	    (result != IBF_UNSUPPORTED && ++job->timeouts >= MAX_TIMEOUTS))
		job->lacking |= BIT(job->topic);
}

static void topic_complete(struct ibf_query *q)
{
	struct job *job = query_returned(q);
	struct sample *sample;
	struct ibf_address to;

	if (!job)
		return;
	if (q->result == IBF_REDIRECT && job->topic != FIRMWARE &&
	    job->redirects < MAX_REDIRECTS && ibf_pma_redirect(ibf_query_data(q), &to)) {
		job->redirects++;
		job->to = to;
		return;
	}

	sample = &job->samples[job->cursor];
	if (q->result == IBF_OK)
		take_answer(job, sample, ibf_query_data(q));
	else
		note_failure(job, sample, q->result);
	job->topic++;
	seek(job);
}

static const struct ibf_attr *next_attr(const struct job *job)
{
	return job->cursor < job->nr_samples ? attrs[job->topic] : IBF_SMP(NODE_INFO_BY_LID);
}

static void ask(struct job *job, struct ibf_query *q)
{
	struct ibf_port *owner = job->owner;

	q->attr = next_attr(job);
	q->node = owner->node;
	q->lag_ms = ibf_node_lag(owner->node);
	q->owner = job;
	q->abandoned = &job->in->stopped;
	if (ibf_attr_lane(q->attr) == IBF_LANE_SMP)
		q->to.lid = job->lid;
	else
		q->to = job->topic == FIRMWARE ? ibf_lid_qp1(job->lid) : job->to;
	q->to_guid = owner->guid;
	q->port = owner->num;
	q->complete = proof_complete;
	owner->node->work.in_flight++;
	job->in->in_flight[ibf_attr_lane(q->attr)]++;
	job->in_flight = true;
	if (job->cursor == job->nr_samples)
		return;

	q->port += job->cursor;
	q->complete = topic_complete;
	if (job->topic == FEC_MODE)
		q->modifier = q->port;
	/* Noted before the answer, so that a rise in between makes it due again. */
	if (job->topic >= RCV_DETAILS)
		job->samples[job->cursor].parents[job->topic - RCV_DETAILS] =
			parent_of(ibf_port_behind(owner, job->cursor), job->topic);
}

static bool has_room(const struct ibf_inspection *in, enum ibf_lane lane)
{
	unsigned int window = lane == IBF_LANE_PMA ? ibf_config(in->config, pma_window) :
						     ibf_config(in->config, smp_window);

	return in->in_flight[lane] < max(window / WINDOW_PART, 1U);
}

bool ibf_inspection_next(struct ibf_inspection *in, enum ibf_lane lane, struct ibf_query *q)
{
	struct job *job, *tmp;

	list_for_each_entry_safe(job, tmp, &in->jobs, entry)
		if (!job->in_flight &&
		    (!can_be_asked(job->owner) || job->lid != job->owner->agent.lid))
			job_free(job);
	start_jobs(in);
	if (!has_room(in, lane))
		return false;

	list_for_each_entry(job, &in->jobs, entry) {
		const struct ibf_node_work *work = &job->owner->node->work;

		if (!work->in_flight && !work->urgent && ibf_attr_lane(next_attr(job)) == lane) {
			ask(job, q);
			return true;
		}
	}
	return false;
}
