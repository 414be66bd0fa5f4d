// SPDX-License-Identifier: GPL-2.0
/*
 * Retries are made here and not by the MAD layer, so that a query to a silent
 * node gives up its place in the window between tries, and so that waits can
 * be stepped. All tries share a TID: a late answer to one still counts.
 *
 * A query to a slow node makes as many tries, but has slack to draw them out.
 */
#include <linux/slab.h>
#include <rdma/ib_cache.h>
#include <rdma/ib_mad.h>

#include "io/engine.h"
#include "wire/keys.h"
#include "wire/mad.h"
#include "wire/smp.h"

#define CREATE_TRACE_POINTS
#include "io/trace.h"

/* Queries that may be begun and not ended, for each place in the window. */
#define LIVE_PER_SLOT	4
#define BUSY_REST_MS	10
#define MEMORY_REST_MS	20
/* How long past its timeout a PMA query is taken to be stuck in the send queue. */
#define STUCK_MS	5000
/* The slack, as a multiple of the usual time and at most: 4 s in all, as in ibnetdiscover. */
#define SLACK_FACTOR	3
#define MAX_SLACK_MS	3000U
/* A try waits for this many of the node's answers: its own, its twin's, and a spare. */
#define LAG_FACTOR	3U
/* An answer within this part of timeout_ms is prompt. */
#define PROMPT_PART	4

/*
 * @replied, @reply and @wc_status belong to the handlers from the post until
 * the request is on the engine's done list. The rest is the owner's.
 */
struct ibf_request {
	struct ibf_query q;
	struct list_head entry, posted, drawn_out;
	struct engine *engine;
	struct ib_ah *ah;
	u16 pkey_index;
	u64 tid;
	unsigned int tries, wait_ms, left_ms, extra_ms, slack_ms;
	ktime_t asked_at, sent_at, due;
	bool replied, stuck, in_window, overdue;
	enum ib_wc_status wc_status;
};

struct lane {
	struct ib_mad_agent *agent;
	struct list_head posted, retries;
	unsigned int in_flight, live, stuck;
};

struct engine {
	struct ibf_transport transport;
	struct lane lanes[IBF_LANES];
	struct ib_ah *directed_ah;
	const struct ibf_config *config;
	struct ibf_stats *stats;
	struct ibf_kick kick;
	struct list_head spare, resting, drawn_out;
	u32 next_tid;

	spinlock_t lock;	/* guards done, which is all that the handlers share with us */
	struct list_head done;
};

static struct engine *to_engine(struct ibf_transport *t)
{
	return container_of(t, struct engine, transport);
}

static struct lane *lane_of(struct ibf_request *req)
{
	return &req->engine->lanes[ibf_attr_lane(req->q.attr)];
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
		struct ibf_request *req = buf->context[0];

		memcpy(req->q.reply, wc->recv_buf.mad, IBF_MAD_SIZE);
		req->replied = true;
	}
	ib_free_recv_mad(wc);
}

static void send_handler(struct ib_mad_agent *agent, struct ib_mad_send_wc *wc)
{
	struct ibf_request *req = wc->send_buf->context[0];
	struct engine *engine = agent->context;
	bool was_empty;

	req->wc_status = wc->status;
	ib_free_send_mad(wc->send_buf);

	spin_lock(&engine->lock);
	was_empty = list_empty(&engine->done);
	list_add_tail(&req->entry, &engine->done);
	spin_unlock(&engine->lock);
	if (was_empty)
		engine->kick.call(engine->kick.owner);
}

/* Nothing is cached from one query to the next, so nothing goes stale when LIDs move. */
static int resolve_address(struct ibf_request *req, struct ib_mad_agent *agent)
{
	const struct ibf_address *to = &req->q.to;
	struct ib_ah *ah;

	if (ibf_attr_is_directed(req->q.attr) || req->ah)
		return 0;
	/* This finds a limited membership too, if there is no full one. */
	if (ibf_attr_lane(req->q.attr) == IBF_LANE_PMA &&
	    ib_find_cached_pkey(agent->device, agent->port_num, to->pkey, &req->pkey_index))
		return -ENOENT;

	ah = ibf_create_ah(agent->qp->pd, agent->port_num, to->lid, to->sl);
	if (IS_ERR(ah))
		return PTR_ERR(ah);
	req->ah = ah;
	return 0;
}

static int post(struct ibf_request *req)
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

	ibf_mad_encode(&req->q, req->tid, ibf_keys_choose(&req->q, req->engine->config), buf->mad);
	buf->ah = req->ah ?: req->engine->directed_ah;
	buf->timeout_ms = req->wait_ms + req->extra_ms;
	buf->context[0] = req;
	req->replied = false;
	req->sent_at = ktime_get();

	ret = ib_post_send_mad(buf, NULL);
	if (ret)
		ib_free_send_mad(buf);
	return ret;
}

