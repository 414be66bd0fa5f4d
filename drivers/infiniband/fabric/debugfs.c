// SPDX-License-Identifier: GPL-2.0
/* Diagnostics. All are read-only, which keeps them readable under lockdown. */
#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include "fabric.h"
#include "local.h"
#include "text.h"

static struct dentry *root;

/* The listing goes by node, and resumes from a GUID: the lock is dropped between reads. */
struct listing {
	struct ibf_topology *topo;
	u64 guid;
	bool ended;
};

static void *ports_start(struct seq_file *m, loff_t *pos)
{
	struct listing *listing = m->private;

	if (!*pos) {
		listing->guid = 0;
		listing->ended = false;
	}
	down_read(&listing->topo->lock);
	return listing->ended ? NULL : ibf_topology_from(listing->topo, listing->guid);
}

static void *ports_next(struct seq_file *m, void *v, loff_t *pos)
{
	struct ibf_node *node = ibf_topology_next(v);
	struct listing *listing = m->private;

	++*pos;
	listing->ended = !node;
	if (node)
		listing->guid = node->info.guid;
	return node;
}

static void ports_stop(struct seq_file *m, void *v)
{
	struct listing *listing = m->private;

	up_read(&listing->topo->lock);
}

static int ports_show(struct seq_file *m, void *v)
{
	char desc[IBF_DESC_SIZE + 1];
	struct ibf_node *node = v;
	struct ibf_port *port;

	ibf_for_each_port(port, node) {
		const struct ibf_port_view *view = &port->view;

		if (!view->listed)
			continue;
		seq_printf(m, "%016llx %3u %-6s lid %5u %-7s %s %s", node->info.guid, port->num,
			   ibf_type_word(node->info.type), view->lid, ibf_state_name(view->state),
			   ibf_width_name(view->link.width.active),
			   ibf_speed_name(view->link.speed.active));
		if (view->peer)
			seq_printf(m, " peer %016llx %u", view->peer->node->info.guid,
				   view->peer->num);
		if (view->twin_guid)
			seq_printf(m, " duplicate %016llx", view->twin_guid);
		seq_printf(m, "%s%s # %s\n", view->peer_silent ? " silent" : "",
			   view->reached ? "" : " unreached",
			   ibf_desc_printable(node->view.desc, desc));
	}
	return 0;
}

static const struct seq_operations ports_ops = {
	.start = ports_start,
	.next = ports_next,
	.stop = ports_stop,
	.show = ports_show,
};

static int ports_open(struct inode *inode, struct file *file)
{
	struct listing *listing = __seq_open_private(file, &ports_ops, sizeof(*listing));

	if (!listing)
		return -ENOMEM;
	listing->topo = inode->i_private;
	return 0;
}

static const struct file_operations ports_fops = {
	.owner = THIS_MODULE,
	.open = ports_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = seq_release_private,
};

static int mads_show(struct seq_file *m, void *v)
{
	unsigned int kind;

	seq_printf(m, "%-20s %12s %9s %9s %9s %9s %9s\n", "attribute", "sent", "retried",
		   "timed_out", "refused", "mean_us", "max_us");
	for (kind = 0; kind < IBF_STAT_KINDS; kind++) {
		struct ibf_stat stat = ibf_stats_kind(m->private, kind);

		seq_printf(m, "%-20s %12llu %9llu %9llu %9llu %9llu %9llu\n",
			   ibf_stats_kind_name(kind), stat.sent, stat.retried, stat.timed_out,
			   stat.refused, div64_u64(stat.latency_sum_us, stat.answered ?: 1),
			   stat.latency_max_us);
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(mads);

static int failures_show(struct seq_file *m, void *v)
{
	static const char * const causes[] = {
		[IBF_TIMEOUT]		= "timeout",
		[IBF_BUSY]		= "busy",
		[IBF_UNSUPPORTED]	= "unsupported",
		[IBF_REFUSED]		= "refused",
		[IBF_MALFORMED]		= "malformed",
		[IBF_UNSENT]		= "unsent",
	};
	char route[IBF_ROUTE_TEXT_SIZE];
	unsigned int i;

	for (i = 0; i < IBF_FAILURES; i++) {
		struct ibf_failure failure = ibf_stats_failure(m->private, i);

		if (!failure.time)
			continue;
		seq_printf(m, "%lld %s port %u ", failure.time, ibf_stats_kind_name(failure.kind),
			   failure.port);
		if (failure.lid)
			seq_printf(m, "lid %u", failure.lid);
		else
			seq_printf(m, "route %s", ibf_route_text(&failure.route, route));
		seq_printf(m, ": %s, status 0x%04x\n", causes[failure.result], failure.status);
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(failures);

static int local_ports_show(struct seq_file *m, void *v)
{
	static const char * const roles[] = {
		[IBF_ROLE_NOT_INFINIBAND] = "unused: cannot send InfiniBand SMPs",
		[IBF_ROLE_NO_SMI]	= "no QP0: of use only beside an SMI device",
		[IBF_ROLE_NOT_SELECTED]	= "unused: not in the ports parameter",
		[IBF_ROLE_MUTE]		= "unused: refuses SMPs (a restricted VF, or m_key)",
		[IBF_ROLE_DOWN]		= "unused: link down",
		[IBF_ROLE_FAILED]	= "failed: it, or its switch, stopped answering",
		[IBF_ROLE_WAITING]	= "waiting: for a sweep that may reach it",
		[IBF_ROLE_STANDBY]	= "standby",
		[IBF_ROLE_OBSERVER]	= "observer",
	};
	struct ibf_local *local;

	if (mutex_lock_interruptible(&ibf_local_lock))
		return -ERESTARTSYS;
	list_for_each_entry(local, &ibf_locals, entry) {
		seq_printf(m, "%s:%u 0x%016llx %s", local->port.device->name, local->port.num,
			   local->guid, roles[local->role]);
		if (local->role >= IBF_ROLE_STANDBY && local->fabric)
			seq_printf(m, " %s", dev_name(&local->fabric->dev));
		seq_putc(m, '\n');
	}
	mutex_unlock(&ibf_local_lock);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(local_ports);

void ibf_debugfs_add(struct ibf_fabric *fabric)
{
	struct dentry *dir = debugfs_create_dir(dev_name(&fabric->dev), root);

	debugfs_create_file("ports", 0400, dir, &fabric->topo, &ports_fops);
	debugfs_create_file("mads", 0400, dir, &fabric->stats, &mads_fops);
	debugfs_create_file("failures", 0400, dir, &fabric->stats, &failures_fops);
	debugfs_create_file("local_ports", 0400, dir, NULL, &local_ports_fops);
	fabric->debugfs = dir;
}

void ibf_debugfs_init(void)
{
	root = debugfs_create_dir(KBUILD_MODNAME, NULL);
	/* Also here, as it is needed most when there is no fabric. */
	debugfs_create_file("local_ports", 0400, root, NULL, &local_ports_fops);
}

void ibf_debugfs_exit(void)
{
	debugfs_remove(root);
}
