// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/string.h>

#include "wire/link.h"

#define EXT_ALL_OFF	30	/* LinkSpeedExtEnabled: not a mask */
#define SCALE_UNKNOWN	((u8)IB_FABRIC_WIDTH_UNKNOWN)

static_assert((int)IB_FABRIC_WIDTH_UNKNOWN == (int)IB_FABRIC_SPEED_UNKNOWN);

/* What each bit of a wire field stands for, from bit 0. Zero: not yet defined. */
static const u8 width_bits[BITS_PER_BYTE] = {
	IB_FABRIC_WIDTH_1X, IB_FABRIC_WIDTH_4X, IB_FABRIC_WIDTH_8X, IB_FABRIC_WIDTH_12X,
	IB_FABRIC_WIDTH_2X,
};

static const u8 speed_bits[BITS_PER_BYTE] = {
	IB_FABRIC_SPEED_SDR, IB_FABRIC_SPEED_DDR, IB_FABRIC_SPEED_QDR,
};

static const u8 ext_bits[BITS_PER_BYTE] = {
	IB_FABRIC_SPEED_FDR, IB_FABRIC_SPEED_EDR, IB_FABRIC_SPEED_HDR, IB_FABRIC_SPEED_NDR,
};

static const u8 ext2_bits[BITS_PER_BYTE] = { IB_FABRIC_SPEED_XDR };
static const u8 fdr10_bits[BITS_PER_BYTE] = { IB_FABRIC_SPEED_FDR10 };

static const struct {
	const char *name;
	u8 lanes;
} widths[] = {
	[IB_FABRIC_WIDTH_NONE]	= { "none" },
	[IB_FABRIC_WIDTH_1X]	= { "1X", 1 },
	[IB_FABRIC_WIDTH_2X]	= { "2X", 2 },
	[IB_FABRIC_WIDTH_4X]	= { "4X", 4 },
	[IB_FABRIC_WIDTH_8X]	= { "8X", 8 },
	[IB_FABRIC_WIDTH_12X]	= { "12X", 12 },
};

/* The nominal rates of ib_core's rate file, in 100 Mb/s a lane. */
static const struct {
	const char *name;
	u16 rate;
} speeds[] = {
	[IB_FABRIC_SPEED_NONE]	= { "none" },
	[IB_FABRIC_SPEED_SDR]	= { "SDR", 25 },
	[IB_FABRIC_SPEED_DDR]	= { "DDR", 50 },
	[IB_FABRIC_SPEED_QDR]	= { "QDR", 100 },
	[IB_FABRIC_SPEED_FDR10]	= { "FDR10", 100 },
	[IB_FABRIC_SPEED_FDR]	= { "FDR", 140 },
	[IB_FABRIC_SPEED_EDR]	= { "EDR", 250 },
	[IB_FABRIC_SPEED_HDR]	= { "HDR", 500 },
	[IB_FABRIC_SPEED_NDR]	= { "NDR", 1000 },
	[IB_FABRIC_SPEED_XDR]	= { "XDR", 2000 },
};

static u16 decode_mask(unsigned int code, const u8 *bits)
{
	u16 mask = 0;

	for (; code; code >>= 1, bits++)
		if ((code & 1) && *bits)
			mask |= BIT(*bits);
	return mask;
}

/* Fields are added from the oldest to the newest, and the newest in use wins. */
static void add_codes(struct ibf_scale *scale, struct ibf_codes codes, const u8 *bits)
{
	scale->enabled |= decode_mask(codes.enabled, bits);
	scale->supported |= decode_mask(codes.supported, bits);
	if (is_power_of_2(codes.active) && bits[ilog2(codes.active)])
		scale->active = bits[ilog2(codes.active)];
	else if (codes.active)
		scale->active = SCALE_UNKNOWN;
}

/*
 * @caps is the PortInfo whose capability bits govern @info: port 0's on a
 * switch, else @info itself. While it is NULL, no speed can be told.
 */
