// SPDX-License-Identifier: GPL-2.0
#include <linux/build_bug.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "wire/field.h"
#include "wire/phy.h"

#define VENDOR_NVIDIA		0x0002c9
#define INFINISCALE_III		0xb924
#define CAP2_PORT_INFO_EXT	BIT(1)
#define PMA_CAP_RS_FEC		BIT(14)

/* GeneralInfo's firmware block, which lies where the data of other classes begins. */
#define FW_OLD_VERSION(i)	IBF_FIELD(1 + (i), 0, 8)
#define FW_VERSION(i)		IBF_FIELD(36 + 4 * (i), 0, 32)
#define FW_PSID_OFFSET		16

enum {
	EXT_FEC_IS_VALID	= IBF_FIELD(3, 7, 1),
	EXT_FEC_MODE		= IBF_FIELD(4, 0, 16),
};

enum {
	SAMPLES_TICK		= IBF_FIELD(2, 0, 8),
	SAMPLES_OPTIONS		= IBF_FIELD(18, 0, 16),
};

/* Counts that are added up: one for each lane, or one for the port. */
struct run {
	u8 byte, bits, count;
};

#define OF_PORT(byte, bits)	{ byte, bits, 1 }
#define BY_LANE(byte, bits)	{ byte, bits, IBF_MAX_LANES }

#define INDEX(id)	(IB_FABRIC_COUNTER_##id - IBF_COUNTERS)
#define FEC(id, _name, ...) \
	[INDEX(id)] = { .name = _name, .attr = IBF_PMA(SPEEDS_COUNTERS), .fec = { __VA_ARGS__ } }
#define DETAIL(id, _name, _attr, byte, _option)					\
	[INDEX(id)] = { .name = _name, .attr = IBF_PMA(_attr), .option = BIT(_option),	\
			.detail = OF_PORT(byte, 16) }

/* A FEC counter has a place in the layouts without FEC, for Fire code, and for RS. */
static const struct {
	const char *name;
	const struct ibf_attr *attr;
	struct run fec[3], detail;
	u16 option;
} counters[] = {
	FEC(SYNC_HEADER_ERRORS, "sync_header_errors",
	    OF_PORT(16, 16), OF_PORT(16, 16), OF_PORT(16, 16)),
	FEC(UNKNOWN_BLOCKS, "unknown_blocks", OF_PORT(18, 16), OF_PORT(18, 16), OF_PORT(18, 16)),
	FEC(DETECTED_ERRORS, "detected_errors", BY_LANE(20, 16), BY_LANE(20, 16)),
	FEC(FEC_CORRECTED_BLOCKS, "fec_corrected_blocks", {}, BY_LANE(44, 32), OF_PORT(140, 32)),
	FEC(FEC_UNCORRECTABLE_BLOCKS, "fec_uncorrectable_blocks",
	    {}, BY_LANE(92, 32), OF_PORT(144, 32)),
	FEC(FEC_CORRECTED_SYMBOLS, "fec_corrected_symbols", {}, {}, OF_PORT(148, 32)),
	DETAIL(LOCAL_PHYSICAL_ERRORS, "port_local_physical_errors", RCV_DETAILS, 4, 6),
	DETAIL(MALFORMED_PACKET_ERRORS, "port_malformed_packet_errors", RCV_DETAILS, 6, 7),
	DETAIL(BUFFER_OVERRUN_ERRORS, "port_buffer_overrun_errors", RCV_DETAILS, 8, 8),
	DETAIL(DLID_MAPPING_ERRORS, "port_dlid_mapping_errors", RCV_DETAILS, 10, 9),
	DETAIL(VL_MAPPING_ERRORS, "port_vl_mapping_errors", RCV_DETAILS, 12, 10),
	DETAIL(LOOPING_ERRORS, "port_looping_errors", RCV_DETAILS, 14, 11),
	DETAIL(INACTIVE_DISCARDS, "port_inactive_discards", DISCARD_DETAILS, 4, 12),
	DETAIL(NEIGHBOR_MTU_DISCARDS, "port_neighbor_mtu_discards", DISCARD_DETAILS, 6, 13),
	DETAIL(SW_LIFETIME_DISCARDS, "port_sw_lifetime_discards", DISCARD_DETAILS, 8, 14),
	DETAIL(HOQ_LIFETIME_DISCARDS, "port_hoq_lifetime_discards", DISCARD_DETAILS, 10, 15),
};

