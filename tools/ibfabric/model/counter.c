// SPDX-License-Identifier: GPL-2.0
#include "model/counter.h"

const struct counter_info counter_table[] = {
	[IB_FABRIC_COUNTER_XMIT_DATA] = {
		"port_xmit_data", "transmit_data_bytes", COUNTS_WORDS,
		.help = "Bytes sent.", .compact = true },
	[IB_FABRIC_COUNTER_RCV_DATA] = {
		"port_rcv_data", "receive_data_bytes", COUNTS_WORDS,
		.help = "Bytes received.", .compact = true },
	[IB_FABRIC_COUNTER_XMIT_PACKETS] = {
		"port_xmit_packets", "transmit_packets", COUNTS_PACKETS,
		.help = "Packets sent." },
	[IB_FABRIC_COUNTER_RCV_PACKETS] = {
		"port_rcv_packets", "receive_packets", COUNTS_PACKETS,
		.help = "Packets received." },
	[IB_FABRIC_COUNTER_UNICAST_XMIT_PACKETS] = {
		"unicast_xmit_packets", "unicast_transmit_packets", COUNTS_PACKETS,
		.help = "Unicast packets sent." },
	[IB_FABRIC_COUNTER_UNICAST_RCV_PACKETS] = {
		"unicast_rcv_packets", "unicast_receive_packets", COUNTS_PACKETS,
		.help = "Unicast packets received." },
	[IB_FABRIC_COUNTER_MULTICAST_XMIT_PACKETS] = {
		"multicast_xmit_packets", "multicast_transmit_packets", COUNTS_PACKETS,
		.help = "Multicast packets sent." },
	[IB_FABRIC_COUNTER_MULTICAST_RCV_PACKETS] = {
		"multicast_rcv_packets", "multicast_receive_packets", COUNTS_PACKETS,
		.help = "Multicast packets received." },
	[IB_FABRIC_COUNTER_SYMBOL_ERROR] = {
		"symbol_error", "symbol_error", COUNTS_ERRORS,
		.help = "Minor errors on the lanes.", .compact = true },
	[IB_FABRIC_COUNTER_LINK_ERROR_RECOVERY] = {
		"link_error_recovery", "link_error_recovery", COUNTS_ERRORS,
		.help = "Times the link retrained and stayed up.", .compact = true },
	[IB_FABRIC_COUNTER_LINK_DOWNED] = {
		"link_downed", "link_downed", COUNTS_ERRORS,
		.help = "Times the link failed to retrain and went down.", .compact = true },
	[IB_FABRIC_COUNTER_RCV_ERRORS] = {
		"port_rcv_errors", "receive_errors", COUNTS_ERRORS,
		.help = "Damaged packets received.", .compact = true },
	[IB_FABRIC_COUNTER_RCV_REMOTE_PHYSICAL_ERRORS] = {
		"port_rcv_remote_physical_errors", "receive_remote_physical_errors", COUNTS_ERRORS,
		.help = "Packets received that an earlier hop had marked as bad." },
	[IB_FABRIC_COUNTER_RCV_SWITCH_RELAY_ERRORS] = {
		"port_rcv_switch_relay_errors", "receive_switch_relay_errors", COUNTS_ERRORS,
		.help = "Packets received that could not be forwarded." },
	[IB_FABRIC_COUNTER_XMIT_DISCARDS] = {
		"port_xmit_discards", "transmit_discards", COUNTS_ERRORS,
		.help = "Packets dropped because the port was down or congested.",
		.compact = true },
	[IB_FABRIC_COUNTER_XMIT_CONSTRAINT_ERRORS] = {
		"port_xmit_constraint_errors", "transmit_constraint_errors", COUNTS_ERRORS,
		.help = "Packets not sent because of partition or raw-packet filters." },
	[IB_FABRIC_COUNTER_RCV_CONSTRAINT_ERRORS] = {
		"port_rcv_constraint_errors", "receive_constraint_errors", COUNTS_ERRORS,
		.help = "Packets refused by partition or raw-packet filters." },
	[IB_FABRIC_COUNTER_LOCAL_LINK_INTEGRITY_ERRORS] = {
		"local_link_integrity_errors", "local_link_integrity_errors", COUNTS_ERRORS,
		.help = "Times physical errors passed the port's threshold.", .compact = true },
	[IB_FABRIC_COUNTER_EXCESSIVE_BUFFER_OVERRUN_ERRORS] = {
		"excessive_buffer_overrun_errors", "excessive_buffer_overrun_errors", COUNTS_ERRORS,
		.help = "Times receive buffer overruns passed the port's threshold.",
		.compact = true },
	[IB_FABRIC_COUNTER_VL15_DROPPED] = {
		"VL15_dropped", "vl15_dropped", COUNTS_ERRORS,
		.help = "Subnet management packets dropped." },
	[IB_FABRIC_COUNTER_XMIT_WAIT] = {
		"port_xmit_wait", "transmit_wait", COUNTS_TICKS,
		.help = "Ticks in which the port had data and could not send it.",
		.compact = true },
	[IB_FABRIC_COUNTER_QP1_DROPPED] = {
		"QP1_dropped", "qp1_dropped", COUNTS_ERRORS,
		.help = "General management packets dropped." },
	[IB_FABRIC_COUNTER_SYNC_HEADER_ERRORS] = {
		"sync_header_errors", "sync_header_errors", COUNTS_DETAIL,
		.help = "Blocks received with a bad sync header." },
	[IB_FABRIC_COUNTER_UNKNOWN_BLOCKS] = {
		"unknown_blocks", "unknown_blocks", COUNTS_DETAIL,
		.help = "Blocks received of no known type." },
	[IB_FABRIC_COUNTER_DETECTED_ERRORS] = {
		"detected_errors", "detected_errors", COUNTS_DETAIL,
		.help = "Errors detected on the lanes of a link without RS-FEC." },
	[IB_FABRIC_COUNTER_FEC_CORRECTED_BLOCKS] = {
		"fec_corrected_blocks", "fec_corrected_blocks", COUNTS_DETAIL,
		.help = "Blocks received that FEC repaired." },
	[IB_FABRIC_COUNTER_FEC_UNCORRECTABLE_BLOCKS] = {
		"fec_uncorrectable_blocks", "fec_uncorrectable_blocks", COUNTS_DETAIL,
		.help = "Blocks received that FEC could not repair." },
	[IB_FABRIC_COUNTER_FEC_CORRECTED_SYMBOLS] = {
		"fec_corrected_symbols", "fec_corrected_symbols", COUNTS_DETAIL,
		.help = "Symbols that RS-FEC repaired." },
	[IB_FABRIC_COUNTER_LOCAL_PHYSICAL_ERRORS] = {
		"port_local_physical_errors", "local_physical_errors", COUNTS_DETAIL,
		.help = "Packets received that this link had damaged." },
	[IB_FABRIC_COUNTER_MALFORMED_PACKET_ERRORS] = {
		"port_malformed_packet_errors", "malformed_packet_errors", COUNTS_DETAIL,
		.help = "Packets received with a bad header or length." },
	[IB_FABRIC_COUNTER_BUFFER_OVERRUN_ERRORS] = {
		"port_buffer_overrun_errors", "buffer_overrun_errors", COUNTS_DETAIL,
		.help = "Packets received for which there was no buffer." },
	/* The metric is spelt as infiniband_exporter spells it. */
	[IB_FABRIC_COUNTER_DLID_MAPPING_ERRORS] = {
		"port_dlid_mapping_errors", "dli_mapping_errors", COUNTS_DETAIL,
		.help = "Packets received for whose destination there was no route." },
	[IB_FABRIC_COUNTER_VL_MAPPING_ERRORS] = {
		"port_vl_mapping_errors", "vl_mapping_errors", COUNTS_DETAIL,
		.help = "Packets received for whose service level there was no virtual lane." },
	[IB_FABRIC_COUNTER_LOOPING_ERRORS] = {
		"port_looping_errors", "looping_errors", COUNTS_DETAIL,
		.help = "Packets received whose route led back out of the same port." },
	[IB_FABRIC_COUNTER_INACTIVE_DISCARDS] = {
		"port_inactive_discards", "inactive_discards", COUNTS_DETAIL,
		.help = "Packets dropped because the port was not active." },
	[IB_FABRIC_COUNTER_NEIGHBOR_MTU_DISCARDS] = {
		"port_neighbor_mtu_discards", "neighbor_mtu_discards", COUNTS_DETAIL,
		.help = "Packets dropped because they were over the neighbour's MTU." },
	[IB_FABRIC_COUNTER_SW_LIFETIME_DISCARDS] = {
		"port_sw_lifetime_discards", "sw_lifetime_discards", COUNTS_DETAIL,
		.help = "Packets dropped after too long in the switch." },
	[IB_FABRIC_COUNTER_HOQ_LIFETIME_DISCARDS] = {
		"port_hoq_lifetime_discards", "hoq_lifetime_discards", COUNTS_DETAIL,
		.help = "Packets dropped after too long at the head of the queue." },
};

static_assert(ARRAY_SIZE(counter_table) == NUM_COUNTERS, "a counter lacks its row");
