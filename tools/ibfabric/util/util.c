// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <stdarg.h>
#include <time.h>
#include <wchar.h>
#include <wctype.h>

#include "util/util.h"

int die_status = EXIT_FAILURE;

static __printf(1, 0) void complain(const char *fmt, va_list ap)
{
	fflush(stdout);
	fputs("ibfabric: ", stderr);
	vfprintf(stderr, fmt, ap);
	fputc('\n', stderr);
}

void die(const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	complain(fmt, ap);
	va_end(ap);
	exit(die_status);
}

void warning(const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	complain(fmt, ap);
	va_end(ap);
}

void *must(void *allocated)
{
	if (!allocated)
		die("out of memory");
	return allocated;
}

void *xcalloc(size_t n, size_t size)
{
	return must(calloc(n ?: 1, size));
}

char *xstrdup(const char *s)
{
	return must(strdup(s));
}

char *xvasprintf(const char *fmt, va_list ap)
{
	char *s;

	return must(vasprintf(&s, fmt, ap) < 0 ? NULL : s);
}

char *xasprintf(const char *fmt, ...)
{
	va_list ap;
	char *s;

	va_start(ap, fmt);
	s = xvasprintf(fmt, ap);
	va_end(ap);
	return s;
}

void *xgrow(void *array, size_t n, size_t size)
{
	/* The capacity is the next power of two, so it need not be stored. */
	if (!(n & (n - 1)))
		array = must(reallocarray(array, n ? 2 * n : 1, size));
	memset((char *)array + n * size, 0, size);
	return array;
}

void sort(void *array, size_t n, size_t size, int (*cmp)(const void *, const void *))
{
	if (n)
		qsort(array, n, size, cmp);
}

void *search(const void *key, const void *array, size_t n, size_t size,
	     int (*cmp)(const void *, const void *))
{
	return n ? bsearch(key, array, n, size, cmp) : NULL;
}