static_assert(ARRAY_SIZE(counters) == IBF_PHY_COUNTERS);
static_assert(BITS_PER_BYTE * sizeof_field(struct ibf_phy, present) >= IBF_PHY_COUNTERS);

const char *ibf_counter_name(unsigned int id)
{
	return id < IBF_COUNTERS ? ibf_pma_counter_name(id) : counters[id - IBF_COUNTERS].name;
}

/* To another vendor, the same class means something else. */
bool ibf_phy_offers_firmware(u32 vendor_id, u32 cap_mask)
{
	return vendor_id == VENDOR_NVIDIA && (cap_mask & IB_PORT_VENDOR_CLASS_SUP);
}

static bool has_version(const struct ibf_firmware *firmware)
{
	return firmware->version[0] || firmware->version[1] || firmware->version[2];
}

/* Current devices leave the old fields zero. InfiniScale III has other data in the new ones. */
void ibf_phy_firmware(const u8 *data, u16 device_id, struct ibf_firmware *firmware)
{
	const char *psid = (const char *)data + FW_PSID_OFFSET;
	unsigned int i;

	memset(firmware, 0, sizeof(*firmware));
	memcpy(firmware->psid, psid, strnlen(psid, IBF_PSID_SIZE));
	for (i = 0; i < ARRAY_SIZE(firmware->version); i++)
		firmware->version[i] = ibf_get(data, FW_VERSION(i));
	if (has_version(firmware) && device_id != INFINISCALE_III)
		return;
	for (i = 0; i < ARRAY_SIZE(firmware->version); i++)
		firmware->version[i] = ibf_get(data, FW_OLD_VERSION(i));
}

/* As mlx5 gives its own. Empty if it is not known. */
const char *ibf_firmware_text(const struct ibf_firmware *firmware, char text[IBF_FW_TEXT_SIZE])
{
	if (!has_version(firmware))
		return "";
	scnprintf(text, IBF_FW_TEXT_SIZE, "%u.%u.%04u", firmware->version[0], firmware->version[1],
		  firmware->version[2]);
	return text;
}

bool ibf_phy_offers_fec_mode(u16 cap_mask2)
{
	return cap_mask2 & CAP2_PORT_INFO_EXT;
}

/* From PortInfoExtended. */
void ibf_phy_fec_mode(const u8 *data, struct ibf_phy *phy)
{
	phy->has_fec_mode = ibf_get(data, EXT_FEC_IS_VALID);
	phy->fec_mode = ibf_get(data, EXT_FEC_MODE);
}

/* Sources disagree about the modes above 4, so those stay numbers. */
const char *ibf_fec_text(const struct ibf_phy *phy, char text[IBF_FEC_TEXT_SIZE])
{
	static const char * const names[] = { "none", "firecode", "rs", "ll-rs", "rs-544" };

	if (!phy->has_fec_mode)
		return "unknown";
	if (phy->fec_mode < ARRAY_SIZE(names))
		return names[phy->fec_mode];
	scnprintf(text, IBF_FEC_TEXT_SIZE, "%u", phy->fec_mode);
	return text;
}

enum ibf_fec_layout ibf_phy_fec_layout(const struct ibf_phy *phy, u64 pma_caps)
{
	if (!phy->has_fec_mode)
		return IBF_FEC_UNKNOWN;

