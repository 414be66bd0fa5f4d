// SPDX-License-Identifier: GPL-2.0
/* Headers, SMP attributes and SA messages, from bytes laid out as on the wire. */
#include <kunit/test.h>

#include "util/compat.h"
#include "wire/mad.h"
#include "wire/pma.h"
#include "wire/sa.h"
#include "wire/smp.h"

#define TID	0x0102030405060708ULL
#define M_KEY	0xa1a2a3a4a5a6a7a8ULL

static const struct ibf_node_info any_node;

static const u8 node_info[64] = {
	1, 1, 2, 36,
	[4] = 0x10, 0x11, 0x12, 0x13, 0x14, 0x15, 0x16, 0x17,
	[12] = 0x20, 0x21, 0x22, 0x23, 0x24, 0x25, 0x26, 0x27,
	[20] = 0x30, 0x31, 0x32, 0x33, 0x34, 0x35, 0x36, 0x37,
	[28] = 0x01, 0x80, 0xcb, 0x20, 0xff, 0xff, 0xff, 0xff, 17, 0x01, 0x02, 0xc9,
};

#define DIRECTED	0x81
#define BY_LID		0x01
#define PMA		0x04

static const struct ibf_attr *find(u8 class, u16 id)
{
	const struct ibf_attr *attr;

	ibf_for_each_attr(attr, class == PMA ? ibf_pma_attrs : ibf_smp_attrs)
		if (attr->mgmt_class == class && be16_to_cpu(attr->id) == id)
			return attr;
	return NULL;
}

static void expect_encoding(struct kunit *test, const struct ibf_query *q, const u8 *expected)
{
	u8 mad[256] __aligned(8);

	memset(mad, 0xee, sizeof(mad));
	ibf_mad_encode(q, TID, M_KEY, mad);
	KUNIT_EXPECT_MEMEQ(test, mad, expected, sizeof(mad));
}

static void encodes_a_directed_get(struct kunit *test)
{
	const struct ibf_query q = {
		.attr = IBF_SMP(PORT_INFO), .modifier = 0x800000fe, .port = 254,
		.route = { 3, { 1, 17, 254, 99 } },
	};
	static const u8 expected[256] = {
		1, 0x81, 1, 1, 0, 0, 0, 3, 1, 2, 3, 4, 5, 6, 7, 8,
		0x00, 0x15, 0, 0, 0x80, 0, 0, 0xfe,
		[24] = 0xa1, 0xa2, 0xa3, 0xa4, 0xa5, 0xa6, 0xa7, 0xa8, 0xff, 0xff, 0xff, 0xff,
		[129] = 1, 17, 254,
	};

	expect_encoding(test, &q, expected);
}

static void encodes_63_hops(struct kunit *test)
{
	struct ibf_query q = { .attr = IBF_SMP(NODE_INFO), .route.hops = 63 };
	u8 mad[256] __aligned(8);

	memset(q.route.path, 9, sizeof(q.route.path));
	ibf_mad_encode(&q, TID, 0, mad);
	KUNIT_EXPECT_EQ(test, mad[7], 63);
	KUNIT_EXPECT_EQ(test, mad[128], 0);
	KUNIT_EXPECT_EQ(test, mad[191], 9);
	KUNIT_EXPECT_EQ(test, mad[192], 0);
}

static void encodes_a_get_by_lid(struct kunit *test)
{
	const struct ibf_query q = { .attr = IBF_SMP(NODE_INFO_BY_LID), .port = 3 };
	static const u8 expected[256] = {
		1, 0x01, 1, 1, [8] = 1, 2, 3, 4, 5, 6, 7, 8, 0x00, 0x11,
		[24] = 0xa1, 0xa2, 0xa3, 0xa4, 0xa5, 0xa6, 0xa7, 0xa8,
	};

	expect_encoding(test, &q, expected);
}

