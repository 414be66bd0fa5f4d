// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "compat.h"
#include "pma.h"

#define CAP_EXTENDED		BIT(9)
#define CAP_EXTENDED_NO_IETF	BIT(10)
#define CAP_XMIT_WAIT		BIT(12)
#define CAP_QP1_DROPPED		BIT(15)
#define CAP2_ADDITIONAL		BIT(1)

#define ONE(name)		BIT(IB_FABRIC_COUNTER_##name)
#define RANGE(first, last)	GENMASK(IB_FABRIC_COUNTER_##last, IB_FABRIC_COUNTER_##first)
#define TRAFFIC			RANGE(XMIT_DATA, RCV_PACKETS)
#define IETF			RANGE(UNICAST_XMIT_PACKETS, MULTICAST_RCV_PACKETS)
#define ERRORS			RANGE(SYMBOL_ERROR, VL15_DROPPED)

/*
 * In PortCounters a counter is @bits wide and starts at @byte, @shift bits up.
 * In PortCountersExtended all are 64 bits wide, and start at @ext_byte.
 */
static const struct {
	const char *name;
	u8 byte, bits, shift, ext_byte;
} counter_table[IBF_COUNTERS] = {
#define COUNTER(id, ...) \
	[IB_FABRIC_COUNTER_##id] = { __VA_ARGS__ }
	COUNTER(XMIT_DATA, "port_xmit_data", 24, 32, 0, 8),
	COUNTER(RCV_DATA, "port_rcv_data", 28, 32, 0, 16),
	COUNTER(XMIT_PACKETS, "port_xmit_packets", 32, 32, 0, 24),
	COUNTER(RCV_PACKETS, "port_rcv_packets", 36, 32, 0, 32),
	COUNTER(UNICAST_XMIT_PACKETS, "unicast_xmit_packets", 0, 0, 0, 40),
	COUNTER(UNICAST_RCV_PACKETS, "unicast_rcv_packets", 0, 0, 0, 48),
	COUNTER(MULTICAST_XMIT_PACKETS, "multicast_xmit_packets", 0, 0, 0, 56),
	COUNTER(MULTICAST_RCV_PACKETS, "multicast_rcv_packets", 0, 0, 0, 64),
	COUNTER(SYMBOL_ERROR, "symbol_error", 4, 16, 0, 72),
	COUNTER(LINK_ERROR_RECOVERY, "link_error_recovery", 6, 8, 0, 80),
	COUNTER(LINK_DOWNED, "link_downed", 7, 8, 0, 88),
	COUNTER(RCV_ERRORS, "port_rcv_errors", 8, 16, 0, 96),
	COUNTER(RCV_REMOTE_PHYSICAL_ERRORS, "port_rcv_remote_physical_errors", 10, 16, 0, 104),
	COUNTER(RCV_SWITCH_RELAY_ERRORS, "port_rcv_switch_relay_errors", 12, 16, 0, 112),
	COUNTER(XMIT_DISCARDS, "port_xmit_discards", 14, 16, 0, 120),
	COUNTER(XMIT_CONSTRAINT_ERRORS, "port_xmit_constraint_errors", 16, 8, 0, 128),
	COUNTER(RCV_CONSTRAINT_ERRORS, "port_rcv_constraint_errors", 17, 8, 0, 136),
	COUNTER(LOCAL_LINK_INTEGRITY_ERRORS, "local_link_integrity_errors", 19, 4, 4, 144),
	COUNTER(EXCESSIVE_BUFFER_OVERRUN_ERRORS, "excessive_buffer_overrun_errors", 19, 4, 0, 152),
	COUNTER(VL15_DROPPED, "VL15_dropped", 22, 16, 0, 160),
	COUNTER(XMIT_WAIT, "port_xmit_wait", 40, 32, 0, 168),
	/* libibmad looks for this one at byte 22, which is VL15Dropped. */
	COUNTER(QP1_DROPPED, "QP1_dropped", 20, 16, 0, 176),
#undef COUNTER
};

const char *ibf_pma_counter_name(unsigned int id)
{
	return counter_table[id].name;
}

/* Each counter comes from the widest attribute that has it, and from no other. */
struct ibf_pma_layout ibf_pma_layout(u16 cap_mask, u32 cap_mask2)
{
	struct ibf_pma_layout layout = { .basic = TRAFFIC | ERRORS };

	if (cap_mask & CAP_XMIT_WAIT)
		layout.basic |= ONE(XMIT_WAIT);
	if (cap_mask & CAP_QP1_DROPPED)
		layout.basic |= ONE(QP1_DROPPED);

	if (cap_mask & (CAP_EXTENDED | CAP_EXTENDED_NO_IETF))
		layout.extended = cap_mask2 & CAP2_ADDITIONAL ? layout.basic : TRAFFIC;
	if (cap_mask & CAP_EXTENDED)
		layout.extended |= IETF;

	layout.basic &= ~layout.extended;
	return layout;
}

struct ibf_pma_layout ibf_pma_class_port_info(const u8 *data)
{
	/* The low five bits of the second word are a response time. */
	return ibf_pma_layout(get_unaligned_be16(data + 2), get_unaligned_be32(data + 4) >> 5);
}

/* For an agent that advertises PortCountersExtended and then does not know it. */
struct ibf_pma_layout ibf_pma_without_extended(struct ibf_pma_layout layout)
{
	return (struct ibf_pma_layout){ .basic = (layout.basic | layout.extended) & ~IETF };
}

/* Returns false for an address that cannot be used, as one given by GID alone. */
bool ibf_pma_redirect(const u8 *data, struct ibf_address *to)
{
	to->sl = data[25] >> 4;
	to->lid = get_unaligned_be16(data + 28);
	to->pkey = get_unaligned_be16(data + 30) ?: IBF_DEFAULT_PKEY;
	to->qpn = get_unaligned_be24(data + 33);
	return ibf_lid_is_unicast(to->lid) && to->qpn;
}

/* Counters stick at all ones. */
static void store_counter(struct ibf_reading *reading, unsigned int id, u64 value, u64 max)
{
	reading->value[id] = value;
	if (value == max)
		reading->saturated |= BIT(id);
	else
		reading->saturated &= ~BIT(id);
}

void ibf_pma_counters(const u8 *data, u32 mask, struct ibf_reading *reading)
{
	unsigned int id;

	ibf_for_each_counter(id) {
		unsigned int bits = counter_table[id].bits;
		u32 word, max;

		if (!(mask & BIT(id)) || !bits)
			continue;
		max = GENMASK(bits - 1, 0);
		word = get_unaligned_be32(data + counter_table[id].byte);
		word >>= 32 - round_up(bits, BITS_PER_BYTE) + counter_table[id].shift;
		store_counter(reading, id, word & max, max);
	}
}

void ibf_pma_counters_ext(const u8 *data, u32 mask, struct ibf_reading *reading)
{
	unsigned int id;

	ibf_for_each_counter(id)
		if (mask & BIT(id))
			store_counter(reading, id,
				      get_unaligned_be64(data + counter_table[id].ext_byte),
				      U64_MAX);
}
