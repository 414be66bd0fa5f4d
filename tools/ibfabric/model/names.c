// SPDX-License-Identifier: GPL-2.0
#include "model/fabric.h"
#include "model/names.h"

static const char *pick(const char * const *names, size_t count, unsigned int value)
{
	return value < count && names[value] ? names[value] : "unknown";
}

const char *node_type_name(unsigned int type)
{
	static const char * const names[] = { NULL, "ca", "switch", "router" };

	return pick(names, ARRAY_SIZE(names), type);
}

const char *node_type_abbrev(unsigned int type)
{
	static const char * const names[] = { NULL, "CA", "SW", "RT" };

	return pick(names, ARRAY_SIZE(names), type);
}

const char *state_name(unsigned int state)
{
	static const char * const names[] = { "UNKNOWN", "DOWN", "INIT", "ARMED", "ACTIVE" };

	return names[state < ARRAY_SIZE(names) ? state : IB_FABRIC_PORT_UNKNOWN];
}

const char *phys_state_name(unsigned int state)
{
	static const char * const names[] = {
		NULL, "Sleep", "Polling", "Disabled", "PortConfigurationTraining", "LinkUp",
		"LinkErrorRecovery", "Phy Test",
	};

	return pick(names, ARRAY_SIZE(names), state);
}

const char *width_name(unsigned int width)
{
	static const char * const names[] = { "none", "1X", "2X", "4X", "8X", "12X" };

	return pick(names, ARRAY_SIZE(names), width);
}

/* Gb/s of one lane: on the wire, and what coding and FEC leave for data. */
static const struct {
	const char *name;
	double signal, data;
} speeds[] = {
	[IB_FABRIC_SPEED_NONE]	= { "none", 0, 0 },
	[IB_FABRIC_SPEED_SDR]	= { "SDR", 2.5, 2 },
	[IB_FABRIC_SPEED_DDR]	= { "DDR", 5, 4 },
	[IB_FABRIC_SPEED_QDR]	= { "QDR", 10, 8 },
	[IB_FABRIC_SPEED_FDR10]	= { "FDR10", 10.3125, 10 },
	[IB_FABRIC_SPEED_FDR]	= { "FDR", 14.0625, 14.0625 * 64 / 66 },
	[IB_FABRIC_SPEED_EDR]	= { "EDR", 25.78125, 25 },
	[IB_FABRIC_SPEED_HDR]	= { "HDR", 53.125, 50 },
	[IB_FABRIC_SPEED_NDR]	= { "NDR", 106.25, 100 },
	[IB_FABRIC_SPEED_XDR]	= { "XDR", 212.5, 200 },
};

const char *speed_name(unsigned int speed)
{
	return speed < ARRAY_SIZE(speeds) ? speeds[speed].name : "unknown";
}

const char *degraded_name(unsigned int degraded)
{
	static const char * const names[] = { "none", "width", "speed", "width speed" };
	unsigned int known = degraded & (IB_FABRIC_DEGRADED_WIDTH | IB_FABRIC_DEGRADED_SPEED);

	return degraded && !known ? "unknown" : names[known];
}

const char *status_name(unsigned int status)
{
	static const char * const names[] = { "offline", "starting", "truncated", "partial", "ok" };

	return pick(names, ARRAY_SIZE(names), status);
}

const char *traps_name(unsigned int traps)
{
	static const char * const names[] = {
		"off", "no_sm", "subscribing", "active", "refused", "silent", "unavailable",
	};

	return pick(names, ARRAY_SIZE(names), traps);
}

const char *pma_status_name(unsigned int status)
{
	static const char * const names[] = { "idle", "ok", "timeout", "refused", "wrong_lid" };

	return pick(names, ARRAY_SIZE(names), status);
}

const char *event_name(unsigned int type)
{
	static const char * const names[] = {
		"ready", "offline", "overflow", "node_lost", "node_found", "link_down", "link_up",
		"link_flap", "link_rate", "peer_changed",
	};

	return pick(names, ARRAY_SIZE(names), type);
}

