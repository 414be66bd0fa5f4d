/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * Generic netlink interface of ib_fabric.
 *
 * Every GET command is a dump, open to any user in the initial network namespace,
 * and answered from the cache. Values are in host byte order. An attribute
 * whose fact is not known is left out. Numbers in this file never change, and
 * readers must skip attributes and values that they do not know.
 */
#ifndef _UAPI_RDMA_IB_FABRIC_H
#define _UAPI_RDMA_IB_FABRIC_H

#include <linux/types.h>

#define IB_FABRIC_GENL_NAME	"ib_fabric"
#define IB_FABRIC_GENL_VERSION	1

/* Multicast group: one IB_FABRIC_CMD_GET_EVENT message for each new event. */
#define IB_FABRIC_MCGRP_EVENTS	"events"

/**
 * enum ib_fabric_cmd - what to dump, or to set
 * @IB_FABRIC_CMD_UNSPEC: unused
 * @IB_FABRIC_CMD_GET_FABRIC: fabrics, by number
 * @IB_FABRIC_CMD_GET_NODE: nodes, remembered ones too, by GUID
 * @IB_FABRIC_CMD_GET_PORT: ports, by node GUID and number
 * @IB_FABRIC_CMD_GET_EVENT: recent events, oldest first
 * @IB_FABRIC_CMD_GET_UEVENT: the same, with the variables of those that were held back
 * @IB_FABRIC_CMD_SET_KEYS: replace the M_Keys of ports; see struct ib_fabric_key
 * @IB_FABRIC_CMD_FORGET: drop a lost node, or a cable that is down; see below
 * @IB_FABRIC_CMD_GET_SOME_PORTS: as GET_PORT, but those of IB_FABRIC_A_PORT_IDS, in its order
 *
 * All dumps but the first need IB_FABRIC_A_INDEX and fail with ENODEV if there is no
 * such fabric. A dump keeps a cursor and pins no snapshot: it always ends and
 * never repeats an object. Node and port dumps carry NLM_F_DUMP_INTR if a node
 * or link changed under them.
 */
enum ib_fabric_cmd {
	IB_FABRIC_CMD_UNSPEC,
	IB_FABRIC_CMD_GET_FABRIC,
	IB_FABRIC_CMD_GET_NODE,
	IB_FABRIC_CMD_GET_PORT,
	IB_FABRIC_CMD_GET_EVENT,
	IB_FABRIC_CMD_GET_UEVENT,
	IB_FABRIC_CMD_SET_KEYS,
	IB_FABRIC_CMD_FORGET,
	IB_FABRIC_CMD_GET_SOME_PORTS,
};

/* One that does not exist is passed over. */
struct ib_fabric_port_id {
	__u64 guid;		/* of the node */
	__u8 port;		/* 0: all of its ports */
	__u8 reserved[7];	/* zero */
};

/*
 * IB_FABRIC_CMD_FORGET needs CAP_NET_ADMIN, IB_FABRIC_A_INDEX and IB_FABRIC_A_FORGET_GUID.
 * With IB_FABRIC_A_FORGET_PORT it drops that port's cable, else the node with all its
 * cables. Ports that remain lose their peer, their outage counts and their last rate.
 * It fails with ENXIO if there is no such node or port, and with EBUSY if the node is
 * reachable or the link is up. It takes effect with the next commit, which comes at
 * once, or when a running sweep ends or the fabric is back online; what has returned
 * by then stays. There is no event, and earlier events stay.
 */

/*
 * IB_FABRIC_CMD_SET_KEYS needs CAP_NET_ADMIN. One message holds all keys, for all
 * fabrics, and takes effect whole or not at all; SO_SNDBUFFORCE makes room for it.
 * IB_FABRIC_A_KEYS and IB_FABRIC_A_NEIGHBORS are repeated as often as it takes.
 * Their entries ascend strictly, by GUID and then port (else EINVAL), and each
 * kind may have IB_FABRIC_MAX_KEYS (else E2BIG). Nothing gives a key back.
 */
