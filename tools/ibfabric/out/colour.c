// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "out/colour.h"
#include "util/util.h"

const char *colour_escape(enum colour colour)
{
	static const char * const escapes[] = {
		[RED] = "\033[31m", [YELLOW] = "\033[33m", [GREEN] = "\033[32m", [BOLD] = "\033[1m",
	};
	const char *no = getenv("NO_COLOR"), *term = getenv("TERM");

	if (colour == PLAIN || (no && *no) || (term && !strcmp(term, "dumb")))
		return NULL;
	return isatty(STDOUT_FILENO) ? escapes[colour] : NULL;
}

const char *colour_str(enum colour colour, const char *text)
{
	const char *escape = colour_escape(colour);

	return escape ? strf("%s%s\033[0m", escape, text) : text;
}
