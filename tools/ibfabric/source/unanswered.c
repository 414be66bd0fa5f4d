// SPDX-License-Identifier: GPL-2.0
#include "source/scan.h"
#include "source/unanswered.h"

#define MAX_WARNING 255

void unanswered_note(struct fabric *f, unsigned int line, const char *warning)
{
	/* Many devices refuse MlnxExtPortInfo, and ibnetdiscover goes on without it. */
	if (strcasestr(warning, "Attr 0xff90"))
		return;
	if (strcasestr(warning, "DR path") || strcasestr(warning, "nodes may be missing"))
		*array_push(f->gaps, f->num_gaps) =
			(struct gap){ line, text_clean(strf("%.*s", MAX_WARNING, warning)) };
}

/* The last exit port of "DR path slid 0; dlid 0; 0,1,7 Attr 0x11:0", which asks for NodeInfo. */
static struct port *last_exit(const struct fabric *f, char *warning)
{
	const struct node *n = fabric_node(f, f->node_guid);
	char *s = strstr(warning, "; 0,");
	struct port *p = NULL;
	u64 num;

	if (!s)
		return NULL;
	for (s += strlen("; 0"); take(&s, ",");) {
		p = n && take_number(&s, 10, MAX_PORT, &num) && num ? node_port(n, num) : NULL;
		if (!p)
			return NULL;
		n = p->peer ? p->peer->node : NULL;
	}
	return take(&s, "Attr 0x11:") ? p : NULL;
}

void unanswered_place(struct fabric *f)
{
	size_t kept = 0;

	if (f->num_gaps)
		f->status = IB_FABRIC_STATUS_PARTIAL;
	for (size_t i = 0; i < f->num_gaps; i++) {
		struct port *p = last_exit(f, f->gaps[i].text);

		if (!p || p->peer) {
			f->gaps[kept++] = f->gaps[i];
			continue;
		}
		p->peer_silent = true;
		/* At least: ibnetdiscover asks only through ports whose link is up. */
		p->state = IB_FABRIC_PORT_INIT;
		p->width = IB_FABRIC_WIDTH_UNKNOWN;
		p->speed = IB_FABRIC_SPEED_UNKNOWN;
		free(f->gaps[i].text);
	}
	f->num_gaps = kept;
}
