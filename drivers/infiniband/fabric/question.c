// SPDX-License-Identifier: GPL-2.0
/* The questions that a visit asks about one port, and when each is worth a MAD. */
#include "visit.h"

/* Silent cables to one switch that are tried again in one sweep. */
#define MAX_RETRIES_PER_SWITCH	2
/* Routes on which a silent switch is given the full time. */
#define PATIENT_STRIKES		2

/* In the order in which they are asked. */
enum step {
	STEP_NONE,
	STEP_INFO,
	STEP_FDR10,
	STEP_DESC,
	STEP_SWITCH_INFO,
	STEP_LOOK,
	STEP_RECHECK,		/* the look failed: is the link still up? */
	STEP_LAST_LOOK,		/* it is, and the way here works: one more try */
	STEP_FAR_INFO,
	STEP_FAR_FDR10,
	STEP_FAR_DESC,
	STEP_FAR_PROOF,
	STEP_END,
};

static const u16 step_attr[STEP_END] = {
	[STEP_INFO]		= IBF_SMP_PORT_INFO,
	[STEP_FDR10]		= IBF_SMP_MLNX_PORT_INFO,
	[STEP_DESC]		= IBF_SMP_NODE_DESC,
	[STEP_SWITCH_INFO]	= IBF_SMP_SWITCH_INFO,
	[STEP_LOOK]		= IBF_SMP_NODE_INFO,
	[STEP_RECHECK]		= IBF_SMP_PORT_INFO,
	[STEP_LAST_LOOK]	= IBF_SMP_NODE_INFO,
	[STEP_FAR_INFO]		= IBF_SMP_PORT_INFO,
	[STEP_FAR_FDR10]	= IBF_SMP_MLNX_PORT_INFO,
	[STEP_FAR_DESC]		= IBF_SMP_NODE_DESC,
	[STEP_FAR_PROOF]	= IBF_SMP_NODE_INFO,
};

bool ibf_question_is_far(const struct ibf_finding *f)
{
	return f->step >= STEP_LOOK && f->step != STEP_RECHECK;
}

static const struct ibf_port_info *governing_caps(struct ibf_visit *visit, struct ibf_port *port)
{
	struct ibf_port *end = ibf_end_port(port);
	struct ibf_finding *f = &visit->findings[end->num];

	if (end->busy && f->read == IBF_ANSWERED)
		return &f->info;
	return end->valid ? &end->info : NULL;
}

static bool link_changed(const struct ibf_port *port, const struct ibf_finding *f)
{
	return f->read == IBF_ANSWERED && port->valid &&
	       memcmp(&f->info, &port->info, sizeof(f->info));
}

/* Each try at an M_Key that is wrong raises a trap, so silent ports are asked ever less. */
static bool back_off_is_over(struct ibf_sweep *sweep, struct ibf_port *port)
{
	struct ibf_node *far = port->peer ? port->peer->node : NULL;

	if (port->skip) {
		port->skip--;
		return false;
	}
	if (!far || !ibf_is_switch(far))
		return true;
	if (far->retry_pass != sweep->pass) {
		far->retry_pass = sweep->pass;
		far->retries = 0;
	}
	if (far->retries == MAX_RETRIES_PER_SWITCH)
		return false;
	far->retries++;
	return true;
}

static bool should_look(struct ibf_visit *visit, struct ibf_port *port, struct ibf_finding *f)
{
	bool routine = f->want & IBF_WANT_ROUTINE;
	struct ibf_sweep *sweep = visit->sweep;

	if (!port->num || visit->route.hops == IBF_MAX_HOPS)
		return false;
	if (f->read == IBF_ANSWERED ? !ibf_state_is_up(f->info.state) :
	    !port->linked && !(port->peer && ibf_state_is_up(port->known_state)))
		return false;

	if ((f->want & IBF_WANT_LOOK) || link_changed(port, f))
		return true;
	if (port->misses)
		return routine && back_off_is_over(sweep, port);
	if (port->no_room)
		return routine && ibf_topology_has_room(sweep->topo, IBF_SLOTS, sweep->max_ports);
	if (!port->linked)
		return routine || !port->claims;
	if (routine && port->incomplete)
		return true;

	/* Nobody else will read a host's port, or speak for it if ours is unknown. */
	return !ibf_port_is_visited(port->peer) &&
	       (f->read != IBF_ANSWERED || !port->peer->fresh ||
		port->peer->info.state != f->info.state);
}

/* Returns IBF_WAIT_MOST, or less where silence is no surprise. */
static enum ibf_patience look_patience(const struct ibf_port *port, const struct ibf_finding *f)
{
	if (port->silent && !link_changed(port, f))
		return IBF_WAIT_BRIEF;
	if (port->linked && port->peer->node->strikes >= PATIENT_STRIKES)
		return IBF_WAIT_BRIEF;
	return IBF_WAIT_MOST;
}

/* A switch, and the local port, are read by their own visits. */
static bool reads_far_port(const struct ibf_visit *visit, const struct ibf_finding *f)
{
	const struct ibf_port *root = visit->sweep->topo->root;

	return f->look == IBF_ANSWERED && f->far.type != IB_FABRIC_NODE_SWITCH &&
	       !(f->far.guid == root->node->info.guid && f->far.port == root->num);
}

