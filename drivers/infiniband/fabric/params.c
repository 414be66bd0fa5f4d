// SPDX-License-Identifier: GPL-2.0
#include <linux/atomic.h>
#include <linux/moduleparam.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <rdma/ib_verbs.h>

#include "params.h"
#include "wake.h"

#define MAX_SELECTED	64
#define HOUR_S		3600
#define HOUR_MS		(HOUR_S * MSEC_PER_SEC)

struct ibf_config ibf_params = {
	.sysfs_detail		= IBF_DETAIL_COUNTERS,
	.sweep_interval_ms	= 10000,
	.counter_interval_ms	= 10000,
	.refresh_interval_s	= 300,
	.max_ports		= 131072,
	.retain_s		= 7 * 24 * HOUR_S,
	.event_burst		= 256,
	.smp_window		= 8,
	.pma_window		= 32,
	.timeout_ms		= 250,
	.retries		= 3,
	.traps			= true,
};

struct param_range {
	unsigned int *value;
	unsigned int min, max;
	bool or_zero;
};

static int range_set(const char *text, const struct kernel_param *kp)
{
	const struct param_range *range = kp->arg;
	unsigned int value;

	if (kstrtouint(text, 0, &value) || value > range->max ||
	    (value < range->min && (value || !range->or_zero)))
		return -EINVAL;
	WRITE_ONCE(*range->value, value);
	ibf_wake_roles();
	return 0;
}

static int range_get(char *buf, const struct kernel_param *kp)
{
	const struct param_range *range = kp->arg;

	return sysfs_emit(buf, "%u\n", *range->value);
}

static const struct kernel_param_ops range_ops = { .set = range_set, .get = range_get };

