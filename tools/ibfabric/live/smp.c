// SPDX-License-Identifier: GPL-2.0
/*
 * libibmad builds and decodes the packets. Its own RPC call is not used: it has
 * one query in flight, and writes a warning for each timeout.
 */
#include <errno.h>
#include <infiniband/mad.h>
#include <infiniband/umad.h>
#include <unistd.h>

#include "live/smp.h"

#define WINDOW			8
#define PERMISSIVE_LID		0xffff
#define MFT_POSITION_SHIFT	28	/* in the attribute modifier */
#define RETRIES			2
#define BUSY_PAUSE_US		10000
#define PROGRESS_AFTER_MS	1000
#define PROGRESS_EVERY_MS	200
/* Each query with a wrong M_Key raises a trap, so stop if only the local port answers. */
#define GIVE_UP_AFTER		16

struct target {
	bool proved;
	u8 failure;			/* enum smp_result; later reads are not sent */
};

/* A read in progress. It has exactly one query in flight. */
struct slot {
	struct smp_read *read;
	u32 done, tid, busy;
	u32 attr, modifier;
};

struct smp {
	struct target *targets;		/* by port_index() */
	struct slot slots[WINDOW];
	void *umad;
	const struct keys *keys;
	u64 m_key;
	int fd, agent;
	unsigned int timeout_ms, active, proved, silent;
	u32 tid;
};

struct smp *smp_open(const struct fabric *f, const struct keys *keys, u64 m_key,
		     unsigned int timeout_ms)
{
	struct smp *smp;
	int fd, agent;

	umad_init();
	fd = umad_open_port(f->smi_ibdev, f->smi_ibport);
	if (fd < 0) {
		/* For a failed open(), the library returns EIO and leaves the cause in errno. */
		if (fd != -EIO)
			errno = -fd;
		return NULL;
	}
	agent = umad_register(fd, IB_SMI_DIRECT_CLASS, 1, 0, NULL);
	if (agent < 0) {
		umad_close_port(fd);
		errno = -agent;
		return NULL;
	}
	smp = xcalloc(1, sizeof(*smp));
	smp->targets = xcalloc(f->num_ports + 1, sizeof(*smp->targets));
	smp->umad = xcalloc(1, umad_size() + IB_MAD_SIZE);
	smp->keys = keys;
	smp->m_key = m_key;
	smp->timeout_ms = timeout_ms;
	smp->fd = fd;
	smp->agent = agent;
	return smp;
}

void smp_close(struct smp *smp)
{
	if (!smp)
		return;
	umad_close_port(smp->fd);
	free(smp->targets);
	free(smp->umad);
	free(smp);
}

static struct target *target_of(struct smp *smp, const struct smp_read *read)
{
	return &smp->targets[port_index(smp_end_port(read->port))];
}

static const struct route *route_of(const struct port *p)
{
	if (!p->node->reachable)
		return NULL;
	return node_is_switch(p->node) ? p->node->route : p->route;
}

static void finish(struct smp *smp, struct slot *slot, enum smp_result result)
{
	struct target *target = target_of(smp, slot->read);

	/* SMInfo comes from a program, whose silence says nothing about the port. */
	if (!target->proved || (result == SMP_SILENT && slot->attr != IB_ATTR_SMINFO))
		target->failure = result;
	smp->silent += result == SMP_SILENT;
	slot->read->result = result;
	slot->read = NULL;
	smp->active--;
}

static void send_next(struct smp *smp, struct slot *slot)
{
	const struct smp_read *read = slot->read;
	const struct route *route = route_of(read->port);
	u32 positions = read->positions ?: 1;
	ib_portid_t to = {
		.drpath.cnt = route->hops,
		.drpath.drslid = PERMISSIVE_LID,
		.drpath.drdlid = PERMISSIVE_LID,
	};
	ib_rpc_t rpc = {
		.mgtclass = IB_SMI_DIRECT_CLASS,
		.method = IB_MAD_METHOD_GET,
		.attr.id = IB_ATTR_NODE_INFO,
		.dataoffs = IB_SMP_DATA_OFFS,
		.datasz = IB_SMP_DATA_SIZE,
		.mkey = keys_choose(smp->keys, route, read->port) ?: smp->m_key,
		.trid = ++smp->tid,
	};

	if (target_of(smp, read)->proved) {
		rpc.attr.id = read->attr;
		rpc.attr.mod = (read->first + slot->done / positions) |
			       (slot->done % positions) << MFT_POSITION_SHIFT;
	}
	slot->tid = rpc.trid;
	slot->attr = rpc.attr.id;
	slot->modifier = rpc.attr.mod;
	memcpy(to.drpath.p + 1, route->hop, route->hops);
	memset(smp->umad, 0, umad_size() + IB_MAD_SIZE);
	if (mad_build_pkt(smp->umad, &rpc, &to, NULL, NULL) < 0 ||
	    umad_send(smp->fd, smp->agent, smp->umad, IB_MAD_SIZE, smp->timeout_ms, RETRIES) < 0)
		finish(smp, slot, SMP_NO_ROUTE);
}

