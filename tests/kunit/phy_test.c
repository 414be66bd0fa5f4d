// SPDX-License-Identifier: GPL-2.0
/* Firmware, FEC, the tick and the details of errors, each at its place on the wire. */
#include <kunit/test.h>

#include "util/compat.h"
#include "wire/mad.h"
#include "wire/phy.h"

#define ID(name)	IB_FABRIC_COUNTER_##name
#define SET(name)	BIT(ID(name) - IBF_COUNTERS)
#define VALUE(phy, name)	((phy).value[ID(name) - IBF_COUNTERS])
#define FRAMING		(SET(SYNC_HEADER_ERRORS) | SET(UNKNOWN_BLOCKS))
#define BLOCKS		(SET(FEC_CORRECTED_BLOCKS) | SET(FEC_UNCORRECTABLE_BLOCKS))

/* @info is GeneralInfo, which begins at byte 32 of its MAD. */
static void expect_firmware(struct kunit *test, const u8 *info, u16 device_id, const char *version,
			    const char *psid)
{
	struct ibf_firmware firmware;
	char text[IBF_FW_TEXT_SIZE];

	ibf_phy_firmware(info - 32 + IBF_DATA_OFFSET, device_id, &firmware);
	KUNIT_EXPECT_STREQ(test, ibf_firmware_text(&firmware, text), version);
	KUNIT_EXPECT_STREQ(test, (const char *)firmware.psid, psid);
}

static void general_info(struct kunit *test)
{
	u8 mad[256] = {}, *info = mad + 32;

	expect_firmware(test, info, 0xd2f0, "", "");
	memcpy(info + 33, "\x09\x01\x3a", 3);
	memcpy(info + 48, "030_2617_00X_SX1ini!", 20);
	expect_firmware(test, info, 0xc738, "9.1.0058", "030_2617_00X_SX1");

	memcpy(info + 48, "MT_0000000063\0xx", 16);
	put_unaligned_be32(27, info + 68);
	put_unaligned_be32(2010, info + 72);
	put_unaligned_be32(4102, info + 76);
	expect_firmware(test, info, 0xd2f0, "27.2010.4102", "MT_0000000063");
	expect_firmware(test, info, 0xb924, "9.1.0058", "MT_0000000063");

	memset(info + 68, 0xff, 12);
	expect_firmware(test, info, 0xd2f0, "4294967295.4294967295.4294967295", "MT_0000000063");
}

static void a_vendor_get_carries_no_key(struct kunit *test)
{
	static const u8 expected[256] = { 1, 0x0a, 1, 1, [15] = 9, 0x00, 0x17 };
	struct ibf_query q = { .attr = IBF_PMA(GENERAL_INFO), .port = 3 };

	ibf_mad_encode(&q, 9, U64_MAX, q.reply);
	KUNIT_EXPECT_MEMEQ(test, q.reply, expected, sizeof(expected));
}

static void the_mode_chooses_the_layout(struct kunit *test)
{
	static const struct {
		u8 valid;
		u16 mode, pma_caps;
		enum ibf_fec_layout layout;
		const char *text;
	} cases[] = {
		{ 0xfe, 2, 0x5300, IBF_FEC_UNKNOWN, "unknown" },
		{ 1, 0, 0x5300, IBF_FEC_OFF, "none" },
		{ 1, 1, 0x5300, IBF_FEC_FIRE_CODE, "firecode" },
		{ 1, 2, 0x5300, IBF_FEC_RS, "rs" },
		{ 1, 2, 0xbfff, IBF_FEC_OFF, "rs" },
		{ 1, 3, 0x5a00, IBF_FEC_RS, "ll-rs" },
		{ 1, 4, 0x5a00, IBF_FEC_RS, "rs-544" },
		{ 1, 12, 0x5a00, IBF_FEC_UNKNOWN, "12" },
		{ 1, 13, 0x5a00, IBF_FEC_RS, "13" },
		{ 1, 0xffff, 0x5a00, IBF_FEC_UNKNOWN, "65535" },
	};
	char text[IBF_FEC_TEXT_SIZE];
	struct ibf_phy phy = {};
	unsigned int i;
	u8 data[64];

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		memset(data, 0xff, sizeof(data));
		data[3] = cases[i].valid;
		put_unaligned_be16(cases[i].mode, data + 4);
		ibf_phy_fec_mode(data, &phy);
		KUNIT_EXPECT_STREQ(test, ibf_fec_text(&phy, text), cases[i].text);
		KUNIT_EXPECT_EQ_MSG(test, ibf_phy_fec_layout(&phy, cases[i].pma_caps),
				    cases[i].layout, "row %u", i);
	}
}

