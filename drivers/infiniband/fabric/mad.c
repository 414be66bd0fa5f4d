// SPDX-License-Identifier: GPL-2.0
/*
 * Retries are made here and not by the MAD layer, so that a query to a silent
 * node gives up its place in the window between tries, and so that waits can
 * be stepped. All tries share a TID: a late answer to one still counts.
 */
#include <linux/slab.h>
#include <rdma/ib_cache.h>
#include <rdma/ib_mad.h>

#include "mad.h"
#include "params.h"
#include "stats.h"
#include "wire.h"

/* Queries that may be begun and not ended, for each place in the window. */
#define LIVE_PER_SLOT	4
#define BUSY_REST_MS	10
#define MEMORY_REST_MS	20
/* How long past its timeout a PMA query is taken to be stuck in the send queue. */
#define STUCK_MS	5000

/*
 * @replied, @reply and @wc_status belong to the handlers from the post until
 * the request is on the engine's done list. The rest is the owner's.
 */
struct request {
	struct ibf_query q;
	struct list_head entry, posted;
	struct ibf_mad *mad;
	struct ib_ah *ah;
	u16 pkey_index;
	u32 tid;
	unsigned int tries, wait_ms, left_ms;
	ktime_t sent_at, due;
	bool replied, stuck;
	enum ib_wc_status wc_status;
};

struct lane {
	struct ib_mad_agent *agent;
	struct list_head posted, retries;
	unsigned int in_flight, live, stuck;
};

struct ibf_mad {
	struct lane lanes[IBF_LANES];
	struct ib_ah *directed_ah;
	struct ibf_stats *stats;
	struct ibf_kick kick;
	struct list_head spare, resting;
	u32 next_tid;

	spinlock_t lock;	/* guards done, which is all that the handlers share with us */
	struct list_head done;
};

static struct lane *lane_of(struct request *req)
{
	return &req->mad->lanes[req->q.channel == IBF_PMA ? IBF_LANE_PMA : IBF_LANE_SMP];
}

static bool is_open(const struct lane *lane)
{
	return lane->agent && !lane->stuck;
}

/* The handlers run on threads that also carry the SM's traffic: they only copy and queue. */
static void recv_handler(struct ib_mad_agent *agent, struct ib_mad_send_buf *buf,
			 struct ib_mad_recv_wc *wc)
{
	/* An answer from a local agent may come with that agent's send buffer. */
	if (buf && buf->mad_agent == agent) {
		struct request *req = buf->context[0];

		memcpy(req->q.reply, wc->recv_buf.mad, IBF_MAD_SIZE);
		req->replied = true;
	}
	ib_free_recv_mad(wc);
}

static void send_handler(struct ib_mad_agent *agent, struct ib_mad_send_wc *wc)
{
	struct request *req = wc->send_buf->context[0];
	struct ibf_mad *mad = agent->context;
	bool was_empty;

	req->wc_status = wc->status;
	ib_free_send_mad(wc->send_buf);

	spin_lock(&mad->lock);
	was_empty = list_empty(&mad->done);
	list_add_tail(&req->entry, &mad->done);
	spin_unlock(&mad->lock);
	if (was_empty)
		mad->kick.call(mad->kick.owner);
}

static struct ib_ah *create_ah(struct ib_mad_agent *agent, u16 lid, u8 sl)
{
	struct rdma_ah_attr attr = { .type = RDMA_AH_ATTR_TYPE_IB };

	rdma_ah_set_dlid(&attr, lid);
	rdma_ah_set_sl(&attr, sl);
	rdma_ah_set_port_num(&attr, agent->port_num);
	return rdma_create_ah(agent->qp->pd, &attr, RDMA_CREATE_AH_SLEEPABLE);
}

