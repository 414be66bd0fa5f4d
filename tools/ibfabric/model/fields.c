// SPDX-License-Identifier: GPL-2.0
#include "model/fields.h"
#include "model/link.h"
#include "model/names.h"

/* Every attribute has a row, but for UNSPEC and PAD. */
#define DEFINE_FIELDS(name, rows, num_attrs) \
	const struct fields name = { rows, ARRAY_SIZE(rows) }; \
	static_assert(ARRAY_SIZE(rows) == (num_attrs) - 2, "an attribute lacks its row")

/* `ibfabric port` prints those with a key, in this order. */
static const struct field port_rows[] = {
	{ FIELD(IB_FABRIC_PORT_A_PHYS_STATE, port, phys_state),
	  .key = "phys_state", .show = SHOW_NAME, .name = phys_state_name },
	{ FIELD(IB_FABRIC_PORT_A_WIDTH_ENABLED, port, width_enabled),
	  .key = "width_enabled", .show = SHOW_NAMES, .name = width_name, .label = "widths" },
	{ FIELD(IB_FABRIC_PORT_A_WIDTH_SUPPORTED, port, width_supported),
	  .key = "width_supported", .show = SHOW_NAMES, .name = width_name, .label = "widths",
	  .before = " enabled, of " },
	{ FIELD(IB_FABRIC_PORT_A_SPEED_ENABLED, port, speed_enabled),
	  .key = "speed_enabled", .show = SHOW_NAMES, .name = speed_name, .label = "speeds" },
	{ FIELD(IB_FABRIC_PORT_A_SPEED_SUPPORTED, port, speed_supported),
	  .key = "speed_supported", .show = SHOW_NAMES, .name = speed_name, .label = "speeds",
	  .before = " enabled, of " },
	{ FIELD(IB_FABRIC_PORT_A_FEC_MODE, port, fec_mode),
	  .key = "fec_mode", .label = "FEC" },
	{ FIELD(IB_FABRIC_PORT_A_XMIT_WAIT_TICK, port, xmit_wait_tick),
	  .key = "xmit_wait_tick", .show = SHOW_NONZERO, .label = "wait tick" },
	{ FIELD(IB_FABRIC_PORT_A_LMC, port, lmc),
	  .key = "lmc", .label = "address", .before = ", LMC " },
	{ FIELD(IB_FABRIC_PORT_A_SM_LID, port, sm_lid),
	  .key = "sm_lid", .show = SHOW_NONZERO },
	{ FIELD(IB_FABRIC_PORT_A_MTU, port, mtu),
	  .key = "mtu", .show = SHOW_MTU, .label = "MTU" },
	{ FIELD(IB_FABRIC_PORT_A_CAP_MASK, port, cap_mask),
	  .key = "cap_mask" },
	{ FIELD(IB_FABRIC_PORT_A_ROUTE, port, route),
	  .key = "dr_path", .show = SHOW_ROUTE, .label = "route" },
	{ FIELD(IB_FABRIC_PORT_A_PMA_STATUS, port, pma_status),
	  .key = "counters_status", .show = SHOW_NAME, .name = pma_status_name },
	{ FIELD(IB_FABRIC_PORT_A_PMA_UNSENT, port, pma_unsent),
	  .key = "counters_unsent" },

	{ FIELD(IB_FABRIC_PORT_A_NUM, port, num) },
	{ FIELD(IB_FABRIC_PORT_A_GUID, port, guid) },
	{ FIELD(IB_FABRIC_PORT_A_STATE, port, state) },
	{ FIELD(IB_FABRIC_PORT_A_WIDTH, port, width) },
	{ FIELD(IB_FABRIC_PORT_A_SPEED, port, speed) },
	{ FIELD(IB_FABRIC_PORT_A_DEGRADED, port, degraded) },
	{ FIELD(IB_FABRIC_PORT_A_LAST_WIDTH, port, last_width) },
	{ FIELD(IB_FABRIC_PORT_A_LAST_SPEED, port, last_speed) },
	{ FIELD(IB_FABRIC_PORT_A_LID, port, lid) },
	{ FIELD(IB_FABRIC_PORT_A_CAP_MASK2, port, cap_mask2) },
	{ FIELD(IB_FABRIC_PORT_A_GID_PREFIX, port, gid_prefix) },
	{ FIELD(IB_FABRIC_PORT_A_MTU_CAP, port, mtu_cap) },
	{ FIELD(IB_FABRIC_PORT_A_VL_CAP, port, vl_cap) },
	{ FIELD(IB_FABRIC_PORT_A_HOQ_LIFE, port, hoq_life) },
	{ FIELD(IB_FABRIC_PORT_A_VL_STALL_COUNT, port, vl_stall_count) },
	{ FIELD(IB_FABRIC_PORT_A_PEER_GUID, port, peer_guid) },
	{ FIELD(IB_FABRIC_PORT_A_PEER_PORT, port, peer_num) },
	{ FIELD(IB_FABRIC_PORT_A_PEER_SILENT, port, peer_silent) },
	{ FIELD(IB_FABRIC_PORT_A_LINK_DOWN_COUNT, port, link_down_count) },
	{ FIELD(IB_FABRIC_PORT_A_SWITCH_DOWN_COUNT, port, switch_down_count) },
	{ FIELD(IB_FABRIC_PORT_A_LAST_CHANGE, port, last_change) },
	{ FIELD(IB_FABRIC_PORT_A_CONFLICT_GUID, port, conflict_guid) },
	{ .attr = IB_FABRIC_PORT_A_NODE_GUID },
	{ .attr = IB_FABRIC_PORT_A_ENTRY_PORT },
	{ .attr = IB_FABRIC_PORT_A_COUNTERS },
	{ .attr = IB_FABRIC_PORT_A_COUNTERS_SATURATED },
	{ .attr = IB_FABRIC_PORT_A_SATURATED },
	{ .attr = IB_FABRIC_PORT_A_COUNTERS_AGE_MS },
	{ .attr = IB_FABRIC_PORT_A_LANE_ERRORS },
	{ .attr = IB_FABRIC_PORT_A_GAINS },
	{ .attr = IB_FABRIC_PORT_A_GAINS_SPAN_US },
};

