// SPDX-License-Identifier: GPL-2.0
/* The files of the fabric device, and keeping the tree below it in step with the views. */
#include "fabric.h"
#include "sysfs.h"

static const char * const status_names[] = {
	[IB_FABRIC_STATUS_OFFLINE]	= "offline",
	[IB_FABRIC_STATUS_STARTING]	= "starting",
	[IB_FABRIC_STATUS_TRUNCATED]	= "truncated",
	[IB_FABRIC_STATUS_PARTIAL]	= "partial",
	[IB_FABRIC_STATUS_OK]		= "ok",
};

#define SUMMARY_ATTR(name, format, value)						\
static ssize_t name##_show(struct device *dev, struct device_attribute *attr, char *buf)	\
{											\
	struct ibf_summary s;								\
											\
	ibf_fabric_summary(to_fabric(dev), &s);						\
	return sysfs_emit(buf, format "\n", value);					\
}											\
static DEVICE_ATTR_RO(name)

SUMMARY_ATTR(status, "%s", status_names[s.status]);
SUMMARY_ATTR(ibdev, "%s", s.lanes[IBF_LANE_PMA].ibdev);
SUMMARY_ATTR(ibport, "%u", s.lanes[IBF_LANE_PMA].port);
SUMMARY_ATTR(generation, "%llu", s.sweep.generation);
SUMMARY_ATTR(counter_generation, "%llu", s.round.generation);
SUMMARY_ATTR(switch_count, "%u", s.tally.nodes[IB_FABRIC_NODE_SWITCH]);
SUMMARY_ATTR(ca_count, "%u", s.tally.nodes[IB_FABRIC_NODE_CA]);
SUMMARY_ATTR(router_count, "%u", s.tally.nodes[IB_FABRIC_NODE_ROUTER]);
SUMMARY_ATTR(link_count, "%u", s.tally.links);
SUMMARY_ATTR(sweep_duration_us, "%llu", s.sweep.duration_us);
SUMMARY_ATTR(counter_duration_us, "%llu", s.round.duration_us);
SUMMARY_ATTR(sweep_failures, "%u", s.sweep.failures);
SUMMARY_ATTR(counter_failures, "%u", s.round.failures);

static ssize_t rescan_store(struct device *dev, struct device_attribute *attr, const char *buf,
			    size_t count)
{
	if (!sysfs_streq(buf, "1"))
		return -EINVAL;
	return ibf_fabric_rescan(to_fabric(dev)) ?: (ssize_t)count;
}
static DEVICE_ATTR_WO(rescan);

static struct attribute *fabric_attrs[] = {
	&dev_attr_status.attr,
	&dev_attr_ibdev.attr,
	&dev_attr_ibport.attr,
	&dev_attr_generation.attr,
	&dev_attr_counter_generation.attr,
	&dev_attr_rescan.attr,
	&dev_attr_switch_count.attr,
	&dev_attr_ca_count.attr,
	&dev_attr_router_count.attr,
	&dev_attr_link_count.attr,
	&dev_attr_sweep_duration_us.attr,
	&dev_attr_counter_duration_us.attr,
	&dev_attr_sweep_failures.attr,
	&dev_attr_counter_failures.attr,
	NULL
};
ATTRIBUTE_GROUPS(fabric);

struct class ibf_class = {
	.name = "infiniband_fabric",
	.dev_groups = fabric_groups,
};

static bool update_ports(struct ibf_node *node)
{
	struct ibf_port *port;
	bool done = true;

	ibf_for_each_port(port, node) {
		done &= !ibf_sysfs_update_port(port);
		cond_resched();
	}
	return done;
}

/* A node whose files found no memory stays on the list, for the next call. */
void ibf_sysfs_sync(struct ibf_fabric *fabric)
{
	struct ibf_topology *topo = &fabric->topo;
	struct ibf_node *node, *tmp;
	LIST_HEAD(failed);

	lockdep_assert_held(&fabric->work_lock);

	/* All directories first: a peer link needs its target. */
	list_for_each_entry_safe(node, tmp, &topo->unsynced, unsynced) {
		if (READ_ONCE(fabric->dying) || ibf_sysfs_add_node(topo, node, fabric->nodes_dir)) {
			update_ports(node);
			list_move_tail(&node->unsynced, &failed);
		}
		cond_resched();
	}
	list_for_each_entry_safe(node, tmp, &topo->unsynced, unsynced)
		if (!READ_ONCE(fabric->dying) && update_ports(node))
			list_del_init(&node->unsynced);
	list_splice_tail(&failed, &topo->unsynced);
}

void ibf_sysfs_drop_forgotten(struct ibf_fabric *fabric)
{
	struct ibf_node *node;

	list_for_each_entry(node, &fabric->topo.forgotten, remembered)
		ibf_sysfs_drop_node(node);
}

void ibf_sysfs_drop_all(struct ibf_fabric *fabric)
{
	struct ibf_node *node;

	ibf_sysfs_drop_forgotten(fabric);
	ibf_for_each_node_from(node, &fabric->topo, 0)
		ibf_sysfs_drop_node(node);
}
