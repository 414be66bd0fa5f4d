// SPDX-License-Identifier: GPL-2.0
/* nodes/<GUID>/ports/<N>/, in the formats of ib_core's own port files. */
#include <linux/slab.h>

#include "params.h"
#include "sysfs.h"

struct port_attribute {
	struct attribute attr;
	ssize_t (*show)(const struct ibf_port *port, const struct ibf_port_view *view, char *buf);
};

static int emit_rate(char *buf, const struct ibf_link *link)
{
	unsigned int rate = ibf_link_rate(link);

	if (!rate)
		return sysfs_emit(buf, "0 Gb/sec\n");
	return sysfs_emit(buf, "%u%s Gb/sec (%s %s)\n", rate / 10, rate % 10 ? ".5" : "",
			  ibf_width_name(link->width.active), ibf_speed_name(link->speed.active));
}

static int emit_names(char *buf, unsigned long mask, const char *(*name)(unsigned int),
		      const char *if_empty)
{
	unsigned int bit;
	int len = 0;

	for_each_set_bit(bit, &mask, 32)
		len += sysfs_emit_at(buf, len, "%s%s", len ? " " : "", name(bit));
	return len + sysfs_emit_at(buf, len, "%s\n", len ? "" : if_empty);
}

/* Any number would be a lie before the first good read. */
static int emit_age(char *buf, const struct ibf_counters *counters)
{
	if (!ibf_counters_mask(counters))
		return -ENODATA;
	return sysfs_emit(buf, "%lld\n", ktime_ms_delta(ktime_get(), counters->read_at));
}

#define PORT_ATTR(name, emit, ...)							\
static ssize_t name##_show(const struct ibf_port *port, const struct ibf_port_view *view,	\
			   char *buf)							\
{											\
	return emit(buf, __VA_ARGS__);							\
}											\
static struct port_attribute port_attr_##name = __ATTR_RO(name)

PORT_ATTR(state, sysfs_emit, "%u: %s\n", view->state, ibf_state_name(view->state));
PORT_ATTR(phys_state, sysfs_emit, "%u: %s\n", view->phys_state,
	  ibf_phys_state_name(view->phys_state));
PORT_ATTR(rate, emit_rate, &view->link);
PORT_ATTR(link_width_active, sysfs_emit, "%s\n", ibf_width_name(view->link.width.active));
PORT_ATTR(link_speed_active, sysfs_emit, "%s\n", ibf_speed_name(view->link.speed.active));
PORT_ATTR(link_width_enabled, emit_names, view->link.width.enabled, ibf_width_name, "unknown");
PORT_ATTR(link_width_supported, emit_names, view->link.width.supported, ibf_width_name, "unknown");
PORT_ATTR(link_speed_enabled, emit_names, view->link.speed.enabled, ibf_speed_name, "unknown");
PORT_ATTR(link_speed_supported, emit_names, view->link.speed.supported, ibf_speed_name, "unknown");
PORT_ATTR(degraded, sysfs_emit, "%s\n", ibf_degraded_name(view->degraded));
PORT_ATTR(port_guid, ibf_sysfs_emit_guid, view->guid);
PORT_ATTR(lid, sysfs_emit, "0x%x\n", view->lid);
PORT_ATTR(sm_lid, sysfs_emit, "0x%x\n", view->sm_lid);
PORT_ATTR(cap_mask, sysfs_emit, "0x%08x\n", view->cap_mask);
PORT_ATTR(lid_mask_count, sysfs_emit, "%u\n", view->lmc);
PORT_ATTR(link_layer, sysfs_emit, "InfiniBand\n");
PORT_ATTR(link_down_count, sysfs_emit, "%u\n", view->link_down_count);
PORT_ATTR(last_change, sysfs_emit, "%lld\n", view->last_change);
PORT_ATTR(counters_age_ms, emit_age, &port->counters);
PORT_ATTR(counters_saturated, emit_names, port->counters.reading.saturated, ibf_pma_counter_name,
	  "");

static struct attribute *port_attrs[] = {
	&port_attr_state.attr,
	&port_attr_phys_state.attr,
	&port_attr_rate.attr,
	&port_attr_link_width_active.attr,
	&port_attr_link_speed_active.attr,
	&port_attr_link_width_enabled.attr,
	&port_attr_link_width_supported.attr,
	&port_attr_link_speed_enabled.attr,
	&port_attr_link_speed_supported.attr,
	&port_attr_degraded.attr,
	&port_attr_port_guid.attr,
	&port_attr_lid.attr,
	&port_attr_sm_lid.attr,
	&port_attr_cap_mask.attr,
	&port_attr_lid_mask_count.attr,
	&port_attr_link_layer.attr,
	&port_attr_link_down_count.attr,
	&port_attr_last_change.attr,
	&port_attr_counters_age_ms.attr,
	&port_attr_counters_saturated.attr,
	NULL
};

