// SPDX-License-Identifier: GPL-2.0
#include "discover/pace.h"
#include "discover/probe.h"
#include "discover/route.h"

/* Silent cables to one switch that are tried again in one sweep. */
#define MAX_RETRIES_PER_SWITCH	2
/* Routes on which a silent switch is given the full time. */
#define PATIENT_STRIKES		2

/* In the order in which they are taken. */
enum step {
	STEP_NONE,
	STEP_INFO,
	STEP_PORT_EXTRA,
	STEP_NODE_EXTRA,
	STEP_LOOK,
	STEP_RECHECK,		/* the look failed: is the link still up? */
	STEP_LAST_LOOK,		/* it is, and the way here works: one more try */
	STEP_FAR_INFO,
	STEP_FAR_PORT_EXTRA,
	STEP_FAR_NODE_EXTRA,
	STEP_FAR_PROOF,
	STEP_END,
};

/* A step asks for one attribute, or for each of a scope, in the table's order. */
static const struct {
	const struct ibf_attr *attr;
	enum ibf_scope scope;
	bool far;
} steps[STEP_END] = {
	[STEP_INFO]		= { IBF_SMP(PORT_INFO) },
	[STEP_PORT_EXTRA]	= { .scope = IBF_SCOPE_PORT },
	[STEP_NODE_EXTRA]	= { .scope = IBF_SCOPE_NODE },
	[STEP_LOOK]		= { IBF_SMP(NODE_INFO), .far = true },
	[STEP_RECHECK]		= { IBF_SMP(PORT_INFO) },
	[STEP_LAST_LOOK]	= { IBF_SMP(NODE_INFO), .far = true },
	[STEP_FAR_INFO]		= { IBF_SMP(PORT_INFO), .far = true },
	[STEP_FAR_PORT_EXTRA]	= { .scope = IBF_SCOPE_PORT, .far = true },
	[STEP_FAR_NODE_EXTRA]	= { .scope = IBF_SCOPE_NODE, .far = true },
	[STEP_FAR_PROOF]	= { IBF_SMP(NODE_INFO), .far = true },
};

bool ibf_probe_is_far(const struct ibf_probe *p)
{
	return steps[p->step].far;
}

/* A node that has stalled is waited for as long as a slow one, before it is lost. */
bool ibf_probe_lingers(const struct ibf_probe *p)
{
	return p->step == STEP_LAST_LOOK && p->last_chance;
}

static bool end_differs(const struct ibf_port *port, const struct ibf_probe_end *end)
{
	return end->incomplete || end->read != IBF_ANSWERED || !port->fresh || port->incomplete ||
	       memcmp(&port->info, &end->info, sizeof(end->info)) ||
	       ibf_node_extra_differs(&port->node->extra, &end->node);
}

bool ibf_probe_far_differs(const struct ibf_probe *p)
{
	const struct ibf_port *port = p->port;

	if (!ibf_port_has_peer(port, &p->peer) || !ibf_same_shape(port->peer->node, &p->peer))
		return true;
	return p->far.read != IBF_NOT_ASKED && end_differs(port->peer, &p->far);
}

/* Would the answers change anything? If not, it hardly matters who gave them. */
bool ibf_probe_differs(const struct ibf_probe *p)
{
	const struct ibf_port *port = p->port;

	if (p->unstable || end_differs(port, &p->near))
		return true;
	if (p->look == IBF_ANSWERED)
		return port->silent || !port->linked || ibf_probe_far_differs(p);
	return p->look == IBF_UNANSWERED && !port->silent;
}

static const struct ibf_port_info *governing_caps(const struct ibf_probe *p)
{
	struct ibf_port *end = ibf_end_port(p->port);

	if (end->work.busy && p->end_probe->near.read == IBF_ANSWERED)
		return &p->end_probe->near.info;
	return end->valid ? &end->info : NULL;
}

static bool link_changed(const struct ibf_probe *p)
{
	return p->near.read == IBF_ANSWERED && p->port->valid &&
	       memcmp(&p->near.info, &p->port->info, sizeof(p->near.info));
}

/* Each try at an M_Key that is wrong raises a trap, so silent ports are asked ever less. */
static bool back_off_is_over(struct ibf_sweep *sweep, struct ibf_port *port)
{
	struct ibf_node *far = port->peer ? port->peer->node : NULL;

	if (port->work.skip) {
		port->work.skip--;
		return false;
	}
	if (!far || !ibf_is_switch(far))
		return true;
	if (far->work.retry_pass != sweep->pass) {
		far->work.retry_pass = sweep->pass;
		far->work.retries = 0;
	}
	if (far->work.retries == MAX_RETRIES_PER_SWITCH)
		return false;
	far->work.retries++;
	return true;
}