const void *lower_bound(const void *key, const void *array, size_t n, size_t size,
			int (*cmp)(const void *, const void *))
{
	size_t low = 0, high = n;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (cmp(key, (const char *)array + middle * size) > 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low < n ? (const char *)array + low * size : NULL;
}

const char *short_lived(char *allocated)
{
	static char *ring[64];
	static unsigned int next;
	char **slot = &ring[next++ % ARRAY_SIZE(ring)];

	free(*slot);
	*slot = allocated;
	return allocated;
}

const char *strf(const char *fmt, ...)
{
	va_list ap;
	char *s;

	va_start(ap, fmt);
	s = xvasprintf(fmt, ap);
	va_end(ap);
	return short_lived(s);
}

/* The length of the printable character at @s, which is not ASCII; or 0. */
static size_t printable_utf8(const char *s)
{
	static locale_t utf8;
	mbstate_t state = {};
	locale_t old;
	bool printable;
	wchar_t c = 0;
	size_t len;

	/* Our own locale may be any, or none: a service has no LANG. */
	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	old = uselocale(utf8);
	len = mbrtowc(&c, s, strnlen(s, 4), &state);
	printable = len <= 4 && iswprint(c);
	uselocale(old);

	/* Direction overrides would reorder the rest of the line. */
	if ((c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069))
		return 0;
	return printable ? len : 0;
}

char *text_clean(const char *raw)
{
	char *clean = must(malloc(strlen(raw) + 1)), *out = clean;

	while (*raw) {
		unsigned char c = *raw;
		size_t len = c >= 0x80 ? printable_utf8(raw) : 0;

		if (len) {
			out = mempcpy(out, raw, len);
			raw += len;
			continue;
		}
		if (c > ' ' && c != 0x7f)
			*out++ = c < 0x80 ? c : '?';
		else if (out > clean)
			*out++ = ' ';
		raw++;
	}
	while (out > clean && out[-1] == ' ')
		out--;
	*out = '\0';
	return clean;
}

const char *clean_str(const char *raw)
{
	return short_lived(text_clean(raw));
}

static u64 clock_ms(clockid_t clock)
{
	struct timespec ts;

	clock_gettime(clock, &ts);
	return ts.tv_sec * 1000ULL + ts.tv_nsec / 1000000;
}

static u64 stopped_ms;

void clock_stop(u64 unix_ms)
{
	stopped_ms = unix_ms;
}

u64 now_ms(void)
{
	return stopped_ms ?: clock_ms(CLOCK_REALTIME);
}

u64 boot_ms(void)
{
	return clock_ms(CLOCK_BOOTTIME);
}

u64 age_ms(u64 unix_ms)
{
	u64 now = now_ms();

	return now > unix_ms ? now - unix_ms : 0;
}

const char *guid_str(u64 guid)
{
	return strf(GUID_FMT, guid);
}

const char *time_str(u64 unix_s)
{
	time_t t = unix_s;
	char text[64];
	struct tm tm;

	if (!localtime_r(&t, &tm) || !strftime(text, sizeof(text), "%F %T", &tm))
		return "unknown";
	return strf("%s", text);
}

const char *duration_str(u64 ms)
{
	u64 s = ms / 1000;

	if (!s)
		return strf("%" PRIu64 " ms", ms);
	if (s < 10 && ms % 1000 >= 100)
		return strf("%" PRIu64 ".%" PRIu64 " s", s, ms % 1000 / 100);
	if (s < 120)
		return strf("%" PRIu64 " s", s);
	if (s < 3600)
		return strf("%" PRIu64 " min", s / 60);
	if (s < 86400)
		return strf("%" PRIu64 " h %" PRIu64 " min", s / 3600, s / 60 % 60);
	return strf("%" PRIu64 " d %" PRIu64 " h", s / 86400, s / 3600 % 24);
}

const char *since_str(u64 unix_s)
{
	u64 s = age_ms(unix_s * 1000) / 1000;

	return strf("%s (%s ago)", time_str(unix_s), s ? duration_str(s * 1000) : "0 s");
}

char *put_u64(char *p, u64 value)
{
	char *end = p + 1;

	/* Four digits at a time: `metrics` prints millions of long numbers. */
	if (value >= 10000) {
		u32 high = value % 10000 / 100, low = value % 10000 - high * 100;

		p = put_u64(p, value / 10000);
		*p++ = '0' + high / 10;
		*p++ = '0' + high % 10;
		*p++ = '0' + low / 10;
		*p++ = '0' + low % 10;
		return p;
	}
	end += (value >= 10) + (value >= 100) + (value >= 1000);
	for (char *digit = end; digit > p; value /= 10)
		*--digit = '0' + value % 10;
	return end;
}

const char *count_str(u64 n, const char *noun)
{
	const char *plural = noun[strlen(noun) - 1] == 'h' ? "es" : "s";

	return strf("%" PRIu64 " %s%s", n, noun, n == 1 ? "" : plural);
}

bool parse_guid(const char *s, u64 *guid)
{
	unsigned int digits = 0;
	bool prefixed;
	u64 value = 0;

	if (*s && strchr("SHRshr", *s) && s[1] == '-')
		s += 2;
	prefixed = !strncasecmp(s, "0x", 2);
	for (s += prefixed ? 2 : 0; *s; s++) {
		unsigned char c = tolower((unsigned char)*s);

		if ((c == ':' || c == '-') && digits && !(digits % 2) && s[1])
			continue;
		if (!isxdigit(c) || ++digits > 16)
			return false;
		value = value << 4 | (isdigit(c) ? c - '0' : c - 'a' + 10);
	}
	*guid = value;
	/* ibnetdiscover drops leading zeros, but a short word like "c01" is a name. */
	return digits >= (prefixed ? 1 : 11);
}

bool parse_number(const char *s, u64 max, u64 *value)
{
	char *end;

	if (!isdigit((unsigned char)*s))
		return false;
	errno = 0;
	*value = strtoull(s, &end, strncasecmp(s, "0x", 2) ? 10 : 16);
	return !errno && !*end && *value <= max;
}
