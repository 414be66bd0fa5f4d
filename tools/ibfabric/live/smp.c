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
#define NVIDIA_CLASS		0x0a
#define PERMISSIVE_LID		0xffff
#define MFT_POSITION_SHIFT	28	/* in the attribute modifier */
#define RETRIES			2
#define BUSY_PAUSE_US		10000
#define PROGRESS_AFTER_MS	1000
#define PROGRESS_EVERY_MS	200
#define BAR			"##############################"
#define KEY_OFFSET		24
/* Each query with a wrong key raises a trap, so stop if only the local port answers. */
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

/* LID_PROOFS sends only the NodeInfo that VENDOR's reads need first. */
enum { DIRECTED, LID_PROOFS, VENDOR, NUM_CHANNELS };

struct channel {
	int mgmt_class, fd, agent;
	unsigned int answered, silent;	/* of SMPs, only proofs count as answers */
};

struct smp {
	struct target *targets;		/* two by port_index(): its route and its LID */
	struct slot slots[WINDOW];
	struct channel channels[NUM_CHANNELS], *channel;
	const struct fabric *fabric;
	void *umad;
	const struct keys *keys;
	smp_watch_fn *watch;
	u64 m_key, show_at;
	unsigned int timeout_ms, active;
	u32 tid;
};

/* False with errno. From XDR on, SMPs and other MADs leave by different devices. */
static bool channel_open(struct channel *c, const struct fabric *f)
{
	bool smi = c->mgmt_class != NVIDIA_CLASS;
	int fd = umad_open_port(smi ? f->smi_ibdev : f->ibdev, smi ? f->smi_ibport : f->ibport);

	if (fd < 0) {
		/* For a failed open(), the library returns EIO and leaves the cause in errno. */
		if (fd != -EIO)
			errno = -fd;
		return false;
	}
	c->agent = umad_register(fd, c->mgmt_class, 1, 0, NULL);
	if (c->agent < 0) {
		umad_close_port(fd);
		errno = -c->agent;
		return false;
	}
	c->fd = fd;
	return true;
}

struct smp *smp_open(const struct fabric *f, const struct keys *keys, u64 m_key,
		     unsigned int timeout_ms, smp_watch_fn *watch)
{
	struct channel directed = { .mgmt_class = IB_SMI_DIRECT_CLASS };
	struct smp *smp;

	umad_init();
	if (!channel_open(&directed, f))
		return NULL;
	smp = xcalloc(1, sizeof(*smp));
	smp->channels[DIRECTED] = directed;
	smp->channels[LID_PROOFS] = (struct channel){ .mgmt_class = IB_SMI_CLASS, .fd = -1 };
	smp->channels[VENDOR] = (struct channel){ .mgmt_class = NVIDIA_CLASS, .fd = -1 };
	smp->targets = xcalloc(2 * f->num_ports + 1, sizeof(*smp->targets));
	smp->umad = xcalloc(1, umad_size() + IB_MAD_SIZE);
	smp->fabric = f;
	smp->keys = keys;
	smp->m_key = m_key;
	smp->timeout_ms = timeout_ms;
	smp->watch = watch;
	smp->show_at = isatty(STDERR_FILENO) && !watch ? now_ms() + PROGRESS_AFTER_MS : UINT64_MAX;
	return smp;
}

void smp_close(struct smp *smp)
{
	if (!smp)
		return;
	for (struct channel *c = smp->channels; c < smp->channels + NUM_CHANNELS; c++) {
		if (c->fd >= 0)
			umad_close_port(c->fd);
	}
	free(smp->targets);
	free(smp->umad);
	free(smp);
}

static struct target *target_of(struct smp *smp, const struct smp_read *read)
{
	return &smp->targets[2 * port_index(smp_end_port(read->port)) + read->by_lid];
}

static bool uses(const struct smp *smp, unsigned int channel)
{
	return smp->channel == &smp->channels[channel];
}

static void show(struct smp *smp, const struct slot *slot, size_t length)
{
	u8 mad[IB_MAD_SIZE];

	if (!smp->watch)
		return;
	memcpy(mad, umad_get_mad(smp->umad), sizeof(mad));
	memset(mad + KEY_OFFSET, 0, sizeof(smp->m_key));
	smp->watch(slot->read->port, mad, length);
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
	smp->channel->silent += result == SMP_SILENT;
	slot->read->result = result;
	slot->read = NULL;
	smp->active--;
}

