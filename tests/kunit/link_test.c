// SPDX-License-Identifier: GPL-2.0
/* Widths, speeds and rates, from the bytes of PortInfo; and the escaping of text. */
#include <kunit/test.h>

#include "util/compat.h"
#include "wire/link.h"
#include "wire/text.h"

#define W(name)	BIT(IB_FABRIC_WIDTH_##name)
#define S(name)	BIT(IB_FABRIC_SPEED_##name)

#define CAP_EXT		0x4000
#define CAP_BOTH	0xc000	/* and CapabilityMask2 */
#define CAP2_EXT2	0x0800

/* The bytes that decide a speed. */
struct speed_bytes {
	u16 cap, cap2;
	u8 b35, b62, b56;
	bool fdr10;
};

/* One that has the FDR10 attribute. */
static const struct ibf_node_info node = { .device_id = 0xcb20 };

static struct ibf_link decode(const u8 *data, bool fdr10)
{
	static const u8 vendor[64] = { [7] = 1, [11] = 1, [15] = 1 }, none[64];
	struct ibf_port_info info;
	struct ibf_link link;

	ibf_smp_port_info(data, &node, 1, &info);
	IBF_SMP(MLNX_PORT_INFO)->decode(fdr10 ? vendor : none, &info.extra.fdr10);
	ibf_link_decode(&info, &info, &link);
	return link;
}

static struct ibf_link decode_active(u8 width, const struct speed_bytes *speed)
{
	u8 data[64] = {
		[31] = width, [32] = 4, [35] = speed->b35, [56] = speed->b56, [62] = speed->b62,
	};

	put_unaligned_be32(speed->cap, data + 20);
	put_unaligned_be16(speed->cap2, data + 60);
	return decode(data, speed->fdr10);
}

static void every_width_at_every_speed(struct kunit *test)
{
	static const struct {
		u8 code, lanes;
		const char *name;
	} widths[] = {
		{ 0x01, 1, "1X" }, { 0x10, 2, "2X" }, { 0x02, 4, "4X" }, { 0x04, 8, "8X" },
		{ 0x08, 12, "12X" },
	};
	static const struct {
		struct speed_bytes bytes;
		unsigned int rate;
		const char *name;
	} speeds[] = {
		{ { .b35 = 0x10 }, 25, "SDR" },
		{ { .b35 = 0x20 }, 50, "DDR" },
		{ { .b35 = 0x40 }, 100, "QDR" },
		{ { .b35 = 0x40, .fdr10 = true }, 100, "FDR10" },
		{ { CAP_EXT, 0, 0x40, 0x10 }, 140, "FDR" },
		{ { CAP_EXT, 0, 0x40, 0x20, 0, true }, 250, "EDR" },
		{ { CAP_EXT, 0, 0x00, 0x40 }, 500, "HDR" },
		{ { CAP_EXT, 0, 0x00, 0x80 }, 1000, "NDR" },
		{ { CAP_BOTH, CAP2_EXT2, 0x40, 0x80, 0x20 }, 2000, "XDR" },
		{ { CAP_BOTH, CAP2_EXT2, 0x00, 0x00, 0x20 }, 2000, "XDR" },
	};
	unsigned int w, s;

	for (w = 0; w < ARRAY_SIZE(widths); w++) {
		for (s = 0; s < ARRAY_SIZE(speeds); s++) {
			struct ibf_link link = decode_active(widths[w].code, &speeds[s].bytes);

			KUNIT_EXPECT_STREQ(test, ibf_width_name(link.width.active), widths[w].name);
			KUNIT_EXPECT_STREQ(test, ibf_speed_name(link.speed.active), speeds[s].name);
			KUNIT_EXPECT_EQ(test, ibf_link_rate(&link),
					widths[w].lanes * speeds[s].rate);
		}
	}
}

