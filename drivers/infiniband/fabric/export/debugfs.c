// SPDX-License-Identifier: GPL-2.0
#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include "export/debugfs.h"
#include "wire/text.h"

static struct dentry *root;
static const struct file_operations *local_ports_fops;

/* The listing goes by node, and resumes from a GUID: the lock is dropped between reads. */
struct listing {
	const struct ibf_view *view;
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
	ibf_view_lock(listing->view);
	return listing->ended ? NULL : (void *)ibf_view_from(listing->view, listing->guid);
}

static void *ports_next(struct seq_file *m, void *v, loff_t *pos)
{
	const struct ibf_node_view *node = ibf_view_next(v);
	struct listing *listing = m->private;

	++*pos;
	listing->ended = !node;
	if (node)
		listing->guid = node->facts.info.guid;
	return (void *)node;
}

static void ports_stop(struct seq_file *m, void *v)
{
	struct listing *listing = m->private;

	ibf_view_unlock(listing->view);
}

static int ports_show(struct seq_file *m, void *v)
{
	const struct ibf_node_view *node = v;
	const struct ibf_port_view *port;
	char desc[IBF_DESC_SIZE + 1];

	ibf_view_for_each_port(port, node) {
		const struct ibf_port_facts *facts = &port->facts;

		seq_printf(m, "%016llx %3u %-6s lid %5u %-7s %s %s", node->facts.info.guid,
			   port->num, ibf_type_word(node->facts.info.type), facts->lid,
			   ibf_state_name(facts->state), ibf_width_name(facts->link.width.active),
			   ibf_speed_name(facts->link.speed.active));
		if (facts->peer)
			seq_printf(m, " peer %016llx %u", facts->peer->node->facts.info.guid,
				   facts->peer->num);
		if (facts->twin_guid)
			seq_printf(m, " duplicate %016llx", facts->twin_guid);
		seq_printf(m, "%s%s # %s\n", facts->peer_silent ? " silent" : "",
			   facts->reached ? "" : " unreached",
			   ibf_desc_printable(node->facts.extra.desc, desc));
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
	struct ibf_export *ex = inode->i_private;

	if (!listing)
		return -ENOMEM;
	listing->view = ex->view;
	return 0;
}

static const struct file_operations ports_fops = {
	.owner = THIS_MODULE,
	.open = ports_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = seq_release_private,
};

static void show_stat(struct seq_file *m, const struct ibf_attr *attr)
{
	struct ibf_stat stat = ibf_stats_of(m->private, attr);

	seq_printf(m, "%-26s %12llu %9llu %9llu %9llu %9llu %9llu\n", attr->name, stat.sent,
		   stat.retried, stat.timed_out, stat.refused,
		   div64_u64(stat.latency_sum_us, stat.answered ?: 1), stat.latency_max_us);
}

static int mads_show(struct seq_file *m, void *v)
{
	const struct ibf_attr *attr;
	enum ibf_lane lane;

	seq_printf(m, "%-26s %12s %9s %9s %9s %9s %9s\n", "attribute", "sent", "retried",
		   "timed_out", "refused", "mean_us", "max_us");
	for (lane = 0; lane < IBF_LANES; lane++)
		ibf_for_each_attr(attr, ibf_lane_attrs(lane))
			show_stat(m, attr);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(mads);

static int failures_show(struct seq_file *m, void *v)
{
	char route[IBF_ROUTE_TEXT_SIZE];
	unsigned int i;

	for (i = 0; i < IBF_FAILURES; i++) {
		struct ibf_failure failure = ibf_stats_failure(m->private, i);

		if (!failure.attr)
			continue;
		seq_printf(m, "%lld %s port %u ", failure.time, failure.attr->name, failure.port);
		if (failure.lid)
			seq_printf(m, "lid %u", failure.lid);
		else
			seq_printf(m, "route %s", ibf_route_text(&failure.route, route));
		seq_printf(m, ": %s, status 0x%04x\n", ibf_result_word(failure.result),
			   failure.status);
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(failures);

void ibf_debugfs_add(struct ibf_export *ex)
{
	struct dentry *dir = debugfs_create_dir(dev_name(&ex->dev), root);

	debugfs_create_file("ports", 0400, dir, ex, &ports_fops);
	debugfs_create_file("mads", 0400, dir, ex->stats, &mads_fops);
	debugfs_create_file("failures", 0400, dir, ex->stats, &failures_fops);
	debugfs_create_file("local_ports", 0400, dir, NULL, local_ports_fops);
	ex->debugfs = dir;
}

void ibf_debugfs_init(const struct file_operations *local_ports)
{
	local_ports_fops = local_ports;
	root = debugfs_create_dir(KBUILD_MODNAME, NULL);
	/* Also here, as it is needed most when there is no fabric. */
	debugfs_create_file("local_ports", 0400, root, NULL, local_ports_fops);
}

void ibf_debugfs_exit(void)
{
	debugfs_remove(root);
}
