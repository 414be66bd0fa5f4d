// SPDX-License-Identifier: GPL-2.0
#include <infiniband/mad.h>
#include <rdma/ib_user_ioctl_verbs.h>

#include "live/sm.h"
#include "model/place.h"
#include "routing/fdb.h"

static int sm_cmp(const void *a, const void *b)
{
	const struct sm *x = a, *y = b;

	return cmp_u64(y->state == SM_MASTER, x->state == SM_MASTER) ?:
	       cmp_u64(y->priority, x->priority) ?: port_cmp(x->port, y->port);
}

/*
 * Every end port is asked whether an SM runs on it. Starting one changes no link,
 * so the module may not notice until its next refresh, minutes later.
 */
static void find_sms(struct live *live, struct sms *sms)
{
	const struct fabric *f = live->fabric;
	struct smp_read *reads = NULL;
	unsigned int master_lid = 0;
	size_t count = 0;
	u8 *data;

	for_each_fabric_port(p, f)
		if (port_is_end(p))
			*array_push(reads, count) = (struct smp_read){
				p, .attr = IB_ATTR_PORT_INFO, .first = p->num, .count = 1,
			};
	data = xcalloc(count + 1, SMP_DATA_SIZE);
	for (size_t i = 0; i < count; i++)
		reads[i].data = data + i * SMP_DATA_SIZE;
	live_read(live, reads, count, "ports");

	for (struct smp_read *r = reads; count && r < reads + count; r++) {
		const struct port *p = r->port;

		if (p->guid == f->port_guid && p->node->guid == f->node_guid)
			master_lid = r->result ? p->sm_lid :
						 mad_get_field(r->data, 0, IB_PORT_SMLID_F);
		if ((r->result ? p->cap_mask : mad_get_field(r->data, 0, IB_PORT_CAPMASK_F)) &
		    IB_UVERBS_PCF_SM)
			*array_push(sms->sm, sms->count) = (struct sm){ .port = p };
	}
	sms->named = lid_owner(f, master_lid);
	free(data);
	free(reads);
}

struct sms sms_read(struct live *live)
{
	struct smp_read *reads;
	struct sms sms = {};
	u8 *data;

	find_sms(live, &sms);
	reads = xcalloc(sms.count + 1, sizeof(*reads));
	data = xcalloc(sms.count + 1, SMP_DATA_SIZE);
	for (size_t i = 0; i < sms.count; i++)
		reads[i] = (struct smp_read){
			sms.sm[i].port, data + i * SMP_DATA_SIZE, IB_ATTR_SMINFO, .count = 1,
		};
	live_read(live, reads, sms.count, "subnet managers");
	for (size_t i = 0; i < sms.count; i++) {
		unsigned int state = mad_get_field(reads[i].data, 0, IB_SMINFO_STATE_F);

		if (reads[i].result) {
			sms.sm[i].state = reads[i].result == SMP_SILENT ? SM_SILENT : SM_UNKNOWN;
			continue;
		}
		sms.sm[i].state = MIN(state, SM_UNKNOWN);
		sms.sm[i].priority = mad_get_field(reads[i].data, 0, IB_SMINFO_PRIO_F);
		sms.sm[i].activity = mad_get_field(reads[i].data, 0, IB_SMINFO_ACT_F);
	}
	sort(sms.sm, sms.count, sizeof(*sms.sm), sm_cmp);
	free(data);
	free(reads);
	return sms;
}

enum sm_fault sms_judge(const struct sms *sms)
{
	bool named_silent = false, unknown = false;
	size_t masters = 0;

	for (size_t i = 0; i < sms->count; i++) {
		masters += sms->sm[i].state == SM_MASTER;
		named_silent |= sms->sm[i].state == SM_SILENT && sms->sm[i].port == sms->named;
		unknown |= sms->sm[i].state == SM_UNKNOWN;
	}
	if (masters)
		return masters > 1 ? SM_FAULT_SEVERAL_MASTERS : SM_FAULT_NONE;
	if (named_silent)
		return SM_FAULT_MASTER_SILENT;
	return unknown ? SM_FAULT_NONE : SM_FAULT_NO_MASTER;
}

const char *sm_state_name(enum sm_state state)
{
	static const char * const names[] = {
		[SM_INACTIVE] = "inactive",
		[SM_DISCOVERING] = "discovering",
		[SM_STANDBY] = "standby",
		[SM_MASTER] = "master",
		[SM_UNKNOWN] = "unknown",
		[SM_SILENT] = "silent",
	};

	static_assert(ARRAY_SIZE(names) == NUM_SM_STATES, "a name is missing");
	return names[state];
}

const char *sm_fault_name(enum sm_fault fault)
{
	static const char * const names[] = {
		[SM_FAULT_NO_MASTER] = "sm_no_master",
		[SM_FAULT_MASTER_SILENT] = "sm_master_silent",
		[SM_FAULT_SEVERAL_MASTERS] = "sm_several_masters",
	};

	static_assert(ARRAY_SIZE(names) == NUM_SM_FAULTS, "a name is missing");
	return names[fault];
}

const char *sm_fault_str(const struct sms *sms, enum sm_fault fault)
{
	if (fault == SM_FAULT_SEVERAL_MASTERS)
		return "more than one subnet manager is master";
	if (fault == SM_FAULT_MASTER_SILENT)
		return strf("the master subnet manager, on %s, does not answer",
			    end_port_str(sms->named));
	if (sms->named)
		return strf("no subnet manager is master; the last one was on %s",
			    end_port_str(sms->named));
	return "no subnet manager is master";
}
