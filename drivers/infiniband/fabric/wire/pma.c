// SPDX-License-Identifier: GPL-2.0
#include <linux/build_bug.h>
#include <rdma/ib_pma.h>

#include "wire/field.h"
#include "wire/pma.h"

enum {
	CLASS_CAP_MASK		= IBF_FIELD(2, 0, 16),
	CLASS_CAP_MASK2		= IBF_FIELD(4, 0, 27),
	CLASS_REDIRECT_SL	= IBF_FIELD(25, 0, 4),
	CLASS_REDIRECT_LID	= IBF_FIELD(28, 0, 16),
	CLASS_REDIRECT_PKEY	= IBF_FIELD(30, 0, 16),
	CLASS_REDIRECT_QP	= IBF_FIELD(33, 0, 24),
};

/* Capabilities are CapabilityMask, with CapabilityMask2 above it. */
#define CAP(mask)		((u64)be16_to_cpu(mask))
#define CAP2(bit)		BIT_ULL(16 + (bit))
#define CAP_IETF		CAP(IB_PMA_CLASS_CAP_EXT_WIDTH)
#define CAP_EXTENDED		CAP(IB_PMA_CLASS_CAP_EXT_WIDTH_NOIETF)
#define CAP_XMIT_WAIT		CAP(IB_PMA_CLASS_CAP_XMIT_WAIT)
#define CAP_QP1_DROPPED		BIT_ULL(15)
#define CAP_ADDITIONAL		CAP2(1)

#define ROW(name)		IBF_PMA_ROW_##name
#define PMA(_name, _id) \
	.name = _name, .mgmt_class = IB_MGMT_CLASS_PERF_MGMT, .id = _id
#define OF_PORT(name, id)	PMA(name, id), .selects_port = true

const struct ibf_attr ibf_pma_attrs[] = {
	[ROW(CLASS_PORT_INFO)] = { PMA("ClassPortInfo", IB_PMA_CLASS_PORT_INFO) },
	[ROW(COUNTERS_EXT)] = { OF_PORT("PortCountersExtended", IB_PMA_PORT_COUNTERS_EXT),
				.caps = CAP_EXTENDED },
	[ROW(COUNTERS)] = { OF_PORT("PortCounters", IB_PMA_PORT_COUNTERS) },
	[ROW(SPEEDS_COUNTERS)] = { OF_PORT("PortExtendedSpeedsCounters", cpu_to_be16(0x001f)) },
	[ROW(SAMPLES_CONTROL)] = { OF_PORT("PortSamplesControl", IB_PMA_PORT_SAMPLES_CONTROL),
				   .may_clear_port = true },
	[ROW(RCV_DETAILS)] = { OF_PORT("PortRcvErrorDetails", cpu_to_be16(0x0015)) },
	[ROW(DISCARD_DETAILS)] = { OF_PORT("PortXmitDiscardDetails", cpu_to_be16(0x0016)) },
	[ROW(GENERAL_INFO)] = { .name = "GeneralInfo", .mgmt_class = IBF_CLASS_NVIDIA,
				.id = cpu_to_be16(0x0017) },
	{}
};

static_assert(ARRAY_SIZE(ibf_pma_attrs) - 1 <= IBF_MAX_ATTRS);

/* Where a counter is, for an agent that has @caps. */
struct place {
	u8 row;
	u32 field;
	u64 caps;
};

#define WIDE(byte)		 { ROW(COUNTERS_EXT), IBF_FIELD(byte, 0, 64) }
#define ADDITIONAL(byte)	 { ROW(COUNTERS_EXT), IBF_FIELD(byte, 0, 64), CAP_ADDITIONAL }
#define NARROW(byte, bit, width) { ROW(COUNTERS), IBF_FIELD(byte, bit, width) }

