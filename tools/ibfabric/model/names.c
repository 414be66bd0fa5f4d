// SPDX-License-Identifier: GPL-2.0
#include "model/names.h"
#include "util/util.h"

static const char *pick(const char * const *names, size_t count, unsigned int value)
{
	return value < count && names[value] ? names[value] : "unknown";
}

const char *node_type_name(unsigned int type)
{
	static const char * const names[] = {
		[IB_FABRIC_NODE_CA] = "ca",
		[IB_FABRIC_NODE_SWITCH] = "switch",
		[IB_FABRIC_NODE_ROUTER] = "router",
	};

	return pick(names, ARRAY_SIZE(names), type);
}

const char *node_type_abbrev(unsigned int type)
{
	static const char * const names[] = {
		[IB_FABRIC_NODE_CA] = "CA",
		[IB_FABRIC_NODE_SWITCH] = "SW",
		[IB_FABRIC_NODE_ROUTER] = "RT",
	};

	return pick(names, ARRAY_SIZE(names), type);
}

const char *state_name(unsigned int state)
{
	static const char * const names[] = {
		[IB_FABRIC_PORT_UNKNOWN] = "UNKNOWN",
		[IB_FABRIC_PORT_DOWN] = "DOWN",
		[IB_FABRIC_PORT_INIT] = "INIT",
		[IB_FABRIC_PORT_ARMED] = "ARMED",
		[IB_FABRIC_PORT_ACTIVE] = "ACTIVE",
	};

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

static const struct {
	const char *name;
	u8 lanes;
} widths[] = {
	[IB_FABRIC_WIDTH_NONE]	= { "none", 0 },
	[IB_FABRIC_WIDTH_1X]	= { "1X", 1 },
	[IB_FABRIC_WIDTH_2X]	= { "2X", 2 },
	[IB_FABRIC_WIDTH_4X]	= { "4X", 4 },
	[IB_FABRIC_WIDTH_8X]	= { "8X", 8 },
	[IB_FABRIC_WIDTH_12X]	= { "12X", 12 },
};

const char *width_name(unsigned int width)
{
	return width < ARRAY_SIZE(widths) ? widths[width].name : "unknown";
}

unsigned int width_lanes(unsigned int width)
{
	return width < ARRAY_SIZE(widths) ? widths[width].lanes : 0;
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

static const char * const statuses[] = {
	[IB_FABRIC_STATUS_OFFLINE] = "offline",
	[IB_FABRIC_STATUS_STARTING] = "starting",
	[IB_FABRIC_STATUS_TRUNCATED] = "truncated",
	[IB_FABRIC_STATUS_PARTIAL] = "partial",
	[IB_FABRIC_STATUS_OK] = "ok",
};

const unsigned int num_statuses = ARRAY_SIZE(statuses);

const char *status_name(unsigned int status)
{
	return pick(statuses, ARRAY_SIZE(statuses), status);
}

struct outcome {
	const char *name, *failure;
};

static const struct outcome trap_states[] = {
	[IB_FABRIC_TRAPS_OFF] = { "off", "switched off by the module parameter" },
	[IB_FABRIC_TRAPS_NO_SM] = { "no_sm", "there is no subnet manager to ask" },
	[IB_FABRIC_TRAPS_SUBSCRIBING] = { "subscribing", "still subscribing" },
	[IB_FABRIC_TRAPS_ACTIVE] = { "active", NULL },
	[IB_FABRIC_TRAPS_REFUSED] = { "refused", "the subnet manager refused" },
	[IB_FABRIC_TRAPS_SILENT] = { "silent", "the subnet manager does not answer" },
	[IB_FABRIC_TRAPS_UNAVAILABLE] = { "unavailable", "the adapter gives no queue pair" },
	[IB_FABRIC_TRAPS_LIMITED] = { "limited",
		"a limited member of the default partition is told nothing of others like it" },
};

const char *traps_name(unsigned int traps)
{
	return traps < ARRAY_SIZE(trap_states) ? trap_states[traps].name : "unknown";
}

const char *traps_failure_text(unsigned int traps)
{
	return traps < ARRAY_SIZE(trap_states) ? trap_states[traps].failure : "unknown cause";
}

static const struct outcome pma_statuses[] = {
	[IB_FABRIC_PMA_IDLE] = { "idle", NULL },
	[IB_FABRIC_PMA_OK] = { "ok", NULL },
	[IB_FABRIC_PMA_TIMEOUT] = { "timeout", "no answer" },
	[IB_FABRIC_PMA_REFUSED] = { "refused", "refused" },
	[IB_FABRIC_PMA_WRONG_LID] = { "wrong_lid", "its LID leads to another port" },
	[IB_FABRIC_PMA_LIMITED] = { "limited", "not asked, for want of a full P_Key" },
};

const char *pma_failure_text(unsigned int status)
{
	return status < ARRAY_SIZE(pma_statuses) ? pma_statuses[status].failure : "unknown cause";
}

const char *pma_status_name(unsigned int status)
{
	return status < ARRAY_SIZE(pma_statuses) ? pma_statuses[status].name : "unknown";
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
