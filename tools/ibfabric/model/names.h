/* SPDX-License-Identifier: GPL-2.0 */
/* Names and rates of the values in rdma/ib_fabric.h. Undefined ones are "unknown". */
#ifndef IBFABRIC_MODEL_NAMES_H
#define IBFABRIC_MODEL_NAMES_H

#include <rdma/ib_fabric.h>

const char *node_type_name(unsigned int type);		/* switch, ca, router */
const char *node_type_abbrev(unsigned int type);	/* SW, CA, RT */
const char *state_name(unsigned int state);		/* ACTIVE; UNKNOWN */
const char *phys_state_name(unsigned int state);	/* LinkUp */
const char *width_name(unsigned int width);		/* 4X; none */
const char *speed_name(unsigned int speed);		/* EDR; none */
const char *degraded_name(unsigned int degraded);	/* none, width, speed, width speed */
const char *status_name(unsigned int status);		/* ok */
const char *traps_name(unsigned int traps);		/* active, no_sm */
const char *pma_status_name(unsigned int status);	/* ok, timeout, wrong_lid */

/* For people: why traps do not work, and why counters were not read. NULL if all is well. */
const char *traps_failure_text(unsigned int traps);
const char *pma_failure_text(unsigned int status);

extern const unsigned int num_statuses;

unsigned int width_lanes(unsigned int width);		/* 0 if none or unknown */
/* Bits a second, one way; 0 if either is none or unknown. */
double data_rate(unsigned int width, unsigned int speed);	/* 4X EDR: 100e9 */
double signal_rate(unsigned int width, unsigned int speed);	/* 4X EDR: 103.125e9 */

const char *rate_str(unsigned int width, unsigned int speed);	/* 4X EDR; "-" with no link */
#endif
