/* SPDX-License-Identifier: GPL-2.0 */
/* What `ibfabric check` reports. A finding is one cause; its items are the effects. */
#ifndef IBFABRIC_CHECK_FINDINGS_H
#define IBFABRIC_CHECK_FINDINGS_H

#include "model/fabric.h"

/* Also the exit statuses of monitoring plugins. */
enum severity { SEV_OK, SEV_WARNING, SEV_CRITICAL, SEV_UNKNOWN };

struct finding_item {
	const struct node *node;
	const struct port *port;
	const struct port *first;	/* of an item that stands for several ports of its node */
	char *text;
	bool physical;			/* of errors: some are of a kind that a cable causes */
};

struct finding {
	const struct fabric *fabric;
	enum severity severity;
	const char *kind;
	char *text;
	struct finding_item *items;
	size_t num_items, order;
};

struct findings {
	struct finding **list;
	size_t count, added;
};

/* @kind is a stable name for scripts, such as "link_down". Text must be clean. */
__printf(5, 6) struct finding *finding_add(struct findings *all, const struct fabric *f,
					   enum severity severity, const char *kind,
					   const char *fmt, ...);
/* A line under a finding. @node and @port, which may be NULL, go into the JSON. */
__printf(4, 5) void finding_item(struct finding *finding, const struct node *node,
				 const struct port *port, const char *fmt, ...);
/* Put the number of its items before its text: "3 links down". Takes NULL. */
void finding_count(struct finding *finding, const char *noun);

/* Leaves only the items to @keep. True if none is left: it is then freed. */
bool finding_filter(struct findings *all, struct finding *finding,
		    bool (*keep)(const struct finding_item *item, const void *data),
		    const void *data);

struct findings *findings_new(void);
void findings_ignore(struct findings *all, const char *kind);
void findings_sort(struct findings *all);	/* worst first */
enum severity findings_worst(const struct findings *all);	/* of sorted ones */
void findings_free(struct findings *all);

#endif
