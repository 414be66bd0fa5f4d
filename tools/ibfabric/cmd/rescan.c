// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "cmd/command.h"
#include "source/load.h"

static void request(const struct fabric *f)
{
	const char *path = strf("/sys/class/infiniband_fabric/%s/rescan", f->name);
	int fd = open(path, O_WRONLY | O_CLOEXEC);

	if (fd >= 0 && write(fd, "1", 1) == 1) {
		close(fd);
		return;
	}
	if (errno == EACCES || errno == EPERM)
		die("only root may start a rescan: try 'sudo ibfabric rescan'");
	/* Status will say so: it is offline, or has merged into another. */
	if (errno != ENETDOWN && errno != ENODEV)
		die("cannot rescan %s: %m", f->name);
	close(fd);
}

static int run(int argc, char **argv)
{
	struct fabric *list = fabrics_load(LOAD_SUMMARY | LOAD_STARTING);

	for_each_fabric(f, list)
		request(f);
	fabrics_free(list);
	return cmd_status.run(argc, argv);
}

const struct command cmd_rescan = {
	.name = "rescan",
	.summary = "reread everything now, and wait for it (root)",
	.help = "Have the module reread every node, port and counter; then show the status.\n\n"
		"Example:\n"
		"  sudo ibfabric rescan && ibfabric diff good.topo\n",
	.live = true,
	.run = run,
};