#define IB_FABRIC_MAX_KEYS	(1 << 20)
#define IB_FABRIC_KEY_DIR_SIZE	256	/* with the NUL */

/* GUIDs are port GUIDs: port 0's on a switch. */
struct ib_fabric_key {
	__u64 guid;
	__u64 m_key;
};

/* Where the cable in one port leads. */
struct ib_fabric_neighbor {
	__u64 guid;
	__u64 peer_guid;
	__u8 port;
	__u8 peer_port;
	__u8 reserved[6];	/* zero */
};

/* Request attributes, and the reply to IB_FABRIC_CMD_GET_FABRIC. */
enum ib_fabric_attr {
	IB_FABRIC_A_UNSPEC,
	IB_FABRIC_A_INDEX,		/* u32: the N of fabricN */
	IB_FABRIC_A_NO_COUNTERS,	/* flag, request: a lighter port dump */
	IB_FABRIC_A_PAD,
	IB_FABRIC_A_STATUS,		/* u8: enum ib_fabric_status */
	IB_FABRIC_A_IBDEV,		/* string: the observing port */
	IB_FABRIC_A_IBPORT,		/* u32 */
	IB_FABRIC_A_SMI_IBDEV,		/* string: where routes start; may differ */
	IB_FABRIC_A_SMI_IBPORT,		/* u32 */
	IB_FABRIC_A_NODE_GUID,		/* u64: of the observing port */
	IB_FABRIC_A_PORT_GUID,		/* u64 */
	IB_FABRIC_A_STANDBY_PORTS,	/* u32: local ports ready to take over */
	IB_FABRIC_A_GENERATION,		/* u64: completed sweeps */
	IB_FABRIC_A_COUNTER_GENERATION,	/* u64: completed counter rounds */
	IB_FABRIC_A_TOPOLOGY_SEQ,	/* u32: moves with status, observer, nodes and links */
	IB_FABRIC_A_EVENT_SEQ,		/* u64: of the newest event */
	IB_FABRIC_A_SWITCH_COUNT,	/* u32: reachable ones */
	IB_FABRIC_A_CA_COUNT,		/* u32 */
	IB_FABRIC_A_ROUTER_COUNT,	/* u32 */
	IB_FABRIC_A_LINK_COUNT,		/* u32 */
	IB_FABRIC_A_START_TIME_MS,	/* u64, Unix: watching began */
	IB_FABRIC_A_SWEEP_INTERVAL_MS,	/* u32: the parameter */
	IB_FABRIC_A_SWEEP_TIME_MS,	/* u64, Unix: end of the last whole sweep */
	IB_FABRIC_A_SWEEP_DURATION_US,	/* u64 */
	IB_FABRIC_A_SWEEP_FAILURES,	/* u32: ports with no good answer */
	IB_FABRIC_A_SWEEP_TIMEOUTS,	/* u32: those of them that were silent */
	IB_FABRIC_A_COUNTER_INTERVAL_MS, /* the same five, of counter rounds */
	IB_FABRIC_A_COUNTER_TIME_MS,
	IB_FABRIC_A_COUNTER_DURATION_US,
	IB_FABRIC_A_COUNTER_FAILURES,
	IB_FABRIC_A_COUNTER_TIMEOUTS,
	IB_FABRIC_A_SMP_SENT,		/* u64: since load, retries included */
	IB_FABRIC_A_SMP_RETRIED,	/* u64 */
	IB_FABRIC_A_SMP_TIMED_OUT,	/* u64: queries that ran out of retries */
	IB_FABRIC_A_SMP_REFUSED,	/* u64: bad status, or a malformed reply */
	IB_FABRIC_A_PMA_SENT,		/* the same four, of PMA queries */
	IB_FABRIC_A_PMA_RETRIED,
	IB_FABRIC_A_PMA_TIMED_OUT,
	IB_FABRIC_A_PMA_REFUSED,
	IB_FABRIC_A_TRAPS,		/* u8: enum ib_fabric_traps */
	IB_FABRIC_A_TRAP_REPORTS,	/* u64: Reports received */
	IB_FABRIC_A_KEYS,		/* binary, request: struct ib_fabric_key[] */
	IB_FABRIC_A_NEIGHBORS,		/* binary, request: struct ib_fabric_neighbor[] */
	IB_FABRIC_A_KEY_DIR,		/* string: where the keys came from; in the request too */
	IB_FABRIC_A_KEY_COUNT,		/* u32: ports with a key of their own */
	IB_FABRIC_A_FORGET_GUID,	/* u64, request: a node */
	IB_FABRIC_A_FORGET_PORT,	/* u8, request: one of its ports, from 1 */
	IB_FABRIC_A_PORT_IDS,		/* binary, request: struct ib_fabric_port_id[] */