	switch (phy->fec_mode) {
	case 0:
		return IBF_FEC_OFF;
	case 1:
		return IBF_FEC_FIRE_CODE;
	case 2 ... 4:
	case 8 ... 11:
	case 13 ... 14:
		/* An agent without the RS counters cannot tell what was corrected. */
		return pma_caps & PMA_CAP_RS_FEC ? IBF_FEC_RS : IBF_FEC_OFF;
	default:
		return IBF_FEC_UNKNOWN;
	}
}

static u32 get_count(const u8 *data, struct run run, unsigned int i)
{
	return ibf_get(data, IBF_FIELD(run.byte + i * run.bits / BITS_PER_BYTE, 0, run.bits));
}

/* Most counters stay zero, and each would cost every port a file and a series. */
static bool is_shown_at_zero(unsigned int index)
{
	return index >= INDEX(DETECTED_ERRORS) && index <= INDEX(FEC_CORRECTED_SYMBOLS);
}

/* A sum is stuck if one of its parts is, or if it does not fit. */
static void store(struct ibf_phy *phy, unsigned int index, const u8 *data, struct run run)
{
	bool stuck = false;
	unsigned int i;
	u64 sum = 0;

	for (i = 0; i < run.count; i++) {
		u32 count = get_count(data, run, i);

		sum += count;
		stuck |= count == ibf_field_max(IBF_FIELD(0, 0, run.bits));
	}
	if (!sum && !is_shown_at_zero(index))
		return;
	phy->value[index] = min_t(u64, sum, U32_MAX);
	phy->present |= BIT(index);
	if (stuck || sum >= U32_MAX)
		phy->saturated |= BIT(index);
}

/* Forgets the counters that come from @attr. */
void ibf_phy_drop(struct ibf_phy *phy, const struct ibf_attr *attr)
{
	unsigned int i;

	for (i = 0; i < IBF_PHY_COUNTERS; i++) {
		if (counters[i].attr != attr)
			continue;
		phy->present &= ~BIT(i);
		phy->saturated &= ~BIT(i);
	}
	if (attr == IBF_PMA(SPEEDS_COUNTERS))
		phy->nr_lanes = 0;
}

/* From PortExtendedSpeedsCounters, in a known layout. */
void ibf_phy_fec_counters(const u8 *data, enum ibf_fec_layout layout, unsigned int active_lanes,
			  struct ibf_phy *phy)
{
	static const struct run detected = BY_LANE(20, 16), corrected = BY_LANE(44, 32);
	unsigned int i;

	ibf_phy_drop(phy, IBF_PMA(SPEEDS_COUNTERS));
	for (i = 0; i < IBF_PHY_COUNTERS; i++)
		if (counters[i].fec[layout - IBF_FEC_OFF].count)
			store(phy, i, data, counters[i].fec[layout - IBF_FEC_OFF]);

	/* A lane that the link has given up may be the one that tells why. */
	for (i = 0; i < IBF_MAX_LANES; i++) {
		phy->lanes[i] = get_count(data, layout == IBF_FEC_OFF ? detected : corrected, i);
		if (i < active_lanes || phy->lanes[i])
			phy->nr_lanes = i + 1;
	}
}

void ibf_phy_samples_control(const u8 *data, struct ibf_phy *phy)
{
	phy->tick = ibf_get(data, SAMPLES_TICK) + 1;
	phy->options = ibf_get(data, SAMPLES_OPTIONS);
}

static bool offers(const struct ibf_phy *phy, const struct ibf_attr *attr, unsigned int index)
{
	return counters[index].attr == attr && (phy->options & counters[index].option);
}

bool ibf_phy_offers_details(const struct ibf_phy *phy, const struct ibf_attr *attr)
{
	unsigned int i;

	for (i = 0; i < IBF_PHY_COUNTERS; i++)
		if (offers(phy, attr, i))
			return true;
	return false;
}

void ibf_phy_details(const u8 *data, const struct ibf_attr *attr, struct ibf_phy *phy)
{
	unsigned int i;

	ibf_phy_drop(phy, attr);
	for (i = 0; i < IBF_PHY_COUNTERS; i++)
		if (offers(phy, attr, i))
			store(phy, i, data, counters[i].detail);
}