DEFINE_FIELDS(port_fields, port_rows, __IB_FABRIC_PORT_A_MAX);

static const struct field node_rows[] = {
	{ FIELD(IB_FABRIC_NODE_A_GUID, node, guid) },
	{ FIELD(IB_FABRIC_NODE_A_SYS_IMAGE_GUID, node, sys_image_guid) },
	{ FIELD(IB_FABRIC_NODE_A_TYPE, node, type) },
	{ FIELD(IB_FABRIC_NODE_A_VENDOR_ID, node, vendor_id) },
	{ FIELD(IB_FABRIC_NODE_A_DEVICE_ID, node, device_id) },
	{ FIELD(IB_FABRIC_NODE_A_NUM_PORTS, node, num_ports) },
	{ FIELD(IB_FABRIC_NODE_A_PARTITION_CAP, node, partition_cap) },
	{ FIELD(IB_FABRIC_NODE_A_REACHABLE, node, reachable) },
	{ FIELD(IB_FABRIC_NODE_A_CONFLICT, node, conflict) },
	{ FIELD(IB_FABRIC_NODE_A_LAST_SEEN, node, last_seen) },
	{ FIELD(IB_FABRIC_NODE_A_ENHANCED_PORT0, node, enhanced_port0) },
	{ FIELD(IB_FABRIC_NODE_A_LIFETIME, node, lifetime) },
	{ FIELD(IB_FABRIC_NODE_A_LINEAR_FDB_CAP, node, linear_fdb_cap) },
	{ FIELD(IB_FABRIC_NODE_A_LINEAR_FDB_TOP, node, linear_fdb_top) },
	{ FIELD(IB_FABRIC_NODE_A_RANDOM_FDB_CAP, node, random_fdb_cap) },
	{ FIELD(IB_FABRIC_NODE_A_MCAST_FDB_CAP, node, mcast_fdb_cap) },
	{ FIELD(IB_FABRIC_NODE_A_MCAST_FDB_TOP, node, mcast_fdb_top) },
	{ FIELD(IB_FABRIC_NODE_A_PARTITION_ENFORCEMENT_CAP, node, partition_enforcement_cap) },
	{ FIELD(IB_FABRIC_NODE_A_FW_VER, node, fw_ver) },
	{ FIELD(IB_FABRIC_NODE_A_BOARD_ID, node, board_id) },
	{ .attr = IB_FABRIC_NODE_A_DESC },
	{ .attr = IB_FABRIC_NODE_A_KEPT_DESC },
	{ .attr = IB_FABRIC_NODE_A_ROUTE },
	{ .attr = IB_FABRIC_NODE_A_ENTRY_PORT },
};

