// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "wire/text.h"

/* Control characters become spaces, those of C1 too where UTF-8 spells them. */
const char *ibf_desc_printable(const char *desc, char text[IBF_DESC_SIZE + 1])
{
	const u8 *from = (const u8 *)desc;
	char *to = text;

	for (; *from; from++) {
		bool c1 = from[0] == 0xc2 && from[1] >= 0x80 && from[1] <= 0x9f;

		*to++ = c1 || *from < ' ' || *from == 0x7f ? ' ' : *from;
		from += c1;
	}
	*to = '\0';
	return text;
}

/* The description, or its first word, as one word that means nothing to a shell. */
const char *ibf_desc_word(const char *desc, bool first_only, char text[IBF_DESC_SIZE + 1])
{
	static const char blanks[] = " \t\r\n";
	size_t i, len;

	if (first_only)
		desc += strspn(desc, blanks);
	len = first_only ? strcspn(desc, blanks) : strlen(desc);

	for (i = 0; i < len; i++) {
		char c = desc[i];
		/* A leading dash would be an option, and a leading dot a hidden or parent path. */
		bool safe = (isascii(c) && isalnum(c)) || strchr(i ? "_:.-" : "_:", c);

		text[i] = safe ? c : '_';
	}
	text[len] = '\0';
	return text;
}

static bool begins(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/*
 * As one word, leaf3 for the switch MF0;leaf3:MQM9701/U1, and core_L01_U1 for the
 * chip MF0;core:CS7500/L01/U1 of a larger box. NULL for any other node.
 */
const char *ibf_short_name(u8 type, const char *desc, char text[IBF_DESC_SIZE + 1])
{
	static const char managed[] = "MF0;";
	char name[IBF_DESC_SIZE + 1];
	const char *host, *chip;
	int len;

	if (type != IB_FABRIC_NODE_SWITCH || !begins(desc, managed))
		return NULL;
	host = desc + strlen(managed);
	len = strcspn(host, ":");
	if (!len)
		return NULL;
	chip = strchrnul(host + len, '/');
	scnprintf(name, sizeof(name), "%.*s%s", len, host, strcmp(chip, "/U1") ? chip : "");
	return ibf_desc_word(name, false, text);
}

/* What firmware or a driver says by itself, or rdma-ndd on a host that has no name yet. */
bool ibf_desc_is_factory(const char *desc)
{
	static const char * const prefixes[] = {
		"localhost ", "localhost.", "(none) ", "Intel Infiniband HCA",
		"QLogic Infiniband HCA",
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (begins(desc, prefixes[i]))
			return true;
	if (begins(desc, "MT") && begins(desc + 2 + strspn(desc + 2, "0123456789"), " Connect"))
		return true;
	return !*desc || strstr(desc, "Mellanox Technologies");
}

/* As the diagnostic tools take it after -D. */
const char *ibf_route_text(const struct ibf_route *route, char text[IBF_ROUTE_TEXT_SIZE])
{
	unsigned int hop;
	int len;

	len = scnprintf(text, IBF_ROUTE_TEXT_SIZE, "0");
	for (hop = 0; hop < route->hops; hop++)
		len += scnprintf(text + len, IBF_ROUTE_TEXT_SIZE - len, ",%u", route->path[hop]);
	return text;
}

const char *ibf_type_word(u8 type)
{
	if (type == IB_FABRIC_NODE_SWITCH)
		return "switch";
	return type == IB_FABRIC_NODE_ROUTER ? "router" : "ca";
}

const char *ibf_result_word(enum ibf_result result)
{
	switch (result) {
	case IBF_OK:
		return "ok";
	case IBF_TIMEOUT:
		return "timeout";
	case IBF_BUSY:
		return "busy";
	case IBF_REDIRECT:
		return "redirect";
	case IBF_UNSUPPORTED:
		return "unsupported";
	case IBF_REFUSED:
		return "refused";
	case IBF_MALFORMED:
		return "malformed";
	case IBF_UNSENT:
		break;
	}
	return "unsent";
}