static bool should_look(const struct ibf_probe *p)
{
	bool routine = p->want & IBF_WANT_ROUTINE, read = p->near.read == IBF_ANSWERED;
	struct ibf_sweep *sweep = p->sweep;
	struct ibf_port *port = p->port;

	if (!port->num || p->route->hops == IBF_MAX_HOPS)
		return false;
	if (read ? !ibf_state_is_up(p->near.info.state) :
	    !port->linked && !(port->peer && ibf_state_is_up(port->history.known_state)))
		return false;

	if ((p->want & IBF_WANT_LOOK) || link_changed(p))
		return true;
	if (port->work.misses)
		return routine && back_off_is_over(sweep, port);
	if (port->no_room)
		return routine && ibf_topology_has_room(sweep->topo, IBF_SLOTS,
							ibf_config(sweep->config, max_ports));
	if (!port->linked)
		return routine || !port->work.claims;
	if (routine && port->incomplete)
		return true;

	/* Nobody else will read a host's port, or speak for it if ours is unknown. */
	return !ibf_port_is_visited(port->peer) &&
	       (!read || !port->peer->fresh || port->peer->info.state != p->near.info.state);
}

/* Returns IBF_WAIT_MOST, or less where silence is no surprise. */
static enum ibf_patience look_patience(const struct ibf_probe *p)
{
	const struct ibf_port *port = p->port;

	if (port->silent && !link_changed(p))
		return IBF_WAIT_BRIEF;
	if (port->linked && port->peer->node->work.strikes >= PATIENT_STRIKES)
		return IBF_WAIT_BRIEF;
	return IBF_WAIT_MOST;
}

/* A switch, and the local port, are read by their own visits. */
static bool reads_far_port(const struct ibf_probe *p)
{
	const struct ibf_port *root = p->sweep->topo->root;

	return p->look == IBF_ANSWERED && p->peer.type != IB_FABRIC_NODE_SWITCH &&
	       !(p->peer.guid == root->node->info.guid && p->peer.port == root->num);
}

static bool passes_gate(const struct ibf_probe *p, const struct ibf_node_info *node,
			const struct ibf_port_info *info, const struct ibf_port_info *caps)
{
	struct ibf_gate gate = { node, info, caps };

	return !p->attr->gate || p->attr->gate(&gate);
}

static bool lacks_port_extra(const struct ibf_probe *p, const struct ibf_probe_end *end)
{
	return end->read == IBF_ANSWERED && !(end->info.extra.known & ibf_smp_bit(p->attr));
}

static bool is_needed(const struct ibf_probe *p)
{
	struct ibf_port *port = p->port;
	struct ibf_node *node = port->node;

	switch (p->step) {
	case STEP_PORT_EXTRA:
		return lacks_port_extra(p, &p->near) &&
		       passes_gate(p, &node->info, &p->near.info, governing_caps(p));
	case STEP_NODE_EXTRA:
		return port == ibf_end_port(port) && passes_gate(p, &node->info, NULL, NULL) &&
		       ((p->want & IBF_WANT_REFRESH) ||
			!(node->extra.known & ibf_smp_bit(p->attr)));
	case STEP_LOOK:
		return should_look(p);
	case STEP_RECHECK:
		return p->look == IBF_UNANSWERED && p->near.read == IBF_ANSWERED;
	case STEP_LAST_LOOK:
		return p->look == IBF_UNANSWERED &&
		       (p->last_chance || look_patience(p) == IBF_WAIT_MOST);
	case STEP_FAR_INFO:
		return reads_far_port(p);
	case STEP_FAR_PORT_EXTRA:
		return lacks_port_extra(p, &p->far) &&
		       passes_gate(p, &p->peer, &p->far.info, &p->far.info);
	case STEP_FAR_NODE_EXTRA:
		return reads_far_port(p) && passes_gate(p, &p->peer, NULL, NULL);
	case STEP_FAR_PROOF:
		/* No cable can be moved and retrained between answers that come at once. */
		return p->look == IBF_ANSWERED &&
		       (p->far_slow || (port->peer && ibf_probe_far_differs(p)));
	default:
		return true;
	}
}

/* The step's attribute after @last; its first one after NULL. */
static const struct ibf_attr *next_attr(enum step step, const struct ibf_attr *last)
{
	const struct ibf_attr *attr;

	if (!steps[step].scope)
		return last ? NULL : steps[step].attr;
	ibf_for_each_attr(attr, last ? last + 1 : ibf_smp_attrs)
		if (attr->scope == steps[step].scope)
			return attr;
	return NULL;
}

