/* SPDX-License-Identifier: GPL-2.0 */
/* What a rule is given, and how it groups what it finds. */
#ifndef IBFABRIC_CHECK_RULE_H
#define IBFABRIC_CHECK_RULE_H

#include "check/findings.h"
#include "model/errors.h"
#include "model/lookup.h"

struct check {
	struct findings *findings;
	struct fabric *fabric;
	struct node_set nodes;		/* its nodes, in the order for people */
	const struct node_set *named;	/* only these are judged; or NULL */
	const struct baseline *baseline;	/* or NULL */
};

/* A finding that exists only once it has an item, and whose text starts with their count. */
struct group {
	enum severity severity;
	const char *kind, *noun, *text;
	struct finding *finding;
	const struct check *check;
};

#define GROUP(severity, kind, noun, text) { severity, kind, noun, text, NULL, NULL }

struct finding *group_finding(struct check *c, struct group *group);
/*
 * Leaves out what does not touch the named nodes, and what is muted unless it is
 * critical: a duplicate LID harms others too.
 */
void group_end(struct group *group);

/* What was not seen is no fault of a named host, and no proof of its health. */
static inline enum severity unseen_severity(const struct check *c)
{
	return c->named ? SEV_UNKNOWN : SEV_WARNING;
}

/* For an item about a node's ports: a leaf is of concern only where it faces a named host. */
bool check_covers(const struct check *c, const struct port *p);
/* One item for all ports of a node that @is true of. @why, or NULL, tells of the first. */
void group_by_node(struct check *c, struct group *group, bool (*is)(const struct port *p),
		   const char *(*why)(const struct port *p));

#define for_each_checked_port(p, c) \
	for (size_t i_ = 0; i_ < (c)->nodes.count; i_++) \
		for_each_port(p, (c)->nodes.nodes[i_])

#endif