static void a_pma_get_selects_its_port_and_has_no_key(struct kunit *test)
{
	struct ibf_query q = { .port = 200 };
	static const u8 for_counters[256] = {
		1, 0x04, 1, 1, [8] = 1, 2, 3, 4, 5, 6, 7, 8, 0x00, 0x1d, [65] = 200,
	};
	static const u8 for_class[256] = {
		1, 0x04, 1, 1, [8] = 1, 2, 3, 4, 5, 6, 7, 8, 0x00, 0x01,
	};

	q.attr = find(PMA, 0x1d);
	expect_encoding(test, &q, for_counters);
	q.attr = IBF_PMA_CLASS_PORT_INFO;
	expect_encoding(test, &q, for_class);
}

/* SwitchInfo, NodeInfo by LID, or the PortCounters of port 5. */
static void make_reply(struct ibf_query *q, u8 class, u16 status)
{
	u8 id = class == BY_LID ? 0x11 : 0x12;

	memset(q, 0, sizeof(*q));
	q->attr = find(class, id);
	q->port = 5;
	q->reply[0] = 1;
	q->reply[1] = class;
	q->reply[2] = 1;
	q->reply[3] = 0x81;
	put_unaligned_be16(status, q->reply + 4);
	q->reply[17] = id;
	memcpy(q->reply + 64, node_info, sizeof(node_info));
	q->reply[65] = 5;
}

static void status_codes(struct kunit *test)
{
	static const struct {
		u8 class;
		u16 status;
		enum ibf_result result;
	} cases[] = {
		{ DIRECTED, 0x8000, IBF_OK },
		{ DIRECTED, 0x8001, IBF_BUSY },
		{ DIRECTED, 0x8002, IBF_REFUSED },	/* SMPs are never redirected */
		{ DIRECTED, 0x8004, IBF_REFUSED },
		{ DIRECTED, 0x8008, IBF_UNSUPPORTED },
		{ DIRECTED, 0x800c, IBF_UNSUPPORTED },
		{ DIRECTED, 0x8010, IBF_REFUSED },
		{ DIRECTED, 0x8018, IBF_REFUSED },	/* a code, not flags */
		{ DIRECTED, 0x801c, IBF_REFUSED },
		{ DIRECTED, 0x8100, IBF_REFUSED },
		{ BY_LID, 0x0000, IBF_OK },
		{ BY_LID, 0x8000, IBF_REFUSED },	/* no direction bit here */
		{ PMA, 0x0000, IBF_OK },
		{ PMA, 0x0001, IBF_BUSY },
		{ PMA, 0x0002, IBF_REDIRECT },
		{ PMA, 0x000c, IBF_UNSUPPORTED },
		{ PMA, 0x001c, IBF_REFUSED },
		{ PMA, 0x8000, IBF_REFUSED },
	};
	struct ibf_query q;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		make_reply(&q, cases[i].class, cases[i].status);
		KUNIT_EXPECT_EQ_MSG(test, ibf_mad_check(&q), cases[i].result, "row %u", i);
	}
	make_reply(&q, DIRECTED, 0x801c);
	KUNIT_EXPECT_EQ(test, ibf_mad_status(&q), 0x1c);
}

static void a_reply_must_answer_its_query(struct kunit *test)
{
	/* Base version, class, class version, method, attribute, modifier, PortSelect. */
	static const u8 bytes[] = { 0, 1, 2, 3, 16, 17, 20, 23, 65 };
	struct ibf_query q;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(bytes); i++) {
		make_reply(&q, PMA, 0);
		q.reply[bytes[i]] ^= 0x02;
		KUNIT_EXPECT_EQ_MSG(test, ibf_mad_check(&q), IBF_MALFORMED, "byte %u", bytes[i]);
	}

	/* A redirection holds a ClassPortInfo, whatever was asked. */
	make_reply(&q, PMA, 0x0002);
	q.reply[17] = 0x01;
	q.reply[65] = 1;
	KUNIT_EXPECT_EQ(test, ibf_mad_check(&q), IBF_REDIRECT);

	/* Bit 31 of the modifier need not be echoed. */
	make_reply(&q, DIRECTED, 0x8000);
	q.modifier = 0x80000007;
	q.reply[23] = 7;
	KUNIT_EXPECT_EQ(test, ibf_mad_check(&q), IBF_OK);
}

