// SPDX-License-Identifier: GPL-2.0
#include "util/paste.h"

#define ESC		0x1b
#define LATIN1_NBSP	0xa0

/* @to is never longer than @from. A table ends with {}. */
struct swap {
	const char *from, *to;
};

static const struct swap spaces[] = {
	{ "\u00a0", " " }, { "\u2002", " " }, { "\u2003", " " }, { "\u2007", " " },
	{ "\u2009", " " }, { "\u202f", " " }, { "\f", " " }, { "\v", " " },
	{ "\u00ad", "" }, { "\u200b", "" }, { "\u2060", "" }, { "\ufeff", "" },
	{}
};

static const struct swap typography[] = {
	{ "\u201c", "\"" }, { "\u201d", "\"" }, { "\u201e", "\"" }, { "\u2033", "\"" },
	{ "\u2018", "'" }, { "\u2019", "'" }, { "\u2011", "-" }, { "\u2013", "-" },
	{}
};

static const struct swap html[] = {
	{ "&quot;", "\"" }, { "&#34;", "\"" }, { "&#034;", "\"" }, { "&#x22;", "\"" },
	{ "&apos;", "'" }, { "&#39;", "'" }, { "&#039;", "'" }, { "&#x27;", "'" },
	{ "&nbsp;", " " }, { "&#160;", " " }, { "&#xa0;", " " },
	{ "&amp;", "&" }, { "&lt;", "<" }, { "&gt;", ">" },
	{ "<br>", "" }, { "<br/>", "" }, { "<br />", "" },
	{ "<pre>", "" }, { "</pre>", "" }, { "<code>", "" }, { "</code>", "" },
	{}
};

static const struct swap *swap_at(const struct swap *table, const char *s)
{
	for (; table->from; table++) {
		if (*s == *table->from && !strncmp(s, table->from, strlen(table->from)))
			return table;
	}
	return NULL;
}

static void swap_all(const struct swap *table, char *s)
{
	char *out = s;

	while (*s) {
		const struct swap *swap = swap_at(table, s);

		if (swap) {
			out = mempcpy(out, swap->to, strlen(swap->to));
			s += strlen(swap->from);
		} else {
			*out++ = *s++;
		}
	}
	*out = '\0';
}

/* A name may hold anything, so only what is outside the quotes shows damage. */
static bool outside_quotes(const struct swap *table, const char *s)
{
	const char *open = strpbrk(s, "\"'"), *close = open ? strrchr(open, *open) : NULL;

	for (; *s; s++) {
		if (s == open)
			s = close;
		else if (swap_at(table, s))
			return true;
	}
	return false;
}

/* The length of a colour, a mode or a window title at @s; at the margin, of any control. */
static size_t escape_length(const char *s, bool margin)
{
	size_t len;

	if (*s != ESC)
		return 0;
	if (s[1] == '(' && s[2] == 'B')
		return 3;
	if (s[1] == ']') {
		len = 2 + strcspn(s + 2, "\a\033");
		return s[len] == '\a' ? len + 1 : s[len] && s[len + 1] == '\\' ? len + 2 : 0;
	}
	if (s[1] != '[')
		return 0;
	len = 2 + strspn(s + 2, "0123456789;:?");
	return s[len] && (margin || strchr("mKhl", s[len])) ? len + 1 : 0;
}

static void strip_terminal(char *line)
{
	char *out = line;

	for (const char *s = line; *s;) {
		size_t len = escape_length(s, out == line);
		bool after_ascii = out == line || !(out[-1] & 0x80);

		if (!len)
			*out++ = (u8)*s == LATIN1_NBSP && after_ascii ? ' ' : *s;
		s += len ?: 1;
	}
	*out = '\0';
}

static bool is_plain(const char *s)
{
	for (; *s; s++) {
		if (((unsigned char)*s < ' ' && *s != '\t') || *s & 0x80 || *s == '&' || *s == '<')
			return false;
	}
	return true;
}

static void restore(struct lines *lines, char *line)
{
	strip_terminal(line);
	lines->html |= !strncasecmp(line, "<pre", 4) || !strncasecmp(line, "<html", 5);
	if (lines->html || outside_quotes(html, line))
		swap_all(html, line);
	swap_all(spaces, line);
	if (outside_quotes(typography, line))
		swap_all(typography, line);
	for (size_t len = strlen(line); len && strchr(" \t", line[len - 1]);)
		line[--len] = '\0';
}

void paste_plain(char *s)
{
	if (is_plain(s))
		return;
	swap_all(spaces, s);
	swap_all(typography, s);
}

char *paste_next(struct lines *lines)
{
	for (char *line; (line = lines_next(lines));) {
		if (!is_plain(line))
			restore(lines, line);
		line += strspn(line, "> \t");
		if (*line)
			return line;
	}
	return NULL;
}
