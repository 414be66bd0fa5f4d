/* SPDX-License-Identifier: GPL-2.0 */
/* A fabric as its exporters have it: a numbered device, and what it may show. */
#ifndef IBF_EXPORT_H
#define IBF_EXPORT_H

#include <linux/device.h>

#include "export/ring.h"
#include "model/view.h"
#include "util/config.h"
#include "util/token_bucket.h"
#include "wire/stats.h"

/**
 * struct ibf_uevents - the limit on uevents; the worker's own
 * @bucket: of event_burst
 * @dropped: events that no uevent has told of yet
 * @env: room to build one
 */
struct ibf_uevents {
	struct ibf_bucket bucket;
	u32 dropped;
	struct kobj_uevent_env env;
};

/**
 * struct ibf_export - the owner fills in @dev's release, and the next six
 * @dev: its last reference frees the fabric, and all that is pointed to here
 * @view: what is shown
 * @config: the parameters
 * @stats: what was sent
 * @rescan: rereads everything, and waits for that
 * @forget: a lost node, or with @port one cable of any node
 * @standby_ports: local ports that could take over; READ_ONCE() it
 * @index: the N of fabricN
 * @started_ms: Unix time of its creation
 * @ring: recent events
 * @uevents: see above
 * @nodes_dir: nodes/ in sysfs
 * @node_dirs: its directories, by GUID; the worker's own
 * @names_dir: by-name/ in sysfs
 * @closing: all directories are going, so no name is handed on
 * @claims: who has or wants each name there; the worker's own
 * @debugfs: its directory there
 */
struct ibf_export {
	struct device dev;
	const struct ibf_view *view;
	const struct ibf_config *config;
	struct ibf_stats *stats;
	int (*rescan)(struct ibf_export *ex);
	int (*forget)(struct ibf_export *ex, u64 guid, u8 port);
	u32 standby_ports;

	u32 index;
	u64 started_ms;
	struct ibf_ring ring;
	struct ibf_uevents uevents;
	struct kobject *nodes_dir;
	struct rb_root node_dirs;
	struct kobject *names_dir;
	bool closing;
	struct rb_root claims;
	struct dentry *debugfs;
};

static inline struct ibf_export *to_export(struct device *dev)
{
	return container_of(dev, struct ibf_export, dev);
}

static inline u64 ibf_unix_ms(void)
{
	return ktime_to_ms(ktime_get_real());
}

void ibf_export_init(struct ibf_export *ex);
int ibf_export_take_index(struct ibf_export *ex);
void ibf_export_list(struct ibf_export *ex);
void ibf_export_free_index(struct ibf_export *ex);
struct ibf_export *ibf_export_get_from(u32 index);
void ibf_export_put(struct ibf_export *ex);

#endif
