/* SPDX-License-Identifier: GPL-2.0 */
/* What a visit finds out about one port, and how it comes to be believed. */
#ifndef IBF_VISIT_H
#define IBF_VISIT_H

#include "sweep.h"

enum ibf_outcome {
	IBF_NOT_ASKED,
	IBF_ANSWERED,
	IBF_UNANSWERED,
};

/**
 * struct ibf_finding - answers that are not yet proven to be this port's
 * @want: the IBF_WANT_* being served
 * @step: the question being asked
 * @read: whether @info was read
 * @look: whether @far was
 * @far_read: whether @far_info was; only the port of a CA or router is
 * @has_desc: @desc was read
 * @has_switch_info: @switch_info was
 * @has_far_desc: @far_desc was
 * @incomplete: a question to the visited node failed
 * @far_incomplete: a question to the far node failed
 * @timed_out: one of the failures was silence
 * @plain: PortInfo was refused with IBF_MOD_EXT_SPEEDS, and is asked without
 * @far_busy: something at the far end says only that it is busy
 * @far_slow: the far end's answers came so far apart that it may have been replaced
 * @unstable: the link or its far end changed between two questions
 * @info: of the visited port
 * @far_info: of the far port
 * @far: who is at the far end
 * @switch_info: of the visited node
 * @desc: of the visited node
 * @far_desc: of the far node
 */
struct ibf_finding {
	u8 want, step;
	u8 read, look, far_read;
	bool has_desc, has_switch_info, has_far_desc;
	bool incomplete, far_incomplete, timed_out, plain, far_busy, far_slow, unstable;
	struct ibf_port_info info, far_info;
	struct ibf_node_info far;
	struct ibf_switch_info switch_info;
	char desc[IBF_DESC_SIZE + 1], far_desc[IBF_DESC_SIZE + 1];
};

#define IBF_SLOTS	(IBF_MAX_PORTS + 1)

/**
 * struct ibf_visit - the questions to one node, and through it, along one route
 * @entry: in the sweep's list
 * @sweep: its sweep
 * @node: the node. Not to be touched once @abandoned.
 * @route: the route, as it was when the visit began
 * @entry_port: where that route enters the node
 * @proven: NodeInfo has shown that the route leads to the node
 * @proving: such a NodeInfo is under way
 * @suspect: an answer failed to come, so the route must be proven again first
 * @abandoned: the visit only waits for its queries to come back
 * @timeouts: questions to the node itself that got no answer
 * @in_flight: queries under way
 * @nr_busy: ports being worked on
 * @own: ports whose next question goes to the node itself
 * @far: ports whose next question goes through them
 * @unproven: ports with news, which wait for a NodeInfo sent after it came
 * @covered: ports that the NodeInfo under way will vouch for
 * @findings: by port number
 */
struct ibf_visit {
	struct list_head entry;
	struct ibf_sweep *sweep;
	struct ibf_node *node;
	struct ibf_route route;
	u8 entry_port;
	bool proven, proving, suspect, abandoned;
	unsigned int timeouts, in_flight, nr_busy;
	DECLARE_BITMAP(own, IBF_SLOTS);
	DECLARE_BITMAP(far, IBF_SLOTS);
	DECLARE_BITMAP(unproven, IBF_SLOTS);
	DECLARE_BITMAP(covered, IBF_SLOTS);
	struct ibf_finding findings[];
};

/* visit.c */
bool ibf_visit_start(struct ibf_sweep *sweep, struct ibf_node *node);
void ibf_visit_offer(struct ibf_visit *visit, struct ibf_port *port);
bool ibf_visit_next(struct ibf_visit *visit, struct ibf_query *q);
void ibf_visit_abandon(struct ibf_visit *visit);

/* question.c */
bool ibf_question_advance(struct ibf_visit *visit, struct ibf_port *port);
bool ibf_question_is_far(const struct ibf_finding *f);
struct ibf_node *ibf_question_target(struct ibf_visit *visit, struct ibf_port *port);
void ibf_question_ask(struct ibf_visit *visit, struct ibf_port *port, struct ibf_query *q);
bool ibf_question_answer(struct ibf_visit *visit, struct ibf_port *port,
			 const struct ibf_query *q);

/* learn.c */
bool ibf_far_is_news(const struct ibf_port *port, const struct ibf_finding *f);
bool ibf_finding_is_news(const struct ibf_port *port, const struct ibf_finding *f);
bool ibf_port_is_spent(const struct ibf_sweep *sweep, const struct ibf_port *port);
void ibf_learn(struct ibf_sweep *sweep, struct ibf_port *port, const struct ibf_finding *f);
void ibf_learn_identity(struct ibf_topology *topo, struct ibf_port *port,
			const struct ibf_node_info *info);
void ibf_learn_busy(struct ibf_sweep *sweep, struct ibf_port *port);
bool ibf_learn_doubt(struct ibf_sweep *sweep, struct ibf_node *node);
void ibf_learn_loss(struct ibf_sweep *sweep, struct ibf_node *node);

#endif
