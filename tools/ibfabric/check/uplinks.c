// SPDX-License-Identifier: GPL-2.0
/* Switches whose uplinks are not those of the others in their pod. */
#include "check/inspection.h"
#include "model/panel.h"
#include "model/place.h"
#include "util/vote.h"

#define MIN_PEERS	3	/* that agree */
#define MAX_LACKS_SHOWN	6

/* What the lower switches of a pod have in common. What is not clear is 0. */
struct norm {
	const struct pod *pod;
	unsigned int each;	/* cables to each upper switch */
	unsigned int uplinks;
	u64 model;		/* of the switches that have so many */
	size_t agree, peers;	/* switches that have so many; of how many */
	unsigned int hosts;	/* of the median switch */
};

static u64 model_of(const struct node *n)
{
	return (u64)n->device_id << 8 | n->num_ports;
}

static bool in_pod(const struct design *d, const struct pod *pod, const struct node *upper)
{
	return d->pods.below[node_index(upper)] == pod;
}

static bool is_uplink(const struct design *d, const struct port *p)
{
	return to_switch(p) && right_above(&d->tiers, p->peer->node, p->node);
}

/* A leaf for a few service nodes may have few uplinks. */
static bool is_light(const struct design *d, const struct norm *norm, const struct node *n)
{
	return norm->hosts && rank_of(&d->tiers, n)->hosts * 2 <= norm->hosts;
}

static int ascending(const void *a, const void *b)
{
	return cmp_u64(*(const unsigned int *)a, *(const unsigned int *)b);
}

static unsigned int median_hosts(const struct tiers *t, const struct node **nodes, size_t count)
{
	unsigned int *hosts = xcalloc(count, sizeof(*hosts)), median;

	for (size_t i = 0; i < count; i++)
		hosts[i] = tier_of(t, nodes[i]) == LEAF_TIER ? rank_of(t, nodes[i])->hosts : 0;
	sort(hosts, count, sizeof(*hosts), ascending);
	median = hosts[count / 2];
	free(hosts);
	return median;
}

/* Its uplinks beyond @norm->each, and those to other pods. */
static unsigned int count_surplus(const struct design *d, const struct norm *norm,
				  const struct node *n, const struct neighbour *up)
{
	unsigned int due = in_pod(d, norm->pod, up->node) ? norm->each : 0;

	return right_above(&d->tiers, up->node, n) && up->cables > due ? up->cables - due : 0;
}

static unsigned int total_surplus(const struct design *d, const struct norm *norm,
				  const struct node *n)
{
	unsigned int surplus = 0;

	for_each_neighbour(up, &d->tiers, n)
		surplus += count_surplus(d, norm, n, up);
	return surplus;
}

static void find_each(const struct design *d, struct norm *norm)
{
	const struct pod *pod = norm->pod;
	size_t peers = 0, with_surplus = 0;
	struct ballot ballot = {};
	struct majority each;

	for (size_t i = 0; i < pod->num_lower; i++) {
		if (is_light(d, norm, pod->lower[i]))
			continue;
		peers++;
		for_each_neighbour(up, &d->tiers, pod->lower[i]) {
			if (in_pod(d, pod, up->node))
				vote(&ballot, up->cables);
		}
	}
	each = count_votes(&ballot);
	if (peers < MIN_PEERS || each.votes * 3 < peers * pod->num_upper * 2)
		return;
	norm->each = each.value;
	/* Then the uplinks do not divide evenly among the upper switches. */
	for (size_t i = 0; i < pod->num_lower; i++)
		with_surplus += !!total_surplus(d, norm, pod->lower[i]);
	if (with_surplus * 2 > pod->num_lower)
		norm->each = 0;
}

static unsigned int full_set(const struct norm *norm)
{
	return norm->each * norm->pod->num_upper;
}

static void find_uplinks(const struct design *d, struct norm *norm)
{
	struct ballot ballot = {};
	struct majority usual;

	for (size_t i = 0; i < norm->pod->num_lower; i++) {
		const struct node *n = norm->pod->lower[i];

		if (!is_light(d, norm, n))
			vote(&ballot, model_of(n) << 8 | count_uplinks(&d->tiers, n));
	}
	usual = count_votes(&ballot);
	/* As many to each upper switch is right even if most have fewer. */
	if ((u8)usual.value == full_set(norm) ? usual.votes * 3 <= usual.total :
	    usual.votes < MIN_PEERS || usual.votes * 2 <= usual.total)
		return;
	norm->uplinks = (u8)usual.value;
	norm->model = usual.value >> 8;
	norm->agree = usual.votes;
	norm->peers = usual.total;
}

static struct norm find_norm(const struct design *d, const struct pod *pod)
{
	struct norm norm = {
		.pod = pod,
		.hosts = median_hosts(&d->tiers, pod->lower, pod->num_lower),
	};

