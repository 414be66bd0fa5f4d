/* SPDX-License-Identifier: GPL-2.0 */
/* A probe: the Gets that a visit sends about one port and through it. It only notes the answers. */
#ifndef IBF_PROBE_H
#define IBF_PROBE_H

#include "discover/queue.h"

enum ibf_outcome {
	IBF_NOT_ASKED,
	IBF_ANSWERED,
	IBF_UNANSWERED,
};

/**
 * struct ibf_probe_end - what was read of one end of the link
 * @info: its PortInfo
 * @node: attributes of its node
 * @read: whether @info was read
 * @incomplete: a query to its node failed
 */
struct ibf_probe_end {
	struct ibf_port_info info;
	struct ibf_node_extra node;
	u8 read;
	bool incomplete;
};

/**
 * struct ibf_probe - answers that are not yet proven to be this port's
 * @sweep: the visit's
 * @port: the port
 * @route: to its node
 * @end_probe: the probe of ibf_end_port(); stale unless that port is busy
 * @is_entry: @route enters the node by this port
 * @want: the IBF_WANT_* being served
 * @step: how far it has come
 * @look: whether @peer was read
 * @timed_out: one of the failures was silence
 * @plain: PortInfo was refused with IBF_MOD_EXT_SPEEDS, and is asked without
 * @far_busy: something at the far end says only that it is busy
 * @far_slow: the far end's answers came so far apart that it may have been replaced
 * @unstable: the link or its far end changed between two queries
 * @last_chance: the look failed, and a node is lost if the next one does
 * @look_ms: how long the answer to the look took, if it was late
 * @attr: what @step asks for just now
 * @peer: who is at the far end
 * @near: the visited port
 * @far: the far one; only that of a CA or router is read
 */
struct ibf_probe {
	struct ibf_sweep *sweep;
	struct ibf_port *port;
	const struct ibf_route *route;
	const struct ibf_probe *end_probe;
	bool is_entry;
	u8 want;

	u8 step, look;
	bool timed_out, plain, far_busy, far_slow, unstable, last_chance;
	u16 look_ms;
	const struct ibf_attr *attr;
	struct ibf_node_info peer;
	struct ibf_probe_end near, far;
};

bool ibf_probe_advance(struct ibf_probe *p);
bool ibf_probe_is_far(const struct ibf_probe *p);
bool ibf_probe_lingers(const struct ibf_probe *p);
struct ibf_node *ibf_probe_target(const struct ibf_probe *p);
void ibf_probe_ask(const struct ibf_probe *p, struct ibf_query *q);
bool ibf_probe_answer(struct ibf_probe *p, const struct ibf_query *q);

bool ibf_probe_differs(const struct ibf_probe *p);
bool ibf_probe_far_differs(const struct ibf_probe *p);

#endif
