// SPDX-License-Identifier: GPL-2.0
#include <time.h>

#include "check/unseen.h"
#include "out/findings.h"
#include "out/page.h"
#include "out/page_fabric.h"
#include "out/print.h"
#include "out/report.h"
#include "util/embed.h"

/* Of each kind of episode, and of gaps. Documentation/page.md states it. */
#define MAX_LISTED 500

EMBED(page_html, "page/page.html");
EMBED(page_css, "page/page.css");
EMBED(page_text, "page/text.js");
EMBED(page_model, "page/model.js");
EMBED(page_map, "page/map.js");
EMBED(page_plot, "page/plot.js");
EMBED(page_panel, "page/panel.js");
EMBED(page_search, "page/search.js");
EMBED(page_main, "page/main.js");

/* A line of page.html, and what takes its place; in the order of that file. */
static const struct part {
	const char *line, *element, *text;
} parts[] = {
	{ "<link rel=\"stylesheet\" href=\"page.css\">", "style", page_css },
	{ "<script id=\"facts\" type=\"application/json\">{}</script>", NULL, NULL },
	{ "<script src=\"text.js\"></script>", "script", page_text },
	{ "<script src=\"model.js\"></script>", "script", page_model },
	{ "<script src=\"map.js\"></script>", "script", page_map },
	{ "<script src=\"plot.js\"></script>", "script", page_plot },
	{ "<script src=\"panel.js\"></script>", "script", page_panel },
	{ "<script src=\"search.js\"></script>", "script", page_search },
	{ "<script src=\"main.js\"></script>", "script", page_main },
};

static const struct fabric *past_of(const struct page *page, const struct fabric *f)
{
	const struct fabric *past = page->past;

	while (past && past->index != f->index)
		past = past->next;
	return past && past->history.timeline ? past : NULL;
}

static void print_facts(const struct page *page)
{
	time_t now = now_ms() / 1000;
	char offset[sizeof("+0100")];

	strftime(offset, sizeof(offset), "%z", localtime(&now));
	print_str("version", NULL, VERSION);
	print_u64("written_ms", NULL, now_ms());
	print_str("utc_offset", NULL, offset);
	print_str("snapshot", NULL, page->snapshot ? clean_str(basename(page->snapshot)) : NULL);
	print_findings(page->findings, page->list, true);
	open_array("unseen_kinds");
	for_each_unseen(u)
		print_str(NULL, NULL, u->kind);
	close_array();
	open_object("gap_kinds");
	for (enum gap_kind kind = 0; kind < NUM_GAP_KINDS; kind++)
		print_str(gap_kinds[kind].name, NULL, gap_kinds[kind].text);
	close_object();
	if (page->past) {
		open_object("report");
		print_report_brief(&page->report, page->past, MAX_LISTED);
		close_object();
	}
	open_list("fabrics");
	for_each_fabric(f, page->list)
		print_page_fabric(f, past_of(page, f));
	close_list();
	print_end();
}

void print_page(const struct page *page)
{
	const char *rest = page_html;

	json_output = true;
	json_in_html = true;
	for (const struct part *part = parts; part < parts + ARRAY_SIZE(parts); part++) {
		const char *at = strstr(rest, part->line);

		assert(at);
		fwrite(rest, 1, at - rest, stdout);
		rest = at + strlen(part->line);
		if (part->text) {
			printf("<%s>\n%s</%s>", part->element, part->text, part->element);
			continue;
		}
		fwrite(part->line, 1, strcspn(part->line, "{"), stdout);
		print_facts(page);
		fputs("</script>", stdout);
	}
	fputs(rest, stdout);
}
