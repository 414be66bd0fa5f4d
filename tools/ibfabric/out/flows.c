// SPDX-License-Identifier: GPL-2.0
#include "model/link.h"
#include "model/names.h"
#include "out/common.h"
#include "out/flows.h"
#include "out/print.h"
#include "out/table.h"

const char *scaled_str(double value)
{
	const char *prefix = "kMGTPE";

	if (value < 999.5)
		return value < 0 ? "-" : strf("%.0f", value);
	for (value /= 1000; value >= 999.95 && prefix[1]; prefix++)
		value /= 1000;
	return strf("%.1f%c", value, *prefix);
}

static void print_row(const struct flow *flow)
{
	const struct port *p = flow->port;
	double blocked = flow_wait_share(flow, p->xmit_wait_tick);
	struct rate rate = link_rate(p);

	row_begin();
	print_port("from", "FROM", p);
	print_port("to", "TO", p->peer);
	print_nonzero("data_rate_bps", NULL, data_rate(rate.width, rate.speed));
	print_cell("RATE", rate_str(rate.width, rate.speed));
	print_double("bits_per_second", "BIT/S", flow->bits, scaled_str(flow->bits));
	print_double("load_percent", "LOAD", flow->share,
		     flow->load_saturated ? "saturated" :
		     flow->share < 0 ? "-" : strf("%.1f%%", flow->share));
	print_double("packets_per_second", "PKT/S", flow->packets, scaled_str(flow->packets));
	print_double("wait_per_second", "WAIT/S", flow->wait,
		     flow->wait_saturated ? "saturated" : scaled_str(flow->wait));
	print_double("wait_percent", "BLOCKED", blocked,
		     blocked < 0 ? NULL : strf("~%.1f%%", blocked));
	print_bool("load_saturated", flow->load_saturated);
	print_bool("wait_saturated", flow->wait_saturated);
	print_double("peak_load_percent", "PEAK", flow->peak_share,
		     flow->peak_share < 0 ? NULL : strf("%.1f%%", flow->peak_share));
	print_double("peak_wait_per_second", "PEAK WAIT/S", flow->peak_wait,
		     flow->peak_wait < 0 ? NULL : scaled_str(flow->peak_wait));
	print_u64("span_us", NULL, flow->span_us);
	row_end(flow->share >= 90 ? RED : flow->share >= 70 ? YELLOW : PLAIN);
}

void print_flows(const struct flow *flows, size_t count)
{
	open_list("flows");
	table_begin(">LOAD", ">PEAK", ">BIT/S", ">PKT/S", ">WAIT/S", ">BLOCKED", ">PEAK WAIT/S",
		    "RATE", "FROM", ">PORT", "TO", ">PORT", NULL);
	for (size_t i = 0; i < count; i++)
		print_row(&flows[i]);
	table_print();
	close_list();
}
