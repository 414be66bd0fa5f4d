// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "cmd/live.h"
#include "live/live.h"
#include "live/sm.h"
#include "out/print.h"
#include "source/load.h"

static void json_sms(const struct sms *sms, enum sm_fault fault)
{
	jout_list("subnet_managers");
	for (size_t i = 0; i < sms->count; i++) {
		const struct sm *sm = &sms->sm[i];
		struct json_object *obj = json_port(sm->port);
		bool known = sm->state < SM_UNKNOWN;

		jadd_guid(obj, "port_guid", sm->port->guid);
		jadd_str(obj, "state", sm_state_name(sm->state));
		jadd(obj, "priority", known ? json_object_new_int(sm->priority) : NULL);
		jadd(obj, "activity", known ? json_object_new_int64(sm->activity) : NULL);
		jout_item(obj);
	}
	jout_list("faults");
	if (fault) {
		struct json_object *obj = json_object_new_object();

		jadd_str(obj, "kind", sm_fault_name(fault));
		jadd_str(obj, "text", sm_fault_str(sms, fault));
		jout_item(obj);
	}
}

static void print_sms(const struct sms *sms, enum sm_fault fault)
{
	struct table *t = table_new("NODE", ">PORT", ">LID", "PORT GUID", "STATE", ">PRIORITY",
				    ">ACTIVITY", NULL);

	for (size_t i = 0; i < sms->count; i++) {
		const struct sm *sm = &sms->sm[i];
		bool known = sm->state < SM_UNKNOWN;

		table_row(t, known ? PLAIN : RED, sm->port->node->name, strf("%u", sm->port->num),
			  strf("%u", sm->port->lid), guid_str(sm->port->guid),
			  sm_state_name(sm->state), known ? strf("%u", sm->priority) : NULL,
			  known ? strf("%u", sm->activity) : NULL);
	}
	table_print(t);
	if (fault)
		puts(colour_str(RED, strf("Fault: %s", sm_fault_str(sms, fault))));
}

static int run(int argc __maybe_unused, char **argv __maybe_unused)
{
	struct fabric *f = fabric_load_one(LOAD_ROUTES);
	enum sm_fault fault = SM_FAULT_NONE;
	struct live live;
	int status;

	if (live_open(&live, f)) {
		struct sms sms = sms_read(&live);

		fault = sms_judge(&sms);
		(json_output ? json_sms : print_sms)(&sms, fault);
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
