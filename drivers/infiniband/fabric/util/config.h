/* SPDX-License-Identifier: GPL-2.0 */
/* The values of the module's parameters, as its parts are given them. */
#ifndef IBF_CONFIG_H
#define IBF_CONFIG_H

#include <linux/atomic.h>
#include <linux/compiler.h>
#include <linux/types.h>

enum ibf_detail {
	IBF_DETAIL_NODES,
	IBF_DETAIL_PORTS,
	IBF_DETAIL_COUNTERS,
};

struct ibf_config {
	enum ibf_detail sysfs_detail;
	unsigned int sweep_interval_ms;
	unsigned int counter_interval_ms;
	unsigned int refresh_interval_s;
	unsigned int max_ports;
	unsigned int retain_s;
	unsigned int event_burst;
	unsigned int smp_window;
	unsigned int pma_window;
	unsigned int timeout_ms;
	unsigned int retries;
	unsigned int min_timeout_ms;
	bool traps;
	atomic64_t m_key;
};

/* Any of them may be written at any time. */
#define ibf_config(config, name)	READ_ONCE((*(config)).name)

#endif