DEFINE_FIELDS(node_fields, node_rows, __IB_FABRIC_NODE_A_MAX);

static const struct field fabric_rows[] = {
	{ FIELD(IB_FABRIC_A_INDEX, fabric, index) },
	{ FIELD(IB_FABRIC_A_STATUS, fabric, status) },
	{ FIELD(IB_FABRIC_A_IBDEV, fabric, ibdev) },
	{ FIELD(IB_FABRIC_A_IBPORT, fabric, ibport) },
	{ FIELD(IB_FABRIC_A_SMI_IBDEV, fabric, smi_ibdev) },
	{ FIELD(IB_FABRIC_A_SMI_IBPORT, fabric, smi_ibport) },
	{ FIELD(IB_FABRIC_A_NODE_GUID, fabric, node_guid) },
	{ FIELD(IB_FABRIC_A_PORT_GUID, fabric, port_guid) },
	{ FIELD(IB_FABRIC_A_STANDBY_PORTS, fabric, standby_ports) },
	{ FIELD(IB_FABRIC_A_GENERATION, fabric, sweep.generation) },
	{ FIELD(IB_FABRIC_A_COUNTER_GENERATION, fabric, round.generation) },
	{ FIELD(IB_FABRIC_A_TOPOLOGY_SEQ, fabric, topology_seq) },
	{ FIELD(IB_FABRIC_A_EVENT_SEQ, fabric, event_seq) },
	{ FIELD(IB_FABRIC_A_SWITCH_COUNT, fabric, switch_count) },
	{ FIELD(IB_FABRIC_A_CA_COUNT, fabric, ca_count) },
	{ FIELD(IB_FABRIC_A_ROUTER_COUNT, fabric, router_count) },
	{ FIELD(IB_FABRIC_A_LINK_COUNT, fabric, link_count) },
	{ FIELD(IB_FABRIC_A_START_TIME_MS, fabric, start_time_ms) },
	{ FIELD(IB_FABRIC_A_SWEEP_INTERVAL_MS, fabric, sweep.interval_ms) },
	{ FIELD(IB_FABRIC_A_SWEEP_TIME_MS, fabric, sweep.time_ms) },
	{ FIELD(IB_FABRIC_A_SWEEP_DURATION_US, fabric, sweep.duration_us) },
	{ FIELD(IB_FABRIC_A_SWEEP_FAILURES, fabric, sweep.failures) },
	{ FIELD(IB_FABRIC_A_SWEEP_TIMEOUTS, fabric, sweep.timeouts) },
	{ FIELD(IB_FABRIC_A_COUNTER_INTERVAL_MS, fabric, round.interval_ms) },
	{ FIELD(IB_FABRIC_A_COUNTER_TIME_MS, fabric, round.time_ms) },
	{ FIELD(IB_FABRIC_A_COUNTER_DURATION_US, fabric, round.duration_us) },
	{ FIELD(IB_FABRIC_A_COUNTER_FAILURES, fabric, round.failures) },
	{ FIELD(IB_FABRIC_A_COUNTER_TIMEOUTS, fabric, round.timeouts) },
	{ FIELD(IB_FABRIC_A_SMP_SENT, fabric, smp.sent) },
	{ FIELD(IB_FABRIC_A_SMP_RETRIED, fabric, smp.retried) },
	{ FIELD(IB_FABRIC_A_SMP_TIMED_OUT, fabric, smp.timed_out) },
	{ FIELD(IB_FABRIC_A_SMP_REFUSED, fabric, smp.refused) },
	{ FIELD(IB_FABRIC_A_PMA_SENT, fabric, pma.sent) },
	{ FIELD(IB_FABRIC_A_PMA_RETRIED, fabric, pma.retried) },
	{ FIELD(IB_FABRIC_A_PMA_TIMED_OUT, fabric, pma.timed_out) },
	{ FIELD(IB_FABRIC_A_PMA_REFUSED, fabric, pma.refused) },
	{ FIELD(IB_FABRIC_A_TRAPS, fabric, traps) },
	{ FIELD(IB_FABRIC_A_TRAP_REPORTS, fabric, trap_reports) },
	{ .attr = IB_FABRIC_A_NO_COUNTERS },
	{ .attr = IB_FABRIC_A_KEYS },
	{ .attr = IB_FABRIC_A_NEIGHBORS },
	{ FIELD(IB_FABRIC_A_KEY_DIR, fabric, key_dir) },
	{ FIELD(IB_FABRIC_A_KEY_COUNT, fabric, key_count) },
	{ .attr = IB_FABRIC_A_FORGET_GUID },
	{ .attr = IB_FABRIC_A_FORGET_PORT },
	{ .attr = IB_FABRIC_A_PORT_IDS },
};