/* Nothing is cached from one query to the next, so nothing goes stale when LIDs move. */
static int resolve_address(struct request *req, struct ib_mad_agent *agent)
{
	const struct ibf_address *to = &req->q.to;
	struct ib_ah *ah;

	if (req->q.channel == IBF_SMP_DIRECTED || req->ah)
		return 0;
	/* This finds a limited membership too, if there is no full one. */
	if (req->q.channel == IBF_PMA &&
	    ib_find_cached_pkey(agent->device, agent->port_num, to->pkey, &req->pkey_index))
		return -ENOENT;

	ah = create_ah(agent, to->lid, to->sl);
	if (IS_ERR(ah))
		return PTR_ERR(ah);
	req->ah = ah;
	return 0;
}

static int post(struct request *req)
{
	struct ib_mad_agent *agent = lane_of(req)->agent;
	struct ib_mad_send_buf *buf;
	int ret;

	ret = is_open(lane_of(req)) ? resolve_address(req, agent) : -ENODEV;
	if (ret)
		return ret;
	buf = ib_create_send_mad(agent, req->q.to.qpn, req->pkey_index, 0, IB_MGMT_MAD_HDR,
				 IB_MGMT_MAD_DATA, GFP_KERNEL, IB_MGMT_BASE_VERSION);
	if (IS_ERR(buf))
		return PTR_ERR(buf);

	ibf_wire_encode(&req->q, (u64)agent->hi_tid << 32 | req->tid, ibf_param_m_key(), buf->mad);
	buf->ah = req->ah ?: req->mad->directed_ah;
	buf->timeout_ms = req->wait_ms;
	buf->context[0] = req;
	req->replied = false;
	req->sent_at = ktime_get();

	ret = ib_post_send_mad(buf, NULL);
	if (ret)
		ib_free_send_mad(buf);
	return ret;
}

static void complete_query(struct request *req)
{
	lane_of(req)->live--;
	req->q.complete(&req->q);
}

static void finish(struct request *req)
{
	if (req->ah)
		rdma_destroy_ah(req->ah, RDMA_DESTROY_AH_SLEEPABLE);
	if (req->stuck)
		lane_of(req)->stuck--;
	else
		complete_query(req);
	list_add(&req->entry, &req->mad->spare);
}

static bool is_abandoned(const struct request *req)
{
	return req->q.abandoned && *req->q.abandoned;
}

static void rest(struct request *req, unsigned int ms)
{
	req->due = ktime_add_ms(ktime_get(), ms);
	list_add_tail(&req->entry, &req->mad->resting);
}

static bool is_final(const struct ibf_query *q)
{
	switch (q->result) {
	case IBF_OK:
	case IBF_REDIRECT:
		return true;
	case IBF_UNSUPPORTED:
	case IBF_REFUSED:
		/* Every node knows NodeInfo, and one that fails to give it is lost. */
		return q->channel == IBF_PMA || q->attr != IBF_SMP_NODE_INFO;
	default:
		return false;
	}
}

/* Every failed try uses up its time; one that did not wait for it rests instead. */
static void end_try(struct request *req, bool waited)
{
	unsigned int cost = req->wait_ms;

	if (req->q.result == IBF_BUSY)
		cost = min(cost, BUSY_REST_MS << min(req->tries, 16U));
	req->tries++;
	req->left_ms -= cost;

	if (is_final(&req->q) || !req->left_ms || is_abandoned(req)) {
		if (req->mad->stats && !is_abandoned(req))
			ibf_stats_ended(req->mad->stats, &req->q,
					ktime_us_delta(ktime_get(), req->sent_at));
		finish(req);
	} else if (waited) {
		list_add_tail(&req->entry, &lane_of(req)->retries);
	} else {
		rest(req, cost);
	}
}

static void begin_try(struct request *req)
{
	unsigned int least = ibf_param(min_timeout_ms);
	int ret;

	req->wait_ms = min(ibf_param(timeout_ms), req->left_ms);
	if (least)
		req->wait_ms = min(req->wait_ms, least << min(req->tries, 16U));
	req->q.retried = req->tries;
	req->q.result = IBF_UNSENT;

	ret = is_abandoned(req) ? -ECANCELED : post(req);
	if (!ret) {
		lane_of(req)->in_flight++;
		list_add_tail(&req->posted, &lane_of(req)->posted);
		if (req->mad->stats)
			ibf_stats_sent(req->mad->stats, &req->q);
	} else if (ret == -ENOMEM) {
		/* Our own shortage must never look like a silent node. */
		rest(req, MEMORY_REST_MS);
	} else {
		/* A lane that is closed stays so for longer than a query would wait. */
		if (!is_open(lane_of(req)))
			req->left_ms = req->wait_ms;
		end_try(req, false);
	}
}

