// SPDX-License-Identifier: GPL-2.0
/* ibnetdiscover's three formats, to the byte: other programs parse them. */
#include <time.h>

#include "model/board.h"
#include "model/names.h"
#include "out/topology.h"

static const struct {
	const char *keyword, *guid_key, *list_name;
	char letter;
} kinds[] = {
	[IB_FABRIC_NODE_CA] = { "Ca", "caguid", "Ca", 'H' },
	[IB_FABRIC_NODE_SWITCH] = { "Switch", "switchguid", "Switch", 'S' },
	[IB_FABRIC_NODE_ROUTER] = { "Rt", "rtguid", "Router", 'R' },
};

static unsigned int kind(const struct node *n)
{
	return n->type && n->type < ARRAY_SIZE(kinds) ? n->type : IB_FABRIC_NODE_CA;
}

/* Not trimmed, and with a space for each byte that is not printable ASCII. */
static const char *desc_str(const struct node *n)
{
	char *text = xstrdup(n->desc);

	for (unsigned char *c = (unsigned char *)text; *c; c++) {
		if (*c < ' ' || *c > '~')
			*c = ' ';
	}
	return short_lived(text);
}

static const char *name_str(const struct node *n)
{
	return n->mapped ? n->name : desc_str(n);
}

static const char *port_rate_str(const struct port *p, const char *gap)
{
	unsigned int lanes = width_lanes(p->width);

	return strf("%s%s%s", lanes ? strf("%ux", lanes) : "??", gap,
		    data_rate(IB_FABRIC_WIDTH_1X, p->speed) ? speed_name(p->speed) : "???");
}

void topology_print_header(const struct fabric *f)
{
	time_t now = now_ms() / 1000;

	printf("#\n# Topology file: generated on %s#\n", ctime(&now));
	printf("# Initiated from node %016" PRIx64 " port %016" PRIx64 "\n", f->node_guid,
	       f->port_guid);
}

static void print_bracket(const struct port *p, const struct record_extras *extras)
{
	unsigned int ext = extras->ext_port ? extras->ext_port(p) : 0;

	printf("[%u]", p->num);
	if (ext)
		printf("[ext %u]", ext);
}

static void print_port(const struct port *p, const struct record_extras *extras)
{
	bool on_switch = node_is_switch(p->node);
	const struct port *q = p->peer;

	print_bracket(p, extras);
	if (!on_switch)
		printf("(%" PRIx64 ") ", p->guid);
	printf("\t\"%c-%016" PRIx64 "\"", kinds[kind(q->node)].letter, q->node->guid);
	print_bracket(q, extras);
	if (!node_is_switch(q->node))
		printf("%s(%" PRIx64 ") ", on_switch ? "" : " ", q->guid);
	fputs("\t\t# ", stdout);
	if (!on_switch)
		printf("lid %u lmc %u ", p->lid, p->lmc);
	printf("\"%s\" lid %u %s", name_str(q->node), q->lid, port_rate_str(p, ""));
	if (on_switch && xsigo_kind(q->guid) == XSIGO_TCA)
		printf(" slot %u", p->num);
	puts(on_switch && xsigo_kind(q->guid) == XSIGO_HCA ? " (scp)" : "");
}

void topology_print_node(const struct node *n, const struct record_extras *extras)
{
	static const struct record_extras none;
	static const struct port unread;
	const struct port *first = n->port_count ? n->ports : &unread;

	extras = extras ?: &none;
	printf("\nvendid=0x%x\ndevid=0x%x\n", n->vendor_id, n->device_id);
	if (n->sys_image_guid)
		printf("sysimgguid=0x%" PRIx64, n->sys_image_guid);
	if (n->sys_image_guid || extras->after_sysimgguid)
		puts(extras->after_sysimgguid ?: "");
	printf("%s=0x%" PRIx64, kinds[kind(n)].guid_key, n->guid);
	if (node_is_switch(n))
		printf("(%" PRIx64 ")", first->guid);
	printf("%s\n%s\t%u \"%c-%016" PRIx64 "\"\t\t# \"%s\"", extras->after_guid ?: "",
	       kinds[kind(n)].keyword, n->num_ports, kinds[kind(n)].letter, n->guid,
	       node_is_switch(n) ? name_str(n) : desc_str(n));
	if (node_is_switch(n))
		printf(" %s port 0 lid %u lmc %u", n->enhanced_port0 ? "enhanced" : "base",
		       first->lid, first->lmc);
	puts(extras->after_header ?: "");
	for_each_port(p, n) {
		if (port_linked(p))
			print_port(p, extras);
	}
}

void topology_print_list_line(const struct node *n)
{
	printf("%s\t : " GUID_FMT " ports %u devid 0x%x vendid 0x%x \"%s\"\n",
	       kinds[kind(n)].list_name, n->guid, n->num_ports, n->device_id, n->vendor_id,
	       name_str(n));
}

static void print_end(const struct port *p)
{
	printf("%2s %5u %2u " GUID_FMT, node_type_abbrev(p->node->type), p->lid, p->num, p->guid);
}

void topology_print_port_lines(const struct node *n)
{
	for (unsigned int i = n->port_count; i--;) {
		const struct port *p = &n->ports[i];

		if (!p->num || (!node_is_switch(n) && !port_linked(p) && !port_up(p)))
			continue;
		print_end(p);
		if (!port_linked(p)) {
			/* A port with no link has no rate, but readers count on the columns. */
			printf(" %s%36s'%s'\n", port_up(p) ? port_rate_str(p, " ") : "4x SDR", "",
			       name_str(n));
			continue;
		}
		printf(" %s - ", port_rate_str(p, " "));
		print_end(p->peer);
		printf(" ( '%s' - '%s' )\n", name_str(n), name_str(p->peer->node));
	}
}
