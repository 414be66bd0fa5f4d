// SPDX-License-Identifier: GPL-2.0
/* Prometheus's text format, written to standard output. */
#include <endian.h>
#include <unistd.h>

#include "out/prometheus.h"

#define FLUSH_AT	(64 * 1024)
#define MAX_SAMPLE	(MAX_LABELS + 1536)	/* with its HELP and TYPE lines */

static char buffer[FLUSH_AT + MAX_SAMPLE];
static char *end = buffer;

static char family_name[80];
static size_t family_len;
static const char *family_help;		/* NULL once it is written */

void text_flush(void)
{
	for (char *p = buffer; p < end;) {
		ssize_t n = write(STDOUT_FILENO, p, end - p);

		if (n < 0)
			die("cannot write the output: %m");
		p += n;
	}
	end = buffer;
}

void family(const char *name, const char *help)
{
	family_len = snprintf(family_name, sizeof(family_name), "infiniband_%s", name);
	family_help = help;
}

static __attribute__((__noinline__)) void make_ready(void)
{
	if (end - buffer >= FLUSH_AT)
		text_flush();
	if (family_help) {
		bool counter = !strcmp(family_name + family_len - strlen("_total"), "_total");

		end += sprintf(end, "# HELP %s %s\n# TYPE %s %s\n", family_name, family_help,
			       family_name, counter ? "counter" : "gauge");
		family_help = NULL;
	}
}

char *sample_begin(void)
{
	if (family_help || end - buffer >= FLUSH_AT)
		make_ready();
	/* A copy of fixed size takes no call. */
	memcpy(end, family_name, sizeof(family_name));
	end[family_len] = '{';
	return end + family_len + 1;
}

void sample_end(char *p, u64 value)
{
	p = put_text(p, "} ");
	/* Most samples are error counters that stand at 0. */
	if (value < 10)
		*p++ = '0' + value;
	else
		p = put_u64(p, value);
	*p = '\n';
	end = p + 1;
}

/* The sample is @value / 10^@decimals. */
void sample_end_scaled(char *p, u64 value, unsigned int decimals)
{
	u64 unit = 1;

	while (decimals--)
		unit *= 10;
	p = put_u64(put_text(p, "} "), value / unit);
	/* The leading 1 keeps the fraction's zeros, and makes way for the point. */
	end = put_u64(p, unit + value % unit);
	*p = '.';
	*end++ = '\n';
}

void sample_end_real(char *p, double value)
{
	end = p + sprintf(p, "} %.7g\n", value);
}

/* Exact, though the product may need 66 bits. */
void sample_end_times4(char *p, u64 value)
{
	u64 last = value % 10 * 4, tens = value / 10 * 4 + last / 10;

	p = put_text(p, "} ");
	end = put_u64(tens ? put_u64(p, tens) : p, last % 10);
	*end++ = '\n';
}

/* All eight digits at once: each nibble is spread to a byte, and those above 9 become letters. */
static char *put_hex32(char *p, u32 value)
{
	const u64 ones = 0x0101010101010101;
	u64 x = value;

	x = (x | x << 16) & 0x0000ffff0000ffff;
	x = (x | x << 8) & 0x00ff00ff00ff00ff;
	x = (x | x << 4) & 0x0f * ones;
	x = htobe64(x + '0' * ones + ((x + 6 * ones) >> 4 & ones) * ('a' - '9' - 1));
	return mempcpy(p, &x, sizeof(x));
}

char *put_guid(char *p, u64 guid)
{
	return put_hex32(put_hex32(put_text(p, "0x"), guid >> 32), guid);
}

/* Clean text has no newline to escape. */
char *put_escaped(char *p, const char *clean)
{
	size_t len = strnlen(clean, MAX_LABEL_VALUE);

	/* Half a UTF-8 character would cost the whole file. */
	while (len && (clean[len] & 0xc0) == 0x80)
		len--;
	for (const char *stop = clean + len; clean < stop; clean++) {
		char c = *clean;

		if (c == '"' || c == '\\')
			*p++ = '\\';
		*p++ = c;
	}
	return p;
}
