// SPDX-License-Identifier: GPL-2.0
/* Reads many dumps in one process. Each, and each result, ends with a NUL. */
#include "model/names.h"
#include "source/topofile.h"

static void print_fabric(const struct fabric *f)
{
	printf("%s\n", status_name(f->status));
	for_each_node(n, f) {
		printf("%" PRIx64 " %" PRIx64 " %x <%s> <%s>\n", n->guid, n->sys_image_guid,
		       n->device_id, n->name, n->desc);
		for_each_port(p, n) {
			if (p->peer || p->peer_silent)
				printf(" %u %" PRIx64 " %u/%u %s %s %" PRIx64 ":%u\n", p->num,
				       p->guid, p->lid, p->lmc, state_name(p->state),
				       rate_str(p->width, p->speed), p->peer_guid, p->peer_num);
		}
	}
}

int main(void)
{
	char *text = NULL, *error;
	size_t room = 0;

	while (getdelim(&text, &room, '\0', stdin) > 0) {
		struct fabric *f = topofile_parse("input", text, strlen(text), &error);

		if (f)
			print_fabric(f);
		else
			fputs(error, stdout);
		putchar('\0');
		fabrics_free(f);
		free(error);
	}
	free(text);
	return 0;
}
