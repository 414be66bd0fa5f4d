/* SPDX-License-Identifier: GPL-2.0 */
/* What passes between the module and the SA: subscriptions, and Reports of traps. */
#ifndef IBF_SA_H
#define IBF_SA_H

#include <linux/types.h>

#define IBF_TRAP_GID_IN		64
#define IBF_TRAP_GID_OUT	65
#define IBF_TRAP_LINK_STATE	128
#define IBF_TRAP_LOCAL_CHANGE	144

enum ibf_sa_kind {
	IBF_SA_OTHER,
	IBF_SA_ACCEPTED,	/* answers to Set(InformInfo) */
	IBF_SA_BUSY,
	IBF_SA_REFUSED,
	IBF_SA_REPORT,
};

struct ibf_sa_message {
	enum ibf_sa_kind kind;
	u64 tid;
	u64 port_guid;		/* traps 64 and 65 */
	u16 lid;		/* trap 128: the switch */
	u16 renamed_lid;	/* trap 144, if the node has a new description */
	u16 trap;		/* 0 unless a generic Notice was reported */
};

void ibf_sa_inform(void *mad, u64 tid, u16 trap, u32 qpn, bool subscribe);
void ibf_sa_decode(const void *mad, struct ibf_sa_message *msg);
void ibf_sa_report_response(void *mad, const void *report);

#endif