#define RANGE_PARAM(name, low, high, zero, help)				\
	static struct param_range name##_range = { &ibf_params.name, low, high, zero };	\
	module_param_cb(name, &range_ops, &name##_range, 0644);			\
	MODULE_PARM_DESC(name, help)

RANGE_PARAM(sweep_interval_ms, 100, 24 * HOUR_MS, true,
	    "Pause between sweeps, 100 ms to 24 h; 0: the first, and on request (default 10000)");
RANGE_PARAM(counter_interval_ms, 100, 12 * HOUR_MS, true,
	    "Pause between counter rounds, 100 ms to 12 h; 0: on request (default 10000)");
RANGE_PARAM(refresh_interval_s, 1, 7 * 24 * HOUR_S, false,
	    "Every cached fact is reread at least this often, 1 s to a week (default 300)");
RANGE_PARAM(max_ports, 1, 1 << 22, false,
	    "Most ports in a fabric, remembered ones included (default 131072)");
RANGE_PARAM(retain_s, 0, 10 * 366 * 24 * HOUR_S, false,
	    "How long an unreachable node is remembered (default 604800)");
RANGE_PARAM(event_burst, 1, 1 << 20, false,
	    "Uevents that may come at once; refills in 10 s (default 256)");
/* All agents of a port share 512 receive buffers, and 128 send slots on each QP. */
RANGE_PARAM(smp_window, 1, 64, false, "Most SMPs in flight, 1 to 64 (default 8)");
RANGE_PARAM(pma_window, 1, 128, false, "Most PMA queries in flight, 1 to 128 (default 32)");
RANGE_PARAM(timeout_ms, 1, 60000, false, "Wait for one answer, 1 ms to 60 s (default 250)");
RANGE_PARAM(retries, 0, 15, false, "Further tries after a timeout, 0 to 15 (default 3)");
RANGE_PARAM(min_timeout_ms, 0, 60000, false,
	    "If not 0, the first wait; it doubles up to timeout_ms (default 0)");

static int traps_set(const char *text, const struct kernel_param *kp)
{
	int ret = param_set_bool(text, kp);

	if (!ret)
		ibf_wake_roles();
	return ret;
}

static const struct kernel_param_ops traps_ops = {
	.flags = KERNEL_PARAM_OPS_FL_NOARG,
	.set = traps_set,
	.get = param_get_bool,
};

module_param_cb(traps, &traps_ops, &ibf_params.traps, 0644);
MODULE_PARM_DESC(traps, "Ask the SA to report link changes (default Y)");

static atomic_t key_changed;

/* Has a key changed since the last call? */
bool ibf_params_take_new_key(void)
{
	return atomic_xchg(&key_changed, 0);
}

static void note_new_key(void)
{
	atomic_set(&key_changed, 1);
	ibf_wake_roles();
}

static int m_key_set(const char *text, const struct kernel_param *kp)
{
	u64 key;

	if (kstrtou64(text, 0, &key))
		return -EINVAL;
	if (atomic64_xchg(&ibf_params.m_key, key) != key)
		note_new_key();
	return 0;
}

/* With no way to get it, not even root can read the key back. */
static const struct kernel_param_ops m_key_ops = { .set = m_key_set };

module_param_cb(m_key, &m_key_ops, NULL, 0200);
MODULE_PARM_DESC(m_key, "M_Key for ports that have none of their own (default 0)");

static bool await_keys, has_keys;

module_param(await_keys, bool, 0444);
MODULE_PARM_DESC(await_keys, "Send nothing before the first 'ibfabric keys load' (default N)");

bool ibf_params_await_keys(void)
{
	return await_keys && !READ_ONCE(has_keys);
}

void ibf_params_keys_loaded(bool changed)
{
	WRITE_ONCE(has_keys, true);
	if (changed)
		note_new_key();
	else
		ibf_wake_roles();
}

static const char * const detail_names[] = {
	[IBF_DETAIL_NODES]	= "nodes",
	[IBF_DETAIL_PORTS]	= "ports",
	[IBF_DETAIL_COUNTERS]	= "counters",
};

static int detail_set(const char *text, const struct kernel_param *kp)
{
	int detail = sysfs_match_string(detail_names, text);

	if (detail < 0)
		return detail;
	ibf_params.sysfs_detail = detail;
	return 0;
}

static int detail_get(char *buf, const struct kernel_param *kp)
{
	return sysfs_emit(buf, "%s\n", detail_names[ibf_params.sysfs_detail]);
}

static const struct kernel_param_ops detail_ops = { .set = detail_set, .get = detail_get };

module_param_cb(sysfs_detail, &detail_ops, NULL, 0444);
MODULE_PARM_DESC(sysfs_detail, "How deep sysfs goes: counters, ports or nodes (default counters)");

/* A GUID, or else a device with one of its ports or, as port 0, all of them. */
static struct selector {
	char ibdev[IB_DEVICE_NAME_MAX];
	u32 port;
	u64 guid;
} selectors[MAX_SELECTED];
static unsigned int nr_selectors;

/* As ibstat prints it, with or without 0x, or as sysfs does. */
static bool parse_guid(const char *text, u64 *guid)
{
	char digits[sizeof("0x0123456789abcdef")];
	size_t len = 0;

	for (; *text && len < sizeof(digits) - 1; text++)
		if (*text != ':')
			digits[len++] = *text;
	digits[len] = '\0';
	return !*text && (len == 16 || !strncasecmp(digits, "0x", 2)) &&
	       !kstrtou64(digits, 16, guid) && *guid;
}

static int parse_selector(char *text, struct selector *selector)
{
	memset(selector, 0, sizeof(*selector));
	if (parse_guid(text, &selector->guid))
		return 0;
	if (!strncasecmp(text, "0x", 2) ||
	    strscpy(selector->ibdev, strsep(&text, ":"), sizeof(selector->ibdev)) <= 0)
		return -EINVAL;
	if (text && (kstrtou32(text, 10, &selector->port) || !selector->port))
		return -EINVAL;
	return 0;
}

static int ports_set(const char *text, const struct kernel_param *kp)
{
	char *copy = kstrdup(text, GFP_KERNEL), *rest = copy, *item;
	int ret = copy ? 0 : -ENOMEM;

	nr_selectors = 0;
	while (!ret && (item = strsep(&rest, ","))) {
		item = strim(item);
		if (!*item || !strcmp(item, "all"))
			continue;
		ret = nr_selectors < MAX_SELECTED ?
		      parse_selector(item, &selectors[nr_selectors++]) : -EINVAL;
	}
	kfree(copy);
	return ret;
}

static int ports_get(char *buf, const struct kernel_param *kp)
{
	const struct selector *s;
	int len = 0;

	for (s = selectors; s < selectors + nr_selectors; s++) {
		const char *comma = s == selectors ? "" : ",";

		if (s->guid)
			len += sysfs_emit_at(buf, len, "%s0x%016llx", comma, s->guid);
		else
			len += sysfs_emit_at(buf, len, "%s%s", comma, s->ibdev);
		if (s->port)
			len += sysfs_emit_at(buf, len, ":%u", s->port);
	}
	return len + sysfs_emit_at(buf, len, "%s\n", len ? "" : "all");
}

static const struct kernel_param_ops ports_ops = { .set = ports_set, .get = ports_get };

module_param_cb(ports, &ports_ops, NULL, 0444);
MODULE_PARM_DESC(ports, "Local ports to use: mlx5_0:1 or a port GUID, with commas (default all)");

bool ibf_params_select(const char *ibdev, u32 port, u64 guid)
{
	const struct selector *s;

	for (s = selectors; s < selectors + nr_selectors; s++)
		if (s->guid ? s->guid == guid :
		    !strcmp(s->ibdev, ibdev) && (!s->port || s->port == port))
			return true;
	return !nr_selectors;
}