static void send_next(struct smp *smp, struct slot *slot)
{
	const struct smp_read *read = slot->read;
	const struct channel *channel = smp->channel;
	const struct route *route = route_of(read->port);
	u32 positions = read->positions ?: 1;
	u8 data[VENDOR_DATA_SIZE] = {};
	ib_portid_t to = {
		.lid = read->by_lid ? read->port->lid : 0,
		.drpath.cnt = route->hops,
		.drpath.drslid = PERMISSIVE_LID,
		.drpath.drdlid = PERMISSIVE_LID,
	};
	ib_rpc_t rpc = {
		.mgtclass = channel->mgmt_class,
		.method = IB_MAD_METHOD_GET,
		.attr.id = IB_ATTR_NODE_INFO,
		.dataoffs = IB_SMP_DATA_OFFS,
		.datasz = IB_SMP_DATA_SIZE,
		.trid = ++smp->tid,
	};

	if (uses(smp, VENDOR)) {
		to.qp = 1;
		to.qkey = IB_DEFAULT_QP1_QKEY;
		rpc.dataoffs = IB_MAD_SIZE - VENDOR_DATA_SIZE;
		rpc.datasz = VENDOR_DATA_SIZE;
	} else {
		rpc.mkey = keys_choose(smp->keys, route, read->port) ?: smp->m_key;
	}
	if (target_of(smp, read)->proved) {
		rpc.attr.id = read->attr;
		rpc.attr.mod = (read->first + slot->done / positions) |
			       (slot->done % positions) << MFT_POSITION_SHIFT;
		memcpy(data, read->request, REQUEST_SIZE);
	}
	slot->tid = rpc.trid;
	slot->attr = rpc.attr.id;
	slot->modifier = rpc.attr.mod;
	memcpy(to.drpath.p + 1, route->hop, route->hops);
	memset(smp->umad, 0, umad_size() + IB_MAD_SIZE);
	if (mad_build_pkt(smp->umad, &rpc, &to, NULL, data) < 0 ||
	    umad_send(channel->fd, channel->agent, smp->umad, IB_MAD_SIZE, smp->timeout_ms,
		      RETRIES) < 0)
		finish(smp, slot, SMP_NO_ROUTE);
	else
		show(smp, slot, IB_MAD_SIZE);
}

/* A LID may lead to any plane of its port. */
static bool is_expected(const struct smp_read *read, u8 *node_info)
{
	const struct port *p = read->port;

	if (mad_get_field64(node_info, 0, IB_NODE_GUID_F) != p->node->guid)
		return false;
	if (node_is_switch(p->node))
		return true;
	return read->by_lid ? mad_get_field64(node_info, 0, IB_NODE_PORT_GUID_F) == p->guid :
			      mad_get_field(node_info, 0, IB_NODE_LOCAL_PORT_F) == p->num;
}

static enum smp_result take_reply(struct smp *smp, struct slot *slot, u8 *mad, int length)
{
	struct smp_read *read = slot->read;
	struct target *target = target_of(smp, read);
	unsigned int status = mad_get_field(mad, 0, IB_DRSMP_STATUS_F);
	size_t size = uses(smp, VENDOR) ? VENDOR_DATA_SIZE : SMP_DATA_SIZE;
	u8 *data = mad + (uses(smp, VENDOR) ? IB_MAD_SIZE - size : IB_SMP_DATA_OFFS);

	show(smp, slot, umad_status(smp->umad) ? 0 : length);
	if (umad_status(smp->umad))
		return SMP_SILENT;
	smp->channel->answered += uses(smp, VENDOR);
	if ((status & IB_MAD_STS_BUSY) && slot->busy++ < RETRIES) {
		usleep(BUSY_PAUSE_US);
		return SMP_OK;
	}
	read->status = status;
	if (status || mad_get_field(mad, 0, IB_MAD_ATTRID_F) != slot->attr ||
	    mad_get_field(mad, 0, IB_MAD_ATTRMOD_F) != slot->modifier)
		return SMP_REFUSED;
	if (data + size > mad + length)
		return SMP_NONSENSE;
	slot->busy = 0;
	if (target->proved) {
		memcpy(read->data + slot->done++ * size, data, size);
		return SMP_OK;
	}
	if (!is_expected(read, data))
		return SMP_MOVED;
	target->proved = true;
	smp->channel->answered++;
	return SMP_OK;
}

