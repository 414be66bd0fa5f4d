// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <infiniband/mad.h>

#include "live/live.h"

struct live_options live_opts = { .timeout_ms = 1000 };

/* The module cannot give its keys back, but it tells where they came from. */
static bool find_keys(struct live *live)
{
	const char *dir = live->fabric->key_dir;
	char *error;

	if (!*dir) {
		/* Any host may have an old cache, or none; a key that was given counts more. */
		if (!live_opts.m_key)
			free(keys_read(keys_default_dir(), &live->keys));
		return true;
	}
	error = keys_read(dir, &live->keys);
	if (error && live_opts.m_key)
		warning("only the given M_Key is used: %s", clean_str(error));
	else if (error)
		live->error = xasprintf("cannot read the ports' M_Keys: %s", clean_str(error));
	free(error);
	return !live->error;
}

bool live_open(struct live *live, struct fabric *f)
{
	*live = (struct live){ .fabric = f, .failure = xcalloc(f->num_ports + 1, 1) };
	if (f->status == IB_FABRIC_STATUS_OFFLINE) {
		live->error = xasprintf("%s is offline: no local port leads to it", f->name);
		return false;
	}
	if (!find_keys(live))
		return false;
	live->smp = smp_open(f, &live->keys, live_opts.m_key, live_opts.timeout_ms,
			     live_opts.watch);
	if (!live->smp) {
		int cause = errno;

		live->error = xasprintf("cannot use the umad device of %s port %u: %s; %s",
					clean_str(f->smi_ibdev), f->smi_ibport, strerror(cause),
					cause == EACCES || cause == EPERM ? "run this as root" :
					"load it with 'modprobe ib_umad'");
	}
	return live->smp;
}

void live_close(struct live *live)
{
	smp_close(live->smp);
	keys_free(&live->keys);
	free(live->failure);
	free(live->error);
}

void live_fail(struct live *live, const struct port *p, enum smp_result result)
{
	u8 *failure = &live->failure[port_index(smp_end_port(p))];

	if (result && !*failure) {
		*failure = result;
		live->failures++;
	}
}

void live_read(struct live *live, struct smp_read *reads, size_t count, const char *what)
{
	smp_run(live->smp, reads, count, what);
	for (size_t i = 0; i < count; i++)
		live_fail(live, reads[i].port, reads[i].result);
}

void live_read_states(struct live *live, struct port **ports, size_t count)
{
	struct smp_read *reads = xcalloc(count + 1, sizeof(*reads));
	u8 *data = xcalloc(count + 1, SMP_DATA_SIZE);

	for (size_t i = 0; i < count; i++)
		reads[i] = (struct smp_read){
			ports[i], data + i * SMP_DATA_SIZE, IB_ATTR_PORT_INFO,
			.first = ports[i]->num, .count = 1,
		};
	live_read(live, reads, count, "ports");
	for (size_t i = 0; i < count; i++) {
		unsigned int state = mad_get_field(reads[i].data, 0, IB_PORT_STATE_F);
		struct port *p = ports[i];

		if (reads[i].result || !state || state > IB_FABRIC_PORT_ACTIVE)
			continue;
		/* Behind a link that has come up since, there may be anything. */
		if (!port_up(p) && state != IB_FABRIC_PORT_DOWN)
			p->peer_silent = true;
		p->state = state;
	}
	free(data);
	free(reads);
}