	__IB_FABRIC_A_MAX,
	IB_FABRIC_A_MAX = __IB_FABRIC_A_MAX - 1
};

enum ib_fabric_node_attr {
	IB_FABRIC_NODE_A_UNSPEC,
	IB_FABRIC_NODE_A_PAD,
	IB_FABRIC_NODE_A_GUID,		/* u64 */
	IB_FABRIC_NODE_A_SYS_IMAGE_GUID, /* u64 */
	IB_FABRIC_NODE_A_TYPE,		/* u8: enum ib_fabric_node_type */
	IB_FABRIC_NODE_A_DESC,		/* string: up to 64 raw, untrusted bytes */
	IB_FABRIC_NODE_A_VENDOR_ID,	/* u32 */
	IB_FABRIC_NODE_A_DEVICE_ID,	/* u16 */
	IB_FABRIC_NODE_A_NUM_PORTS,	/* u8: without port 0 */
	IB_FABRIC_NODE_A_PARTITION_CAP,	/* u16 */
	IB_FABRIC_NODE_A_REACHABLE,	/* flag */
	IB_FABRIC_NODE_A_CONFLICT,	/* flag: another device has this GUID */
	IB_FABRIC_NODE_A_LAST_SEEN,	/* u64: Unix seconds */
	IB_FABRIC_NODE_A_ROUTE,		/* binary: an exit port a hop; the last known */
	IB_FABRIC_NODE_A_ENTRY_PORT,	/* u8: where that route enters the node */
	/* From SwitchInfo, as of the last refresh. */
	IB_FABRIC_NODE_A_ENHANCED_PORT0, /* flag */
	IB_FABRIC_NODE_A_LIFETIME,	/* u8: wire code */
	IB_FABRIC_NODE_A_LINEAR_FDB_CAP, /* u16 */
	IB_FABRIC_NODE_A_LINEAR_FDB_TOP, /* u16 */
	IB_FABRIC_NODE_A_RANDOM_FDB_CAP, /* u16 */
	IB_FABRIC_NODE_A_MCAST_FDB_CAP,	/* u16 */
	IB_FABRIC_NODE_A_MCAST_FDB_TOP,	/* u16 */
	IB_FABRIC_NODE_A_PARTITION_ENFORCEMENT_CAP, /* u16 */
	/* Only while DESC is a factory description, and the node has had a real one. */
	IB_FABRIC_NODE_A_KEPT_DESC,	/* string: the last real one; as DESC */
	/* From NVIDIA's GeneralInfo, as of the last refresh that the node answered. */
	IB_FABRIC_NODE_A_FW_VER,	/* string: three decimal numbers, as 27.2010.4102 */
	IB_FABRIC_NODE_A_BOARD_ID,	/* string: the PSID; up to 16 raw, untrusted bytes */

	__IB_FABRIC_NODE_A_MAX,
	IB_FABRIC_NODE_A_MAX = __IB_FABRIC_NODE_A_MAX - 1
};

