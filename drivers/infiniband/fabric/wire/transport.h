/* SPDX-License-Identifier: GPL-2.0 */
/* What carries queries. One thread at a time may use it, and queries complete only in that one. */
#ifndef IBF_TRANSPORT_H
#define IBF_TRANSPORT_H

#include "wire/query.h"

/**
 * struct ibf_transport - the MAD engine, as those who send see it
 * @has_room: in the lane's window. The next three need it.
 * @retry: makes the next try of a query that waits for one; false if none does
 * @blank: a cleared query to fill in and submit, or to leave alone; NULL if none may begin
 * @submit: sends the query that @blank last gave
 * @is_idle: every query has completed
 */
struct ibf_transport {
	bool (*has_room)(struct ibf_transport *t, enum ibf_lane lane);
	bool (*retry)(struct ibf_transport *t, enum ibf_lane lane);
	struct ibf_query *(*blank)(struct ibf_transport *t, enum ibf_lane lane, bool urgent);
	void (*submit)(struct ibf_transport *t);
	bool (*is_idle)(struct ibf_transport *t);
};

#endif
