/* SPDX-License-Identifier: GPL-2.0 */
/* The rules, each in the file of its name. */
#ifndef IBFABRIC_CHECK_RULES_H
#define IBFABRIC_CHECK_RULES_H

#include "check/rule.h"
#include "model/plan.h"

/* False if nothing else can be said about the fabric. */
bool check_view(struct check *c);
void check_truncated(struct check *c);
void check_history(struct check *c);
void check_nodes(struct check *c);
void check_firmware(struct check *c);
void check_unseen(struct check *c);
void check_links(struct check *c);
void check_working_links(struct check *c);	/* all of that but those that are down */
const char *link_changed_str(const struct port *p);	/* " since ...", or "" */
/* In place of all the others, if c->named. */
void check_named(struct check *c);
/* Holds each of the list @expected against its fabric in @list; sets c->fabric. */
void check_expected(struct check *c, struct fabric *list, const struct fabric *expected);
void check_plans(struct check *c, struct fabric *list, struct plan *plans);	/* likewise */
void check_counters(struct check *c);
void check_design(struct check *c);
void check_cables(struct check *c);
void check_muted(struct check *c);
void check_routing(struct check *c);

#endif
