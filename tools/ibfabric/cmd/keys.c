// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "cmd/command.h"
#include "live/keys.h"
#include "out/print.h"
#include "source/netlink.h"

#define EXIT_USAGE	2
#define MAX_READS	10
#define PAUSE_US	100000

static void send_keys(const struct keys *keys, const char *dir)
{
	netlink_set_keys(dir, keys->keys, keys->num_keys, keys->neighbors, keys->num_neighbors);
}

/*
 * Files that change under us are read again. That holds for a change during the
 * load too, since a path unit does not watch while its service runs.
 */
static void load_settled(const char *dir, struct keys *keys)
{
	bool loaded = false;

	for (unsigned int reads = 0; reads < MAX_READS; reads++) {
		char *version = xstrdup(keys_version_str(dir)), *error = keys_read(dir, keys);
		bool settled = !strcmp(version, keys_version_str(dir));

		if (settled && error)
			die("%s\nThe module keeps the keys that it had.", clean_str(error));
		if (settled) {
			send_keys(keys, dir);
			loaded = true;
			settled = !strcmp(version, keys_version_str(dir));
		}
		free(version);
		free(error);
		if (settled)
			return;
		keys_free(keys);
		usleep(PAUSE_US);
	}
	die("the files in %s keep changing; the module has %s", clean_str(dir),
	    loaded ? "an earlier state of them" : "the keys that it had");
}

static void load(const char *given)
{
	char *dir = realpath(given, NULL);
	struct keys keys;

	if (!dir)
		die("%s: %m\nName the directory that has OpenSM's guid2mkey and neighbors.",
		    clean_str(given));
	if (strlen(dir) >= IB_FABRIC_KEY_DIR_SIZE)
		die("the directory's path is longer than the limit of %u bytes",
		    IB_FABRIC_KEY_DIR_SIZE - 1);
	load_settled(dir, &keys);

	if (keys.unlisted)
		warning("guid2mkey lacks %s of neighbors; m_key is sent there",
			count_str(keys.unlisted, "port"));
	print_u64("keys", NULL, keys.num_keys);
	print_u64("unlisted", NULL, keys.unlisted);
	print_str("directory", NULL, clean_str(dir));
	print_text("Loaded %s from %s\n", count_str(keys.num_keys, "key"), clean_str(dir));
	keys_free(&keys);
	free(dir);
}

static int run(int argc, char **argv)
{
	if (!strcmp(argv[0], "load")) {
		load(argc > 1 ? argv[1] : keys_default_dir());
	} else if (!strcmp(argv[0], "clear") && argc == 1) {
		send_keys(&(struct keys){}, "");
		print_u64("keys", NULL, 0);
	} else {
		die_status = EXIT_USAGE;
		die("expected 'keys load [DIR]' or 'keys clear'");
	}
	return EXIT_SUCCESS;
}

const struct command cmd_keys = {
	.name = "keys",
	.args = "load [DIR] | clear",
	.summary = "give the module each port's M_Key (root)",
	.help = "Replace the module's M_Keys by those of OpenSM's guid2mkey and neighbors in DIR:\n"
		"by default $OSM_CACHE_DIR, or /var/cache/opensm. A bad file changes nothing.\n"
		"Ports with no key get the module's m_key, as all do after 'clear'.\n"
		"It needs CAP_NET_ADMIN. Keys cannot be read back.\n\n"
		"Examples:\n"
		"  sudo ibfabric keys load\n"
		"  sudo systemctl enable --now ibfabric-keys.path    # whenever they change\n",
	.min_args = 1,
	.max_args = 2,
	.live = true,
	.run = run,
};
