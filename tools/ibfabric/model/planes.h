/* SPDX-License-Identifier: GPL-2.0 */
/* XDR: an adapter's cable is several links, its planes, each as a rule to another chip. */
#ifndef IBFABRIC_MODEL_PLANES_H
#define IBFABRIC_MODEL_PLANES_H

#include "model/fabric.h"

struct planes {
	const struct port *first_up;	/* the adapter's end; stands for the cable */
	const struct port *down;	/* the far end of one that went down, or NULL */
	u8 up, total;
	u8 lost;			/* down or never seen; not those to a lost switch */
};

/* Of the planes that an end node's port @p is one of, the first. Any other port is its own. */
const struct port *first_plane(const struct port *p);
/* Of the cable that the link at @p is part of. Any other link to an end node is one plane. */
struct planes link_planes(const struct port *p);

#endif