static void complete_query(struct ibf_request *req)
{
	lane_of(req)->live--;
	req->q.ended_at = ktime_get();
	trace_ib_fabric_mad_completed(&req->q, req->tid, req->tries);
	req->q.complete(&req->q);
}

static void finish(struct ibf_request *req)
{
	ibf_destroy_ah(req->ah);
	if (req->stuck)
		lane_of(req)->stuck--;
	else
		complete_query(req);
	list_add(&req->entry, &req->engine->spare);
}

static bool is_abandoned(const struct ibf_request *req)
{
	return req->q.abandoned && *req->q.abandoned;
}

static void rest(struct ibf_request *req, unsigned int ms)
{
	req->due = ktime_add_ms(ktime_get(), ms);
	list_add_tail(&req->entry, &req->engine->resting);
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
		return !ibf_smp_is_node_info(q->attr);
	default:
		return false;
	}
}

/* Every failed try uses up its time; one that did not wait for it rests instead. */
static void end_try(struct ibf_request *req, bool waited)
{
	unsigned int cost = req->wait_ms;

	if (req->q.result == IBF_BUSY)
		cost = min_t(unsigned int, cost, BUSY_REST_MS << min(req->tries, 16U));
	req->tries++;
	req->left_ms -= cost;

	if (is_final(&req->q) || !req->left_ms || is_abandoned(req)) {
		if (req->engine->stats && !is_abandoned(req))
			ibf_stats_ended(req->engine->stats, &req->q,
					ktime_us_delta(ktime_get(), req->sent_at));
		finish(req);
	} else if (waited) {
		list_add_tail(&req->entry, &lane_of(req)->retries);
	} else {
		rest(req, cost);
	}
}

/* What this try takes of the slack. The last one takes all that is left. */
static unsigned int extra_wait(const struct ibf_request *req)
{
	unsigned int wanted = max(LAG_FACTOR * req->q.lag_ms, req->wait_ms) - req->wait_ms;

	return req->wait_ms == req->left_ms ? req->slack_ms : min(wanted, req->slack_ms);
}

static void enter_window(struct ibf_request *req)
{
	lane_of(req)->in_flight++;
	req->in_window = true;
	list_add_tail(&req->posted, &lane_of(req)->posted);
	if (!req->extra_ms)
		return;
	req->due = ktime_add_ms(req->sent_at, req->wait_ms);
	list_add_tail(&req->drawn_out, &req->engine->drawn_out);
}

/* A try that is drawn out leaves at the usual time, so that slow nodes hold up no others. */
static void leave_window(struct ibf_request *req)
{
	lane_of(req)->in_flight -= req->in_window;
	req->in_window = false;
	list_del_init(&req->drawn_out);
}

/* Only a timeout makes a node slow: our own worker may be late too. */
static void time_answer(struct ibf_request *req)
{
	s64 ms = ktime_ms_delta(ktime_get(), req->asked_at);

	if ((req->overdue || req->q.lag_ms) &&
	    ms >= ibf_config(req->engine->config, timeout_ms) / PROMPT_PART)
		req->q.late_ms = min_t(s64, ms, IBF_MAX_LAG);
	req->overdue = false;
}

static void begin_try(struct ibf_request *req)
{
	unsigned int least = ibf_config(req->engine->config, min_timeout_ms);
	int ret;

	req->wait_ms = min(ibf_config(req->engine->config, timeout_ms), req->left_ms);
	if (least)
		req->wait_ms = min(req->wait_ms, least << min(req->tries, 16U));
	req->extra_ms = extra_wait(req);
	req->q.retried = req->tries;
	req->q.late_ms = 0;
	req->q.result = IBF_UNSENT;

	ret = is_abandoned(req) ? -ECANCELED : post(req);
	if (!ret) {
		trace_ib_fabric_mad_sent(&req->q, req->tid, req->tries + 1);
		if (!req->overdue)
			req->asked_at = req->sent_at;
		enter_window(req);
		if (req->engine->stats)
			ibf_stats_sent(req->engine->stats, &req->q);
	} else if (ret == -ENOMEM) {
		/* Our own shortage must never look like a silent node. */
		rest(req, MEMORY_REST_MS);
	} else {
		/* A closed lane or a missing P_Key lasts longer than a query would wait. */
		if (!is_open(lane_of(req)) || ret == -ENOENT)
			req->left_ms = req->wait_ms;
		end_try(req, false);
	}
}

static struct ibf_request *oldest_pma(struct engine *engine)
{
	return list_first_entry_or_null(&engine->lanes[IBF_LANE_PMA].posted, struct ibf_request,
					posted);
}

