/* SPDX-License-Identifier: GPL-2.0 */
/* Vendors' rules for where a chip sits in a director, and what its ports are called there. */
#ifndef IBFABRIC_MODEL_BOARD_H
#define IBFABRIC_MODEL_BOARD_H

#include "model/fabric.h"

#define VENDOR_MELLANOX		0x0002c9
#define VENDOR_CISCO		0x0005ad
#define VENDOR_SILVERSTORM	0x00066a
#define VENDOR_VOLTAIRE		0x0008f1
#define VENDOR_XSIGO		0x001397

#define DEVICE_INFINISCALE4	0xbd36
#define MAX_PANEL_PORT		24

/* In the order of listings. */
enum board_kind { BOARD_SPINE, BOARD_LINE, BOARD_ROUTER, BOARD_OTHER, NUM_BOARD_KINDS };

/* What is not known is 0 or empty. Text is clean. */
struct board {
	const struct node *node;
	struct chassis *chassis;
	u64 key;			/* shared by the boards of one chassis */
	enum board_kind kind;
	unsigned int slot, chip;
	bool straight_panel;		/* chip ports 1 to 18 are panel ports 1 to 18 */
	char host[65], model[65];
};

/* Read a Mellanox, QLogic or SilverStorm description. False leaves @b as it was. */
bool board_parse(struct board *b, const char *desc);
/* The number beside the socket of a chip's port; 0 if it has none, or none that we know. */
unsigned int board_panel_port(const struct board *b, unsigned int port);
const char *board_kind_name(enum board_kind kind);
const char *board_slot_str(const struct board *b);	/* L07, S02, 04; NULL if unknown */

/* Voltaire boards do not say where they are: the backplane's wiring does. */
enum board_kind voltaire_kind(const struct node *n);
bool voltaire_backplane(const struct port *p);
/* Place @b from @far, the other end of one of its backplane links. */
bool voltaire_locate(struct board *b, const struct port *far);

/* The kind of device is a byte of an Xsigo GUID. */
enum xsigo_kind { XSIGO_NONE, XSIGO_SWITCH, XSIGO_HCA, XSIGO_TCA };

static inline unsigned int xsigo_kind(u64 guid)
{
	return guid >> 40 == VENDOR_XSIGO ? (guid >> 32) & 0xff : XSIGO_NONE;
}

#endif
