// SPDX-License-Identifier: GPL-2.0
#include "out/common.h"
#include "out/print.h"
#include "out/sm.h"
#include "out/table.h"

static void print_row(const struct sm *sm)
{
	bool known = sm->state != SM_UNKNOWN && sm->state != SM_SILENT;

	row_begin();
	print_port_members("NODE", sm->port);
	print_guid("port_guid", "PORT GUID", sm->port->guid);
	print_str("state", "STATE", sm_state_name(sm->state));
	print_known("priority", "PRIORITY", known, sm->priority);
	print_known("activity", "ACTIVITY", known, sm->activity);
	row_end(known ? PLAIN : RED);
}

void print_sms(const struct sms *sms, enum sm_fault fault)
{
	open_list("subnet_managers");
	table_begin("NODE", ">PORT", ">LID", "PORT GUID", "STATE", ">PRIORITY", ">ACTIVITY", NULL);
	for (size_t i = 0; i < sms->count; i++)
		print_row(&sms->sm[i]);
	table_print();
	close_list();

	open_list("faults");
	if (fault) {
		const char *text = sm_fault_str(sms, fault);

		open_object(NULL);
		print_str("kind", NULL, sm_fault_name(fault));
		print_str("text", NULL, text);
		print_text("%s\n", colour_str(RED, strf("Fault: %s", text)));
		close_object();
	}
	close_list();
}
