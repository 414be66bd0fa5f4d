/* SPDX-License-Identifier: GPL-2.0 */
/* The files of page/, joined into one, around the facts as JSON. */
#ifndef IBFABRIC_OUT_PAGE_H
#define IBFABRIC_OUT_PAGE_H

#include "check/findings.h"
#include "model/report.h"

struct page {
	struct fabric *list;
	const struct findings *findings;
	const char *snapshot;		/* the file that they came from, if it is one */
	struct fabric *past;		/* loaded again for the period; NULL with no history */
	struct report report;		/* of @past */
};

void print_page(const struct page *page);

#endif