static struct request *oldest_pma(struct ibf_mad *mad)
{
	return list_first_entry_or_null(&mad->lanes[IBF_LANE_PMA].posted, struct request, posted);
}

static ktime_t stuck_at(const struct request *req)
{
	return req ? ktime_add_ms(req->sent_at, req->wait_ms + STUCK_MS) : KTIME_MAX;
}

/*
 * The MAD layer's clock starts when a send completes, which takes credits on
 * any VL but 15. A fabric without credits must not keep the sweep from a node,
 * so the query ends. The request stays, and the lane is closed, until it is back.
 */
static void end_stuck_queries(struct ibf_mad *mad)
{
	struct request *req;

	while ((req = oldest_pma(mad)) && ktime_after(ktime_get(), stuck_at(req))) {
		list_del(&req->posted);
		lane_of(req)->in_flight--;
		lane_of(req)->stuck++;
		req->stuck = true;
		complete_query(req);
	}
}

/* Completes the queries that have ended, and queues the others for another try. */
void ibf_mad_collect(struct ibf_mad *mad)
{
	struct request *req, *tmp;
	LIST_HEAD(done);

	spin_lock(&mad->lock);
	list_splice_init(&mad->done, &done);
	spin_unlock(&mad->lock);

	list_for_each_entry_safe(req, tmp, &done, entry) {
		bool timed_out = req->wc_status == IB_WC_RESP_TIMEOUT_ERR;

		list_del(&req->entry);
		if (req->stuck) {
			finish(req);
			continue;
		}
		list_del(&req->posted);
		lane_of(req)->in_flight--;
		if (req->replied)
			req->q.result = ibf_wire_check(&req->q);
		else if (timed_out || req->wc_status == IB_WC_SUCCESS)
			req->q.result = IBF_TIMEOUT;
		end_try(req, timed_out || req->q.result == IBF_MALFORMED);
	}

	end_stuck_queries(mad);
	list_for_each_entry_safe(req, tmp, &mad->resting, entry)
		if (!ktime_before(ktime_get(), req->due))
			list_move_tail(&req->entry, &lane_of(req)->retries);
}

static unsigned int window(enum ibf_lane lane)
{
	return lane == IBF_LANE_PMA ? ibf_param(pma_window) : ibf_param(smp_window);
}

bool ibf_mad_has_room(const struct ibf_mad *mad, enum ibf_lane lane)
{
	return mad->lanes[lane].in_flight < window(lane);
}

/* Makes the next try of a query that waits for one. The lane must have room. */
bool ibf_mad_retry(struct ibf_mad *mad, enum ibf_lane lane)
{
	struct request *req;

	req = list_first_entry_or_null(&mad->lanes[lane].retries, struct request, entry);
	if (!req)
		return false;
	list_del(&req->entry);
	begin_try(req);
	return true;
}

/* A cleared query to fill in and submit, or to leave alone; NULL if none may begin. */
struct ibf_query *ibf_mad_blank(struct ibf_mad *mad, enum ibf_lane lane, bool urgent)
{
	struct request *req;

	if (!urgent && mad->lanes[lane].live >= LIVE_PER_SLOT * window(lane))
		return NULL;
	req = list_first_entry_or_null(&mad->spare, struct request, entry);
	if (!req) {
		req = kmalloc(sizeof(*req), GFP_KERNEL);
		if (!req)
			return NULL;
		list_add(&req->entry, &mad->spare);
	}
	memset(&req->q, 0, offsetof(struct ibf_query, reply));
	return &req->q;
}

