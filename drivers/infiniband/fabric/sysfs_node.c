// SPDX-License-Identifier: GPL-2.0
/* nodes/<GUID>/ */
#include <linux/sched.h>
#include <linux/slab.h>

#include "params.h"
#include "sysfs.h"
#include "text.h"

struct node_attribute {
	struct attribute attr;
	ssize_t (*show)(const struct ibf_node_dir *dir, const struct ibf_node_view *view,
			char *buf);
};

int ibf_sysfs_emit_guid(char *buf, u64 guid)
{
	return sysfs_emit(buf, "%04x:%04x:%04x:%04x\n", (u16)(guid >> 48), (u16)(guid >> 32),
			  (u16)(guid >> 16), (u16)guid);
}

static int emit_desc(char *buf, const char *desc)
{
	char text[IBF_DESC_SIZE + 1];

	return sysfs_emit(buf, "%s\n", ibf_desc_printable(desc, text));
}

static int emit_route(char *buf, const struct ibf_route *route)
{
	char text[IBF_ROUTE_TEXT_SIZE];

	return sysfs_emit(buf, "%s\n", ibf_route_text(route, text));
}

static const char * const type_names[] = {
	[IB_FABRIC_NODE_CA]	= "CA",
	[IB_FABRIC_NODE_SWITCH]	= "switch",
	[IB_FABRIC_NODE_ROUTER]	= "router",
};

#define NODE_ATTR(name, emit, ...)							\
static ssize_t name##_show(const struct ibf_node_dir *dir, const struct ibf_node_view *view,	\
			   char *buf)							\
{											\
	return emit(buf, __VA_ARGS__);							\
}											\
static struct node_attribute node_attr_##name = __ATTR_RO(name)

NODE_ATTR(node_guid, ibf_sysfs_emit_guid, view->info.guid);
NODE_ATTR(sys_image_guid, ibf_sysfs_emit_guid, view->info.sys_image_guid);
NODE_ATTR(node_type, sysfs_emit, "%u: %s\n", view->info.type, type_names[view->info.type]);
NODE_ATTR(node_desc, emit_desc, view->desc);
NODE_ATTR(vendor_id, sysfs_emit, "0x%06x\n", view->info.vendor_id);
NODE_ATTR(device_id, sysfs_emit, "0x%04x\n", view->info.device_id);
NODE_ATTR(num_ports, sysfs_emit, "%u\n", view->info.num_ports);
NODE_ATTR(hops, sysfs_emit, "%u\n", view->route.hops);
NODE_ATTR(dr_path, emit_route, &view->route);
NODE_ATTR(reachable, sysfs_emit, "%d\n", view->reachable);
NODE_ATTR(conflict, sysfs_emit, "%d\n", view->conflict);
NODE_ATTR(last_seen, sysfs_emit, "%lld\n", ibf_node_last_seen(dir->topo, dir->node));

static struct attribute *node_attrs[] = {
	&node_attr_node_guid.attr,
	&node_attr_sys_image_guid.attr,
	&node_attr_node_type.attr,
	&node_attr_node_desc.attr,
	&node_attr_vendor_id.attr,
	&node_attr_device_id.attr,
	&node_attr_num_ports.attr,
	&node_attr_hops.attr,
	&node_attr_dr_path.attr,
	&node_attr_reachable.attr,
	&node_attr_conflict.attr,
	&node_attr_last_seen.attr,
	NULL
};

static const struct attribute_group node_group = { .attrs = node_attrs };

static ssize_t node_show(struct kobject *kobj, struct attribute *attr, char *buf)
{
	struct ibf_node_dir *dir = container_of(kobj, struct ibf_node_dir, kobj);
	ssize_t ret;

	down_read(&dir->topo->lock);
	ret = container_of(attr, struct node_attribute, attr)->show(dir, &dir->node->view, buf);
	up_read(&dir->topo->lock);
	return ret;
}

static void node_release(struct kobject *kobj)
{
	kfree(container_of(kobj, struct ibf_node_dir, kobj));
}

static const struct sysfs_ops node_ops = { .show = node_show };
static const struct kobj_type node_type = { .release = node_release, .sysfs_ops = &node_ops };

static int add_dir(struct ibf_topology *topo, struct ibf_node *node, struct kobject *parent)
{
	struct ibf_node_dir *dir = kzalloc(sizeof(*dir), GFP_KERNEL);
	int ret;

	if (!dir)
		return -ENOMEM;
	dir->topo = topo;
	dir->node = node;
	/* Default groups would be removed file by file; a directory goes in one sweep. */
	ret = kobject_init_and_add(&dir->kobj, &node_type, parent, "%016llx", node->info.guid) ?:
	      sysfs_create_group(&dir->kobj, &node_group);
	if (ret)
		kobject_put(&dir->kobj);
	else
		node->dir = dir;
	return ret;
}

/* Adds whichever of the node's directories are missing. */
int ibf_sysfs_add_node(struct ibf_topology *topo, struct ibf_node *node, struct kobject *parent)
{
	int ret = node->dir ? 0 : add_dir(topo, node, parent);
	struct ibf_port *port;

	if (ret || ibf_params.sysfs_detail < IBF_DETAIL_PORTS)
		return ret;
	if (!node->dir->ports)
		node->dir->ports = kobject_create_and_add("ports", &node->dir->kobj);
	if (!node->dir->ports)
		return -ENOMEM;

	ibf_for_each_port(port, node) {
		if (port->view.listed && !port->dir)
			ret = ibf_sysfs_add_port(topo, port, node->dir->ports);
		if (ret)
			break;
		cond_resched();
	}
	return ret;
}

void ibf_sysfs_drop_node(struct ibf_node *node)
{
	struct ibf_port *port;

	if (!node->dir)
		return;
	ibf_for_each_port(port, node) {
		ibf_sysfs_drop_port(port);
		cond_resched();
	}
	kobject_put(node->dir->ports);
	kobject_del(&node->dir->kobj);
	kobject_put(&node->dir->kobj);
	node->dir = NULL;
}
