/* SPDX-License-Identifier: GPL-2.0 */
/* What the lines of a dump say, before it is known to be one whole fabric. */
#ifndef IBFABRIC_SOURCE_DRAFT_H
#define IBFABRIC_SOURCE_DRAFT_H

#include "model/link.h"
#include "util/textfile.h"

#define MAX_FILE_PORTS	1000000
#define MAX_FILE_NAME	255

struct address {
	u64 guid;
	u16 lid;
	u8 lmc;
	bool has_lid;
};

/* One end of a cable, as its own line or its peer's line gives it. */
struct end {
	struct address address;
	u64 node_guid, peer_guid;
	char *label;		/* what the peer's line calls the node, or NULL; in the text */
	unsigned int line;
	struct rate rate;
	u8 num, peer_num;
	bool from_peer, has_rate;
};

struct record {
	struct node node;
	struct address address;	/* of a switch's port 0 */
	unsigned int line;
};

struct draft {
	struct lines lines;
	struct fabric *fabric;
	struct record *records;
	struct end *ends;
	size_t num_records, num_ends;
	unsigned int last_unrated;	/* the last record's last line, if a port with no rate */
	bool generated;		/* by a program, which gives each cable at both ends */
	bool made_up_lids;	/* a LID of 0 may stand for one that was not known */
};

/* These take the present line's number. False at a limit. */
bool draft_add_node(struct draft *d, struct record record, const char *desc);
bool draft_add_cable(struct draft *d, struct end own, struct end far);

void draft_sort(struct draft *d);
/* Fills d->fabric from a sorted draft, or records an error. */
void draft_build(struct draft *d);
void draft_free(struct draft *d);	/* but not its fabric */

#endif
