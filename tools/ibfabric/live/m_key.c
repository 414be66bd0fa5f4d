// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "live/m_key.h"
#include "util/textfile.h"

/* The key on a line that has only that, or on the m_key line of an opensm.conf; else NULL. */
static const char *key_word(char *line)
{
	char *rest, *first, *second;

	*strchrnul(line, '#') = '\0';
	first = strtok_r(line, " \t=", &rest);
	second = first ? strtok_r(NULL, " \t=", &rest) : NULL;
	if (first && !strcasecmp(first, "m_key"))
		return second;
	return second || (first && !isxdigit((unsigned char)*first)) ? NULL : first;
}

/* Messages never quote the file, as any part of it may be the secret. */
u64 m_key_load(const char *path)
{
	char *error, *text, *line;
	struct lines lines;
	bool found = false;
	u64 m_key = 0;
	size_t len;

	text = textfile_read(path, &len, &error);
	if (!text)
		die("cannot read the M_Key: %s", error);
	lines_init(&lines, path, text, len);
	while ((line = lines_next(&lines))) {
		const char *word = key_word(line);

		if (!word)
			continue;
		if (found)
			lines_fail(&lines, "a second key; keep only one");
		else if (word[0] == '0' && isdigit((unsigned char)word[1]))
			lines_fail(&lines, "this may or may not be hexadecimal; if it is, add 0x");
		else if (!parse_number(word, UINT64_MAX, &m_key))
			lines_fail(&lines, "not a key; write 0x and up to 16 hexadecimal digits");
		found = true;
	}
	if (lines.error)
		die("%s", lines.error);
	if (!found)
		die("%s has no M_Key: expected one number, or the m_key line of an opensm.conf",
		    path);
	free(text);
	return m_key;
}
