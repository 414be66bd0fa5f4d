// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "model/chassis.h"
#include "model/place.h"
#include "out/chassis.h"
#include "out/print.h"
#include "source/load.h"

enum { OPT_PORTS = 256 };

static bool show_ports;

static bool is_named(const struct chassis *c, const char *name)
{
	u64 guid;

	return !name || !strcasecmp(name, c->name) || (parse_guid(name, &guid) && guid == c->guid);
}

static size_t count_named(struct fabric *list, const char *name)
{
	size_t count = 0;

	for_each_fabric(f, list)
		for (size_t i = 0; i < fabric_chassis(f)->count; i++)
			count += is_named(&f->chassis->chassis[i], name);
	return count;
}

static int run(int argc, char **argv)
{
	struct fabric *list = fabrics_load(LOAD_PORTS);
	const char *name = argc ? argv[0] : NULL;
	size_t left = count_named(list, name);

	if (name && !left)
		die("no chassis is called '%s'; 'ibfabric chassis' lists them", clean_str(name));
	open_list("chassis");
	if (!left)
		print_text("No chassis: every switch is a box of its own.\n");
	for_each_fabric(f, list) {
		for (size_t i = 0; i < f->chassis->count; i++) {
			const struct chassis *c = &f->chassis->chassis[i];

			if (!is_named(c, name))
				continue;
			print_chassis(f, c, show_ports || name);
			if (--left)
				print_text("\n");
		}
	}
	close_list();
	fabrics_free(list);
	return 0;
}

static void option(int val __maybe_unused, const char *arg __maybe_unused)
{
	show_ports = true;
}

const struct command cmd_chassis = {
	.name = "chassis",
	.args = "[--ports] [CHASSIS]",
	.summary = "directors, their boards and panel ports",
	.help = "Lists each chassis with its boards. A CHASSIS, by name or GUID, is shown with\n"
		"its panel ports too.\n"
		"\n"
		"Options:\n"
		"      --ports        show the panel ports of every chassis\n"
		"\n"
		"Examples:\n"
		"  ibfabric chassis\n"
		"  ibfabric chassis core1\n",
	.options = (const struct option[]) {
		{ "ports", no_argument, NULL, OPT_PORTS },
		{}
	},
	.option = option,
	.max_args = 1,
	.run = run,
};
