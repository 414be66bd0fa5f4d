// SPDX-License-Identifier: GPL-2.0
#include "model/regroup.h"
#include "source/portlist.h"
#include "source/records.h"
#include "source/scan.h"
#include "source/topofile.h"
#include "source/unanswered.h"
#include "util/paste.h"

/* What the file is, if it is no topology. */
static const char *other_format(char *s)
{
	if (take(&s, "{")) {
		if (strstr(s, "SystemGUID:"))
			return "a .lst file of ibdiagnet or OpenSM";
		return !*s || take(&s, "\"") ? "JSON" : NULL;
	}
	if (strstr(s, "PhysSta") && strstr(s, "Neighbor"))
		return "a .net_dump file of ibdiagnet";
	if (strstr(s, " : 0x") && strstr(s, " ports ") && strstr(s, " devid "))
		return "the output of 'ibnetdiscover -l'";
	if (strstr(s, "==("))
		return "the output of iblinkinfo";
	if (*s == '#' && has_node_id(s))
		return "a topology whose lines were joined, or made comments";
	return NULL;
}

/* Headings of -g, prompts and notes are skipped; a damaged line of the dump is not. */
static void check_other(struct draft *d, char *s)
{
	if (*s == '#')
		return;
	if (line_is_warning(s) || (strstr(s, "DR path slid") && !has_node_id(s)))
		unanswered_note(d->fabric, d->lines.number, s);
	else if (has_node_id(s))
		fail_expected(&d->lines, "Switch, Ca, Rt or [port]", s);
	else if (has_portlist_line(s))
		fail_expected(&d->lines, "SW, CA or RT at the start", s);
}

/* The likely reason, should the line not be understood. */
static const char *damage(const struct lines *lines, const char *s)
{
	if (strstr(s, "=3D") || strstr(s, "=09") || s[strlen(s) - 1] == '=')
		return "; this is quoted-printable mail, so decode it first";
	if (strstr(s, "&#") || strstr(s, "&amp;") || strstr(s, "&quot;") || strstr(s, "</"))
		return "; this is HTML, so save it as plain text";
	return *lines->next ? "" : "; the file ends here";
}

static void read_lines(struct draft *d)
{
	struct records records = { .draft = d };
	const char *looks_like = NULL, *why = "";
	char *line;

	while ((line = paste_next(&d->lines))) {
		why = damage(&d->lines, line);
		if (!portlist_line(d, line) && !records_line(&records, line)) {
			check_other(d, line);
			looks_like = looks_like ?: other_format(line);
		}
		if (records.in_record && d->fabric->guids_guessed)
			lines_fail(&d->lines, "this mixes the plain format with that of -p");
	}
	if (d->lines.error) {
		d->lines.error = xasprintf("%s%s", short_lived(d->lines.error), why);
	} else if (!d->num_records) {
		d->lines.number = 0;
		lines_fail(&d->lines,
			   "%s%s; give the output of ibnetdiscover or 'ibfabric topology'",
			   looks_like ? "this looks like " : "no Switch, Ca or Rt line",
			   looks_like ?: "");
	} else {
		records_end(&records);
	}
}

static void build(struct draft *d)
{
	struct fabric *f = d->fabric;

	draft_sort(d);
	if (f->guids_guessed)
		portlist_end(d);
	draft_build(d);
	if (d->lines.error)
		return;
	if (f->guids_guessed)
		regroup_adapters(f);
	if (!f->link_count)
		*array_push(f->gaps, f->num_gaps) = (struct gap){
			d->records[0].line,
			xstrdup("no cable follows: the file is cut short, or the port was down"),
		};
	unanswered_place(f);
}

struct fabric *topofile_parse(const char *path, char *text, size_t len, char **error)
{
	struct draft d = { .fabric = xcalloc(1, sizeof(*d.fabric)) };

	d.fabric->file = path;
	d.fabric->status = IB_FABRIC_STATUS_OK;
	snprintf(d.fabric->name, sizeof(d.fabric->name), "file");
	if (lines_init(&d.lines, path, text, len))
		read_lines(&d);
	if (!d.lines.error)
		build(&d);
	draft_free(&d);
	*error = d.lines.error;
	if (!*error)
		return d.fabric;
	fabrics_free(d.fabric);
	return NULL;
}

struct fabric *topofile_load(const char *path)
{
	struct fabric *f = NULL;
	char *text, *error;
	size_t len;

	text = textfile_read(path, &len, &error);
	if (text)
		f = topofile_parse(path, text, len, &error);
	free(text);
	if (!f)
		die("%s", error);
	return f;
}