static ktime_t stuck_at(const struct ibf_request *req)
{
	return req ? ktime_add_ms(req->sent_at, req->wait_ms + req->extra_ms + STUCK_MS) :
		     KTIME_MAX;
}

/*
 * The MAD layer's clock starts when a send completes, which takes credits on
 * any VL but 15. A fabric without credits must not keep the sweep from a node,
 * so the query ends. The request stays, and the lane is closed, until it is back.
 */
static void end_stuck_queries(struct engine *engine)
{
	struct ibf_request *req;

	while ((req = oldest_pma(engine)) && ktime_after(ktime_get(), stuck_at(req))) {
		list_del(&req->posted);
		leave_window(req);
		lane_of(req)->stuck++;
		req->stuck = true;
		complete_query(req);
	}
}

/* Completes the queries that have ended, and queues the others for another try. */
void ibf_engine_collect(struct ibf_transport *t)
{
	struct engine *engine = to_engine(t);
	struct ibf_request *req, *tmp;
	LIST_HEAD(done);

	spin_lock(&engine->lock);
	list_splice_init(&engine->done, &done);
	spin_unlock(&engine->lock);

	list_for_each_entry_safe(req, tmp, &done, entry) {
		bool timed_out = req->wc_status == IB_WC_RESP_TIMEOUT_ERR;

		list_del(&req->entry);
		if (req->stuck) {
			finish(req);
			continue;
		}
		list_del(&req->posted);
		leave_window(req);
		if (req->replied) {
			req->q.result = ibf_mad_check(&req->q);
			time_answer(req);
		} else if (timed_out || req->wc_status == IB_WC_SUCCESS) {
			req->q.result = IBF_TIMEOUT;
			req->overdue = true;
			req->slack_ms -= req->extra_ms;
			trace_ib_fabric_mad_timed_out(&req->q, req->tid, req->tries + 1);
		}
		end_try(req, timed_out || req->q.result == IBF_MALFORMED);
	}

	end_stuck_queries(engine);
	list_for_each_entry_safe(req, tmp, &engine->drawn_out, drawn_out)
		if (!ktime_before(ktime_get(), req->due))
			leave_window(req);
	list_for_each_entry_safe(req, tmp, &engine->resting, entry)
		if (!ktime_before(ktime_get(), req->due))
			list_move_tail(&req->entry, &lane_of(req)->retries);
}

static unsigned int window(const struct engine *engine, enum ibf_lane lane)
{
	return lane == IBF_LANE_PMA ? ibf_config(engine->config, pma_window) :
				      ibf_config(engine->config, smp_window);
}

static bool engine_has_room(struct ibf_transport *t, enum ibf_lane lane)
{
	struct engine *engine = to_engine(t);

	return engine->lanes[lane].in_flight < window(engine, lane);
}

static bool engine_retry(struct ibf_transport *t, enum ibf_lane lane)
{
	struct engine *engine = to_engine(t);
	struct ibf_request *req;

	req = list_first_entry_or_null(&engine->lanes[lane].retries, struct ibf_request, entry);
	if (!req)
		return false;
	list_del(&req->entry);
	begin_try(req);
	return true;
}

static struct ibf_query *engine_blank(struct ibf_transport *t, enum ibf_lane lane, bool urgent)
{
	struct engine *engine = to_engine(t);
	struct ibf_request *req;

	if (!urgent && engine->lanes[lane].live >= LIVE_PER_SLOT * window(engine, lane))
		return NULL;
	req = list_first_entry_or_null(&engine->spare, struct ibf_request, entry);
	if (!req) {
		req = kmalloc(sizeof(*req), GFP_KERNEL);
		if (!req)
			return NULL;
		list_add(&req->entry, &engine->spare);
	}
	memset(&req->q, 0, offsetof(struct ibf_query, reply));
	return &req->q;
}

static unsigned int slack_of(const struct ibf_query *q, const struct ibf_config *config)
{
	unsigned int usual = (ibf_config(config, retries) + 1) * ibf_config(config, timeout_ms);
	unsigned int slack = q->lag_ms ? min(SLACK_FACTOR * usual, MAX_SLACK_MS) : 0;

	return q->patience == IBF_WAIT_BRIEF ? min(slack, LAG_FACTOR * q->lag_ms) : slack;
}