static bool is_done(struct smp *smp, const struct smp_read *read, u32 done)
{
	return done == read->count || (uses(smp, LID_PROOFS) && target_of(smp, read)->proved);
}

static void receive(struct smp *smp)
{
	/* The kernel reports each timeout; ours is for a device that went away. */
	int timeout_ms = (RETRIES + 2) * smp->timeout_ms + 5000, length = IB_MAD_SIZE;
	bool got = umad_recv(smp->channel->fd, smp->umad, &length, timeout_ms) >= 0;
	u8 *mad = umad_get_mad(smp->umad);
	u32 tid = mad_get_field64(mad, 0, IB_MAD_TRID_F);	/* the kernel owns the top half */

	for (struct slot *slot = smp->slots; slot < smp->slots + WINDOW; slot++) {
		enum smp_result result;

		if (!slot->read || (got && slot->tid != tid))
			continue;
		result = got ? take_reply(smp, slot, mad, length) : SMP_SILENT;
		if (result != SMP_OK || is_done(smp, slot->read, slot->done))
			finish(smp, slot, result);
		else
			send_next(smp, slot);
		if (got)
			return;
	}
}

/* Why @read is not to be sent. */
static enum smp_result obstacle(struct smp *smp, const struct smp_read *read)
{
	const struct target *target = target_of(smp, read);
	const struct channel *channel = smp->channel;

	if (!route_of(read->port) || channel->fd < 0)
		return SMP_NO_ROUTE;
	if (read->by_lid && (!read->port->lid || read->port->lid > MAX_UNICAST_LID))
		return SMP_NO_ROUTE;
	if (target->failure)
		return target->failure;
	if (uses(smp, VENDOR) && !target->proved)
		return read->result;
	return channel->silent >= GIVE_UP_AFTER && channel->answered <= 1 ? SMP_SKIPPED : SMP_OK;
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

	read->result = obstacle(smp, read);
	if (read->result || is_done(smp, read, 0))
		return true;
	*idle = (struct slot){ .read = read };
	smp->active++;
	send_next(smp, idle);
	return true;
}

static void run_on(struct smp *smp, unsigned int channel, struct smp_read *reads, size_t count,
		   const char *what)
{
	const int width = strlen(BAR);
	bool shown = false;
	size_t next = 0;

	smp->channel = &smp->channels[channel];
	if (smp->channel->fd < 0)
		channel_open(smp->channel, smp->fabric);
	for (;;) {
		while (next < count && start(smp, &reads[next]))
			next++;
		if (!smp->active)
			break;
		receive(smp);
		if (now_ms() >= smp->show_at) {
			size_t done = next - smp->active;

			fprintf(stderr, "\r[%-*.*s] Reading %s: %zu of %zu", width,
				(int)(done * width / count), BAR, what, done, count);
			smp->show_at = now_ms() + PROGRESS_EVERY_MS;
			shown = true;
		}
	}
	if (shown)
		fputs("\r\033[K", stderr);
}

void smp_run(struct smp *smp, struct smp_read *reads, size_t count, const char *what)
{
	if (count && reads->by_lid)
		run_on(smp, LID_PROOFS, reads, count, "addresses");
	run_on(smp, count && reads->by_lid ? VENDOR : DIRECTED, reads, count, what);
}

static const struct {
	const char *name, *text;
} reasons[] = {
	[SMP_SILENT]	= { "silent", "no answer (gone, hung, or in need of --m-key-file)" },
	[SMP_REFUSED]	= { "refused", "it refused the query" },
	[SMP_MOVED]	= { "moved", "its route now leads elsewhere; run 'ibfabric rescan'" },
	[SMP_NO_ROUTE]	= { "no_route", "no route leads to it" },
	[SMP_SKIPPED]	= { "skipped", "not asked, as no other node answered" },
	[SMP_NONSENSE]	= { "nonsense", "its answer makes no sense" },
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