enum ib_fabric_port_attr {
	IB_FABRIC_PORT_A_UNSPEC,
	IB_FABRIC_PORT_A_PAD,
	IB_FABRIC_PORT_A_NODE_GUID,	/* u64 */
	IB_FABRIC_PORT_A_NUM,		/* u8 */
	IB_FABRIC_PORT_A_GUID,		/* u64 */
	IB_FABRIC_PORT_A_STATE,		/* u8: enum ib_fabric_port_state */
	IB_FABRIC_PORT_A_PHYS_STATE,	/* u8: wire code; 0 if unknown */
	IB_FABRIC_PORT_A_WIDTH,		/* u8: enum ib_fabric_width, active */
	IB_FABRIC_PORT_A_WIDTH_ENABLED,	/* u16: 1 << enum ib_fabric_width */
	IB_FABRIC_PORT_A_WIDTH_SUPPORTED, /* u16 */
	IB_FABRIC_PORT_A_SPEED,		/* u8: enum ib_fabric_speed, active */
	IB_FABRIC_PORT_A_SPEED_ENABLED,	/* u16: 1 << enum ib_fabric_speed */
	IB_FABRIC_PORT_A_SPEED_SUPPORTED, /* u16 */
	IB_FABRIC_PORT_A_DEGRADED,	/* u8: IB_FABRIC_DEGRADED_* */
	IB_FABRIC_PORT_A_LAST_WIDTH,	/* u8: when the link was last ACTIVE */
	IB_FABRIC_PORT_A_LAST_SPEED,	/* u8 */
	/* The last known; a switch's come from its port 0. */
	IB_FABRIC_PORT_A_LID,		/* u16 */
	IB_FABRIC_PORT_A_LMC,		/* u8 */
	IB_FABRIC_PORT_A_SM_LID,	/* u16 */
	IB_FABRIC_PORT_A_CAP_MASK,	/* u32 */
	IB_FABRIC_PORT_A_CAP_MASK2,	/* u16 */
	IB_FABRIC_PORT_A_GID_PREFIX,	/* u64 */
	/* Wire codes of PortInfo. */
	IB_FABRIC_PORT_A_MTU,		/* u8: NeighborMTU */
	IB_FABRIC_PORT_A_MTU_CAP,	/* u8 */
	IB_FABRIC_PORT_A_VL_CAP,	/* u8 */
	IB_FABRIC_PORT_A_HOQ_LIFE,	/* u8 */
	IB_FABRIC_PORT_A_VL_STALL_COUNT, /* u8 */
	IB_FABRIC_PORT_A_ROUTE,		/* binary: as the node's, but to this port */
	IB_FABRIC_PORT_A_ENTRY_PORT,	/* u8 */
	IB_FABRIC_PORT_A_PEER_GUID,	/* u64: node GUID; kept while the link is down */
	IB_FABRIC_PORT_A_PEER_PORT,	/* u8 */
	IB_FABRIC_PORT_A_PEER_SILENT,	/* flag: up, but no good answer from behind it */
	IB_FABRIC_PORT_A_LINK_DOWN_COUNT, /* u32 */
	IB_FABRIC_PORT_A_LAST_CHANGE,	/* u64: Unix seconds; 0 if not since load */
	IB_FABRIC_PORT_A_PMA_STATUS,	/* u8: enum ib_fabric_pma_status */
	/* Absent before the first good read. */
	IB_FABRIC_PORT_A_COUNTERS,	/* nest of u64, by enum ib_fabric_counter */
	IB_FABRIC_PORT_A_COUNTERS_SATURATED, /* u32: SATURATED to QP1_DROPPED, as bits */
	IB_FABRIC_PORT_A_COUNTERS_AGE_MS, /* u64 */
	/*
	 * What the counters gained between the last two good reads; those that
	 * gained nothing are left out. After a reset the gain is the new value.
	 */
	IB_FABRIC_PORT_A_GAINS,		/* nest, as COUNTERS; 0 for one that stepped back */
	IB_FABRIC_PORT_A_GAINS_SPAN_US,	/* u64: between those reads */
	IB_FABRIC_PORT_A_CONFLICT_GUID,	/* u64: claimed behind it, but known elsewhere */
	IB_FABRIC_PORT_A_SATURATED,	/* nest of flags, by enum ib_fabric_counter; if any is */
	IB_FABRIC_PORT_A_PMA_UNSENT,	/* flag: the timeout is of a query that never left */
	IB_FABRIC_PORT_A_SWITCH_DOWN_COUNT,	/* u32: outages that came with a lost switch */
	/* Read after the link has trained. The first and the last also with the refresh. */
	IB_FABRIC_PORT_A_FEC_MODE,	/* string: as fec_mode in sysfs */
	IB_FABRIC_PORT_A_XMIT_WAIT_TICK, /* u16: in byte times of one lane */
	IB_FABRIC_PORT_A_LANE_ERRORS,	/* binary: a u32 for each lane, as lane_errors in sysfs */