static void engine_submit(struct ibf_transport *t)
{
	struct engine *engine = to_engine(t);
	struct ibf_request *req = list_first_entry(&engine->spare, struct ibf_request, entry);
	unsigned int timeouts = ibf_config(engine->config, retries) + 1;
	struct ib_mad_agent *agent;

	if (req->q.patience == IBF_WAIT_BRIEF)
		timeouts = 1;
	else if (req->q.patience == IBF_WAIT_MOST)
		timeouts = max(timeouts - 1, 1U);

	list_del(&req->entry);
	req->engine = engine;
	req->ah = NULL;
	req->pkey_index = 0;
	agent = lane_of(req)->agent;
	req->tid = (agent ? (u64)agent->hi_tid << 32 : 0) | engine->next_tid++;
	req->tries = 0;
	req->left_ms = timeouts * ibf_config(engine->config, timeout_ms);
	req->sent_at = 0;
	req->slack_ms = slack_of(&req->q, engine->config);
	req->stuck = false;
	req->overdue = false;
	INIT_LIST_HEAD(&req->drawn_out);
	lane_of(req)->live++;
	begin_try(req);
}

/* When ibf_engine_collect() must be called even without a kick. */
ktime_t ibf_engine_deadline(struct ibf_transport *t)
{
	struct engine *engine = to_engine(t);
	ktime_t deadline = stuck_at(oldest_pma(engine));
	struct ibf_request *req;

	list_for_each_entry(req, &engine->resting, entry)
		deadline = min(deadline, req->due);
	list_for_each_entry(req, &engine->drawn_out, drawn_out)
		deadline = min(deadline, req->due);
	return deadline;
}

static bool engine_is_idle(struct ibf_transport *t)
{
	struct engine *engine = to_engine(t);

	return !engine->lanes[IBF_LANE_SMP].live && !engine->lanes[IBF_LANE_PMA].live;
}

/* Completes every query that is left as IBF_UNSENT. No kick comes after it. */
void ibf_engine_close(struct ibf_transport *t)
{
	struct engine *engine = to_engine(t);
	struct ibf_request *req, *tmp;
	struct lane *lane;

	/* This cancels what is in flight, and waits for the handlers. */
	for (lane = engine->lanes; lane < engine->lanes + IBF_LANES; lane++) {
		if (lane->agent)
			ib_unregister_mad_agent(lane->agent);
		list_splice(&lane->retries, &engine->resting);
	}
	list_splice(&engine->done, &engine->resting);

	list_for_each_entry_safe(req, tmp, &engine->resting, entry) {
		list_del(&req->entry);
		req->q.result = IBF_UNSENT;
		finish(req);
	}
	list_for_each_entry_safe(req, tmp, &engine->spare, entry)
		kfree_sensitive(req);
	ibf_destroy_ah(engine->directed_ah);
	kfree(engine);
}

/* The agents register for no method, so they take nothing from an SM on the same port. */
struct ibf_transport *ibf_engine_open(const struct ibf_local_port ports[IBF_LANES],
				      const struct ibf_config *config, struct ibf_stats *stats,
				      struct ibf_kick kick)
{
	struct engine *engine = kzalloc(sizeof(*engine), GFP_KERNEL);
	struct ib_mad_agent *agent;
	enum ibf_lane lane;
	struct ib_ah *ah;

	if (!engine)
		return ERR_PTR(-ENOMEM);
	engine->transport = (struct ibf_transport){
		.has_room = engine_has_room,
		.retry = engine_retry,
		.blank = engine_blank,
		.submit = engine_submit,
		.is_idle = engine_is_idle,
	};
	engine->config = config;
	engine->stats = stats;
	engine->kick = kick;
	spin_lock_init(&engine->lock);
	INIT_LIST_HEAD(&engine->done);
	INIT_LIST_HEAD(&engine->spare);
	INIT_LIST_HEAD(&engine->resting);
	INIT_LIST_HEAD(&engine->drawn_out);
	for (lane = 0; lane < IBF_LANES; lane++) {
		INIT_LIST_HEAD(&engine->lanes[lane].posted);
		INIT_LIST_HEAD(&engine->lanes[lane].retries);
	}

	for (lane = 0; lane < IBF_LANES && ports[lane].device; lane++) {
		agent = ib_register_mad_agent(ports[lane].device, ports[lane].num,
					      lane == IBF_LANE_SMP ? IB_QPT_SMI : IB_QPT_GSI, NULL,
					      0, send_handler, recv_handler, engine, 0);
		if (IS_ERR(agent)) {
			ibf_engine_close(&engine->transport);
			return ERR_CAST(agent);
		}
		engine->lanes[lane].agent = agent;
	}

	agent = engine->lanes[IBF_LANE_SMP].agent;
	ah = ibf_create_ah(agent->qp->pd, agent->port_num, be16_to_cpu(IB_LID_PERMISSIVE), 0);
	if (IS_ERR(ah)) {
		ibf_engine_close(&engine->transport);
		return ERR_CAST(ah);
	}
	engine->directed_ah = ah;
	return &engine->transport;
}