static void no_cable_ends_in_port_0(struct kunit *test)
{
	struct ibf_query q;

	make_reply(&q, DIRECTED, 0x8000);
	q.attr = IBF_SMP(NODE_INFO);
	q.reply[17] = 0x11;
	q.reply[64 + 36] = 0;
	KUNIT_EXPECT_EQ(test, ibf_mad_check(&q), IBF_OK);
	q.route.hops = 1;
	KUNIT_EXPECT_EQ(test, ibf_mad_check(&q), IBF_MALFORMED);
	q.reply[64 + 36] = 36;
	KUNIT_EXPECT_EQ(test, ibf_mad_check(&q), IBF_OK);
	q.reply[64 + 36] = 37;
	KUNIT_EXPECT_EQ(test, ibf_mad_check(&q), IBF_MALFORMED);
}

static void decodes_node_info(struct kunit *test)
{
	struct ibf_node_info info;

	KUNIT_ASSERT_TRUE(test, ibf_smp_node_info(node_info, &info));
	KUNIT_EXPECT_EQ(test, info.type, IB_FABRIC_NODE_SWITCH);
	KUNIT_EXPECT_EQ(test, info.num_ports, 36);
	KUNIT_EXPECT_EQ(test, info.sys_image_guid, 0x1011121314151617);
	KUNIT_EXPECT_EQ(test, info.guid, 0x2021222324252627);
	KUNIT_EXPECT_EQ(test, info.port_guid, 0x3031323334353637);
	KUNIT_EXPECT_EQ(test, info.partition_cap, 0x180);
	KUNIT_EXPECT_EQ(test, info.device_id, 0xcb20);
	KUNIT_EXPECT_EQ(test, info.port, 17);
	KUNIT_EXPECT_EQ(test, info.vendor_id, 0x0102c9);
}

static void rejects_nodes_that_cannot_exist(struct kunit *test)
{
	static const struct {
		u8 type, num_ports, port;
		bool good;
	} cases[] = {
		{ 1, 1, 1, true }, { 2, 254, 254, true }, { 2, 8, 0, true }, { 3, 2, 2, true },
		{ 0, 1, 1 }, { 4, 1, 1 }, { 255, 1, 1 }, { 2, 0, 0 }, { 2, 255, 1 }, { 2, 8, 9 },
		{ 1, 2, 0 }, { 3, 2, 0 },
	};
	struct ibf_node_info info;
	unsigned int i;
	u8 data[64];

	memcpy(data, node_info, sizeof(data));
	memset(data + 12, 0, 8);
	KUNIT_EXPECT_FALSE(test, ibf_smp_node_info(data, &info));

	memcpy(data, node_info, sizeof(data));
	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		data[2] = cases[i].type;
		data[3] = cases[i].num_ports;
		data[36] = cases[i].port;
		KUNIT_EXPECT_EQ_MSG(test, ibf_smp_node_info(data, &info), cases[i].good,
				    "row %u", i);
	}
}

static void a_description_ends_at_its_nul_or_after_64_bytes(struct kunit *test)
{
	static const char padded[65] = "xxx";
	char desc[65];
	u8 data[64];

	memset(data, 'x', sizeof(data));
	memset(desc, 'y', sizeof(desc));
	IBF_SMP(NODE_DESC)->decode(data, desc);
	KUNIT_EXPECT_MEMEQ(test, desc, data, 64);
	KUNIT_EXPECT_EQ(test, desc[64], 0);

	data[3] = 0;
	IBF_SMP(NODE_DESC)->decode(data, desc);
	KUNIT_EXPECT_MEMEQ(test, desc, padded, 65);
}

