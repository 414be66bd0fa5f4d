/* SPDX-License-Identifier: GPL-2.0 */
/* The output of `links`. */
#ifndef IBFABRIC_OUT_LINKS_H
#define IBFABRIC_OUT_LINKS_H

#include "model/link.h"

struct link_row {
	const struct port *port;
	struct slowness slow;
	u32 last_24h;
};

void print_links(const struct link_row *rows, size_t count, bool several_fabrics, bool outages);
/* For `topology --json`: the reachable nodes, and the links between them. */
void print_graph(const struct fabric *f);
/* Why it is broken or slow; or NULL. */
const char *link_note_str(const struct link_row *row);

#endif