static bool is_needed(struct ibf_visit *visit, struct ibf_port *port, struct ibf_finding *f)
{
	bool refresh = f->want & IBF_WANT_REFRESH;
	struct ibf_node *node = port->node;

	switch (f->step) {
	case STEP_FDR10:
		return f->read == IBF_ANSWERED && f->info.fdr10_unsure &&
		       ibf_link_may_be_fdr10(&f->info, governing_caps(visit, port));
	case STEP_DESC:
		return port == ibf_end_port(port) && (refresh || !node->has_desc);
	case STEP_SWITCH_INFO:
		return !port->num && (refresh || !node->has_switch_info);
	case STEP_LOOK:
		return should_look(visit, port, f);
	case STEP_RECHECK:
		return f->look == IBF_UNANSWERED && f->read == IBF_ANSWERED;
	case STEP_LAST_LOOK:
		return f->look == IBF_UNANSWERED && look_patience(port, f) == IBF_WAIT_MOST;
	case STEP_FAR_INFO:
	case STEP_FAR_DESC:
		return reads_far_port(visit, f);
	case STEP_FAR_FDR10:
		return f->far_read == IBF_ANSWERED && f->far_info.fdr10_unsure &&
		       ibf_link_may_be_fdr10(&f->far_info, &f->far_info);
	case STEP_FAR_PROOF:
		/* No cable can be moved and retrained between answers that come at once. */
		return f->look == IBF_ANSWERED &&
		       (f->far_slow || (port->peer && ibf_far_is_news(port, f)));
	default:
		return true;
	}
}

/* Moves on to the next question that is needed. Returns false if there is none. */
bool ibf_question_advance(struct ibf_visit *visit, struct ibf_port *port)
{
	struct ibf_finding *f = &visit->findings[port->num];

	while (++f->step < STEP_END)
		if (is_needed(visit, port, f))
			return true;
	return false;
}

/* Who will get the question. Until a cable has been looked through, nobody can know. */
struct ibf_node *ibf_question_target(struct ibf_visit *visit, struct ibf_port *port)
{
	struct ibf_finding *f = &visit->findings[port->num];

	if (!ibf_question_is_far(f))
		return visit->node;
	if (f->look == IBF_ANSWERED)
		return ibf_topology_find(visit->sweep->topo, f->far.guid);
	return port->peer && !port->peer->node->forgotten ? port->peer->node : NULL;
}

static u32 own_modifier(struct ibf_visit *visit, struct ibf_port *port)
{
	const struct ibf_port_info *caps = governing_caps(visit, port);
	const struct ibf_finding *f = &visit->findings[port->num];

	if (!ibf_is_switch(port->node) || !port->num || f->plain || !caps ||
	    !(caps->cap_mask & IBF_CAP_EXT_SPEEDS))
		return port->num;
	/* A refusal is a cached fact like any other. Port 1 refreshes it for all. */
	if (port->node->ext_modifier == IBF_MODIFIER_REFUSED &&
	    !(port->num == 1 && (f->want & IBF_WANT_REFRESH)))
		return port->num;
	return port->num | IBF_MOD_EXT_SPEEDS;
}

void ibf_question_ask(struct ibf_visit *visit, struct ibf_port *port, struct ibf_query *q)
{
	struct ibf_finding *f = &visit->findings[port->num];
	bool failing = f->incomplete || port->incomplete;

	if (ibf_question_is_far(f)) {
		q->route.path[q->route.hops++] = port->num;
		failing = f->far_incomplete || (port->linked && port->peer->incomplete);
	}
	q->attr = step_attr[f->step];
	q->patience = failing ? IBF_WAIT_BRIEF : IBF_WAIT_FULL;

	switch (f->step) {
	case STEP_INFO:
	case STEP_RECHECK:
		q->modifier = own_modifier(visit, port);
		break;
	case STEP_FDR10:
		q->modifier = port->num;
		break;
	case STEP_FAR_INFO:
	case STEP_FAR_FDR10:
		q->modifier = f->far.port;
		break;
	case STEP_LOOK:
		q->patience = look_patience(port, f);
		break;
	case STEP_LAST_LOOK:
		q->patience = IBF_WAIT_BRIEF;
		break;
	}
}

/* Returns false for an answer that cannot be true. @passed: the SMP came by this port. */
static bool decode_port(const u8 *data, const struct ibf_node_info *node, u8 num, bool passed,
			struct ibf_port_info *info)
{
	ibf_wire_port_info(data, info);
	if (!num)
		return true;
	info->fdr10_unsure = ibf_wire_has_fdr10(node) && info->speed.active == IBF_CODE_QDR;
	return passed ? ibf_state_is_up(info->state) : info->state != IB_FABRIC_PORT_UNKNOWN;
}

