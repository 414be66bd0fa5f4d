/* SPDX-License-Identifier: GPL-2.0 */
/* Which nodes share a box. */
#ifndef IBFABRIC_MODEL_CHASSIS_H
#define IBFABRIC_MODEL_CHASSIS_H

#include "model/board.h"

struct chassis {
	struct board **boards;		/* by kind, slot and chip */
	size_t count;
	u64 guid;			/* 0: it is known by its name alone */
	char *name;			/* clean */
	const char *model;		/* or NULL */
};

struct chassis_set {
	struct chassis *chassis;	/* by GUID */
	size_t count;
	struct board *boards;		/* by node_index() */
	struct board **order;
};

enum chassis_rules {
	/* Boxes that a technician would call a chassis, with their lost boards. */
	CHASSIS_PHYSICAL,
	/* As ibnetdiscover: any two reachable nodes with one system image. */
	CHASSIS_IBNETDISCOVER,
};

/* Makes no short-lived strings: it first runs among the arguments of some printf(). */
struct chassis_set *chassis_group(const struct fabric *f, enum chassis_rules rules);
void chassis_free(struct chassis_set *set);

/* The physical grouping, made on first use and freed with the fabric. */
const struct chassis_set *fabric_chassis(struct fabric *f);
/* The board of a node that is in a chassis, or NULL. */
const struct board *node_board(const struct node *n);

#endif
