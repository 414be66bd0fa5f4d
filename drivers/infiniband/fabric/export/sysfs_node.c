// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/slab.h>

#include "export/node_columns.h"
#include "export/sysfs_name.h"
#include "export/sysfs_node.h"
#include "export/sysfs_port.h"
#include "util/compat.h"
#include "wire/text.h"

struct node_dir {
	struct kobject kobj;
	struct ibf_guid_entry entry;
	const struct ibf_node_view *node;
	struct ibf_claim *claims[2];
	struct kobject *ports_dir;
	struct ibf_port_dir *ports[];	/* by number, if sysfs goes that deep */
};

static ssize_t node_show(struct kobject *kobj, struct attribute *attr, char *buf)
{
	const struct ibf_node_view *node = container_of(kobj, struct node_dir, kobj)->node;
	ssize_t ret;

	ibf_view_lock(node->fabric);
	ret = ibf_column_show(attr, node, buf);
	ibf_view_unlock(node->fabric);
	return ret;
}

static void node_release(struct kobject *kobj)
{
	kfree(container_of(kobj, struct node_dir, kobj));
}

static const struct sysfs_ops node_ops = { .show = node_show };
static const struct kobj_type node_type = { .release = node_release, .sysfs_ops = &node_ops };

static bool shows_ports(const struct ibf_export *ex)
{
	return ex->config->sysfs_detail >= IBF_DETAIL_PORTS;
}

/* A node that was never shown may have the GUID of one that was. */
static struct node_dir *find_dir(const struct ibf_export *ex, const struct ibf_node_view *node)
{
	struct node_dir *dir;

	dir = ibf_guid_owner(ibf_guid_find(&ex->node_dirs, node->facts.info.guid), struct node_dir);
	return dir && dir->node == node ? dir : NULL;
}

static struct node_dir *add_dir(struct ibf_export *ex, const struct ibf_node_view *node)
{
	const struct ibf_node_info *info = &node->facts.info;
	struct node_dir *dir;

	dir = kzalloc(struct_size(dir, ports, shows_ports(ex) ? info->num_ports + 1 : 0),
		      GFP_KERNEL);
	if (!dir)
		return NULL;
	dir->node = node;
	/* Default groups would be removed file by file; a directory goes in one sweep. */
	if (kobject_init_and_add(&dir->kobj, ibf_ktype(&node_type), ex->nodes_dir, "%016llx",
				 info->guid) ||
	    sysfs_create_group(&dir->kobj, &ibf_node_columns.group)) {
		kobject_put(&dir->kobj);
		return NULL;
	}
	ibf_guid_insert(&ex->node_dirs, &dir->entry, info->guid);
	return dir;
}

static int update_names(struct ibf_export *ex, struct node_dir *dir)
{
	const struct ibf_node_facts *facts = &dir->node->facts;
	const char *desc = ibf_facts_name(facts);
	char text[2][IBF_DESC_SIZE + 1];
	const char *names[2] = {
		ibf_desc_word(desc, false, text[0]),
		ibf_short_name(facts->info.type, desc, text[1]),
	};

	return ibf_sysfs_claim(ex, dir->claims, names, dir->node, &dir->kobj);
}

/* Adds whichever of the node's directories are missing, and renews its links by name. */
int ibf_sysfs_add_node(struct ibf_export *ex, const struct ibf_node_view *node)
{
	struct node_dir *dir = find_dir(ex, node) ?: add_dir(ex, node);
	const struct ibf_port_view *port;

	if (!dir)
		return -ENOMEM;
	if (!shows_ports(ex))
		return update_names(ex, dir);
	if (!dir->ports_dir)
		dir->ports_dir = kobject_create_and_add("ports", &dir->kobj);
	if (!dir->ports_dir)
		return -ENOMEM;

	ibf_view_for_each_port(port, node) {
		if (!dir->ports[port->num])
			dir->ports[port->num] = ibf_sysfs_add_port(port, dir->ports_dir);
		if (!dir->ports[port->num])
			return -ENOMEM;
		cond_resched();
	}
	/* Last, so that who follows a link finds the ports. */
	return update_names(ex, dir);
}

static int update_port(struct ibf_export *ex, struct ibf_port_dir *dir,
		       const struct ibf_port_view *peer)
{
	struct node_dir *far = peer ? find_dir(ex, peer->node) : NULL;
	int ret = ibf_sysfs_link_port(dir, far ? far->ports[peer->num] : NULL);

	if (!ret && peer && !(far && far->ports[peer->num]))
		ret = -EAGAIN;
	if (!ret && ex->config->sysfs_detail >= IBF_DETAIL_COUNTERS)
		ret = ibf_sysfs_update_counters(dir);
	return ret;
}

/* Renews the peer links and counter files of those ports that have a directory. */
int ibf_sysfs_update_node(struct ibf_export *ex, const struct ibf_node_view *node)
{
	struct node_dir *dir = shows_ports(ex) ? find_dir(ex, node) : NULL;
	const struct ibf_port_view *port;
	int ret = 0;

	if (!dir)
		return 0;
	ibf_view_for_each_port(port, node) {
		if (dir->ports[port->num])
			ret = update_port(ex, dir->ports[port->num], port->facts.peer) ?: ret;
		cond_resched();
	}
	return ret;
}

static void drop_dir(struct ibf_export *ex, struct node_dir *dir)
{
	const struct ibf_port_view *port;

	ibf_sysfs_drop_claim(ex, dir->claims[0]);
	ibf_sysfs_drop_claim(ex, dir->claims[1]);
	ibf_view_for_each_port(port, dir->node) {
		if (shows_ports(ex) && dir->ports[port->num])
			ibf_sysfs_drop_port(dir->ports[port->num]);
		cond_resched();
	}
	rb_erase(&dir->entry.rb, &ex->node_dirs);
	kobject_put(dir->ports_dir);
	kobject_del(&dir->kobj);
	kobject_put(&dir->kobj);
}

void ibf_sysfs_drop_node(struct ibf_export *ex, const struct ibf_node_view *node)
{
	struct node_dir *dir = find_dir(ex, node);

	if (dir)
		drop_dir(ex, dir);
}

void ibf_sysfs_drop_nodes(struct ibf_export *ex)
{
	struct node_dir *dir;

	while ((dir = ibf_guid_owner(ibf_guid_from(&ex->node_dirs, 0), struct node_dir)))
		drop_dir(ex, dir);
}