	__IB_FABRIC_PORT_A_MAX,
	IB_FABRIC_PORT_A_MAX = __IB_FABRIC_PORT_A_MAX - 1
};

enum ib_fabric_event_attr {
	IB_FABRIC_EVENT_A_UNSPEC,
	IB_FABRIC_EVENT_A_PAD,
	IB_FABRIC_EVENT_A_FABRIC,	/* u32 */
	IB_FABRIC_EVENT_A_SEQ,		/* u64: from 1, in each fabric */
	IB_FABRIC_EVENT_A_TIME_MS,	/* u64: Unix */
	IB_FABRIC_EVENT_A_TYPE,		/* u8: enum ib_fabric_event_type */
	IB_FABRIC_EVENT_A_GENERATION,	/* u64 */
	IB_FABRIC_EVENT_A_NODES_LOST,	/* u32: in this sweep */
	IB_FABRIC_EVENT_A_HELD_BACK,	/* flag: past event_burst, so no uevent */
	IB_FABRIC_EVENT_A_DROPPED,	/* u32: overflow */
	/* Node and link events. */
	IB_FABRIC_EVENT_A_NODE_GUID,	/* u64 */
	IB_FABRIC_EVENT_A_NODE_TYPE,	/* u8 */
	IB_FABRIC_EVENT_A_NODE_DESC,	/* string: raw, untrusted; the kept one, if any */
	/* Link events. The peer is absent if it never answered. */
	IB_FABRIC_EVENT_A_PORT,		/* u8 */
	IB_FABRIC_EVENT_A_PEER_GUID,	/* u64 */
	IB_FABRIC_EVENT_A_PEER_TYPE,	/* u8 */
	IB_FABRIC_EVENT_A_PEER_DESC,	/* string */
	IB_FABRIC_EVENT_A_PEER_PORT,	/* u8 */
	IB_FABRIC_EVENT_A_STATE,	/* u8 */
	IB_FABRIC_EVENT_A_OLD_STATE,	/* u8 */
	IB_FABRIC_EVENT_A_WIDTH,	/* u8 */
	IB_FABRIC_EVENT_A_SPEED,	/* u8 */
	IB_FABRIC_EVENT_A_OLD_WIDTH,	/* u8: when the link was last ACTIVE */
	IB_FABRIC_EVENT_A_OLD_SPEED,	/* u8 */
	IB_FABRIC_EVENT_A_DEGRADED,	/* u8 */
	IB_FABRIC_EVENT_A_SWITCH_LOST,	/* flag: IB_CAUSE=switch_lost */
	IB_FABRIC_EVENT_A_FLAPS,	/* u32, link_flap: outages that no sweep saw */
	IB_FABRIC_EVENT_A_VARIABLES,	/* binary: KEY=value strings, each with its NUL */
	IB_FABRIC_EVENT_A_OLD_DESC,	/* string, node_renamed */

	__IB_FABRIC_EVENT_A_MAX,
	IB_FABRIC_EVENT_A_MAX = __IB_FABRIC_EVENT_A_MAX - 1
};