	find_each(d, &norm);
	find_uplinks(d, &norm);
	return norm;
}

/* Of the pod's lower switches, those whose port @num leads to @upper. */
static unsigned int count_habit(const struct design *d, const struct norm *norm, u8 num,
				const struct node *upper)
{
	unsigned int count = 0;

	for_each_port(p, upper)
		count += to_switch(p) && p->peer->num == num &&
			 d->pods.above[node_index(p->peer->node)] == norm->pod;
	return count;
}

/* Installers keep to port numbers, at both ends. That tells parallel cables apart. */
static unsigned int count_alike(const struct design *d, const struct norm *norm,
				const struct port *p)
{
	unsigned int count = count_habit(d, norm, p->num, p->peer->node);

	for_each_port(q, p->node)
		count += is_uplink(d, q) && q->peer->num == p->peer->num;
	return count;
}

/* Marks the least usual of the cables from @n to @upper that are not yet in @surplus. */
static void mark_oddest(const struct design *d, const struct norm *norm, const struct node *n,
			const struct node *upper, bool *surplus)
{
	const struct port *oddest = NULL;
	unsigned int least = 0;

	for_each_port(p, n) {
		unsigned int alike;

		if (!port_cabled(p) || p->peer->node != upper || surplus[p->num])
			continue;
		alike = port_linked(p) ? count_alike(d, norm, p) : 0;
		if (!oddest || alike < least) {
			oddest = p;
			least = alike;
		}
	}
	surplus[oddest->num] = true;
}

/* A switch's uplinks, held against the norm. */
struct audit {
	const struct node *node;
	bool surplus[MAX_PORT + 2];	/* by port number */
	unsigned int *lacks;		/* by the pod's upper switches */
};

static bool in_one_chassis(const struct node *a, const struct node *b)
{
	return node_board(a) && node_board(b) && node_board(a)->chassis == node_board(b)->chassis;
}

/* Gives a surplus cable the upper switch that it is lacking on, if there is one. */
static void redirect(struct inspection *s, const struct norm *norm, struct audit *a,
		     const struct port *p)
{
	const struct pod *pod = norm->pod;
	size_t best = pod->num_upper;
	unsigned int most = 0;

	for (size_t i = 0; i < pod->num_upper; i++) {
		unsigned int habit;

		if (!a->lacks[i])
			continue;
		habit = 1 + count_habit(s->design, norm, p->num, pod->upper[i]);
		if (habit > most) {
			best = i;
			most = habit;
		}
	}
	if (!most)
		return;
	a->lacks[best]--;
	a->surplus[p->num] = false;
	/* A director does not block, so any of its boards will do. */
	if (!in_one_chassis(p->peer->node, pod->upper[best]))
		s->replugs[port_index(p)] = (struct replug){ pod->upper[best], p->node, NULL };
}

static struct audit audit_switch(struct inspection *s, const struct norm *norm,
				 const struct node *n)
{
	const struct design *d = s->design;
	const struct pod *pod = norm->pod;
	unsigned int uplinks = count_uplinks(&d->tiers, n);
	struct audit a = { .node = n };

	if (!norm->each)
		return a;
	a.lacks = xcalloc(pod->num_upper, sizeof(*a.lacks));
	for (size_t i = 0; i < pod->num_upper; i++)
		a.lacks[i] = norm->each - MIN(cables_between(&d->tiers, n, pod->upper[i]),
					      norm->each);
	/* With few uplinks or many of them astray, it follows a plan of its own. */
	if ((uplinks + s->strays[node_index(n)]) * 4 < full_set(norm) * 3 ||
	    total_surplus(d, norm, n) * 2 > uplinks)
		return a;
	for_each_neighbour(up, &d->tiers, n) {
		for (unsigned int i = count_surplus(d, norm, n, up); i; i--)
			mark_oddest(d, norm, n, up->node, a.surplus);
	}
	for_each_port(p, n) {
		a.surplus[p->num] &= port_linked(p);
		if (a.surplus[p->num])
			redirect(s, norm, &a, p);
	}
	return a;
}

/* Two or more with the same half or less are a class of their own, as for CPU nodes. */
static bool is_of_lesser_class(const struct design *d, const struct norm *norm,
			       const struct node *n)
{
	unsigned int uplinks = count_uplinks(&d->tiers, n);
	size_t alike = 0;

	for (size_t i = 0; uplinks * 2 <= norm->uplinks && i < norm->pod->num_lower; i++)
		alike += count_uplinks(&d->tiers, norm->pod->lower[i]) == uplinks;
	return alike > 1;
}

