// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <infiniband/mad.h>

#include "live/live.h"
#include "util/textfile.h"

#define MAX_TIMEOUT_MS		60000
#define MAX_UNREAD_SHOWN	10

static u64 m_key;
static u64 timeout_ms = 1000;

/* The key on a line that has only that, or on the m_key line of an opensm.conf; else NULL. */
static const char *key_word(char *line)
{
	char *rest, *first, *second;

	*strchrnul(line, '#') = '\0';
	first = strtok_r(line, " \t=", &rest);
	second = first ? strtok_r(NULL, " \t=", &rest) : NULL;
	if (first && !strcasecmp(first, "m_key"))
		return second;
	return second || (first && !isxdigit((unsigned char)*first)) ? NULL : first;
}

/* Messages never quote the file, as any part of it may be the secret. */
static void m_key_load(const char *path)
{
	char *error, *text, *line;
	struct lines lines;
	bool found = false;
	size_t len;

	text = textfile_read(path, &len, &error);
	if (!text)
		die("cannot read the M_Key: %s", error);
	lines_init(&lines, path, text, len);
	while ((line = lines_next(&lines))) {
		const char *word = key_word(line);

		if (!word)
			continue;
		if (found)
			lines_fail(&lines, "a second key; keep only one");
		else if (word[0] == '0' && isdigit((unsigned char)word[1]))
			lines_fail(&lines, "this may or may not be hexadecimal; if it is, add 0x");
		else if (!parse_number(word, UINT64_MAX, &m_key))
			lines_fail(&lines, "not a key; write 0x and up to 16 hexadecimal digits");
		found = true;
	}
	if (lines.error)
		die("%s", lines.error);
	if (!found)
		die("%s has no M_Key: expected one number, or the m_key line of an opensm.conf",
		    path);
	free(text);
}

void live_option(int val, const char *arg)
{
	if (val == OPT_M_KEY_FILE)
		m_key_load(arg);
	else if (val == OPT_TIMEOUT &&
		 (!parse_number(arg, MAX_TIMEOUT_MS, &timeout_ms) || !timeout_ms))
		die("--timeout takes milliseconds, from 1 to %d", MAX_TIMEOUT_MS);
}

struct fabric *live_fabric(struct fabric *list, const char *name)
{
	struct node_set set = {};
	struct fabric *f = NULL;

	if (!list->next)
		return list;
	if (name)
		set = nodes_lookup(list, name);
	for (size_t i = 0; i < set.count; i++) {
		if (f && set.nodes[i]->fabric != f)
			die("'%s' is in several fabrics; choose one with --fabric",
			    clean_str(name));
		f = set.nodes[i]->fabric;
	}
	if (!f)
		die("there are several fabrics; choose one with --fabric");
	free(set.nodes);
	return f;
}

bool live_open(struct live *live, struct fabric *f)
{
	*live = (struct live){ .fabric = f, .failure = xcalloc(f->num_ports + 1, 1) };
	if (f->status == IB_FABRIC_STATUS_OFFLINE) {
		live->error = xasprintf("%s is offline: no local port leads to it", f->name);
		return false;
	}
	live->smp = smp_open(f, m_key, timeout_ms);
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
	free(live->failure);
	free(live->error);
}

void live_read(struct live *live, struct smp_read *reads, size_t count, const char *what)
{
	smp_run(live->smp, reads, count, what);
	for (size_t i = 0; i < count; i++) {
		u8 *failure = &live->failure[port_index(smp_end_port(reads[i].port))];

		if (reads[i].result && !*failure) {
			*failure = reads[i].result;
			live->failures++;
		}
	}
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

static const struct {
	const char *name, *text;
} reasons[] = {
	[SMP_SILENT]	= { "silent", "no answer (gone, hung, or in need of --m-key-file)" },
	[SMP_REFUSED]	= { "refused", "it refused the query" },
	[SMP_MOVED]	= { "moved", "its route now leads elsewhere; run 'ibfabric rescan'" },
	[SMP_NO_ROUTE]	= { "no_route", "no route leads to it" },
	[SMP_SKIPPED]	= { "skipped", "not asked, as no other node answered" },
};

const char *end_port_str(const struct port *p)
{
	if (node_is_switch(p->node) || p->node->num_ports == 1)
		return p->node->name;
	return strf("%s:%u", p->node->name, p->num);
}

static bool is_complete(const struct live *live)
{
	return !live->error && !live->failures && !live->cut_short;
}

static void json_account(const struct live *live)
{
	jout_member("complete", json_object_new_boolean(is_complete(live)));
	jout_member("error", live->error ? json_object_new_string(live->error) : NULL);
	jout_list("unread");
	for_each_fabric_port(p, live->fabric) {
		struct json_object *obj;

		if (!live->failure[port_index(p)])
			continue;
		obj = json_port(p);
		jadd_str(obj, "reason", reasons[live->failure[port_index(p)]].name);
		jout_item(obj);
	}
	jout_end();
}

static void print_account(const struct live *live, FILE *out)
{
	size_t shown = 0;

	fprintf(out, "Incomplete: %s could not be read.\n", count_str(live->failures, "device"));
	for_each_fabric_port(p, live->fabric) {
		u8 failure = live->failure[port_index(p)];

		if (failure && shown++ < MAX_UNREAD_SHOWN)
			fprintf(out, "  %s: %s\n", end_port_str(p), reasons[failure].text);
	}
	if (shown > MAX_UNREAD_SHOWN)
		fprintf(out, "  and %zu more; --json lists all\n", shown - MAX_UNREAD_SHOWN);
}

int live_finish(struct live *live, bool fault, FILE *out)
{
	int status = fault ? LIVE_FAULT : is_complete(live) ? LIVE_FINE : LIVE_INCOMPLETE;

	if (live->error)
		warning("incomplete: %s", live->error);
	if (opts.json)
		json_account(live);
	else if (live->failures)
		print_account(live, out);
	live_close(live);
	return status;
}

void live_findings(struct live *live, struct findings *all)
{
	struct finding *finding;

	if (live->error) {
		finding_add(all, live->fabric, SEV_UNKNOWN, "routing_incomplete",
			    "routing was not checked: %s", live->error);
	} else if (live->failures) {
		finding = finding_add(all, live->fabric, SEV_UNKNOWN, "routing_incomplete",
				      "the routing check is incomplete: %s could not be read",
				      count_str(live->failures, "device"));
		for_each_fabric_port(p, live->fabric)
			if (live->failure[port_index(p)])
				finding_item(finding, p->node, p, "%s: %s", end_port_str(p),
					     reasons[live->failure[port_index(p)]].text);
	}
	live_close(live);
}