enum ib_fabric_status {
	IB_FABRIC_STATUS_OFFLINE,
	IB_FABRIC_STATUS_STARTING,
	IB_FABRIC_STATUS_TRUNCATED,
	IB_FABRIC_STATUS_PARTIAL,
	IB_FABRIC_STATUS_OK,
};

enum ib_fabric_traps {
	IB_FABRIC_TRAPS_OFF,		/* by the parameter */
	IB_FABRIC_TRAPS_NO_SM,		/* no active port, or no SM to ask */
	IB_FABRIC_TRAPS_SUBSCRIBING,
	IB_FABRIC_TRAPS_ACTIVE,
	IB_FABRIC_TRAPS_REFUSED,	/* by the SA */
	IB_FABRIC_TRAPS_SILENT,		/* the SA does not answer */
	IB_FABRIC_TRAPS_UNAVAILABLE,	/* the local device gives no UD QP */
	IB_FABRIC_TRAPS_LIMITED,	/* subscribed, but told nothing of limited members */
};

enum ib_fabric_node_type {
	IB_FABRIC_NODE_CA = 1,
	IB_FABRIC_NODE_SWITCH,
	IB_FABRIC_NODE_ROUTER,
};

enum ib_fabric_port_state {
	IB_FABRIC_PORT_UNKNOWN,
	IB_FABRIC_PORT_DOWN,
	IB_FABRIC_PORT_INIT,
	IB_FABRIC_PORT_ARMED,
	IB_FABRIC_PORT_ACTIVE,
};

/* Widths and speeds rise with their numbers. These are not wire codes. */
enum ib_fabric_width {
	IB_FABRIC_WIDTH_NONE,		/* no link */
	IB_FABRIC_WIDTH_1X,
	IB_FABRIC_WIDTH_2X,
	IB_FABRIC_WIDTH_4X,
	IB_FABRIC_WIDTH_8X,
	IB_FABRIC_WIDTH_12X,
	IB_FABRIC_WIDTH_UNKNOWN = 15,	/* no answer, or a code not yet defined */
};

enum ib_fabric_speed {
	IB_FABRIC_SPEED_NONE,
	IB_FABRIC_SPEED_SDR,
	IB_FABRIC_SPEED_DDR,
	IB_FABRIC_SPEED_QDR,
	IB_FABRIC_SPEED_FDR10,
	IB_FABRIC_SPEED_FDR,
	IB_FABRIC_SPEED_EDR,
	IB_FABRIC_SPEED_HDR,
	IB_FABRIC_SPEED_NDR,
	IB_FABRIC_SPEED_XDR,
	IB_FABRIC_SPEED_UNKNOWN = 15,
};

/* Below the best that both ends support and enable. */
#define IB_FABRIC_DEGRADED_WIDTH	0x1
#define IB_FABRIC_DEGRADED_SPEED	0x2
#define IB_FABRIC_DEGRADED_UNKNOWN	0x4

/* How the last attempt to read a port's counters ended. */
enum ib_fabric_pma_status {
	IB_FABRIC_PMA_IDLE,		/* not asked: no active link, or no LID */
	IB_FABRIC_PMA_OK,
	IB_FABRIC_PMA_TIMEOUT,
	IB_FABRIC_PMA_REFUSED,
	IB_FABRIC_PMA_WRONG_LID,	/* its LID leads to another port */
	IB_FABRIC_PMA_LIMITED,		/* not asked: neither port has the full default P_Key */
};

