// SPDX-License-Identifier: GPL-2.0
#include "export/node_columns.h"
#include "export/port_columns.h"
#include "export/sysfs.h"
#include "export/sysfs_node.h"
#include "export/sysfs_port.h"

static const char * const status_names[] = {
	[IB_FABRIC_STATUS_OFFLINE]	= "offline",
	[IB_FABRIC_STATUS_STARTING]	= "starting",
	[IB_FABRIC_STATUS_TRUNCATED]	= "truncated",
	[IB_FABRIC_STATUS_PARTIAL]	= "partial",
	[IB_FABRIC_STATUS_OK]		= "ok",
};

#define VIEW_ATTR(name, format, value)							\
static ssize_t name##_show(struct device *dev, struct device_attribute *attr, char *buf)	\
{											\
	const struct ibf_view *view = to_export(dev)->view;				\
	ssize_t len;									\
											\
	ibf_view_lock(view);								\
	len = sysfs_emit(buf, format "\n", value);					\
	ibf_view_unlock(view);								\
	return len;									\
}											\
static DEVICE_ATTR_RO(name)

VIEW_ATTR(status, "%s", status_names[view->summary.status]);
VIEW_ATTR(ibdev, "%s", view->observer.lanes[IBF_LANE_PMA].ibdev);
VIEW_ATTR(ibport, "%u", view->observer.lanes[IBF_LANE_PMA].port);
VIEW_ATTR(generation, "%llu", view->summary.sweep.generation);
VIEW_ATTR(counter_generation, "%llu", view->summary.round.generation);
VIEW_ATTR(switch_count, "%u", view->summary.tally.nodes[IB_FABRIC_NODE_SWITCH]);
VIEW_ATTR(ca_count, "%u", view->summary.tally.nodes[IB_FABRIC_NODE_CA]);
VIEW_ATTR(router_count, "%u", view->summary.tally.nodes[IB_FABRIC_NODE_ROUTER]);
VIEW_ATTR(link_count, "%u", view->summary.tally.links);
VIEW_ATTR(sweep_duration_us, "%llu", view->summary.sweep.duration_us);
VIEW_ATTR(counter_duration_us, "%llu", view->summary.round.duration_us);
VIEW_ATTR(sweep_failures, "%u", view->summary.sweep.failures);
VIEW_ATTR(counter_failures, "%u", view->summary.round.failures);

static ssize_t rescan_store(struct device *dev, struct device_attribute *attr, const char *buf,
			    size_t count)
{
	struct ibf_export *ex = to_export(dev);

	if (!sysfs_streq(buf, "1"))
		return -EINVAL;
	return ex->rescan(ex) ?: (ssize_t)count;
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

static struct class fabric_class = {
	.name = "infiniband_fabric",
	.dev_groups = fabric_groups,
};

/* The device is initialized, and has its number. */
int ibf_sysfs_add(struct ibf_export *ex)
{
	int ret;

	ex->dev.class = &fabric_class;
	device_set_pm_not_required(&ex->dev);
	ret = dev_set_name(&ex->dev, "fabric%u", ex->index) ?: device_add(&ex->dev);
	if (ret)
		return ret;
	ex->nodes_dir = kobject_create_and_add("nodes", &ex->dev.kobj);
	ex->names_dir = kobject_create_and_add("by-name", &ex->dev.kobj);
	if (ex->nodes_dir && ex->names_dir)
		return 0;
	kobject_put(ex->names_dir);
	kobject_put(ex->nodes_dir);
	device_del(&ex->dev);
	return -ENOMEM;
}

/* Waits for the readers of its files. */
void ibf_sysfs_del(struct ibf_export *ex)
{
	/* Link by link: sysfs removes a full directory without ever yielding the CPU. */
	ex->closing = true;
	ibf_sysfs_drop_nodes(ex);
	kobject_put(ex->names_dir);
	kobject_put(ex->nodes_dir);
	device_del(&ex->dev);
}

int __init ibf_sysfs_init(void)
{
	ibf_columns_init(&ibf_node_columns);
	ibf_columns_init(&ibf_port_columns);
	ibf_sysfs_counters_init();
	return class_register(&fabric_class);
}

void ibf_sysfs_exit(void)
{
	class_unregister(&fabric_class);
}
