// SPDX-License-Identifier: GPL-2.0
/* The fake fabric's SMAs and PMAs. All numbers here are those of the wire format. */
#include "fake.h"

#define BUSY		0x0001
#define REDIRECT	0x0002
#define UNSUPPORTED	0x000c
#define BAD_FIELD	0x001c
#define SILENCE		(-1)

void fake_node_info(const struct fake_port *entry, u8 *data)
{
	const struct fake_node *node = entry->node;

	data[0] = 1;
	data[1] = 1;
	data[2] = node->type;
	data[3] = node->num_ports;
	put_unaligned_be64(node->guid, data + 4);
	put_unaligned_be64(node->guid, data + 12);
	put_unaligned_be64(fake_port_guid(entry), data + 20);
	put_unaligned_be16(node->device_id, data + 30);
	data[36] = entry->num;
	put_unaligned_be24(0x0002c9, data + 37);
}

static void port_info(const struct fake_port *port, const struct fake_port *entry, bool extended,
		      u8 *data)
{
	static const u8 widths[] = {
		[IB_FABRIC_WIDTH_1X] = 0x01, [IB_FABRIC_WIDTH_2X] = 0x10,
		[IB_FABRIC_WIDTH_4X] = 0x02,
	};
	static const struct { u8 basic, ext; } speeds[] = {
		[IB_FABRIC_SPEED_SDR] = { 1, 0 }, [IB_FABRIC_SPEED_DDR] = { 2, 0 },
		[IB_FABRIC_SPEED_QDR] = { 4, 0 }, [IB_FABRIC_SPEED_FDR10] = { 4, 0 },
		[IB_FABRIC_SPEED_FDR] = { 4, 1 }, [IB_FABRIC_SPEED_EDR] = { 4, 2 },
	};

	if (port == fake_end_port(port)) {
		put_unaligned_be64(0xfe80000000000000ULL, data + 8);
		put_unaligned_be16(port->lid, data + 16);
		put_unaligned_be16(port->sm_lid ?: 1, data + 18);
		put_unaligned_be32(BIT(14) | (port->node->phy ? BIT(15) | BIT(20) : 0), data + 20);
		data[61] = port->node->phy ? BIT(1) : 0;
	}
	data[28] = entry->num;
	data[29] = 0x13;
	data[30] = 0x13;
	/* A port that is down goes on reporting a rate. */
	data[31] = widths[port->width];
	data[32] = 0x70 | port->state;
	data[33] = port->state > 1 ? 0x50 : port->training ? 0x40 : 0x20;
	data[35] = speeds[port->speed].basic << 4 | 0x07;
	if (extended) {
		data[62] = speeds[port->speed].ext << 4 | 0x03;
		data[63] = 0x03;
	}
}

static int answer_port(const struct fake_port *entry, u16 attr, u32 modifier, u8 *data)
{
	const struct fake_node *node = entry->node;
	u32 num = node->old_sma ? modifier : modifier & ~BIT(31);
	const struct fake_port *port;

	if (num > node->num_ports)
		return BAD_FIELD;
	port = num || fake_is_switch(node) ? &node->ports[num] : entry;
	if (port->mute)
		return SILENCE;

	if (attr == 0x0015) {
		/* A switch withholds the extended speeds unless it is asked for them. */
		port_info(port, entry, port == fake_end_port(port) || node->old_sma ||
			  (modifier & BIT(31)), data);
		return 0;
	}
	if (node->device_id != FAKE_MELLANOX)
		return UNSUPPORTED;
	data[7] = 1;
	data[11] = 1;
	data[15] = port->speed == IB_FABRIC_SPEED_FDR10;
	return 0;
}

static int answer_smp(const struct fake_port *entry, u16 attr, u32 modifier, u8 *data)
{
	const struct fake_node *node = entry->node;

	if (node->busy)
		return BUSY;
	switch (attr) {
	case 0x0010:
		memcpy(data, node->desc, 64);
		return 0;
	case 0x0011:
		fake_node_info(entry, data);
		return 0;
	case 0x0012:
		put_unaligned_be16(0xc000, data);
		return fake_is_switch(node) ? 0 : UNSUPPORTED;
	case 0x0015:
	case 0xff90:
		return answer_port(entry, attr, modifier, data);
	case 0x0033:
		entry->node->phy_mads++;
		data[3] = 1;
		data[5] = node->ports[min_t(u32, modifier, node->num_ports)].fec_mode;
		return node->phy ? 0 : UNSUPPORTED;
	default:
		return UNSUPPORTED;
	}
}

