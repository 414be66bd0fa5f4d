// SPDX-License-Identifier: GPL-2.0
#include "cmd/amend.h"
#include "cmd/command.h"
#include "model/place.h"
#include "out/common.h"
#include "out/print.h"
#include "store/excuses.h"
#include "store/store.h"

static int run(int argc, char **argv)
{
	struct node_set set;
	struct fabric *list = amend_begin(argc, argv, &set);
	const struct port **links = NULL;
	size_t count = 0;

	for (size_t i = 0; i < set.count; i++) {
		const struct node *n = set.nodes[i];

		/* One slip must not clear the record of 64 cables. */
		if (node_is_switch(n) && node_set_has_whole(&set, n))
			die("%s is a switch; name the ports that were repaired, as in NAME:7 or %s",
			    n->name, "'NAME:[1-8]'");
		for_each_port(p, n) {
			if (node_set_stands_for(&set, p))
				*array_push(links, count) = p;
		}
	}
	if (!count)
		die("no cable is known there; see 'ibfabric links'");
	for (size_t i = 0; i < count; i++)
		store_ack(links[i]);
	store_close();

	open_list("links");
	for (size_t i = 0; i < count; i++) {
		print_link_ends(links[i]);
		print_text("%s is judged from now on.\n", link_str(links[i]));
	}
	close_list();
	free(links);
	node_set_free(&set);
	fabrics_free(list);
	return EXIT_SUCCESS;
}

const struct command cmd_ack = {
	.name = "ack",
	.args = "NODES[:PORT]",
	.summary = "say that a link was repaired",
	.help = "Judge the errors and flaps of both ends of a link from now on. No counter is\n"
		"cleared, and 'report' still tells of the past. A host stands for all its links.\n"
		AMEND_HELP "\n"
		"Example:\n"
		"  sudo ibfabric ack leaf3:17\n",
	.min_args = 1,
	.max_args = INT_MAX,
	.live = true,
	.run = run,
};