static void fill_speeds_counters(u8 *data)
{
	unsigned int lane;

	memset(data, 0xff, 192);
	put_unaligned_be16(1, data + 16);
	put_unaligned_be16(2, data + 18);
	for (lane = 0; lane < 12; lane++) {
		put_unaligned_be16(0x100 + lane, data + 20 + 2 * lane);
		put_unaligned_be32(0x20000 + lane, data + 44 + 4 * lane);
		put_unaligned_be32(0x30000 + lane, data + 92 + 4 * lane);
	}
	put_unaligned_be32(0x4000001, data + 140);
	put_unaligned_be32(0x5000001, data + 144);
	put_unaligned_be32(0x6000001, data + 148);
}

static void speeds_counters_in_each_layout(struct kunit *test)
{
	struct ibf_phy phy = {};
	u8 data[192];

	fill_speeds_counters(data);
	ibf_phy_fec_counters(data, IBF_FEC_RS, 4, &phy);
	KUNIT_EXPECT_EQ(test, phy.present, FRAMING | BLOCKS | SET(FEC_CORRECTED_SYMBOLS));
	KUNIT_EXPECT_EQ(test, VALUE(phy, SYNC_HEADER_ERRORS), 1);
	KUNIT_EXPECT_EQ(test, VALUE(phy, UNKNOWN_BLOCKS), 2);
	KUNIT_EXPECT_EQ(test, VALUE(phy, FEC_CORRECTED_BLOCKS), 0x4000001);
	KUNIT_EXPECT_EQ(test, VALUE(phy, FEC_UNCORRECTABLE_BLOCKS), 0x5000001);
	KUNIT_EXPECT_EQ(test, VALUE(phy, FEC_CORRECTED_SYMBOLS), 0x6000001);
	KUNIT_EXPECT_EQ(test, phy.lanes[11], 0x2000b);

	ibf_phy_fec_counters(data, IBF_FEC_FIRE_CODE, 4, &phy);
	KUNIT_EXPECT_EQ(test, phy.present, FRAMING | BLOCKS | SET(DETECTED_ERRORS));
	KUNIT_EXPECT_EQ(test, VALUE(phy, DETECTED_ERRORS), 12 * 0x100 + 66);
	KUNIT_EXPECT_EQ(test, VALUE(phy, FEC_CORRECTED_BLOCKS), 12 * 0x20000 + 66);
	KUNIT_EXPECT_EQ(test, VALUE(phy, FEC_UNCORRECTABLE_BLOCKS), 12 * 0x30000 + 66);
	KUNIT_EXPECT_EQ(test, phy.lanes[1], 0x20001);

	memset(data + 26, 0, 18);
	ibf_phy_fec_counters(data, IBF_FEC_OFF, 4, &phy);
	KUNIT_EXPECT_EQ(test, phy.present, FRAMING | SET(DETECTED_ERRORS));
	KUNIT_EXPECT_EQ(test, phy.lanes[2], 0x102);
	KUNIT_EXPECT_EQ(test, phy.nr_lanes, 4);
	ibf_phy_fec_counters(data, IBF_FEC_OFF, 1, &phy);
	KUNIT_EXPECT_EQ(test, phy.nr_lanes, 3);
	KUNIT_EXPECT_EQ(test, phy.saturated, 0);
}

static void a_sum_is_stuck_if_a_lane_is_or_it_overflows(struct kunit *test)
{
	struct ibf_phy phy = {};
	u8 data[192] = {};

	put_unaligned_be16(0xffff, data + 22);
	put_unaligned_be32(0x80000000, data + 44);
	put_unaligned_be32(0x80000005, data + 48);
	put_unaligned_be32(0xfffffffe, data + 92);
	ibf_phy_fec_counters(data, IBF_FEC_FIRE_CODE, 4, &phy);
	KUNIT_EXPECT_EQ(test, phy.present, BLOCKS | SET(DETECTED_ERRORS));
	KUNIT_EXPECT_EQ(test, phy.saturated, SET(DETECTED_ERRORS) | SET(FEC_CORRECTED_BLOCKS));
	KUNIT_EXPECT_EQ(test, VALUE(phy, FEC_CORRECTED_BLOCKS), U32_MAX);
}

