// SPDX-License-Identifier: GPL-2.0
/* Each counter at its place on the wire, and the capabilities that choose among them. */
#include <kunit/test.h>

#include "util/compat.h"
#include "wire/pma.h"

#define ID(name)	IB_FABRIC_COUNTER_##name
#define ALL		GENMASK(ID(QP1_DROPPED), 1)
#define TRAFFIC		(BIT(ID(XMIT_DATA)) | BIT(ID(RCV_DATA)) | BIT(ID(XMIT_PACKETS)) | \
			 BIT(ID(RCV_PACKETS)))
#define IETF		(BIT(ID(UNICAST_XMIT_PACKETS)) | BIT(ID(UNICAST_RCV_PACKETS)) | \
			 BIT(ID(MULTICAST_XMIT_PACKETS)) | BIT(ID(MULTICAST_RCV_PACKETS)))
#define WAIT		BIT(ID(XMIT_WAIT))
#define QP1		BIT(ID(QP1_DROPPED))
#define ERRORS		(ALL & ~(TRAFFIC | IETF | WAIT | QP1))

/* @bit counts from the most significant one of PortCounters, @byte in PortCountersExtended. */
static const struct {
	unsigned int id, bit, bits, byte;
	const char *name;
} places[] = {
	{ ID(SYMBOL_ERROR), 32, 16, 72, "symbol_error" },
	{ ID(LINK_ERROR_RECOVERY), 48, 8, 80, "link_error_recovery" },
	{ ID(LINK_DOWNED), 56, 8, 88, "link_downed" },
	{ ID(RCV_ERRORS), 64, 16, 96, "port_rcv_errors" },
	{ ID(RCV_REMOTE_PHYSICAL_ERRORS), 80, 16, 104, "port_rcv_remote_physical_errors" },
	{ ID(RCV_SWITCH_RELAY_ERRORS), 96, 16, 112, "port_rcv_switch_relay_errors" },
	{ ID(XMIT_DISCARDS), 112, 16, 120, "port_xmit_discards" },
	{ ID(XMIT_CONSTRAINT_ERRORS), 128, 8, 128, "port_xmit_constraint_errors" },
	{ ID(RCV_CONSTRAINT_ERRORS), 136, 8, 136, "port_rcv_constraint_errors" },
	{ ID(LOCAL_LINK_INTEGRITY_ERRORS), 152, 4, 144, "local_link_integrity_errors" },
	{ ID(EXCESSIVE_BUFFER_OVERRUN_ERRORS), 156, 4, 152, "excessive_buffer_overrun_errors" },
	{ ID(QP1_DROPPED), 160, 16, 176, "QP1_dropped" },
	{ ID(VL15_DROPPED), 176, 16, 160, "VL15_dropped" },
	{ ID(XMIT_DATA), 192, 32, 8, "port_xmit_data" },
	{ ID(RCV_DATA), 224, 32, 16, "port_rcv_data" },
	{ ID(XMIT_PACKETS), 256, 32, 24, "port_xmit_packets" },
	{ ID(RCV_PACKETS), 288, 32, 32, "port_rcv_packets" },
	{ ID(XMIT_WAIT), 320, 32, 168, "port_xmit_wait" },
	{ ID(UNICAST_XMIT_PACKETS), 0, 0, 40, "unicast_xmit_packets" },
	{ ID(UNICAST_RCV_PACKETS), 0, 0, 48, "unicast_rcv_packets" },
	{ ID(MULTICAST_XMIT_PACKETS), 0, 0, 56, "multicast_xmit_packets" },
	{ ID(MULTICAST_RCV_PACKETS), 0, 0, 64, "multicast_rcv_packets" },
};

static void put_bits(u8 *data, unsigned int bit, unsigned int bits, u64 value)
{
	for (; bits--; bit++)
		data[bit / 8] |= (value >> bits & 1) << (7 - bit % 8);
}

static const struct ibf_attr *attr_of(bool extended)
{
	const struct ibf_attr *attr;

	ibf_for_each_attr(attr, ibf_pma_attrs)
		if (be16_to_cpu(attr->id) == (extended ? 0x1d : 0x12))
			return attr;
	return NULL;
}

static struct ibf_pma_layout layout_for(u16 mask, u32 word)
{
	struct ibf_pma_layout layout;
	u8 data[192] = { 1, 1 };

	put_unaligned_be16(mask, data + 2);
	put_unaligned_be32(word, data + 4);
	ibf_pma_layout(ibf_pma_caps(data), &layout);
	return layout;
}

static unsigned long taken_from(const struct ibf_pma_layout *layout, bool extended)
{
	unsigned long ids = 0;
	unsigned int id;

	ibf_for_each_counter(id)
		if (&ibf_pma_attrs[layout->row[id]] == attr_of(extended))
			ids |= BIT(id);
	return ids;
}

/* With only one counter set on the wire, only that one may read other than zero. */
static void expect_alone(struct kunit *test, unsigned int row, bool extended, u64 value, bool full)
{
	struct ibf_reading reading = { .saturated = { full ? 0 : BIT(places[row].id) } };
	struct ibf_pma_layout layout = layout_for(extended ? 0x9200 : 0x9000, 0x40);
	u8 data[192] = { 0xff, 0xff, 0xff, 0xff };
	unsigned int id;

	if (extended) {
		put_bits(data, 8 * places[row].byte, 64, value);
	} else {
		data[18] = 0xff;
		put_bits(data, places[row].bit, places[row].bits, value);
	}
	ibf_pma_decode(attr_of(extended), data, &layout, &reading);
	ibf_for_each_counter(id)
		KUNIT_EXPECT_EQ_MSG(test, reading.value[id], id == places[row].id ? value : 0, "%s",
				    places[row].name);
	KUNIT_EXPECT_EQ(test, reading.saturated[0], full ? BIT(places[row].id) : 0);
}

