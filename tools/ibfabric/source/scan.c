// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "model/names.h"
#include "source/scan.h"

bool take(char **s, const char *word)
{
	char *at = skip_blanks(*s);
	size_t len = strlen(word);

	if (strncasecmp(at, word, len))
		return false;
	*s = at + len;
	return true;
}

bool take_number(char **s, int base, u64 max, u64 *value)
{
	char *at = skip_blanks(*s), *end;

	if (!isxdigit((unsigned char)*at))
		return false;
	*value = strtoull(at, &end, base);
	if (end == at || *value > max || *value == UINT64_MAX)
		return false;
	*s = end;
	return true;
}

bool take_node_id(char **s, u64 *guid)
{
	char *at = *s;

	if (!take(&at, "\"") || !(take(&at, "S-") || take(&at, "H-") || take(&at, "R-")) ||
	    !take_number(&at, 16, UINT64_MAX, guid) || !take(&at, "\""))
		return false;
	*s = at;
	return true;
}

bool take_rate(char **s, struct rate *rate)
{
	struct rate found = { IB_FABRIC_WIDTH_UNKNOWN, IB_FABRIC_SPEED_UNKNOWN };
	char *at = *s;
	size_t len;
	u64 lanes;

	if (take_number(&at, 10, UINT8_MAX, &lanes)) {
		for (unsigned int w = IB_FABRIC_WIDTH_1X; width_lanes(w); w++) {
			if (width_lanes(w) == lanes)
				found.width = w;
		}
		if (found.width == IB_FABRIC_WIDTH_UNKNOWN || !take(&at, "x"))
			return false;
	} else if (!take(&at, "??")) {
		return false;
	}
	at = skip_blanks(at);
	for (len = 0; len < 8 && !strchr(" \t#", at[len]);)
		len++;
	for (unsigned int i = IB_FABRIC_SPEED_SDR; data_rate(IB_FABRIC_WIDTH_1X, i); i++) {
		if (len == strlen(speed_name(i)) && !strncasecmp(at, speed_name(i), len))
			found.speed = i;
	}
	if (found.speed == IB_FABRIC_SPEED_UNKNOWN && *at != '?')
		return false;
	*rate = found;
	*s = at + len;
	return true;
}

bool has_node_id(char *s)
{
	u64 guid;

	for (s = strchr(s, '"'); s; s = strchr(s + 1, '"')) {
		if (take_node_id(&s, &guid))
			return true;
	}
	return false;
}

bool has_rate(char *s)
{
	struct rate rate;

	for (; *s; s = skip_blanks(s + strcspn(s, " \t"))) {
		if (take_rate(&s, &rate))
			return true;
	}
	return false;
}

bool fail_short(struct lines *lines)
{
	return lines_fail(lines, "the line ends early, as if wrapped or cut; get the original");
}

bool fail_joined(struct lines *lines)
{
	return lines_fail(lines, "several lines were joined into this one; get the original");
}

bool fail_expected(struct lines *lines, const char *what, const char *found)
{
	if (!*skip_blanks(found))
		return fail_short(lines);
	return lines_fail(lines, "expected %s, but found '%s'", what, excerpt_str(found));
}

bool fail_rate(struct lines *lines, const char *found)
{
	found = skip_blanks(found);
	if (!*found)
		return fail_short(lines);
	return lines_fail(lines, "'%s' is not a width and speed such as 4xEDR%s",
			  excerpt_str(found),
			  strlen(found) < strlen("4xFDR10") ? "; was it wrapped or cut?" : "");
}

bool fail_zero_guid(struct lines *lines)
{
	return lines_fail(lines, "a GUID is 0, which cannot name a device; its firmware needs one");
}
