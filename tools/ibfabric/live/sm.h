/* SPDX-License-Identifier: GPL-2.0 */
/* The subnet managers of a fabric. Their keys are never copied out of the replies. */
#ifndef IBFABRIC_LIVE_SM_H
#define IBFABRIC_LIVE_SM_H

#include "live/live.h"

/* SMInfo's states, then ours. */
enum sm_state {
	SM_INACTIVE,
	SM_DISCOVERING,
	SM_STANDBY,
	SM_MASTER,
	SM_UNKNOWN,		/* another code, or it could not be asked */
	SM_SILENT,
	NUM_SM_STATES
};

struct sm {
	const struct port *port;
	enum sm_state state;
	u32 activity;
	u8 priority;
};

struct sms {
	struct sm *sm;			/* malloc()ed; masters first, then by priority */
	size_t count;
	const struct port *named;	/* the one that the local port calls its master */
};

enum sm_fault {
	SM_FAULT_NONE,
	SM_FAULT_NO_MASTER,
	SM_FAULT_MASTER_SILENT,
	SM_FAULT_SEVERAL_MASTERS,
	NUM_SM_FAULTS
};

struct sms sms_read(struct live *live);
enum sm_fault sms_judge(const struct sms *sms);
const char *sm_state_name(enum sm_state state);
const char *sm_fault_name(enum sm_fault fault);
const char *sm_fault_str(const struct sms *sms, enum sm_fault fault);

#endif
