/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Prometheus's text format. A large fabric has millions of samples, so
 * a line is put together in the output buffer, without stdio:
 *
 *	p = sample_begin();
 *	p = put_text(p, "guid=\"");
 *	...
 *	sample_end(p, value);
 */
#ifndef IBFABRIC_OUT_PROMETHEUS_H
#define IBFABRIC_OUT_PROMETHEUS_H

#include "util/util.h"

#define MAX_LABEL_VALUE	512		/* bytes; more than any name has */
#define MAX_LABELS	(6 * MAX_LABEL_VALUE + 512)	/* three put_escaped(), and more */

/*
 * Start the family "infiniband_<name>", a counter if the name ends in _total.
 * One that gets no sample is left out. @help must live until the next family.
 */
void family(const char *name, const char *help);

/* Returns where the labels go. There is room for MAX_LABELS bytes. */
char *sample_begin(void);
void sample_end(char *p, u64 value);
void sample_end_scaled(char *p, u64 value, unsigned int decimals);
void sample_end_real(char *p, double value);
void sample_end_times4(char *p, u64 value);
void text_flush(void);		/* after the last sample */

char *put_guid(char *p, u64 guid);
char *put_escaped(char *p, const char *clean);

static inline char *put_text(char *p, const char *text)
{
	return mempcpy(p, text, strlen(text));
}

#endif