DEFINE_FIELDS(fabric_fields, fabric_rows, __IB_FABRIC_A_MAX);

static const struct field event_rows[] = {
	{ FIELD(IB_FABRIC_EVENT_A_FABRIC, event, fabric) },
	{ FIELD(IB_FABRIC_EVENT_A_SEQ, event, seq) },
	{ FIELD(IB_FABRIC_EVENT_A_TIME_MS, event, time_ms) },
	{ FIELD(IB_FABRIC_EVENT_A_TYPE, event, type) },
	{ FIELD(IB_FABRIC_EVENT_A_GENERATION, event, generation) },
	{ FIELD(IB_FABRIC_EVENT_A_NODES_LOST, event, nodes_lost) },
	{ FIELD(IB_FABRIC_EVENT_A_HELD_BACK, event, held_back) },
	{ FIELD(IB_FABRIC_EVENT_A_DROPPED, event, dropped) },
	{ FIELD(IB_FABRIC_EVENT_A_NODE_GUID, event, node_guid) },
	{ FIELD(IB_FABRIC_EVENT_A_NODE_TYPE, event, node_type) },
	{ FIELD(IB_FABRIC_EVENT_A_NODE_DESC, event, node_desc) },
	{ FIELD(IB_FABRIC_EVENT_A_OLD_DESC, event, old_desc) },
	{ FIELD(IB_FABRIC_EVENT_A_PORT, event, port) },
	{ FIELD(IB_FABRIC_EVENT_A_PEER_GUID, event, peer_guid) },
	{ FIELD(IB_FABRIC_EVENT_A_PEER_TYPE, event, peer_type) },
	{ FIELD(IB_FABRIC_EVENT_A_PEER_DESC, event, peer_desc) },
	{ FIELD(IB_FABRIC_EVENT_A_PEER_PORT, event, peer_port) },
	{ FIELD(IB_FABRIC_EVENT_A_STATE, event, state) },
	{ FIELD(IB_FABRIC_EVENT_A_OLD_STATE, event, old_state) },
	{ FIELD(IB_FABRIC_EVENT_A_WIDTH, event, width) },
	{ FIELD(IB_FABRIC_EVENT_A_SPEED, event, speed) },
	{ FIELD(IB_FABRIC_EVENT_A_OLD_WIDTH, event, old_width) },
	{ FIELD(IB_FABRIC_EVENT_A_OLD_SPEED, event, old_speed) },
	{ FIELD(IB_FABRIC_EVENT_A_DEGRADED, event, degraded) },
	{ FIELD(IB_FABRIC_EVENT_A_SWITCH_LOST, event, switch_lost) },
	{ FIELD(IB_FABRIC_EVENT_A_FLAPS, event, flaps) },
	{ .attr = IB_FABRIC_EVENT_A_VARIABLES },
};

DEFINE_FIELDS(event_fields, event_rows, __IB_FABRIC_EVENT_A_MAX);

u64 field_number(const struct field *field, const void *object)
{
	const void *member = (const char *)object + field->offset;

	switch (field->size) {
	case sizeof(u8):
		return *(const u8 *)member;
	case sizeof(u16):
		return *(const u16 *)member;
	case sizeof(u32):
		return *(const u32 *)member;
	default:
		return *(const u64 *)member;
	}
}

void field_set(const struct field *field, void *object, u64 value)
{
	void *member = (char *)object + field->offset;

	switch (field->size) {
	case sizeof(u8):
		*(u8 *)member = field->type == FIELD_FLAG ? !!value : value;
		break;
	case sizeof(u16):
		*(u16 *)member = value;
		break;
	case sizeof(u32):
		*(u32 *)member = value;
		break;
	default:
		*(u64 *)member = value;
	}
}
