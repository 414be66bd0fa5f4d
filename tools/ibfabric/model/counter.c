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
};

static_assert(ARRAY_SIZE(counter_table) == NUM_COUNTERS, "a counter lacks its row");
