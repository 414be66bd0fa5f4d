/* SPDX-License-Identifier: GPL-2.0 */
/* Errors, memory, and text that is safe to show. */
#ifndef IBFABRIC_UTIL_UTIL_H
#define IBFABRIC_UTIL_UTIL_H

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

#define ARRAY_SIZE(a)	(sizeof(a) / sizeof(*(a)))
#define BIT(n)		(1U << (n))
#define __printf(a, b)	__attribute__((__format__(__printf__, a, b)))
#define __noreturn	__attribute__((__noreturn__))
#define __maybe_unused	__attribute__((__unused__))

#define GUID_FMT	"0x%016" PRIx64

/* The exit status of die(). main() sets it, as diff and check have their own. */
extern int die_status;

/* "ibfabric: message" on standard error. Say what is wrong, then what to do. */
__noreturn __printf(1, 2) void die(const char *fmt, ...);
__printf(1, 2) void warning(const char *fmt, ...);

/* These die when memory runs out. */
void *must(void *allocated);
void *xcalloc(size_t n, size_t size);
char *xstrdup(const char *s);
__printf(1, 2) char *xasprintf(const char *fmt, ...);
__printf(1, 0) char *xvasprintf(const char *fmt, va_list ap);
/* Room for element @n of an array that has grown only through this function. */
void *xgrow(void *array, size_t n, size_t size);

/* Append a zeroed element to @array of @n, and point at it. Elements may move. */
#define array_push(array, n) \
	((array) = xgrow(array, n, sizeof(*(array))), &(array)[(n)++])

/* qsort() and bsearch(), which may not be given NULL even for no elements. */
void sort(void *array, size_t n, size_t size, int (*cmp)(const void *, const void *));
void *search(const void *key, const void *array, size_t n, size_t size,
	     int (*cmp)(const void *, const void *));
/* The first element that is not below @key, or NULL. */
const void *lower_bound(const void *key, const void *array, size_t n, size_t size,
			int (*cmp)(const void *, const void *));

static inline int cmp_u64(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

/*
 * A short-lived string, for arguments of printf() and the like. It is valid
 * until 64 more have been made. All *_str() functions return one.
 */
__printf(1, 2) const char *strf(const char *fmt, ...);
const char *short_lived(char *allocated);

/* A malloc()ed copy of untrusted bytes as printable, valid UTF-8, trimmed. */
char *text_clean(const char *raw);
/* The same, short-lived. */
const char *clean_str(const char *raw);

u64 now_ms(void);				/* Unix */
void clock_stop(u64 unix_ms);			/* now_ms() is this from now on */
u64 boot_ms(void);				/* since boot: it never steps */
u64 age_ms(u64 unix_ms);			/* 0 for a time to come */
const char *guid_str(u64 guid);			/* 0x0002c90300a1b2c3 */
const char *time_str(u64 unix_s);		/* 2026-01-31 14:05:09, local time */
const char *duration_str(u64 ms);		/* 850 ms, 12 s, 5 min, 3 h 20 min, 4 d 2 h */
const char *since_str(u64 unix_s);		/* 2026-01-31 14:05:09 (5 min ago) */
const char *count_str(u64 n, const char *noun);	/* 1 link, 2 links, 2 switches */
/* In decimal, faster than printf(), with no NUL. Returns the end. */
char *put_u64(char *p, u64 value);

/* 0x2c90300a1b2c3, 0002c90300a1b2c3, 0002:c903:00a1:b2c3, 00:02:..., S-0002c9... */
bool parse_guid(const char *s, u64 *guid);
/* A whole decimal or 0x number, at most @max. */
bool parse_number(const char *s, u64 max, u64 *value);

#endif