/* Sends the query that ibf_mad_blank() last gave. Its lane must have room. */
void ibf_mad_submit(struct ibf_mad *mad)
{
	struct request *req = list_first_entry(&mad->spare, struct request, entry);
	unsigned int timeouts = ibf_param(retries) + 1;

	if (req->q.patience == IBF_WAIT_BRIEF)
		timeouts = 1;
	else if (req->q.patience == IBF_WAIT_MOST)
		timeouts = max(timeouts - 1, 1U);

	list_del(&req->entry);
	req->mad = mad;
	req->ah = NULL;
	req->pkey_index = 0;
	req->tid = mad->next_tid++;
	req->tries = 0;
	req->left_ms = timeouts * ibf_param(timeout_ms);
	req->sent_at = 0;
	req->stuck = false;
	lane_of(req)->live++;
	begin_try(req);
}

/* When ibf_mad_collect() must be called even without a kick. */
ktime_t ibf_mad_deadline(struct ibf_mad *mad)
{
	ktime_t deadline = stuck_at(oldest_pma(mad));
	struct request *req;

	list_for_each_entry(req, &mad->resting, entry)
		deadline = min(deadline, req->due);
	return deadline;
}

bool ibf_mad_is_idle(const struct ibf_mad *mad)
{
	return !mad->lanes[IBF_LANE_SMP].live && !mad->lanes[IBF_LANE_PMA].live;
}

/* Completes every query that is left as IBF_UNSENT. No kick comes after it. */
void ibf_mad_close(struct ibf_mad *mad)
{
	struct request *req, *tmp;
	struct lane *lane;

	/* This cancels what is in flight, and waits for the handlers. */
	for (lane = mad->lanes; lane < mad->lanes + IBF_LANES; lane++) {
		if (lane->agent)
			ib_unregister_mad_agent(lane->agent);
		list_splice(&lane->retries, &mad->resting);
	}
	list_splice(&mad->done, &mad->resting);

	list_for_each_entry_safe(req, tmp, &mad->resting, entry) {
		list_del(&req->entry);
		req->q.result = IBF_UNSENT;
		finish(req);
	}
	list_for_each_entry_safe(req, tmp, &mad->spare, entry)
		kfree_sensitive(req);
	if (mad->directed_ah)
		rdma_destroy_ah(mad->directed_ah, RDMA_DESTROY_AH_SLEEPABLE);
	kfree(mad);
}

/* The agents register for no method, so they take nothing from an SM on the same port. */
struct ibf_mad *ibf_mad_open(const struct ibf_local_port ports[IBF_LANES],
			     struct ibf_stats *stats, struct ibf_kick kick)
{
	struct ibf_mad *mad = kzalloc(sizeof(*mad), GFP_KERNEL);
	struct ib_mad_agent *agent;
	enum ibf_lane lane;
	struct ib_ah *ah;

	if (!mad)
		return ERR_PTR(-ENOMEM);
	mad->stats = stats;
	mad->kick = kick;
	spin_lock_init(&mad->lock);
	INIT_LIST_HEAD(&mad->done);
	INIT_LIST_HEAD(&mad->spare);
	INIT_LIST_HEAD(&mad->resting);
	for (lane = 0; lane < IBF_LANES; lane++) {
		INIT_LIST_HEAD(&mad->lanes[lane].posted);
		INIT_LIST_HEAD(&mad->lanes[lane].retries);
	}

	for (lane = 0; lane < IBF_LANES && ports[lane].device; lane++) {
		agent = ib_register_mad_agent(ports[lane].device, ports[lane].num,
					      lane == IBF_LANE_SMP ? IB_QPT_SMI : IB_QPT_GSI, NULL,
					      0, send_handler, recv_handler, mad, 0);
		if (IS_ERR(agent)) {
			ibf_mad_close(mad);
			return ERR_CAST(agent);
		}
		mad->lanes[lane].agent = agent;
	}

	ah = create_ah(mad->lanes[IBF_LANE_SMP].agent, be16_to_cpu(IB_LID_PERMISSIVE), 0);
	if (IS_ERR(ah)) {
		ibf_mad_close(mad);
		return ERR_CAST(ah);
	}
	mad->directed_ah = ah;
	return mad;
}
