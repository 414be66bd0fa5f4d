// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "export/port_columns.h"
#include "export/sysfs_port.h"
#include "util/compat.h"

struct ibf_port_dir {
	struct kobject kobj;
	const struct ibf_port_view *port;
	const struct ibf_port_view *peer;	/* where the link now points; only ever compared */
	DECLARE_BITMAP(counters, IBF_ALL_COUNTERS);	/* those that now have a file */
};

/* Indexed by counter: their place says what they are. */
static struct attribute counter_files[IBF_ALL_COUNTERS];
static struct attribute *counter_list[IBF_ALL_COUNTERS];

void __init ibf_sysfs_counters_init(void)
{
	struct attribute **next = counter_list;
	unsigned int id;

	ibf_for_each_any_counter(id) {
		counter_files[id].name = ibf_counter_name(id);
		counter_files[id].mode = 0444;
		*next++ = &counter_files[id];
	}
}

static struct ibf_port_dir *to_port_dir(struct kobject *kobj)
{
	return container_of(kobj, struct ibf_port_dir, kobj);
}

static umode_t counter_is_visible(struct kobject *kobj, struct attribute *attr, int n)
{
	return test_bit(attr - counter_files, to_port_dir(kobj)->counters) ? attr->mode : 0;
}

static const struct attribute_group counter_group = {
	.name = "counters",
	.attrs = counter_list,
	.is_visible = counter_is_visible,
};

static ssize_t port_show(struct kobject *kobj, struct attribute *attr, char *buf)
{
	const struct ibf_port_view *port = to_port_dir(kobj)->port;
	ssize_t ret = -ENODATA;

	ibf_view_lock(port->node->fabric);
	if (attr < counter_files || attr >= counter_files + IBF_ALL_COUNTERS)
		ret = ibf_column_show(attr, port, buf);
	else if (ibf_has_counter(&port->counters, attr - counter_files))
		ret = sysfs_emit(buf, "%llu\n",
				 ibf_counter_value(&port->counters, attr - counter_files));
	ibf_view_unlock(port->node->fabric);
	return ret;
}

static void port_release(struct kobject *kobj)
{
	kfree(to_port_dir(kobj));
}

static const struct sysfs_ops port_ops = { .show = port_show };
static const struct kobj_type port_type = { .release = port_release, .sysfs_ops = &port_ops };

struct ibf_port_dir *ibf_sysfs_add_port(const struct ibf_port_view *port, struct kobject *parent)
{
	struct ibf_port_dir *dir = kzalloc(sizeof(*dir), GFP_KERNEL);

	if (!dir)
		return NULL;
	dir->port = port;
	if (kobject_init_and_add(&dir->kobj, ibf_ktype(&port_type), parent, "%u", port->num) ||
	    sysfs_create_group(&dir->kobj, &ibf_port_columns.group)) {
		kobject_put(&dir->kobj);
		return NULL;
	}
	return dir;
}

/* Points the peer link to @far, or removes it for NULL. */
int ibf_sysfs_link_port(struct ibf_port_dir *dir, struct ibf_port_dir *far)
{
	int ret;

	if (dir->peer == (far ? far->port : NULL))
		return 0;
	if (dir->peer)
		sysfs_remove_link(&dir->kobj, "peer");
	dir->peer = NULL;
	if (!far)
		return 0;

	ret = sysfs_create_link(&dir->kobj, &far->kobj, "peer");
	if (!ret)
		dir->peer = far->port;
	return ret;
}

static int add_counters(struct ibf_port_dir *dir)
{
	unsigned int id;
	int ret;

	ibf_for_each_any_counter(id)
		__assign_bit(id, dir->counters, ibf_has_counter(&dir->port->counters, id));
	if (bitmap_empty(dir->counters, IBF_ALL_COUNTERS))
		return 0;
	ret = sysfs_create_group(&dir->kobj, &counter_group);
	if (ret)
		bitmap_zero(dir->counters, IBF_ALL_COUNTERS);
	return ret;
}

/* Files come and go one by one, so that no reader misses one that stays. */
int ibf_sysfs_update_counters(struct ibf_port_dir *dir)
{
	unsigned int id;
	int ret;

	if (bitmap_empty(dir->counters, IBF_ALL_COUNTERS))
		return add_counters(dir);

	ibf_for_each_any_counter(id) {
		if (!ibf_has_counter(&dir->port->counters, id) || test_bit(id, dir->counters))
			continue;
		ret = sysfs_add_file_to_group(&dir->kobj, &counter_files[id], counter_group.name);
		if (ret)
			return ret;
		__set_bit(id, dir->counters);
	}
	ibf_for_each_any_counter(id)
		if (!ibf_has_counter(&dir->port->counters, id) &&
		    __test_and_clear_bit(id, dir->counters))
			sysfs_remove_file_from_group(&dir->kobj, &counter_files[id],
						     counter_group.name);
	return 0;
}

void ibf_sysfs_drop_port(struct ibf_port_dir *dir)
{
	kobject_del(&dir->kobj);
	kobject_put(&dir->kobj);
}
