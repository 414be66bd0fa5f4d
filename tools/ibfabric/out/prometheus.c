// SPDX-License-Identifier: GPL-2.0
/* Prometheus's text format, written to standard output or atomically to a file. */
#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "out/prometheus.h"

#define FLUSH_AT	(64 * 1024)
#define MAX_SAMPLE	(MAX_LABELS + 1536)	/* with its HELP and TYPE lines */

static char buffer[FLUSH_AT + MAX_SAMPLE];
static char *end = buffer;
static int fd = STDOUT_FILENO;
static char *target, *temporary;

static char family_name[128];
static size_t family_len;
static const char *family_help;		/* NULL once it is written */

static __noreturn void die_writing(void)
{
	die("cannot write %s: %s", target ? clean_str(target) : "the output", strerror(errno));
}

static void flush(void)
{
	for (char *p = buffer; p < end;) {
		ssize_t n = write(fd, p, end - p);

		if (n < 0)
			die_writing();
		p += n;
	}
	end = buffer;
}

static void remove_temporary(void)
{
	if (temporary)
		unlink(temporary);
}

static void on_signal(int sig)
{
	remove_temporary();
	signal(sig, SIG_DFL);
	raise(sig);
}

void text_open(const char *path)
{
	mode_t mask = umask(0);
	struct stat st;
	char *name;

	umask(mask);
	if (!path)
		return;

	/* Replace what a symbolic link leads to, and never a device. */
	target = realpath(path, NULL) ?: xstrdup(path);
	if (stat(target, &st))
		st.st_mode = 0666 & ~mask;
	else if (!S_ISREG(st.st_mode))
		die("%s is not a regular file; give --output a file name such as ibfabric.prom",
		    clean_str(path));

	atexit(remove_temporary);
	signal(SIGHUP, on_signal);
	signal(SIGINT, on_signal);
	signal(SIGTERM, on_signal);
	signal(SIGXFSZ, SIG_IGN);

	/* node_exporter reads only names that end in .prom. */
	name = xasprintf("%s.XXXXXX", target);
	fd = mkstemp(name);
	if (fd < 0)
		die("cannot create a file in the directory of %s: %s", clean_str(target),
		    strerror(errno));
	temporary = name;
	if (fchmod(fd, st.st_mode & 0777))
		die_writing();
}

void text_close(void)
{
	char *name = temporary;

	flush();
	if (!name)
		return;
	if (fsync(fd) || close(fd) || rename(name, target))
		die_writing();
	temporary = NULL;
	free(name);
	free(target);
}

void family(const char *name, const char *help)
{
	family_len = snprintf(family_name, sizeof(family_name), "infiniband_%s", name);
	family_help = help;
}

char *sample_begin(void)
{
	char *p;

	if (end - buffer >= FLUSH_AT)
		flush();
	if (family_help) {
		bool counter = !strcmp(family_name + family_len - strlen("_total"), "_total");

		end += sprintf(end, "# HELP %s %s\n# TYPE %s %s\n", family_name, family_help,
			       family_name, counter ? "counter" : "gauge");
		family_help = NULL;
	}
	p = mempcpy(end, family_name, family_len);
	*p++ = '{';
	return p;
}

void sample_end(char *p, u64 value)
{
	end = put_u64(put_text(p, "} "), value);
	*end++ = '\n';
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

char *put_guid(char *p, u64 guid)
{
	p = put_text(p, "0x");
	for (int shift = 60; shift >= 0; shift -= 4)
		*p++ = "0123456789abcdef"[guid >> shift & 0xf];
	return p;
}

/* Clean text has no newline to escape. */
char *put_escaped(char *p, const char *clean)
{
	size_t len = strnlen(clean, MAX_LABEL_VALUE);

	/* Half a UTF-8 character would cost the whole file. */
	while (len && (clean[len] & 0xc0) == 0x80)
		len--;
	for (size_t i = 0; i < len; i++) {
		if (clean[i] == '"' || clean[i] == '\\')
			*p++ = '\\';
		*p++ = clean[i];
	}
	return p;
}