static void decodes_switch_info(struct kunit *test)
{
	u8 data[64] = {
		0xc0, 0x00, 0x01, 0x02, 0x04, 0x00, 0x12, 0x34, [11] = 19 << 3 | 0x04,
		[14] = 0x00, 0x20, 0x08, [18] = 0xc0, 0x1f,
	};
	struct ibf_switch_info info;

	IBF_SMP(SWITCH_INFO)->decode(data, &info);
	KUNIT_EXPECT_EQ(test, info.linear_cap, 0xc000);
	KUNIT_EXPECT_EQ(test, info.random_cap, 0x0102);
	KUNIT_EXPECT_EQ(test, info.mcast_cap, 0x0400);
	KUNIT_EXPECT_EQ(test, info.linear_top, 0x1234);
	KUNIT_EXPECT_EQ(test, info.lifetime, 19);
	KUNIT_EXPECT_EQ(test, info.partition_enforcement_cap, 32);
	KUNIT_EXPECT_EQ(test, info.mcast_top, 0xc01f);
	KUNIT_EXPECT_TRUE(test, info.enhanced_port0);

	data[16] = 0xf7;
	IBF_SMP(SWITCH_INFO)->decode(data, &info);
	KUNIT_EXPECT_FALSE(test, info.enhanced_port0);
}

static void decodes_port_info(struct kunit *test)
{
	u8 data[64] = {
		[8] = 0xfe, 0x80, 0, 0, 0, 0, 0, 0x2a, 0xbf, 0xff, 0x01, 0x02,
		[20] = 0x26, 0x51, 0xe8, 0x48,
		[32] = 0x74, 0x52, 0xc5, 0x47, 0x4f, 0x3f, [41] = 0xf5, 6 << 5 | 18,
		[60] = 0x0c, 0x32,
	};
	struct ibf_port_info info, keyed;

	ibf_smp_port_info(data, &any_node, 1, &info);
	KUNIT_EXPECT_EQ(test, info.gid_prefix, 0xfe8000000000002a);
	KUNIT_EXPECT_EQ(test, info.lid, 0xbfff);
	KUNIT_EXPECT_EQ(test, info.sm_lid, 0x0102);
	KUNIT_EXPECT_EQ(test, info.cap_mask, 0x2651e848);
	KUNIT_EXPECT_EQ(test, info.cap_mask2, 0x0c32);
	KUNIT_EXPECT_EQ(test, info.state, IB_FABRIC_PORT_ACTIVE);
	KUNIT_EXPECT_EQ(test, info.phys_state, 5);
	KUNIT_EXPECT_EQ(test, info.lmc, 5);
	KUNIT_EXPECT_EQ(test, info.settings.mtu, 4);
	KUNIT_EXPECT_EQ(test, info.settings.vl_cap, 3);
	KUNIT_EXPECT_EQ(test, info.settings.mtu_cap, 5);
	KUNIT_EXPECT_EQ(test, info.settings.vl_stall_count, 6);
	KUNIT_EXPECT_EQ(test, info.settings.hoq_life, 18);

	/* The M_Key leaves no trace. */
	put_unaligned_be64(M_KEY, data);
	ibf_smp_port_info(data, &any_node, 1, &keyed);
	KUNIT_EXPECT_MEMEQ(test, &keyed, &info, sizeof(info));

	/* CapabilityMask2 counts only with bit 15. */
	data[22] &= ~0x80;
	ibf_smp_port_info(data, &any_node, 1, &info);
	KUNIT_EXPECT_EQ(test, info.cap_mask2, 0);
}

static void port_states(struct kunit *test)
{
	static const u8 states[16] = {
		IB_FABRIC_PORT_UNKNOWN, IB_FABRIC_PORT_DOWN, IB_FABRIC_PORT_INIT,
		IB_FABRIC_PORT_ARMED, IB_FABRIC_PORT_ACTIVE, IB_FABRIC_PORT_ACTIVE /* deferred */,
	};
	struct ibf_port_info info;
	u8 code, data[64] = {};

	for (code = 0; code < 16; code++) {
		data[32] = 0xf0 | code;
		ibf_smp_port_info(data, &any_node, 1, &info);
		KUNIT_EXPECT_EQ_MSG(test, info.state, states[code], "code %u", code);
	}
}

