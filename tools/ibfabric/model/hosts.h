/* SPDX-License-Identifier: GPL-2.0 */
/* Hosts: the adapters that share the first word of their names, as in "gpu14 mlx5_0". */
#ifndef IBFABRIC_MODEL_HOSTS_H
#define IBFABRIC_MODEL_HOSTS_H

#include "model/fabric.h"

struct host {
	char *name;			/* without its domain; clean */
	const struct port **ports;	/* those cabled to switches, in adapter_cmp() order */
	size_t num_ports;
	/* Its ports cannot be told apart by name, or it is several hosts of one name. */
	bool ambiguous;
};

struct hosts {
	struct host *list;		/* by name */
	size_t count;
	const struct host **of;		/* by node_index(); or NULL */
};

#define for_each_host(h, hosts) \
	for (const struct host *h = (hosts)->list; h && h < (hosts)->list + (hosts)->count; h++)

static inline const struct host *host_of(const struct hosts *hosts, const struct node *n)
{
	return hosts->of[node_index(n)];
}

/* Lost adapters count while their cables are remembered, unless another has taken their name. */
struct hosts hosts_find(const struct fabric *f);
void hosts_free(struct hosts *hosts);

/* By what follows the host's name, then by number: equal for like ports of two hosts. */
int adapter_cmp(const struct port *a, const struct port *b);
const char *adapter_str(const struct port *p);	/* mlx5_0; mlx5_0:2 if it has more ports */
/* False for the later planes of an XDR cable. */
bool starts_cable(const struct host *h, size_t port);
size_t host_cables(const struct host *h);
/* One that an installer leaves, such as localhost. */
bool host_has_default_name(const struct host *h);
/* Of any end node: its host's name, or its own GUID if that would lump it with strangers. */
const char *node_host_str(const struct node *n);
/* Lost, and its cable is in no other; whichever of the host's adapters has its name now. */
bool host_misses(const struct node *n);
/* The same but for their numbers. */
bool hosts_named_alike(const struct host *a, const struct host *b);

#endif