static void samples_control(struct kunit *test)
{
	struct ibf_query q = { .attr = IBF_PMA(SAMPLES_CONTROL), .port = 5 };
	u8 *data = q.reply + 64;
	struct ibf_phy phy = {};

	ibf_mad_encode(&q, 1, 0, q.reply);
	q.reply[3] = 0x81;
	KUNIT_EXPECT_EQ(test, q.reply[17], 0x10);
	KUNIT_EXPECT_EQ(test, ibf_mad_check(&q), IBF_OK);
	data[1] = 0;
	KUNIT_EXPECT_EQ(test, ibf_mad_check(&q), IBF_OK);
	data[1] = 6;
	KUNIT_EXPECT_EQ(test, ibf_mad_check(&q), IBF_MALFORMED);

	data[2] = 255;
	put_unaligned_be64(~0x0fc0ULL, data + 12);
	ibf_phy_samples_control(data, &phy);
	KUNIT_EXPECT_EQ(test, phy.tick, 256);
	KUNIT_EXPECT_FALSE(test, ibf_phy_offers_details(&phy, IBF_PMA(RCV_DETAILS)));
	KUNIT_EXPECT_TRUE(test, ibf_phy_offers_details(&phy, IBF_PMA(DISCARD_DETAILS)));
}

static void each_detail_needs_its_option_and_a_count(struct kunit *test)
{
	/* In the order of their options, from bit 6. */
	static const struct {
		u16 attr, byte;
		const char *name;
	} details[] = {
		{ 0x15, 4, "port_local_physical_errors" },
		{ 0x15, 6, "port_malformed_packet_errors" },
		{ 0x15, 8, "port_buffer_overrun_errors" },
		{ 0x15, 10, "port_dlid_mapping_errors" },
		{ 0x15, 12, "port_vl_mapping_errors" },
		{ 0x15, 14, "port_looping_errors" },
		{ 0x16, 4, "port_inactive_discards" },
		{ 0x16, 6, "port_neighbor_mtu_discards" },
		{ 0x16, 8, "port_sw_lifetime_discards" },
		{ 0x16, 10, "port_hoq_lifetime_discards" },
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(details); i++) {
		const struct ibf_attr *attr = i < 6 ? IBF_PMA(RCV_DETAILS) :
						      IBF_PMA(DISCARD_DETAILS);
		unsigned int id = ID(LOCAL_PHYSICAL_ERRORS) + i, index = id - IBF_COUNTERS;
		struct ibf_phy phy = { .options = 0xffff };
		u8 data[192] = { 0xff, 0xff, 0xff, 0xff };

		KUNIT_EXPECT_EQ(test, be16_to_cpu(attr->id), details[i].attr);
		KUNIT_EXPECT_STREQ(test, ibf_counter_name(id), details[i].name);
		put_unaligned_be16(0x8102, data + details[i].byte);
		ibf_phy_details(data, attr, &phy);
		KUNIT_EXPECT_EQ(test, phy.present, BIT(index));
		KUNIT_EXPECT_EQ(test, phy.value[index], 0x8102);
		KUNIT_EXPECT_EQ(test, phy.saturated, 0);

		memset(data, 0xff, sizeof(data));
		phy.options = BIT(6 + i);
		ibf_phy_details(data, attr, &phy);
		KUNIT_EXPECT_EQ(test, phy.present, BIT(index));
		KUNIT_EXPECT_EQ(test, phy.saturated, BIT(index));
	}
}

static struct kunit_case phy_cases[] = {
	KUNIT_CASE(general_info),
	KUNIT_CASE(a_vendor_get_carries_no_key),
	KUNIT_CASE(the_mode_chooses_the_layout),
	KUNIT_CASE(speeds_counters_in_each_layout),
	KUNIT_CASE(a_sum_is_stuck_if_a_lane_is_or_it_overflows),
	KUNIT_CASE(samples_control),
	KUNIT_CASE(each_detail_needs_its_option_and_a_count),
	{}
};

static struct kunit_suite phy_suite = { .name = "ib_fabric_phy", .test_cases = phy_cases };
kunit_test_suite(phy_suite);