static bool is_asked_for_fdr10(const struct ibf_node_info *node)
{
	static const u8 active_qdr[64] = { [32] = 0x04, [35] = 0x40 };
	struct ibf_port_info info;
	struct ibf_gate gate = { node, &info, &info };

	ibf_smp_port_info(active_qdr, node, 1, &info);
	return find(DIRECTED, 0xff90)->gate(&gate);
}

static void only_listed_devices_are_asked_for_fdr10(struct kunit *test)
{
	static const u16 any[] = { 0xc738, 0xc73b, 0xc839, 0xcb20, 0xcf08, 0xcf09, 0xd2f0, 0x1003,
				   0x101b, 0xa2d2 };
	static const u16 bull[] = { 0x1b02, 0x1b33, 0x1b40, 0x1b41, 0x1b50, 0x1b60, 0x1b61, 0x1b73,
				    0x1b83, 0x1b93, 0x1b94, 0x1ba0, 0x1bb4, 0x1bb5, 0x1bc4, 0x1bc6,
				    0x1bd0, 0x1bd5, 0x1bf0 };
	static const u16 never[] = { 0, 0x1002, 0x101c, 0x1021, 0xc737, 0xc73c, 0xd2f2, 0x1bd6 };
	struct ibf_node_info node = {};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(any); i++) {
		node.device_id = any[i];
		KUNIT_EXPECT_TRUE(test, is_asked_for_fdr10(&node));
	}
	for (i = 0; i < ARRAY_SIZE(bull); i++) {
		node.device_id = bull[i];
		node.vendor_id = 0x0002c9;
		KUNIT_EXPECT_FALSE(test, is_asked_for_fdr10(&node));
		node.vendor_id = 0x119f;
		KUNIT_EXPECT_TRUE(test, is_asked_for_fdr10(&node));
	}
	for (i = 0; i < ARRAY_SIZE(never); i++) {
		node.device_id = never[i];
		KUNIT_EXPECT_FALSE(test, is_asked_for_fdr10(&node));
	}
}

static void encodes_a_subscription(struct kunit *test)
{
	u8 expected[256] = {
		1, 0x03, 2, 0x02, [8] = 1, 2, 3, 4, 5, 6, 7, 8, 0x00, 0x03,
		[56 + 16] = 0xff, 0xff, [56 + 22] = 1, 1, 0xff, 0xff, 0x00, 0x80,
		[56 + 28] = 0x12, 0x34, 0x56, 19, [56 + 33] = 0xff, 0xff, 0xff,
	};
	u8 mad[256] __aligned(8);

	ibf_sa_inform(mad, TID, 128, 0x123456, true);
	KUNIT_EXPECT_MEMEQ(test, mad, expected, sizeof(mad));
	ibf_sa_inform(mad, TID, 128, 0x123456, false);
	expected[56 + 23] = 0;
	KUNIT_EXPECT_MEMEQ(test, mad, expected, sizeof(mad));
}

static void decodes_answers_of_the_sa(struct kunit *test)
{
	static const struct {
		u8 byte, value;
		enum ibf_sa_kind kind;
	} cases[] = {
		{ 5, 0, IBF_SA_ACCEPTED }, { 5, 0x01, IBF_SA_BUSY }, { 5, 0x0c, IBF_SA_REFUSED },
		{ 4, 0x02, IBF_SA_REFUSED }, { 0, 2, IBF_SA_OTHER }, { 1, 0x04, IBF_SA_OTHER },
		{ 3, 0x02, IBF_SA_OTHER }, { 3, 0x06, IBF_SA_OTHER }, { 17, 0x02, IBF_SA_OTHER },
	};
	struct ibf_sa_message msg;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		u8 mad[256] __aligned(8) = {
			1, 0x03, 2, 0x81, [8] = 1, 2, 3, 4, 5, 6, 7, 8, 0x00, 0x03,
		};

		mad[cases[i].byte] = cases[i].value;
		ibf_sa_decode(mad, &msg);
		KUNIT_EXPECT_EQ_MSG(test, msg.kind, cases[i].kind, "row %u", i);
		if (msg.kind != IBF_SA_OTHER)
			KUNIT_EXPECT_EQ(test, msg.tid, TID);
	}
}