/* Moves on to the next query that is needed. Returns false if there is none. */
bool ibf_probe_advance(struct ibf_probe *p)
{
	for (; p->step < STEP_END; p->step++)
		while ((p->attr = next_attr(p->step, p->attr)))
			if (is_needed(p))
				return true;
	return false;
}

/* Who will get the query. Until a cable has been looked through, nobody can know. */
struct ibf_node *ibf_probe_target(const struct ibf_probe *p)
{
	const struct ibf_port *port = p->port;

	if (!ibf_probe_is_far(p))
		return port->node;
	if (p->look == IBF_ANSWERED)
		return ibf_topology_find(p->sweep->topo, p->peer.guid);
	return port->peer && !port->peer->node->forgotten ? port->peer->node : NULL;
}

static u32 near_modifier(const struct ibf_probe *p)
{
	const struct ibf_port_info *caps = governing_caps(p);
	const struct ibf_port *port = p->port;

	if (!ibf_is_switch(port->node) || !port->num || p->plain || !caps ||
	    !ibf_smp_has_ext_speeds(caps))
		return port->num;
	/* A refusal is a cached fact like any other. Port 1 refreshes it for all. */
	if (port->node->work.ext_modifier == IBF_MODIFIER_REFUSED &&
	    !(port->num == 1 && (p->want & IBF_WANT_REFRESH)))
		return port->num;
	return port->num | IBF_MOD_EXT_SPEEDS;
}

/* Once a link has been down, anything may be at its far end. */
static u64 far_guid(const struct ibf_probe *p)
{
	if (p->look == IBF_ANSWERED)
		return p->peer.port_guid;
	return p->port->linked ? ibf_end_port(p->port->peer)->guid : 0;
}

/* The lag to allow for, whatever is known of the node that is asked. */
static u16 least_lag(const struct ibf_probe *p)
{
	const struct ibf_port *port = p->port;

	if (ibf_probe_lingers(p))
		return IBF_MAX_LAG;
	/* With a single short try, a switch that is slow would never be found again. */
	if (p->step == STEP_LOOK && port->silent &&
	    (!port->peer || ibf_is_switch(port->peer->node)))
		return ibf_config(p->sweep->config, timeout_ms) / 2;
	/* A switch may forward directed SMPs with the CPU that answers them. */
	return ibf_node_is_slow(port->node) ? ibf_node_lag(port->node) : 0;
}

void ibf_probe_ask(const struct ibf_probe *p, struct ibf_query *q)
{
	const struct ibf_port *port = p->port;
	bool failing = p->near.incomplete || port->incomplete;

	if (ibf_probe_is_far(p)) {
		q->route.path[q->route.hops++] = port->num;
		q->to_guid = far_guid(p);
		failing = p->far.incomplete || (port->linked && port->peer->incomplete);
	}
	q->attr = p->attr;
	q->lag_ms = max(q->lag_ms, least_lag(p));
	q->patience = failing ? IBF_WAIT_BRIEF : IBF_WAIT_FULL;

	switch (p->step) {
	case STEP_INFO:
	case STEP_RECHECK:
		q->modifier = near_modifier(p);
		break;
	case STEP_PORT_EXTRA:
		q->modifier = port->num;
		break;
	case STEP_FAR_INFO:
	case STEP_FAR_PORT_EXTRA:
		q->modifier = p->peer.port;
		break;
	case STEP_LOOK:
		q->patience = look_patience(p);
		break;
	case STEP_LAST_LOOK:
		q->patience = IBF_WAIT_BRIEF;
		break;
	}
}

/* Returns false for no answer, or one that cannot be true. @passed: the SMP came by this port. */
static bool decode_port(const u8 *data, const struct ibf_node_info *node, u8 num, bool passed,
			struct ibf_port_info *info)
{
	if (!data)
		return false;
	ibf_smp_port_info(data, node, num, info);
	if (!num)
		return true;
	return passed ? ibf_state_is_up(info->state) : info->state != IB_FABRIC_PORT_UNKNOWN;
}

static bool answer_near_info(struct ibf_probe *p, const u8 *data)
{
	const struct ibf_port *port = p->port;
	struct ibf_port_info info;

	if (!decode_port(data, &port->node->info, port->num, p->is_entry, &info)) {
		p->near.read = IBF_UNANSWERED;
		return false;
	}

	if (p->step == STEP_RECHECK) {
		if (ibf_link_same(&info, &p->near.info))
			return true;
		p->look = IBF_NOT_ASKED;
		p->unstable = ibf_state_is_up(info.state);
	} else if (port->valid && ibf_link_same(&info, &port->info) &&
		   !(p->want & IBF_WANT_REFRESH)) {
		memcpy(&info.extra, &port->info.extra, sizeof(info.extra));
	}
	memcpy(&p->near.info, &info, sizeof(info));
	p->near.read = IBF_ANSWERED;
	return true;
}