static int redirect(const struct fake_port *owner, u32 qpn, u8 *data)
{
	put_unaligned_be16(owner->lid, data + 28);
	put_unaligned_be16(0xffff, data + 30);
	put_unaligned_be24(qpn, data + 33);
	return REDIRECT;
}

static int answer_phy(const struct fake_port *port, u16 attr, u8 *data)
{
	port->node->phy_mads++;
	if (attr == 0x0010) {
		data[2] = 7;
		put_unaligned_be64(0xf000, data + 12);
	} else if (attr == 0x0016) {
		put_unaligned_be16(port->discards, data + 10);
	} else {
		put_unaligned_be32(port->corrected, data + 148);
	}
	return port->node->phy ? 0 : UNSUPPORTED;
}

static int answer_vendor(struct fake_node *node, u16 attr, u8 *data)
{
	node->phy_mads++;
	put_unaligned_be32(27, data + 68);
	return node->phy && attr == 0x0017 ? 0 : UNSUPPORTED;
}

static int answer_pma(const struct fake_port *owner, u16 attr, u32 qpn, u8 *data)
{
	const struct fake_node *node = owner->node;
	const struct fake_port *port;

	if (node->pma == FAKE_PMA_SILENT)
		return SILENCE;
	if (node->pma == FAKE_PMA_REFUSES)
		return BAD_FIELD;
	if (node->pma == FAKE_PMA_LOOPS)
		return redirect(owner, qpn + 1, data);
	if (node->pma == FAKE_PMA_REDIRECTS && qpn != 7)
		return redirect(owner, 7, data);

	if (attr == 0x0001) {
		put_unaligned_be16(node->pma_caps, data + 2);
		put_unaligned_be32(node->pma_caps2 << 5 | 18, data + 4);
		return 0;
	}
	if (fake_is_switch(node) || node->planes ? data[1] > node->num_ports :
	    data[1] != owner->num)
		return BAD_FIELD;
	port = &node->ports[data[1]];
	if (node->pma == FAKE_PMA_CABLED_ONLY && !port->peer)
		return SILENCE;

	if (attr == 0x0010 || attr == 0x0016 || attr == 0x001f)
		return answer_phy(port, attr, data);
	if (attr == 0x0012) {
		put_unaligned_be16(port->discards, data + 14);
		data[6] = min_t(u64, port->recoveries, U8_MAX);
		data[7] = min_t(u64, port->link_downed, U8_MAX);
		put_unaligned_be32(min_t(u64, port->xmit_data, U32_MAX), data + 24);
		return 0;
	}
	if (attr != 0x001d || node->pma == FAKE_PMA_LACKS_EXTENDED ||
	    !(node->pma_caps & (BIT(9) | BIT(10))))
		return UNSUPPORTED;
	put_unaligned_be64(port->xmit_data, data + 8);
	put_unaligned_be64(port->rcv_packets, data + 32);
	if (node->pma_caps2 & BIT(1)) {
		put_unaligned_be64(port->recoveries, data + 80);
		put_unaligned_be64(port->link_downed, data + 88);
	}
	return 0;
}

/* Of two ports with one LID, the first gets the packets. */
static const struct fake_port *lid_owner(const struct fake *fake, u16 lid)
{
	struct fake_node *node;
	unsigned int i, num;

	fake_for_each_node(node, fake, i)
		for (num = 0; num <= (fake_is_switch(node) ? 0 : node->num_ports); num++)
			if (node->ports[num].lid == lid && fake_is_reached(fake, &node->ports[num]))
				return &node->ports[num];
	return NULL;
}

/* Turns a Get into its reply, in place. Returns who answered, or NULL. LIDs need a survey. */
struct fake_node *fake_answer(struct fake *fake, u8 *mad, u16 dlid, u32 qpn)
{
	u16 attr = get_unaligned_be16(mad + 16);
	bool directed = mad[1] == 0x81;
	const struct fake_port *at;
	int status;

	at = directed ? fake_follow(fake, mad + 129, mad[7]) : lid_owner(fake, dlid);
	if (!at)
		return NULL;
	at->node->mads++;
	if (mad[1] == 0x04)
		status = answer_pma(at, attr, qpn, mad + 64);
	else if (mad[1] == 0x0a)
		status = answer_vendor(at->node, attr, mad + 32);
	else
		status = answer_smp(at, attr, get_unaligned_be32(mad + 20), mad + 64);
	if (status == SILENCE)
		return NULL;

	mad[3] = 0x81;
	put_unaligned_be16(status | (directed ? 0x8000 : 0), mad + 4);
	return at->node;
}