enum ib_fabric_counter {
	IB_FABRIC_COUNTER_PAD,
	IB_FABRIC_COUNTER_XMIT_DATA,	/* 4-byte words */
	IB_FABRIC_COUNTER_RCV_DATA,	/* 4-byte words */
	IB_FABRIC_COUNTER_XMIT_PACKETS,
	IB_FABRIC_COUNTER_RCV_PACKETS,
	IB_FABRIC_COUNTER_UNICAST_XMIT_PACKETS,
	IB_FABRIC_COUNTER_UNICAST_RCV_PACKETS,
	IB_FABRIC_COUNTER_MULTICAST_XMIT_PACKETS,
	IB_FABRIC_COUNTER_MULTICAST_RCV_PACKETS,
	IB_FABRIC_COUNTER_SYMBOL_ERROR,
	IB_FABRIC_COUNTER_LINK_ERROR_RECOVERY,
	IB_FABRIC_COUNTER_LINK_DOWNED,
	IB_FABRIC_COUNTER_RCV_ERRORS,
	IB_FABRIC_COUNTER_RCV_REMOTE_PHYSICAL_ERRORS,
	IB_FABRIC_COUNTER_RCV_SWITCH_RELAY_ERRORS,
	IB_FABRIC_COUNTER_XMIT_DISCARDS,
	IB_FABRIC_COUNTER_XMIT_CONSTRAINT_ERRORS,
	IB_FABRIC_COUNTER_RCV_CONSTRAINT_ERRORS,
	IB_FABRIC_COUNTER_LOCAL_LINK_INTEGRITY_ERRORS,
	IB_FABRIC_COUNTER_EXCESSIVE_BUFFER_OVERRUN_ERRORS,
	IB_FABRIC_COUNTER_VL15_DROPPED,
	IB_FABRIC_COUNTER_XMIT_WAIT,	/* ticks of the device's own length */
	IB_FABRIC_COUNTER_QP1_DROPPED,
	/* The rest have no gains, and are older than COUNTERS_AGE_MS. These go with the refresh. */
	IB_FABRIC_COUNTER_SYNC_HEADER_ERRORS,	/* left out while zero */
	IB_FABRIC_COUNTER_UNKNOWN_BLOCKS,	/* likewise */
	IB_FABRIC_COUNTER_DETECTED_ERRORS,
	IB_FABRIC_COUNTER_FEC_CORRECTED_BLOCKS,
	IB_FABRIC_COUNTER_FEC_UNCORRECTABLE_BLOCKS,
	IB_FABRIC_COUNTER_FEC_CORRECTED_SYMBOLS,
	/* The causes of errors and discards: read when those move, and left out while zero. */
	IB_FABRIC_COUNTER_LOCAL_PHYSICAL_ERRORS,
	IB_FABRIC_COUNTER_MALFORMED_PACKET_ERRORS,
	IB_FABRIC_COUNTER_BUFFER_OVERRUN_ERRORS,
	IB_FABRIC_COUNTER_DLID_MAPPING_ERRORS,
	IB_FABRIC_COUNTER_VL_MAPPING_ERRORS,
	IB_FABRIC_COUNTER_LOOPING_ERRORS,
	IB_FABRIC_COUNTER_INACTIVE_DISCARDS,
	IB_FABRIC_COUNTER_NEIGHBOR_MTU_DISCARDS,
	IB_FABRIC_COUNTER_SW_LIFETIME_DISCARDS,
	IB_FABRIC_COUNTER_HOQ_LIFETIME_DISCARDS,

	__IB_FABRIC_COUNTER_MAX,
	IB_FABRIC_COUNTER_MAX = __IB_FABRIC_COUNTER_MAX - 1
};

enum ib_fabric_event_type {
	IB_FABRIC_EVENT_READY,
	IB_FABRIC_EVENT_OFFLINE,
	IB_FABRIC_EVENT_OVERFLOW,
	IB_FABRIC_EVENT_NODE_LOST,
	IB_FABRIC_EVENT_NODE_FOUND,
	IB_FABRIC_EVENT_LINK_DOWN,
	IB_FABRIC_EVENT_LINK_UP,
	IB_FABRIC_EVENT_LINK_FLAP,
	IB_FABRIC_EVENT_LINK_RATE,
	IB_FABRIC_EVENT_PEER_CHANGED,
	IB_FABRIC_EVENT_NODE_RENAMED,
};

#endif /* _UAPI_RDMA_IB_FABRIC_H */