static const struct attribute_group port_group = { .attrs = port_attrs };

/* Indexed by counter. They have no show(): their place says what they are. */
static struct port_attribute counter_attrs[IBF_COUNTERS];
static struct attribute *counter_list[IBF_COUNTERS];

void __init ibf_sysfs_counters_init(void)
{
	struct attribute **next = counter_list;
	unsigned int id;

	ibf_for_each_counter(id) {
		counter_attrs[id].attr.name = ibf_pma_counter_name(id);
		counter_attrs[id].attr.mode = 0444;
		*next++ = &counter_attrs[id].attr;
	}
}

static struct ibf_port_dir *to_port_dir(struct kobject *kobj)
{
	return container_of(kobj, struct ibf_port_dir, kobj);
}

static unsigned int counter_of(struct attribute *attr)
{
	return container_of(attr, struct port_attribute, attr) - counter_attrs;
}

static umode_t counter_is_visible(struct kobject *kobj, struct attribute *attr, int n)
{
	return to_port_dir(kobj)->counters & BIT(counter_of(attr)) ? attr->mode : 0;
}

static const struct attribute_group counter_group = {
	.name = "counters",
	.attrs = counter_list,
	.is_visible = counter_is_visible,
};

static ssize_t port_show(struct kobject *kobj, struct attribute *attr, char *buf)
{
	struct port_attribute *port_attr = container_of(attr, struct port_attribute, attr);
	struct ibf_port_dir *dir = to_port_dir(kobj);
	const struct ibf_port *port = dir->port;
	ssize_t ret = -ENODATA;

	down_read(&dir->topo->lock);
	if (port_attr->show)
		ret = port_attr->show(port, &port->view, buf);
	else if (ibf_counters_mask(&port->counters) & BIT(counter_of(attr)))
		ret = sysfs_emit(buf, "%llu\n", port->counters.reading.value[counter_of(attr)]);
	up_read(&dir->topo->lock);
	return ret;
}

static void port_release(struct kobject *kobj)
{
	kfree(to_port_dir(kobj));
}

static const struct sysfs_ops port_ops = { .show = port_show };
static const struct kobj_type port_type = { .release = port_release, .sysfs_ops = &port_ops };

int ibf_sysfs_add_port(struct ibf_topology *topo, struct ibf_port *port, struct kobject *parent)
{
	struct ibf_port_dir *dir = kzalloc(sizeof(*dir), GFP_KERNEL);
	int ret;

	if (!dir)
		return -ENOMEM;
	dir->topo = topo;
	dir->port = port;
	ret = kobject_init_and_add(&dir->kobj, &port_type, parent, "%u", port->num) ?:
	      sysfs_create_group(&dir->kobj, &port_group);
	if (ret)
		kobject_put(&dir->kobj);
	else
		port->dir = dir;
	return ret;
}

static int update_peer(struct ibf_port_dir *dir, struct ibf_port *peer)
{
	int ret;

	if (dir->peer == peer)
		return 0;
	if (dir->peer)
		sysfs_remove_link(&dir->kobj, "peer");
	dir->peer = NULL;
	if (!peer)
		return 0;

	ret = peer->dir ? sysfs_create_link(&dir->kobj, &peer->dir->kobj, "peer") : -EAGAIN;
	if (!ret)
		dir->peer = peer;
	return ret;
}

static int update_counters(struct ibf_port_dir *dir, u32 counters)
{
	int ret;

	if (dir->counters == counters || ibf_params.sysfs_detail < IBF_DETAIL_COUNTERS)
		return 0;
	if (dir->counters)
		sysfs_remove_group(&dir->kobj, &counter_group);
	dir->counters = counters;
	ret = sysfs_create_group(&dir->kobj, &counter_group);
	if (ret)
		dir->counters = 0;
	return ret;
}

int ibf_sysfs_update_port(struct ibf_port *port)
{
	if (!port->dir)
		return 0;
	return update_peer(port->dir, port->view.peer) ?:
	       update_counters(port->dir, ibf_counters_mask(&port->counters));
}

void ibf_sysfs_drop_port(struct ibf_port *port)
{
	if (!port->dir)
		return;
	kobject_del(&port->dir->kobj);
	kobject_put(&port->dir->kobj);
	port->dir = NULL;
}
