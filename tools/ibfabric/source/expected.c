// SPDX-License-Identifier: GPL-2.0
#include "source/expected.h"
#include "source/headings.h"
#include "source/planfile.h"
#include "source/snapshot.h"
#include "source/topofile.h"
#include "util/textfile.h"

static bool named_as(const char *path, const char *suffix)
{
	return !strcasecmp(strrchr(path, '.') ?: "", suffix);
}

static __noreturn void die_headless(const char *path, const char *columns)
{
	if (columns)
		die("%s: no row has the columns %s", path, clean_str(columns));
	die("%s: no row has headings for two devices and their ports; %s", path,
	    "call them From device, From port, To device and To port, or use --columns");
}

void expected_load(struct expected *e, const char *path, const char *columns)
{
	struct fabric **topology = &e->topologies;
	struct plan **plan = &e->plans;
	char *text, *error;
	size_t len;

	if (columns && !headings_names_valid(columns))
		die("--columns takes DEVICE,PORT,DEVICE,PORT[,RATE], each a heading or a number");
	if (named_as(path, ".xlsx") || named_as(path, ".xls") || named_as(path, ".ods"))
		die("%s: this is a workbook; save the plan's sheet as CSV", path);
	while (*topology)
		topology = &(*topology)->next;
	while (*plan)
		plan = &(*plan)->next;

	text = textfile_read(path, &len, &error);
	if (text && is_snapshot(text))
		die("%s is a snapshot; save its cabling with 'ibfabric topology --from'", path);
	if (text)
		*plan = planfile_parse(path, columns, text, len, &error);
	if (!*plan && !error) {
		*topology = topofile_parse(path, text, len, &error);
		if (error && (columns || named_as(path, ".csv") || named_as(path, ".tsv")))
			die_headless(path, columns);
	}
	if (error)
		die("%s", error);
	free(text);
}

void expected_free(struct expected *e)
{
	fabrics_free(e->topologies);
	plans_free(e->plans);
}
