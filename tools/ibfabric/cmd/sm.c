// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "cmd/live.h"
#include "live/live.h"
#include "live/sm.h"
#include "out/sm.h"
#include "source/load.h"

static int run(int argc __maybe_unused, char **argv __maybe_unused)
{
	struct fabric *f = fabric_load_one(LOAD_ROUTES);
	enum sm_fault fault = SM_FAULT_NONE;
	struct live live;
	int status;

	if (live_open(&live, f)) {
		struct sms sms = sms_read(&live);

		fault = sms_judge(&sms);
		print_sms(&sms, fault);
		free(sms.sm);
	}
	status = live_finish(&live, fault, stdout);
	fabrics_free(f);
	return status;
}

const struct command cmd_sm = {
	.name = "sm",
	.args = "",
	.summary = "subnet managers, and whether there is one master",
	.help = "Lists each subnet manager with its state, priority and activity count, never its\n"
		"key. Flags no master, several masters, and a master that does not answer.\n"
		"\n" LIVE_HELP "\n"
		"Options:\n"
		LIVE_OPTIONS_HELP
		"\n"
		"Examples:\n"
		"  ibfabric sm\n"
		"  ibfabric sm --m-key-file /etc/opensm/opensm.conf\n",
	.options = (const struct option[]) {
		M_KEY_OPTION,
		TIMEOUT_OPTION,
		{}
	},
	.option = live_option,
	.trouble = LIVE_INCOMPLETE,
	.live = true,
	.run = run,
};
