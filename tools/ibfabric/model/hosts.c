// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "model/hosts.h"
#include "model/lookup.h"
#include "model/tiers.h"

/* 16 adapters of four planes. With more, the first word is something like a rack's name. */
#define MAX_HOST_PORTS	64
#define DIGITS		"0123456789"

struct named_port {
	char *host;
	const struct port *port;
};

static const char *adapter_name(const struct node *n)
{
	const char *rest = strchrnul(n->name, ' ');

	while (*rest == ' ')
		rest++;
	return rest;
}

int adapter_cmp(const struct port *a, const struct port *b)
{
	const char *x = adapter_name(a->node), *y = adapter_name(b->node);

	/* They are mostly equal, which strcmp() tells far sooner. */
	return strcmp(x, y) ? strverscmp(x, y) : a->num - b->num;
}

const char *adapter_str(const struct port *p)
{
	const char *name = adapter_name(p->node);

	if (!*name)
		return strf("port %u", p->num);
	return p->node->num_ports > 1 ? strf("%s:%u", name, p->num) : name;
}

static char *short_name(const struct node *n)
{
	char *name = is_managed(n->name) ? xstrdup(host_str(n->name)) :
		     must(strndup(n->name, strchrnul(n->name, ' ') - n->name));
	char *dot = strchr(name, '.');

	/* An address has no domain. */
	if (dot && dot > name && name[strspn(name, DIGITS ".")])
		*dot = '\0';
	return name;
}

/* Of ports with one name, the reachable come first, and then by their switches. */
static int by_host(const void *pa, const void *pb)
{
	const struct named_port *a = pa, *b = pb;

	return strverscmp(a->host, b->host) ?: adapter_cmp(a->port, b->port) ?:
	       b->port->node->reachable - a->port->node->reachable ?:
	       port_cmp(a->port->peer, b->port->peer);
}

static void add_port(struct host *h, const struct port *p)
{
	const struct port *last = h->num_ports ? h->ports[h->num_ports - 1] : NULL;
	bool namesake = last && !adapter_cmp(last, p);

	if (namesake && last->node->reachable && !p->node->reachable &&
	    *adapter_name(p->node))
		return;
	*array_push(h->ports, h->num_ports) = p;
	h->ambiguous |= namesake || h->num_ports > MAX_HOST_PORTS;
}

struct hosts hosts_find(const struct fabric *f)
{
	struct hosts hosts = { .of = xcalloc(f->num_nodes, sizeof(*hosts.of)) };
	struct named_port *all = NULL;
	struct host *h = NULL;
	size_t count = 0;

	for_each_fabric_port(p, f) {
		if (to_switch(p) && to_host(p->peer) && node_has_host(p->node))
			*array_push(all, count) = (struct named_port){ short_name(p->node), p };
	}
	sort(all, count, sizeof(*all), by_host);
	for (size_t i = 0; i < count; i++) {
		if (h && !strcmp(h->name, all[i].host)) {
			free(all[i].host);
		} else {
			h = array_push(hosts.list, hosts.count);
			h->name = all[i].host;
		}
		add_port(h, all[i].port);
	}
	for (size_t i = 0; i < hosts.count; i++) {
		for (size_t j = 0; j < hosts.list[i].num_ports; j++)
			hosts.of[node_index(hosts.list[i].ports[j]->node)] = &hosts.list[i];
	}
	free(all);
	return hosts;
}

void hosts_free(struct hosts *hosts)
{
	for (size_t i = 0; i < hosts->count; i++) {
		free(hosts->list[i].name);
		free(hosts->list[i].ports);
	}
	free(hosts->list);
	free(hosts->of);
}

bool starts_cable(const struct host *h, size_t port)
{
	return !port || !ports_one_address(h->ports[port - 1], h->ports[port]);
}

size_t host_cables(const struct host *h)
{
	size_t cables = 0;

	for (size_t i = 0; i < h->num_ports; i++)
		cables += starts_cable(h, i);
	return cables;
}

bool host_has_default_name(const struct host *h)
{
	static const char * const names[] = {
		"(none)", "debian", "fedora", "linux", "localhost", "ubuntu", "ubuntu-server",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (tolower((u8)*h->name) == *names[i] && !strcasecmp(h->name, names[i]))
			return true;
	}
	return false;
}

const char *node_host_str(const struct node *n)
{
	struct host h = { .name = short_name(n) };

	short_lived(h.name);
	return node_has_host(n) && !host_has_default_name(&h) ? h.name : guid_str(n->guid);
}

bool host_misses(const struct node *n)
{
	for_each_port(p, n) {
		if (port_cabled(p))
			return !n->reachable && node_has_host(n);
	}
	return false;
}

bool hosts_named_alike(const struct host *a, const struct host *b)
{
	const char *x = a->name, *y = b->name;

	for (;; x++, y++) {
		x += strspn(x, DIGITS);
		y += strspn(y, DIGITS);
		if (!*x || *x != *y)
			return *x == *y;
	}
}