/* As many to each upper switch is no accident, unless there are only one or two of those. */
static bool is_deliberate(const struct design *d, const struct norm *norm, const struct node *n)
{
	unsigned int uplinks = count_uplinks(&d->tiers, n);
	size_t uppers = norm->pod->num_upper, even = 0;

	for_each_neighbour(up, &d->tiers, n)
		even += in_pod(d, norm->pod, up->node) && up->cables * uppers == uplinks;
	return even == uppers &&
	       (uppers > 2 || uplinks * 2 <= norm->uplinks || uplinks >= norm->uplinks * 2);
}

/* " (port 33, 34)": those that are free here, and lead to @upper on most of the others. */
static const char *free_ports_str(const struct design *d, const struct norm *norm,
				  const struct node *n, const struct node *upper)
{
	const char *list = NULL, *labels = NULL;

	for_each_port(p, n) {
		if (port_cabled(p) || count_habit(d, norm, p->num, upper) * 2 <= norm->agree)
			continue;
		list = strf("%s%s%u", list ?: " (port ", list ? ", " : "", p->num);
		if (panel_label_str(p))
			labels = strf("%s%s%s", labels ?: "; panel ", labels ? ", " : "",
				      panel_label_str(p));
	}
	return list ? strf("%s%s)", list, labels ?: "") : "";
}

static const char *count_against_str(const struct design *d, const struct norm *norm,
				     const struct node *n)
{
	return strf("%s has %u, where %zu of %zu have %u", n->name, count_uplinks(&d->tiers, n),
		    norm->agree, norm->peers, norm->uplinks);
}

static void report_short(struct inspection *s, struct group *uneven, const struct norm *norm,
			 const struct audit *a)
{
	const struct pod *pod = norm->pod;
	char *text = xstrdup(count_against_str(s->design, norm, a->node));
	unsigned int shown = 0;

	for (size_t i = 0; norm->uplinks == full_set(norm) && i < pod->num_upper; i++) {
		char *before = text;

		if (!a->lacks[i] || ++shown > MAX_LACKS_SHOWN)
			continue;
		text = xasprintf("%s%s %u to %s%s", before, shown > 1 ? "," : ": it lacks",
				 a->lacks[i], pod->upper[i]->name,
				 free_ports_str(s->design, norm, a->node, pod->upper[i]));
		free(before);
	}
	finding_item(group_finding(s->c, uneven), a->node, NULL, "%s%s", text,
		     shown > MAX_LACKS_SHOWN ? ", and more" : "");
	free(text);
}

static void report_surplus(struct inspection *s, struct group *uneven, const struct norm *norm,
			   const struct audit *a)
{
	const struct port *first = NULL;
	const char *list = "";

	for_each_port(p, a->node) {
		if (!a->surplus[p->num])
			continue;
		list = strf("%s%s port %u%s to %s", list, first ? "," : "", p->num,
			    panel_suffix_str(p), port_str(p->peer));
		first = first ?: p;
	}
	if (first)
		finding_item(group_finding(s->c, uneven), NULL, first, "%s: it has too many in%s",
			     count_against_str(s->design, norm, a->node), list);
}

static void check_count(struct inspection *s, struct group *uneven, const struct norm *norm,
			const struct audit *a)
{
	const struct design *d = s->design;
	const struct node *n = a->node;
	unsigned int uplinks = count_uplinks(&d->tiers, n);

	if (!norm->uplinks || model_of(n) != norm->model || is_light(d, norm, n) ||
	    is_deliberate(d, norm, n) || is_of_lesser_class(d, norm, n) || s->partial)
		return;
	if (uplinks + s->strays[node_index(n)] < norm->uplinks)
		report_short(s, uneven, norm, a);
	else if (norm->uplinks == full_set(norm))
		report_surplus(s, uneven, norm, a);
}

static void check_pod(struct inspection *s, struct group *uneven, const struct pod *pod)
{
	struct norm norm = find_norm(s->design, pod);

	for (size_t i = 0; i < pod->num_lower; i++) {
		struct audit a = audit_switch(s, &norm, pod->lower[i]);

		check_count(s, uneven, &norm, &a);
		free(a.lacks);
	}
}

void check_uplinks(struct inspection *s)
{
	struct group uneven = GROUP(SEV_WARNING, "uplinks_uneven", "switch",
				    "with fewer or more uplinks than the others");
	struct group crossed = GROUP(SEV_WARNING, "uplink_crossed", "uplink",
				     "on the wrong switch");
	const struct pods *pods = &s->design->pods;

	for (size_t i = 0; i < pods->count; i++)
		check_pod(s, &uneven, pods->list[i]);
	replugs_pair(s->replugs, s->c->fabric);
	for_each_checked_port(p, s->c) {
		if (node_is_switch(p->node) && s->replugs[port_index(p)].to)
			finding_item(group_finding(s->c, &crossed), NULL, p, "%s",
				     replug_str(s->replugs, p));
	}
	group_end(&crossed);
	group_end(&uneven);
}