static void every_counter_has_its_name(struct kunit *test)
{
	unsigned int row;

	KUNIT_EXPECT_EQ(test, ARRAY_SIZE(places), IBF_COUNTERS - 1);
	for (row = 0; row < ARRAY_SIZE(places); row++)
		KUNIT_EXPECT_STREQ(test, ibf_pma_counter_name(places[row].id), places[row].name);
}

static void port_counters(struct kunit *test)
{
	unsigned int row;

	for (row = 0; places[row].bits; row++) {
		u64 full = BIT_ULL(places[row].bits) - 1;

		expect_alone(test, row, false, 0x8192a3b5 >> (32 - places[row].bits), false);
		expect_alone(test, row, false, full - 1, false);
		expect_alone(test, row, false, full, true);
	}
}

static void port_counters_extended(struct kunit *test)
{
	unsigned int row;

	for (row = 0; row < ARRAY_SIZE(places); row++) {
		expect_alone(test, row, true, 0x8192a3b4c5d6e7f9, false);
		expect_alone(test, row, true, U32_MAX, false);
		expect_alone(test, row, true, U64_MAX, true);
	}
}

static void counters_outside_the_layout_are_left_alone(struct kunit *test)
{
	struct ibf_pma_layout layout = layout_for(0x0400, 0);
	struct ibf_reading reading = {};
	u8 data[192];

	memset(data, 0xff, sizeof(data));
	ibf_pma_decode(attr_of(true), data, &layout, &reading);
	ibf_pma_decode(attr_of(false), data, &layout, &reading);
	KUNIT_EXPECT_EQ(test, reading.saturated[0], TRAFFIC | ERRORS);
	KUNIT_EXPECT_EQ(test, reading.value[ID(XMIT_DATA)], U64_MAX);
	KUNIT_EXPECT_EQ(test, reading.value[ID(SYMBOL_ERROR)], 0xffff);
	KUNIT_EXPECT_EQ(test, reading.value[ID(XMIT_WAIT)], 0);
}

static void class_port_info_chooses_the_attributes(struct kunit *test)
{
	/* @word holds CapabilityMask2 above five bits of response time. */
	static const struct {
		u16 mask;
		u32 word, basic, extended;
	} cases[] = {
		{ 0x0000, 0x00, TRAFFIC | ERRORS, 0 },
		{ 0x0100, 0x1f, TRAFFIC | ERRORS, 0 },
		{ 0x1000, 0x00, TRAFFIC | ERRORS | WAIT, 0 },
		{ 0x8000, 0x00, TRAFFIC | ERRORS | QP1, 0 },
		{ 0x0200, 0x1f, ERRORS, TRAFFIC | IETF },
		{ 0x0200, 0x20, ERRORS, TRAFFIC | IETF },
		{ 0x0400, 0x00, ERRORS, TRAFFIC },
		{ 0x0600, 0x00, ERRORS, TRAFFIC | IETF },
		{ 0x9200, 0x00, ERRORS | WAIT | QP1, TRAFFIC | IETF },
		{ 0x0200, 0x40, 0, TRAFFIC | IETF | ERRORS },
		{ 0x1400, 0x40, 0, TRAFFIC | ERRORS | WAIT },
		{ 0x9200, 0x52, 0, ALL },
		{ 0x0000, 0x40, TRAFFIC | ERRORS, 0 },
		{ 0x9000, 0x40, TRAFFIC | ERRORS | WAIT | QP1, 0 },
	};
	struct ibf_pma_layout layout;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		layout = layout_for(cases[i].mask, cases[i].word);
		KUNIT_EXPECT_EQ_MSG(test, taken_from(&layout, false), cases[i].basic, "row %u", i);
		KUNIT_EXPECT_EQ_MSG(test, taken_from(&layout, true), cases[i].extended, "row %u",
				    i);
	}
}

static void decodes_a_redirection(struct kunit *test)
{
	u8 data[192] = { [24] = 0xff, 0x5f, [28] = 0x12, 0x34, 0x80, 0x01, 0xff, 0x01, 0x02, 0x03 };
	struct ibf_address to;

	KUNIT_EXPECT_TRUE(test, ibf_pma_redirect(data, &to));
	KUNIT_EXPECT_EQ(test, to.sl, 5);
	KUNIT_EXPECT_EQ(test, to.lid, 0x1234);
	KUNIT_EXPECT_EQ(test, to.pkey, 0x8001);
	KUNIT_EXPECT_EQ(test, to.qpn, 0x010203);

	/* Not by GID alone, not to a multicast group, and not to QP0. */
	put_unaligned_be16(0, data + 28);
	KUNIT_EXPECT_FALSE(test, ibf_pma_redirect(data, &to));
	put_unaligned_be16(0xc000, data + 28);
	KUNIT_EXPECT_FALSE(test, ibf_pma_redirect(data, &to));
	put_unaligned_be16(0xbfff, data + 28);
	KUNIT_EXPECT_TRUE(test, ibf_pma_redirect(data, &to));
	put_unaligned_be24(0, data + 33);
	KUNIT_EXPECT_FALSE(test, ibf_pma_redirect(data, &to));
}

static struct kunit_case pma_cases[] = {
	KUNIT_CASE(every_counter_has_its_name),
	KUNIT_CASE(port_counters),
	KUNIT_CASE(port_counters_extended),
	KUNIT_CASE(counters_outside_the_layout_are_left_alone),
	KUNIT_CASE(class_port_info_chooses_the_attributes),
	KUNIT_CASE(decodes_a_redirection),
	{}
};

static struct kunit_suite pma = { .name = "ib_fabric_pma", .test_cases = pma_cases };
kunit_test_suite(pma);