static bool answer_far_info(struct ibf_probe *p, const u8 *data)
{
	bool good = decode_port(data, &p->peer, p->peer.port, true, &p->far.info);

	p->far.read = good ? IBF_ANSWERED : IBF_UNANSWERED;
	return good;
}

static bool answer_extra(const struct ibf_attr *attr, struct ibf_probe_end *end,
			 enum ibf_result result, const u8 *data)
{
	static const u8 zeros[IB_SMP_DATA_SIZE];
	bool of_port = attr->scope == IBF_SCOPE_PORT;
	void *extra = of_port ? (void *)&end->info.extra : (void *)&end->node;
	u16 *known = of_port ? &end->info.extra.known : &end->node.known;

	/* A port that does not know the attribute lacks the feature. Silence tells nothing. */
	if (of_port && (result == IBF_UNSUPPORTED || result == IBF_REFUSED))
		data = zeros;
	if (!data)
		return false;
	attr->decode(data, extra + attr->offset);
	*known |= ibf_smp_bit(attr);
	return true;
}

static void answer_look(struct ibf_probe *p, enum ibf_result result, const u8 *data)
{
	if (data && ibf_smp_node_info(data, &p->peer)) {
		p->look = IBF_ANSWERED;
	} else if (result == IBF_BUSY) {
		/* Something is there, so this is no silence; but it has no name. */
		p->look = IBF_NOT_ASKED;
		p->far.read = IBF_NOT_ASKED;
		p->far_busy = true;
		p->near.incomplete = true;
	} else {
		p->look = IBF_UNANSWERED;
	}
}

static void answer_far_proof(struct ibf_probe *p, enum ibf_result result, const u8 *data)
{
	struct ibf_node_info again;

	if (result == IBF_BUSY)
		answer_look(p, result, NULL);
	else
		p->unstable = !data || !ibf_smp_node_info(data, &again) ||
			      again.guid != p->peer.guid || again.port != p->peer.port;
}

/*
 * Old SMAs take the whole modifier for a port number. A refusal may also concern
 * one port, so the bit is blamed only if the answer comes without it. Returns
 * true to ask that way.
 */
static bool modifier_refused(struct ibf_probe *p, const struct ibf_query *q)
{
	bool extended = q->modifier & IBF_MOD_EXT_SPEEDS;
	struct ibf_node_work *work = &p->port->node->work;

	if (q->result == IBF_OK && (extended || (p->plain && p->step == STEP_INFO)))
		work->ext_modifier = extended ? IBF_MODIFIER_WORKS : IBF_MODIFIER_REFUSED;
	if (!extended || (q->result != IBF_REFUSED && q->result != IBF_UNSUPPORTED) ||
	    (work->ext_modifier == IBF_MODIFIER_WORKS && !p->port->incomplete))
		return false;
	p->plain = true;
	return true;
}

/**
 * ibf_probe_answer() - note the answer to a probe's current query
 * @p: the probe
 * @q: the query, or NULL if the node has been too silent to be asked
 *
 * Return: false if the same query must be sent again.
 */
bool ibf_probe_answer(struct ibf_probe *p, const struct ibf_query *q)
{
	struct ibf_probe_end *end = ibf_probe_is_far(p) ? &p->far : &p->near;
	enum ibf_result result = q ? q->result : IBF_TIMEOUT;
	const u8 *data = result == IBF_OK ? ibf_query_data(q) : NULL;

	if (q && modifier_refused(p, q))
		return false;
	p->timed_out |= result == IBF_TIMEOUT;
	p->far_slow |= p->look == IBF_ANSWERED && q && (q->retried || q->late_ms);

	switch (p->step) {
	case STEP_INFO:
	case STEP_RECHECK:
		end->incomplete |= !answer_near_info(p, data);
		break;
	case STEP_LOOK:
	case STEP_LAST_LOOK:
		answer_look(p, result, data);
		p->port->work.unanswered = p->look == IBF_UNANSWERED;
		p->look_ms = q ? q->late_ms : 0;
		p->last_chance = p->step == STEP_LOOK && result == IBF_TIMEOUT &&
				 ibf_route_is_only_way(p->sweep->topo, p->port);
		break;
	case STEP_FAR_INFO:
		end->incomplete |= !answer_far_info(p, data);
		break;
	case STEP_FAR_PROOF:
		answer_far_proof(p, result, data);
		break;
	default:
		end->incomplete |= !answer_extra(p->attr, end, result, data);
	}
	return true;
}