static void capabilities_gate_the_speed_fields(struct kunit *test)
{
	static const struct {
		struct speed_bytes bytes;
		const char *name;
	} cases[] = {
		{ { 0, 0, 0x40, 0x20, 0x20 }, "QDR" },
		{ { 0x8000, CAP2_EXT2, 0x40, 0x20, 0x20 }, "QDR" },
		{ { CAP_EXT, CAP2_EXT2, 0x40, 0x20, 0x20 }, "EDR" },
		{ { CAP_BOTH, 0x1400, 0x40, 0x80, 0x20 }, "NDR" },
		{ { CAP_BOTH, CAP2_EXT2, 0x40, 0x80, 0x9f }, "NDR" },
		{ { CAP_BOTH, CAP2_EXT2, 0x20, 0x0f, 0x00 }, "DDR" },
		{ { 0, 0, 0x00, 0x20 }, "unknown" },
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		struct ibf_link link = decode_active(2, &cases[i].bytes);

		KUNIT_EXPECT_STREQ(test, ibf_speed_name(link.speed.active), cases[i].name);
	}
}

static void port_0_governs_a_switch_port(struct kunit *test)
{
	static const u8 external[64] = { [31] = 0x02, [32] = 4, [35] = 0x40, [62] = 0x40 };
	static const u8 port0[64] = { [22] = 0x40, [32] = 4 };
	struct ibf_port_info info, caps;
	struct ibf_gate gate = { &node, &info, &caps };
	struct ibf_link link;

	ibf_smp_port_info(external, &node, 1, &info);
	ibf_smp_port_info(port0, &node, 0, &caps);
	ibf_link_decode(&info, &caps, &link);
	KUNIT_EXPECT_EQ(test, link.speed.active, IB_FABRIC_SPEED_HDR);
	KUNIT_EXPECT_FALSE(test, IBF_SMP(MLNX_PORT_INFO)->gate(&gate));
	gate.caps = &info;
	KUNIT_EXPECT_TRUE(test, IBF_SMP(MLNX_PORT_INFO)->gate(&gate));

	ibf_link_decode(&info, NULL, &link);
	KUNIT_EXPECT_EQ(test, link.width.active, IB_FABRIC_WIDTH_4X);
	KUNIT_EXPECT_EQ(test, link.speed.active, IB_FABRIC_SPEED_UNKNOWN);
}

static void reserved_codes_are_unknown(struct kunit *test)
{
	static const struct speed_bytes sdr = { .b35 = 0x10 };
	static const struct speed_bytes reserved[] = {
		{ .b35 = 0x00 }, { .b35 = 0x30 }, { .b35 = 0x80 }, { CAP_EXT, 0, 0x40, 0x30 },
		{ CAP_BOTH, CAP2_EXT2, 0x40, 0x80, 0x40 },
		{ CAP_BOTH, CAP2_EXT2, 0x40, 0x80, 0x60 },
	};
	struct ibf_link link;
	unsigned int i;

	for (i = 0; i < 256; i++) {
		bool defined = i == 1 || i == 2 || i == 4 || i == 8 || i == 16;

		link = decode_active(i, &sdr);
		KUNIT_EXPECT_EQ_MSG(test, link.width.active == IB_FABRIC_WIDTH_UNKNOWN, !defined,
				    "width %#x", i);
		KUNIT_EXPECT_EQ(test, ibf_link_rate(&link) > 0, defined);
	}
	for (i = 0; i < ARRAY_SIZE(reserved); i++) {
		link = decode_active(2, &reserved[i]);
		KUNIT_EXPECT_STREQ(test, ibf_speed_name(link.speed.active), "unknown");
		KUNIT_EXPECT_EQ(test, ibf_link_rate(&link), 0);
	}
}

static void a_down_port_has_no_rate(struct kunit *test)
{
	static const u8 data[64] = { [22] = 0x40, [31] = 0x02, 0x71, [35] = 0x17, [62] = 0x23 };
	struct ibf_link link = decode(data, false);

	KUNIT_EXPECT_STREQ(test, ibf_width_name(link.width.active), "none");
	KUNIT_EXPECT_STREQ(test, ibf_speed_name(link.speed.active), "none");
	KUNIT_EXPECT_EQ(test, ibf_link_rate(&link), 0);
}

