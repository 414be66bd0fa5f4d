/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IBF_PARAMS_H
#define IBF_PARAMS_H

#include <linux/compiler.h>
#include <linux/types.h>

enum ibf_detail {
	IBF_DETAIL_NODES,
	IBF_DETAIL_PORTS,
	IBF_DETAIL_COUNTERS,
};

struct ibf_params {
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
};

extern struct ibf_params ibf_params;

/* Any of them may be written at any time. */
#define ibf_param(name)	READ_ONCE(ibf_params.name)

u64 ibf_param_m_key(void);
bool ibf_param_selects(const char *ibdev, u32 port, u64 guid);

#endif
