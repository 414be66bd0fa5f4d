// SPDX-License-Identifier: GPL-2.0
/* Takes the place of source/netlink.c: dump N is the file N in the directory $REPLAY. */
#include "source/netlink.h"

enum dump_result netlink_dump(u8 cmd, u32 fabric, bool no_counters,
			      void (*each)(const struct nlmsghdr *nlh, void *data), void *data)
{
	static char buffer[1 << 20] __attribute__((__aligned__(MNL_ALIGNTO)));
	FILE *file = must(fopen(strf("%s/%u", getenv("REPLAY"), cmd), "r"));
	int len = fread(buffer, 1, sizeof(buffer), file);

	assert(feof(file));
	fclose(file);
	for (struct nlmsghdr *nlh = (void *)buffer; mnl_nlmsg_ok(nlh, len);
	     nlh = mnl_nlmsg_next(nlh, &len))
		each(nlh, data);
	return getenv("REPLAY_CHANGING") ? DUMP_CHANGED : DUMP_OK;
}

void netlink_listen(void)
{
	abort();
}

bool netlink_receive(int timeout_ms, void (*each)(const struct nlmsghdr *nlh, void *data),
		     void *data)
{
	abort();
}