const char *counter_name(unsigned int counter)
{
	static const char * const names[NUM_COUNTERS] = {
		[IB_FABRIC_COUNTER_XMIT_DATA] = "port_xmit_data",
		[IB_FABRIC_COUNTER_RCV_DATA] = "port_rcv_data",
		[IB_FABRIC_COUNTER_XMIT_PACKETS] = "port_xmit_packets",
		[IB_FABRIC_COUNTER_RCV_PACKETS] = "port_rcv_packets",
		[IB_FABRIC_COUNTER_UNICAST_XMIT_PACKETS] = "unicast_xmit_packets",
		[IB_FABRIC_COUNTER_UNICAST_RCV_PACKETS] = "unicast_rcv_packets",
		[IB_FABRIC_COUNTER_MULTICAST_XMIT_PACKETS] = "multicast_xmit_packets",
		[IB_FABRIC_COUNTER_MULTICAST_RCV_PACKETS] = "multicast_rcv_packets",
		[IB_FABRIC_COUNTER_SYMBOL_ERROR] = "symbol_error",
		[IB_FABRIC_COUNTER_LINK_ERROR_RECOVERY] = "link_error_recovery",
		[IB_FABRIC_COUNTER_LINK_DOWNED] = "link_downed",
		[IB_FABRIC_COUNTER_RCV_ERRORS] = "port_rcv_errors",
		[IB_FABRIC_COUNTER_RCV_REMOTE_PHYSICAL_ERRORS] = "port_rcv_remote_physical_errors",
		[IB_FABRIC_COUNTER_RCV_SWITCH_RELAY_ERRORS] = "port_rcv_switch_relay_errors",
		[IB_FABRIC_COUNTER_XMIT_DISCARDS] = "port_xmit_discards",
		[IB_FABRIC_COUNTER_XMIT_CONSTRAINT_ERRORS] = "port_xmit_constraint_errors",
		[IB_FABRIC_COUNTER_RCV_CONSTRAINT_ERRORS] = "port_rcv_constraint_errors",
		[IB_FABRIC_COUNTER_LOCAL_LINK_INTEGRITY_ERRORS] = "local_link_integrity_errors",
		[IB_FABRIC_COUNTER_EXCESSIVE_BUFFER_OVERRUN_ERRORS] =
			"excessive_buffer_overrun_errors",
		[IB_FABRIC_COUNTER_VL15_DROPPED] = "VL15_dropped",
		[IB_FABRIC_COUNTER_XMIT_WAIT] = "port_xmit_wait",
		[IB_FABRIC_COUNTER_QP1_DROPPED] = "QP1_dropped",
	};

	return pick(names, ARRAY_SIZE(names), counter);
}

bool counter_is_error(unsigned int counter)
{
	return counter >= IB_FABRIC_COUNTER_SYMBOL_ERROR && counter != IB_FABRIC_COUNTER_XMIT_WAIT;
}

unsigned int width_lanes(unsigned int width)
{
	static const u8 lanes[] = { 0, 1, 2, 4, 8, 12 };

	return width < ARRAY_SIZE(lanes) ? lanes[width] : 0;
}

double data_rate(unsigned int width, unsigned int speed)
{
	return speed < ARRAY_SIZE(speeds) ? width_lanes(width) * speeds[speed].data * 1e9 : 0;
}

double signal_rate(unsigned int width, unsigned int speed)
{
	return speed < ARRAY_SIZE(speeds) ? width_lanes(width) * speeds[speed].signal * 1e9 : 0;
}

const char *rate_str(unsigned int width, unsigned int speed)
{
	/* Every row of a table has one, and printf() is slow. */
	static char texts[16][16][sizeof("unknown unknown")];

	width = MIN(width, IB_FABRIC_WIDTH_UNKNOWN);
	speed = MIN(speed, IB_FABRIC_SPEED_UNKNOWN);
	if (width == IB_FABRIC_WIDTH_NONE || speed == IB_FABRIC_SPEED_NONE)
		return "-";
	if (width == IB_FABRIC_WIDTH_UNKNOWN && speed == IB_FABRIC_SPEED_UNKNOWN)
		return "-";
	if (!texts[width][speed][0])
		snprintf(texts[width][speed], sizeof(texts[0][0]), "%s %s", width_name(width),
			 speed_name(speed));
	return texts[width][speed];
}