static bool is_expected(const struct port *p, u8 *node_info)
{
	return mad_get_field64(node_info, 0, IB_NODE_GUID_F) == p->node->guid &&
	       (node_is_switch(p->node) ||
		mad_get_field(node_info, 0, IB_NODE_LOCAL_PORT_F) == p->num);
}

static enum smp_result take_reply(struct smp *smp, struct slot *slot, u8 *mad)
{
	struct target *target = target_of(smp, slot->read);
	unsigned int status = mad_get_field(mad, 0, IB_DRSMP_STATUS_F);
	u8 *data = mad + IB_SMP_DATA_OFFS;

	if (umad_status(smp->umad))
		return SMP_SILENT;
	if ((status & IB_MAD_STS_BUSY) && slot->busy++ < RETRIES) {
		usleep(BUSY_PAUSE_US);
		return SMP_OK;
	}
	if (status || mad_get_field(mad, 0, IB_MAD_ATTRID_F) != slot->attr ||
	    mad_get_field(mad, 0, IB_MAD_ATTRMOD_F) != slot->modifier)
		return SMP_REFUSED;
	slot->busy = 0;
	if (target->proved) {
		memcpy(slot->read->data + slot->done++ * SMP_DATA_SIZE, data, SMP_DATA_SIZE);
		return SMP_OK;
	}
	if (!is_expected(slot->read->port, data))
		return SMP_MOVED;
	target->proved = true;
	smp->proved++;
	return SMP_OK;
}

static void receive(struct smp *smp)
{
	/* The kernel reports each timeout; ours is for a device that went away. */
	int timeout_ms = (RETRIES + 2) * smp->timeout_ms + 5000, length = IB_MAD_SIZE;
	bool got = umad_recv(smp->fd, smp->umad, &length, timeout_ms) >= 0;
	u8 *mad = umad_get_mad(smp->umad);
	u32 tid = mad_get_field64(mad, 0, IB_MAD_TRID_F);	/* the kernel owns the top half */

	for (struct slot *slot = smp->slots; slot < smp->slots + WINDOW; slot++) {
		enum smp_result result;

		if (!slot->read || (got && slot->tid != tid))
			continue;
		result = got ? take_reply(smp, slot, mad) : SMP_SILENT;
		if (result != SMP_OK || slot->done == slot->read->count)
			finish(smp, slot, result);
		else
			send_next(smp, slot);
		if (got)
			return;
	}
}

/* False if @read must wait: the window is full, or its node is being asked. */
static bool start(struct smp *smp, struct smp_read *read)
{
	struct slot *idle = NULL;

	for (struct slot *slot = smp->slots; slot < smp->slots + WINDOW; slot++) {
		if (!slot->read)
			idle = slot;
		else if (slot->read->port->node == read->port->node)
			return false;
	}
	if (!idle)
		return false;

	read->result = route_of(read->port) ? target_of(smp, read)->failure : SMP_NO_ROUTE;
	if (!read->result && smp->silent >= GIVE_UP_AFTER && smp->proved <= 1)
		read->result = SMP_SKIPPED;
	if (read->result || !read->count)
		return true;
	*idle = (struct slot){ .read = read };
	smp->active++;
	send_next(smp, idle);
	return true;
}

void smp_run(struct smp *smp, struct smp_read *reads, size_t count, const char *what)
{
	u64 show_at = isatty(STDERR_FILENO) ? now_ms() + PROGRESS_AFTER_MS : UINT64_MAX;
	bool shown = false;
	size_t next = 0;

	for (;;) {
		while (next < count && start(smp, &reads[next]))
			next++;
		if (!smp->active)
			break;
		receive(smp);
		if (now_ms() >= show_at) {
			fprintf(stderr, "\rReading %s: %zu of %zu", what, next - smp->active,
				count);
			show_at = now_ms() + PROGRESS_EVERY_MS;
			shown = true;
		}
	}
	if (shown)
		fputs("\r\033[K", stderr);
}

static const struct {
	const char *name, *text;
} reasons[] = {
	[SMP_SILENT]	= { "silent", "no answer (gone, hung, or in need of --m-key-file)" },
	[SMP_REFUSED]	= { "refused", "it refused the query" },
	[SMP_MOVED]	= { "moved", "its route now leads elsewhere; run 'ibfabric rescan'" },
	[SMP_NO_ROUTE]	= { "no_route", "no route leads to it" },
	[SMP_SKIPPED]	= { "skipped", "not asked, as no other node answered" },
};

static_assert(ARRAY_SIZE(reasons) == NUM_SMP_RESULTS, "a result lacks its row");

const char *smp_result_name(enum smp_result result)
{
	return reasons[result].name;
}

const char *smp_result_text(enum smp_result result)
{
	return reasons[result].text;
}
