/* SPDX-License-Identifier: GPL-2.0 */
/* Following events. They come by multicast; the ring is read only for what that missed. */
#ifndef IBFABRIC_SOURCE_FOLLOW_H
#define IBFABRIC_SOURCE_FOLLOW_H

#include "model/fabric.h"

/* The first batch: the fabrics, with all that their rings hold. */
struct fabric *follow_begin(void);
/* Free @batch and get the next: the fabrics of now, with the events since. May have none. */
struct fabric *follow_next(struct fabric *batch);

#endif