#define COUNTER(id, name, caps, ...) \
	[IB_FABRIC_COUNTER_##id] = { name, caps, { __VA_ARGS__ } }

/* A counter comes from the first of its places that the agent has, and from no other. */
static const struct counter {
	const char *name;
	u64 caps;
	struct place places[2];
} counters[] = {
	COUNTER(XMIT_DATA, "port_xmit_data", 0, WIDE(8), NARROW(24, 0, 32)),
	COUNTER(RCV_DATA, "port_rcv_data", 0, WIDE(16), NARROW(28, 0, 32)),
	COUNTER(XMIT_PACKETS, "port_xmit_packets", 0, WIDE(24), NARROW(32, 0, 32)),
	COUNTER(RCV_PACKETS, "port_rcv_packets", 0, WIDE(32), NARROW(36, 0, 32)),
	COUNTER(UNICAST_XMIT_PACKETS, "unicast_xmit_packets", CAP_IETF, WIDE(40)),
	COUNTER(UNICAST_RCV_PACKETS, "unicast_rcv_packets", CAP_IETF, WIDE(48)),
	COUNTER(MULTICAST_XMIT_PACKETS, "multicast_xmit_packets", CAP_IETF, WIDE(56)),
	COUNTER(MULTICAST_RCV_PACKETS, "multicast_rcv_packets", CAP_IETF, WIDE(64)),
	COUNTER(SYMBOL_ERROR, "symbol_error", 0, ADDITIONAL(72), NARROW(4, 0, 16)),
	COUNTER(LINK_ERROR_RECOVERY, "link_error_recovery", 0, ADDITIONAL(80), NARROW(6, 0, 8)),
	COUNTER(LINK_DOWNED, "link_downed", 0, ADDITIONAL(88), NARROW(7, 0, 8)),
	COUNTER(RCV_ERRORS, "port_rcv_errors", 0, ADDITIONAL(96), NARROW(8, 0, 16)),
	COUNTER(RCV_REMOTE_PHYSICAL_ERRORS, "port_rcv_remote_physical_errors", 0,
		ADDITIONAL(104), NARROW(10, 0, 16)),
	COUNTER(RCV_SWITCH_RELAY_ERRORS, "port_rcv_switch_relay_errors", 0,
		ADDITIONAL(112), NARROW(12, 0, 16)),
	COUNTER(XMIT_DISCARDS, "port_xmit_discards", 0, ADDITIONAL(120), NARROW(14, 0, 16)),
	COUNTER(XMIT_CONSTRAINT_ERRORS, "port_xmit_constraint_errors", 0,
		ADDITIONAL(128), NARROW(16, 0, 8)),
	COUNTER(RCV_CONSTRAINT_ERRORS, "port_rcv_constraint_errors", 0,
		ADDITIONAL(136), NARROW(17, 0, 8)),
	COUNTER(LOCAL_LINK_INTEGRITY_ERRORS, "local_link_integrity_errors", 0,
		ADDITIONAL(144), NARROW(19, 0, 4)),
	COUNTER(EXCESSIVE_BUFFER_OVERRUN_ERRORS, "excessive_buffer_overrun_errors", 0,
		ADDITIONAL(152), NARROW(19, 4, 4)),
	COUNTER(VL15_DROPPED, "VL15_dropped", 0, ADDITIONAL(160), NARROW(22, 0, 16)),
	COUNTER(XMIT_WAIT, "port_xmit_wait", CAP_XMIT_WAIT, ADDITIONAL(168), NARROW(40, 0, 32)),
	/* libibmad looks for this one at byte 22, which is VL15Dropped. */
	COUNTER(QP1_DROPPED, "QP1_dropped", CAP_QP1_DROPPED, ADDITIONAL(176), NARROW(20, 0, 16)),
};

static_assert(ARRAY_SIZE(counters) == IBF_COUNTERS);

#define for_each_place(place, id)							\
	for (place = counters[id].places;						\
	     place < counters[id].places + ARRAY_SIZE(counters[id].places) && place->row; place++)

const char *ibf_pma_counter_name(unsigned int id)
{
	return counters[id].name;
}

u64 ibf_pma_caps(const u8 *class_port_info)
{
	u64 caps = ibf_get(class_port_info, CLASS_CAP_MASK) |
		   ibf_get(class_port_info, CLASS_CAP_MASK2) * CAP2(0);

	/* Either bit offers PortCountersExtended. */
	return caps & CAP_IETF ? caps | CAP_EXTENDED : caps;
}

/* Returns the set of rows to read. */
u16 ibf_pma_layout(u64 caps, struct ibf_pma_layout *layout)
{
	const struct place *place;
	unsigned int id;
	u16 rows = 0;

	memset(layout, 0, sizeof(*layout));
	ibf_for_each_counter(id) {
		for_each_place(place, id) {
			u64 needs = counters[id].caps | place->caps |
				    ibf_pma_attrs[place->row].caps;

			if (needs & ~caps)
				continue;
			layout->row[id] = place->row;
			rows |= BIT(place->row);
			break;
		}
	}
	return rows;
}

/* Returns false for an address that cannot be used, as one given by GID alone. */
bool ibf_pma_redirect(const u8 *class_port_info, struct ibf_address *to)
{
	to->sl = ibf_get(class_port_info, CLASS_REDIRECT_SL);
	to->lid = ibf_get(class_port_info, CLASS_REDIRECT_LID);
	to->pkey = ibf_get(class_port_info, CLASS_REDIRECT_PKEY) ?: IB_DEFAULT_PKEY_FULL;
	to->qpn = ibf_get(class_port_info, CLASS_REDIRECT_QP);
	return ibf_lid_is_unicast(to->lid) && to->qpn;
}

/* Stores those counters that @layout takes from @attr. They stick at all ones. */
void ibf_pma_decode(const struct ibf_attr *attr, const u8 *data,
		    const struct ibf_pma_layout *layout, struct ibf_reading *reading)
{
	unsigned int id, row = attr - ibf_pma_attrs;
	const struct place *place;

	ibf_for_each_counter(id) {
		if (layout->row[id] != row)
			continue;
		for_each_place(place, id) {
			if (place->row != row)
				continue;
			reading->value[id] = ibf_get(data, place->field);
			__assign_bit(id, reading->saturated,
				     reading->value[id] == ibf_field_max(place->field));
		}
	}
}