static void enabled_and_supported_masks(struct kunit *test)
{
	u8 data[64] = {
		[22] = 0xc0, [29] = 0x12, 0xff, 0x02, 0x74, [35] = 0x45, [56] = 0x08,
		[60] = 0x08, 0x00, 0x0f, 0xe6,
	};
	struct ibf_link link = decode(data, true);

	KUNIT_EXPECT_EQ(test, link.width.enabled, W(2X) | W(4X));
	KUNIT_EXPECT_EQ(test, link.width.supported, W(1X) | W(2X) | W(4X) | W(8X) | W(12X));
	KUNIT_EXPECT_EQ(test, link.speed.enabled, S(SDR) | S(QDR) | S(FDR10) | S(EDR) | S(HDR));
	KUNIT_EXPECT_EQ(test, link.speed.supported, S(SDR) | S(DDR) | S(QDR) | S(FDR10) | S(FDR) |
			S(EDR) | S(HDR) | S(NDR) | S(XDR));

	/* 30 is no mask: it turns all the extended speeds off. */
	data[63] = 30;
	KUNIT_EXPECT_EQ(test, decode(data, false).speed.enabled, S(SDR) | S(QDR));
	data[56] = 0x09;
	KUNIT_EXPECT_EQ(test, decode(data, false).speed.enabled, S(SDR) | S(QDR) | S(XDR));
	data[22] = 0;
	KUNIT_EXPECT_EQ(test, decode(data, false).speed.supported, S(SDR) | S(DDR) | S(QDR));
}

static void degraded_is_below_what_both_ends_enable(struct kunit *test)
{
	/* The near end supports and enables 1X, 2X, 4X and SDR to HDR. */
	static const struct {
		u8 width, ext, far_enabled, far_supported, far_ext_enabled, far_ext_supported;
		const char *name;
	} cases[] = {
		{ 0x02, 4, 0x13, 0x13, 7, 7, "none" },
		{ 0x10, 4, 0x13, 0x13, 7, 7, "width" },		/* 2X has the highest code */
		{ 0x10, 4, 0x11, 0x13, 7, 7, "none" },
		{ 0x10, 4, 0x13, 0x11, 7, 7, "none" },
		{ 0x02, 4, 0x1f, 0x1f, 15, 15, "none" },
		{ 0x02, 2, 0x13, 0x13, 7, 7, "speed" },
		{ 0x02, 2, 0x13, 0x13, 3, 7, "none" },
		{ 0x02, 2, 0x13, 0x13, 7, 3, "none" },
		{ 0x02, 0, 0x13, 0x13, 30, 7, "none" },
		{ 0x01, 0, 0x13, 0x13, 7, 7, "width speed" },
		{ 0x02, 4, 0x08, 0x08, 7, 7, "unknown" },	/* nothing in common */
		{ 0x40, 4, 0x13, 0x13, 7, 7, "unknown" },
		{ 0x40, 2, 0x13, 0x13, 7, 7, "speed" },
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		u8 data[64] = {
			[22] = 0x40, [29] = 0x13, 0x13, cases[i].width, 0x74, [35] = 0x47,
			[62] = cases[i].ext << 4 | 7, 7,
		};
		struct ibf_link near = decode(data, false), far;

		data[29] = cases[i].far_enabled;
		data[30] = cases[i].far_supported;
		data[62] = cases[i].ext << 4 | cases[i].far_ext_supported;
		data[63] = cases[i].far_ext_enabled;
		far = decode(data, false);
		KUNIT_EXPECT_STREQ(test, ibf_degraded_name(ibf_link_degraded(&near, &far)),
				   cases[i].name);
		KUNIT_EXPECT_EQ(test, ibf_link_degraded(&far, &near),
				ibf_link_degraded(&near, &far));
	}
}