void ibf_link_decode(const struct ibf_port_info *info, const struct ibf_port_info *caps,
		     struct ibf_link *link)
{
	struct ibf_codes ext = info->speed_ext;

	memset(link, 0, sizeof(*link));
	if (info->state != IB_FABRIC_PORT_DOWN) {
		link->width.active = SCALE_UNKNOWN;
		link->speed.active = SCALE_UNKNOWN;
	}

	add_codes(&link->width, info->width, width_bits);
	if (!caps)
		return;

	add_codes(&link->speed, info->speed, speed_bits);
	add_codes(&link->speed, info->extra.fdr10.codes, fdr10_bits);
	if (info->extra.fdr10.unsure)
		link->speed.active = SCALE_UNKNOWN;

	if (ext.enabled == EXT_ALL_OFF)
		ext.enabled = 0;
	if (ibf_smp_has_ext_speeds(caps))
		add_codes(&link->speed, ext, ext_bits);
	if (ibf_smp_has_ext2_speeds(caps))
		add_codes(&link->speed, info->speed_ext2, ext2_bits);
}

/* Do two readings of PortInfo show a link in the same state and at the same rate? */
bool ibf_link_same(const struct ibf_port_info *a, const struct ibf_port_info *b)
{
	return a->state == b->state && a->width.active == b->width.active &&
	       a->speed.active == b->speed.active && a->speed_ext.active == b->speed_ext.active &&
	       a->speed_ext2.active == b->speed_ext2.active;
}

static u8 scale_degraded(const struct ibf_scale *a, const struct ibf_scale *b, u8 flag)
{
	u16 common = a->enabled & a->supported & b->enabled & b->supported;

	if (!common || a->active == SCALE_UNKNOWN || b->active == SCALE_UNKNOWN)
		return IB_FABRIC_DEGRADED_UNKNOWN;
	return min(a->active, b->active) < __fls(common) ? flag : 0;
}

/* Of a link that is up, from its two ends. */
u8 ibf_link_degraded(const struct ibf_link *a, const struct ibf_link *b)
{
	u8 degraded = scale_degraded(&a->width, &b->width, IB_FABRIC_DEGRADED_WIDTH) |
		      scale_degraded(&a->speed, &b->speed, IB_FABRIC_DEGRADED_SPEED);

	/* A fault that is certain is not hidden by one that cannot be told. */
	return degraded & ~IB_FABRIC_DEGRADED_UNKNOWN ?: degraded;
}

/* Zero without a known link. */
unsigned int ibf_link_lanes(const struct ibf_link *link)
{
	return ibf_link_is_known(link) ? widths[link->width.active].lanes : 0;
}

/* In 100 Mb/s; zero without a known link. */
unsigned int ibf_link_rate(const struct ibf_link *link)
{
	if (!ibf_link_is_known(link))
		return 0;
	return widths[link->width.active].lanes * speeds[link->speed.active].rate;
}

const char *ibf_width_name(unsigned int width)
{
	return width < ARRAY_SIZE(widths) ? widths[width].name : "unknown";
}

const char *ibf_speed_name(unsigned int speed)
{
	return speed < ARRAY_SIZE(speeds) ? speeds[speed].name : "unknown";
}

const char *ibf_degraded_name(u8 degraded)
{
	static const char * const names[] = { "none", "width", "speed", "width speed" };

	return degraded < ARRAY_SIZE(names) ? names[degraded] : "unknown";
}

const char *ibf_state_name(u8 state)
{
	static const char * const names[] = { "UNKNOWN", "DOWN", "INIT", "ARMED", "ACTIVE" };

	return names[state < ARRAY_SIZE(names) ? state : 0];
}

const char *ibf_phys_state_name(u8 phys_state)
{
	static const char * const names[] = {
		"<unknown>", "Sleep", "Polling", "Disabled", "PortConfigurationTraining",
		"LinkUp", "LinkErrorRecovery", "Phy Test",
	};

	return names[phys_state < ARRAY_SIZE(names) ? phys_state : 0];
}