static bool answer_info(struct ibf_visit *visit, struct ibf_port *port, struct ibf_finding *f,
			const u8 *data)
{
	bool passed = visit->route.hops && port->num == visit->entry_port;
	struct ibf_port_info info;

	if (!data || !decode_port(data, &port->node->info, port->num, passed, &info)) {
		f->read = IBF_UNANSWERED;
		return false;
	}

	if (f->step == STEP_RECHECK) {
		if (ibf_link_same(&info, &f->info))
			return true;
		f->look = IBF_NOT_ASKED;
		f->unstable = ibf_state_is_up(info.state);
	} else if (port->valid && ibf_link_same(&info, &port->info) &&
		   !(f->want & IBF_WANT_REFRESH)) {
		info.fdr10 = port->info.fdr10;
		info.fdr10_unsure = port->info.fdr10_unsure;
	}
	memcpy(&f->info, &info, sizeof(info));
	f->read = IBF_ANSWERED;
	return true;
}

/* A device that does not know the attribute has no FDR10. Silence tells nothing. */
static bool answer_fdr10(struct ibf_port_info *info, enum ibf_result result, const u8 *data)
{
	if (data)
		ibf_wire_fdr10(data, info);
	else if (result == IBF_UNSUPPORTED || result == IBF_REFUSED)
		info->fdr10_unsure = false;
	return !info->fdr10_unsure;
}

static bool answer_own(struct ibf_visit *visit, struct ibf_port *port, struct ibf_finding *f,
		       enum ibf_result result, const u8 *data)
{
	switch (f->step) {
	case STEP_FDR10:
		return answer_fdr10(&f->info, result, data);
	case STEP_DESC:
		if (data)
			ibf_wire_node_desc(data, f->desc);
		f->has_desc = data;
		return data;
	case STEP_SWITCH_INFO:
		if (data)
			ibf_wire_switch_info(data, &f->switch_info);
		f->has_switch_info = data;
		return data;
	default:
		return answer_info(visit, port, f, data);
	}
}

static void answer_look(struct ibf_finding *f, enum ibf_result result, const u8 *data)
{
	if (data && ibf_wire_node_info(data, &f->far)) {
		f->look = IBF_ANSWERED;
	} else if (result == IBF_BUSY) {
		/* Something is there, so this is no silence; but it has no name. */
		f->look = IBF_NOT_ASKED;
		f->far_read = IBF_NOT_ASKED;
		f->far_busy = true;
		f->incomplete = true;
	} else {
		f->look = IBF_UNANSWERED;
	}
}

static void answer_far(struct ibf_finding *f, enum ibf_result result, const u8 *data)
{
	struct ibf_node_info again;
	bool good = data;

	switch (f->step) {
	case STEP_FAR_INFO:
		good = data && decode_port(data, &f->far, f->far.port, true, &f->far_info);
		f->far_read = good ? IBF_ANSWERED : IBF_UNANSWERED;
		break;
	case STEP_FAR_FDR10:
		good = answer_fdr10(&f->far_info, result, data);
		break;
	case STEP_FAR_DESC:
		if (data)
			ibf_wire_node_desc(data, f->far_desc);
		f->has_far_desc = data;
		break;
	case STEP_FAR_PROOF:
		if (result == IBF_BUSY)
			answer_look(f, result, NULL);
		else
			f->unstable = !data || !ibf_wire_node_info(data, &again) ||
				      again.guid != f->far.guid || again.port != f->far.port;
		return;
	}
	f->far_incomplete |= !good;
}

/*
 * Old SMAs take the whole modifier for a port number. A refusal may also concern
 * one port, so the bit is blamed only if the answer comes without it. Returns
 * true to ask that way.
 */
static bool modifier_refused(struct ibf_port *port, struct ibf_finding *f,
			     const struct ibf_query *q)
{
	bool extended = q->modifier & IBF_MOD_EXT_SPEEDS;
	struct ibf_node *node = port->node;

	if (q->result == IBF_OK && (extended || (f->plain && f->step == STEP_INFO)))
		node->ext_modifier = extended ? IBF_MODIFIER_WORKS : IBF_MODIFIER_REFUSED;
	if (!extended || (q->result != IBF_REFUSED && q->result != IBF_UNSUPPORTED) ||
	    (node->ext_modifier == IBF_MODIFIER_WORKS && !port->incomplete))
		return false;
	f->plain = true;
	return true;
}

/**
 * ibf_question_answer() - note the answer to a port's current question
 * @visit: the visit
 * @port: the port
 * @q: the query, or NULL if the node has been too silent to be asked
 *
 * Return: false if the same question must be asked again.
 */
bool ibf_question_answer(struct ibf_visit *visit, struct ibf_port *port, const struct ibf_query *q)
{
	struct ibf_finding *f = &visit->findings[port->num];
	enum ibf_result result = q ? q->result : IBF_TIMEOUT;
	const u8 *data = result == IBF_OK ? ibf_query_data(q) : NULL;

	if (q && modifier_refused(port, f, q))
		return false;
	f->timed_out |= result == IBF_TIMEOUT;

	if (!ibf_question_is_far(f)) {
		f->incomplete |= !answer_own(visit, port, f, result, data);
	} else if (f->step < STEP_FAR_INFO) {
		answer_look(f, result, data);
	} else {
		f->far_slow |= q && q->retried;
		answer_far(f, result, data);
	}
	return true;
}
