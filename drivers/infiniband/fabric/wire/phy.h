/* SPDX-License-Identifier: GPL-2.0 */
/* The physical layer, the causes of errors, and firmware. Any byte of a reply may be hostile. */
#ifndef IBF_PHY_H
#define IBF_PHY_H

#include "wire/pma.h"

/* They follow the counters of a round. */
#define IBF_ALL_COUNTERS	(IB_FABRIC_COUNTER_MAX + 1)
#define IBF_PHY_COUNTERS	(IBF_ALL_COUNTERS - IBF_COUNTERS)

#define ibf_for_each_any_counter(id) \
	for (id = IB_FABRIC_COUNTER_PAD + 1; id < IBF_ALL_COUNTERS; id++)

#define IBF_MAX_LANES		12
#define IBF_PSID_SIZE		16
#define IBF_FEC_TEXT_SIZE	sizeof("firecode")
#define IBF_FW_TEXT_SIZE	(3 * sizeof("4294967295"))

/* PortExtendedSpeedsCounters does not say in which of these it comes. */
enum ibf_fec_layout {
	IBF_FEC_UNKNOWN,
	IBF_FEC_OFF,
	IBF_FEC_FIRE_CODE,
	IBF_FEC_RS,
};

/**
 * struct ibf_phy - what is known of a port; zeroed, nothing
 * @value: its counters, from IBF_COUNTERS on
 * @lanes: the errors that each lane has shown
 * @present: a set of @value
 * @saturated: another
 * @options: the low bits of PortSamplesControl's OptionMask
 * @tick: byte times of a lane in one count of port_xmit_wait
 * @fec_mode: FECModeActive, if @has_fec_mode
 * @has_fec_mode: see @fec_mode
 * @nr_lanes: of @lanes
 */
struct ibf_phy {
	u32 value[IBF_PHY_COUNTERS];
	u32 lanes[IBF_MAX_LANES];
	u16 present, saturated;
	u16 options, tick;
	u16 fec_mode;
	bool has_fec_mode;
	u8 nr_lanes;
};

struct ibf_firmware {
	u32 version[3];		/* all zero: not known */
	char psid[IBF_PSID_SIZE + 1];
};

static inline bool ibf_phy_set_has(u16 set, unsigned int id)
{
	return set >> (id - IBF_COUNTERS) & 1;
}

const char *ibf_counter_name(unsigned int id);

bool ibf_phy_offers_firmware(u32 vendor_id, u32 cap_mask);
void ibf_phy_firmware(const u8 *data, u16 device_id, struct ibf_firmware *firmware);
const char *ibf_firmware_text(const struct ibf_firmware *firmware, char text[IBF_FW_TEXT_SIZE]);

bool ibf_phy_offers_fec_mode(u16 cap_mask2);
void ibf_phy_fec_mode(const u8 *data, struct ibf_phy *phy);
const char *ibf_fec_text(const struct ibf_phy *phy, char text[IBF_FEC_TEXT_SIZE]);
enum ibf_fec_layout ibf_phy_fec_layout(const struct ibf_phy *phy, u64 pma_caps);
void ibf_phy_fec_counters(const u8 *data, enum ibf_fec_layout layout, unsigned int active_lanes,
			  struct ibf_phy *phy);

void ibf_phy_samples_control(const u8 *data, struct ibf_phy *phy);
bool ibf_phy_offers_details(const struct ibf_phy *phy, const struct ibf_attr *attr);
void ibf_phy_details(const u8 *data, const struct ibf_attr *attr, struct ibf_phy *phy);

void ibf_phy_drop(struct ibf_phy *phy, const struct ibf_attr *attr);

#endif
