// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "util/textfile.h"

#define BOM "\xef\xbb\xbf"

char *textfile_read_mib(const char *path, unsigned int mib, size_t *len, char **error)
{
	const size_t limit = (size_t)mib << 20;
	FILE *file = strcmp(path, "-") ? fopen(path, "re") : stdin;
	size_t room = 1 << 16;
	char *text = NULL;
	struct stat st;
	bool too_large;

	*len = 0;
	*error = NULL;
	if (!file) {
		*error = xasprintf("%s: %m", path);
		return NULL;
	}
	too_large = !fstat(fileno(file), &st) && st.st_size > (off_t)limit;
	while (!too_large) {
		text = must(realloc(text, room + 1));
		*len += fread(text + *len, 1, room - *len, file);
		text[*len] = '\0';
		if (*len < room)
			break;
		too_large = *len > limit;
		room = MIN(2 * room, limit + 1);
	}
	if (too_large)
		*error = xasprintf("%s: larger than the limit of %u MiB", path, mib);
	else if (ferror(file))
		*error = xasprintf("%s: %m", path);
	if (file != stdin)
		fclose(file);
	if (!*error)
		return text;
	free(text);
	return NULL;
}

bool lines_init(struct lines *lines, const char *path, char *text, size_t len)
{
	*lines = (struct lines){ .path = path, .next = text };
	if (!strncmp(text, BOM, strlen(BOM)))
		lines->next += strlen(BOM);
	if (memchr(text, '\0', len))
		return lines_fail(lines, "has NUL bytes, so it is compressed, binary or UTF-16; %s",
				  "unpack it, or save it as UTF-8");
	return true;
}

char *skip_blanks(const char *s)
{
	while (*s == ' ' || *s == '\t')
		s++;
	return (char *)s;
}

char *lines_next(struct lines *lines)
{
	while (*lines->next && !lines->error) {
		char *line = skip_blanks(lines->next), *end = line + strcspn(line, "\r\n");

		lines->number++;
		lines->next = end + (end[0] == '\r' && end[1] == '\n') + !!end[0];
		while (end > line && (end[-1] == ' ' || end[-1] == '\t'))
			end--;
		*end = '\0';
		if (*line)
			return line;
	}
	return NULL;
}

bool lines_fail(struct lines *lines, const char *fmt, ...)
{
	va_list ap;
	char *cause;

	if (lines->error)
		return false;
	va_start(ap, fmt);
	cause = xvasprintf(fmt, ap);
	va_end(ap);
	lines->error = xasprintf("%s%s: %s", lines->path,
				 lines->number ? strf(":%u", lines->number) : "", cause);
	free(cause);
	return false;
}

bool line_is_warning(const char *line)
{
	static const char * const starts[] = {
		"ibwarn", "iberror", "ibpanic", "ibnetdiscover:", "ibfabric:", "warning", "error",
		"src/", "sudo:",
	};

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		if (!strncasecmp(line, starts[i], strlen(starts[i])))
			return true;
	}
	/* libibnetdisc starts with the path of its source file, wherever that was built. */
	return memmem(line, strcspn(line, " \t"), ".c:", 3);
}

const char *excerpt_str(const char *raw)
{
	return clean_str(strf("%.40s%s", raw, strnlen(raw, 41) > 40 ? "..." : ""));
}