static void decodes_and_answers_reports(struct kunit *test)
{
	/* The issuer's LID at byte 6 is not the switch's, which begins the details. */
	u8 mad[256] __aligned(8) = {
		1, 0x03, 2, 0x06, [8] = 1, 2, 3, 4, 5, 6, 7, 8, 0x00, 0x02,
		[56] = 0x81, 0, 0, 2, 0x00, 0x80, 0x00, 0x01, 0, 0, 0x12, 0x34,
		[56 + 16] = 0xfe, 0x80, [56 + 24] = 0x31, 0x32, 0x33, 0x34, 0x35, 0x36, 0x37, 0x38,
	};
	u8 trap, response[256] __aligned(8);
	struct ibf_sa_message msg;

	ibf_sa_decode(mad, &msg);
	KUNIT_EXPECT_EQ(test, msg.kind, IBF_SA_REPORT);
	KUNIT_EXPECT_EQ(test, msg.trap, 128);
	KUNIT_EXPECT_EQ(test, msg.lid, 0x1234);
	KUNIT_EXPECT_EQ(test, msg.port_guid, 0);

	for (trap = 64; trap <= 66; trap++) {
		mad[56 + 5] = trap;
		ibf_sa_decode(mad, &msg);
		KUNIT_EXPECT_EQ(test, msg.trap, trap);
		KUNIT_EXPECT_EQ(test, msg.lid, 0);
		KUNIT_EXPECT_EQ(test, msg.port_guid, trap == 66 ? 0 : 0x3132333435363738);
	}

	/* ib_types.h, ntc_144: a pad, the LID, a pad, OtherLocalChanges, a mask, ChangeFlags. */
	mad[56 + 5] = 144;
	mad[56 + 12] = 0x56;
	mad[56 + 13] = 0x78;
	for (trap = 0; trap < 4; trap++) {
		mad[56 + 15] = trap >> 1;
		mad[56 + 21] = 0x3e | (trap & 1);
		ibf_sa_decode(mad, &msg);
		KUNIT_EXPECT_EQ(test, msg.renamed_lid, trap == 3 ? 0x5678 : 0);
		KUNIT_EXPECT_EQ(test, msg.lid, 0);
	}

	/* In a vendor's Notice, those bytes are a device ID. */
	mad[56] = 0x01;
	mad[56 + 5] = 0x80;
	ibf_sa_decode(mad, &msg);
	KUNIT_EXPECT_EQ(test, msg.kind, IBF_SA_REPORT);
	KUNIT_EXPECT_EQ(test, msg.trap | msg.lid, 0);

	ibf_sa_report_response(response, mad);
	mad[3] = 0x86;
	KUNIT_EXPECT_MEMEQ(test, response, mad, sizeof(mad));
}

static struct kunit_case wire_cases[] = {
	KUNIT_CASE(encodes_a_directed_get),
	KUNIT_CASE(encodes_63_hops),
	KUNIT_CASE(encodes_a_get_by_lid),
	KUNIT_CASE(a_pma_get_selects_its_port_and_has_no_key),
	KUNIT_CASE(status_codes),
	KUNIT_CASE(a_reply_must_answer_its_query),
	KUNIT_CASE(no_cable_ends_in_port_0),
	KUNIT_CASE(decodes_node_info),
	KUNIT_CASE(rejects_nodes_that_cannot_exist),
	KUNIT_CASE(a_description_ends_at_its_nul_or_after_64_bytes),
	KUNIT_CASE(decodes_switch_info),
	KUNIT_CASE(decodes_port_info),
	KUNIT_CASE(port_states),
	KUNIT_CASE(only_listed_devices_are_asked_for_fdr10),
	KUNIT_CASE(encodes_a_subscription),
	KUNIT_CASE(decodes_answers_of_the_sa),
	KUNIT_CASE(decodes_and_answers_reports),
	{}
};

static struct kunit_suite wire = { .name = "ib_fabric_wire", .test_cases = wire_cases };
kunit_test_suite(wire);
