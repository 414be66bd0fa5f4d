// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "model/chassis.h"
#include "model/panel.h"

#define DEVICE_QUANTUM	0xd2f0
#define DEVICE_QUANTUM2	0xd2f2
#define MAX_PARTS	4		/* chip, cage, port, split */

/* A label is a cage, then 1 or 2 for each time that the cage is halved. */
struct panel {
	unsigned int cages, halvings;
};

/* No cages: the panel is not known. A director's chips are wired in other ways. */
static struct panel panel_of(const struct node *n)
{
	struct panel panel = {};

	if (!n || !node_is_switch(n))
		return panel;
	if (n->device_id == DEVICE_QUANTUM)
		panel = (struct panel){ 40, 0 };
	else if (n->device_id == DEVICE_QUANTUM2)
		panel = (struct panel){ 32, 1 };
	if (!panel.cages || node_board(n))
		return (struct panel){};
	/* Split-ready, it has twice the ports. The one after the last is the aggregation node's. */
	panel.halvings += n->num_ports > (panel.cages << panel.halvings) + 1;
	return panel;
}

const char *panel_label_at_str(const struct node *n, unsigned int num)
{
	struct panel panel = panel_of(n);
	unsigned int index = num - 1;
	char halves[sizeof("/1/2")] = "", *end = halves;

	if (!panel.halvings || index >> panel.halvings >= panel.cages)
		return NULL;
	for (unsigned int bit = panel.halvings; bit--;)
		end = stpcpy(end, index >> bit & 1 ? "/2" : "/1");
	return strf("%u%s", (index >> panel.halvings) + 1, halves);
}

const char *panel_suffix_at_str(const struct node *n, unsigned int num)
{
	const char *label = panel_label_at_str(n, num);

	return label ? strf(" (panel %s)", label) : "";
}

const char *panel_label_str(const struct port *p)
{
	return panel_label_at_str(p->node, p->num);
}

const char *panel_suffix_str(const struct port *p)
{
	return p ? panel_suffix_at_str(p->node, p->num) : "";
}

/* Returns how many numbers there are between the slashes; 0 if there is anything else. */
static unsigned int split_label(const char *s, unsigned long part[MAX_PARTS])
{
	for (unsigned int count = 0; count < MAX_PARTS && isdigit((unsigned char)*s);) {
		char *end;

		part[count++] = strtoul(s, &end, 10);
		if (*end != '/')
			return *end ? 0 : count;
		s = end + 1;
	}
	return 0;
}

/* A cage that could be split, and is not, has the first of its numbers. */
static unsigned int port_at(struct panel panel, const unsigned long *part, unsigned int count)
{
	unsigned int index = part[0] - 1;

	if (!part[0] || part[0] > panel.cages || count > panel.halvings + 1 ||
	    count < panel.halvings)
		return 0;
	for (unsigned int i = 1; i <= panel.halvings; i++) {
		unsigned long half = i < count ? part[i] : 1;

		if (half != 1 && half != 2)
			return 0;
		index = 2 * index + half - 1;
	}
	return index + 1;
}

unsigned int panel_port(const struct node *n, const char *label)
{
	bool with_chip = !strncasecmp(label, "ib", 2);
	struct panel panel = panel_of(n);
	unsigned int count, port = 0;
	unsigned long part[MAX_PARTS];

	if (with_chip)
		label += 2 + (label[2] == ' ');
	count = split_label(label, part);
	if (count < 2)
		return 0;
	if (!with_chip)
		port = port_at(panel, part, count);
	if (!port && part[0] == 1 && (with_chip || count > 2 || !panel.halvings))
		port = port_at(panel, part + 1, count - 1);
	return port <= n->num_ports ? port : 0;
}