static void states_have_the_names_of_ib_core(struct kunit *test)
{
	static const char * const states[] = {
		"UNKNOWN", "DOWN", "INIT", "ARMED", "ACTIVE", "UNKNOWN",
	};
	static const char * const physical[] = {
		"<unknown>", "Sleep", "Polling", "Disabled", "PortConfigurationTraining", "LinkUp",
		"LinkErrorRecovery", "Phy Test", "<unknown>",
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(states); i++)
		KUNIT_EXPECT_STREQ(test, ibf_state_name(i), states[i]);
	for (i = 0; i < ARRAY_SIZE(physical); i++)
		KUNIT_EXPECT_STREQ(test, ibf_phys_state_name(i), physical[i]);
	KUNIT_EXPECT_STREQ(test, ibf_type_word(1), "ca");
	KUNIT_EXPECT_STREQ(test, ibf_type_word(2), "switch");
	KUNIT_EXPECT_STREQ(test, ibf_type_word(3), "router");
}

static void descriptions_stay_text(struct kunit *test)
{
	static const struct {
		const char *desc, *printable, *word, *host;
	} cases[] = {
		{ "", "", "", "" },
		{ "gpu1 mlx5_0", "gpu1 mlx5_0", "gpu1_mlx5_0", "gpu1" },
		{ "  a-b.c:d e", "  a-b.c:d e", "__a-b.c:d_e", "a-b.c:d" },
		{ "-rf", "-rf", "_rf", "_rf" },
		{ " ../x", " ../x", "_.._x", "_._x" },
		{ "$(id);`x`\"'\\", "$(id);`x`\"'\\", "__id___x____", "__id___x____" },
		{ "a\nB=1\t\x1b[0m\x7f", "a B=1  [0m ", "a_B_1___0m_", "a" },
		{ "\xc3\xa9\xc2\x9bz\xc2", "\xc3\xa9 z\xc2", "____z_", "____z_" },
	};
	char text[65], full[65] = {};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		KUNIT_EXPECT_STREQ(test, ibf_desc_printable(cases[i].desc, text),
				   cases[i].printable);
		KUNIT_EXPECT_STREQ(test, ibf_desc_word(cases[i].desc, false, text), cases[i].word);
		KUNIT_EXPECT_STREQ(test, ibf_desc_word(cases[i].desc, true, text), cases[i].host);
	}

	for (i = 1; i < 256; i++) {
		bool safe = (i >= 'a' && i <= 'z') || (i >= 'A' && i <= 'Z') ||
			    (i >= '0' && i <= '9') || i == '.' || i == ':' || i == '-';

		memset(full, i, 64);
		KUNIT_EXPECT_EQ(test, strlen(ibf_desc_word(full, false, text)), 64);
		KUNIT_EXPECT_EQ_MSG(test, text[63], safe ? i : '_', "byte %#x", i);
	}
}

static void routes_read_as_the_tools_take_them(struct kunit *test)
{
	struct ibf_route route = { 0, { 1, 17 } };
	char text[IBF_ROUTE_TEXT_SIZE];

	KUNIT_EXPECT_STREQ(test, ibf_route_text(&route, text), "0");
	route.hops = 2;
	KUNIT_EXPECT_STREQ(test, ibf_route_text(&route, text), "0,1,17");
	route.hops = 63;
	memset(route.path, 254, sizeof(route.path));
	KUNIT_EXPECT_EQ(test, strlen(ibf_route_text(&route, text)), 1 + 63 * 4);
}

static struct kunit_case link_cases[] = {
	KUNIT_CASE(every_width_at_every_speed),
	KUNIT_CASE(capabilities_gate_the_speed_fields),
	KUNIT_CASE(port_0_governs_a_switch_port),
	KUNIT_CASE(reserved_codes_are_unknown),
	KUNIT_CASE(a_down_port_has_no_rate),
	KUNIT_CASE(enabled_and_supported_masks),
	KUNIT_CASE(degraded_is_below_what_both_ends_enable),
	KUNIT_CASE(states_have_the_names_of_ib_core),
	KUNIT_CASE(descriptions_stay_text),
	KUNIT_CASE(routes_read_as_the_tools_take_them),
	{}
};

static struct kunit_suite links = { .name = "ib_fabric_link", .test_cases = link_cases };
kunit_test_suite(links);
