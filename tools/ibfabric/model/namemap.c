// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "model/namemap.h"
#include "util/paste.h"

#define SYSTEM_MAP	"/etc/rdma/ib-node-name-map"
#define MAX_NAME	255

struct mapping {
	u64 guid;
	char *name;
	unsigned int line;
};

static struct namemap loaded;

/* Decimal as in infiniband-diags; but a leading zero is a padded GUID, never octal. */
static bool parse_key(const char *word, u64 *guid)
{
	return (*word != '0' && parse_number(word, UINT64_MAX, guid)) || parse_guid(word, guid);
}

static bool parse_line(struct namemap *map, struct lines *lines, char *line)
{
	size_t len = strcspn(line, " \t#\"");
	const char *key = strf("%.*s", (int)MIN(len, 64), line);
	char *name = skip_blanks(line + len);
	u64 guid;

	if (!parse_key(key, &guid))
		return lines_fail(lines,
				  "'%s' is not a GUID; a line reads 0x0002c90300a1b2c3 \"name\"",
				  excerpt_str(len ? key : line));
	if (*name == '"') {
		name++;
		name[strcspn(name, "\"")] = '\0';
	} else {
		/* The other tools take "<guid> # text" as a name too. */
		name += strspn(name, "#");
		name[strcspn(name, "#")] = '\0';
	}
	if (strlen(name) > MAX_NAME)
		return lines_fail(lines, "the name is longer than %u bytes", MAX_NAME);
	name = text_clean(name);
	if (*name)
		*array_push(map->entries, map->count) =
			(struct mapping){ guid, name, lines->number };
	else
		free(name);
	return true;
}

static int by_guid(const void *a, const void *b)
{
	return cmp_u64(((const struct mapping *)a)->guid, ((const struct mapping *)b)->guid);
}

static int by_guid_and_line(const void *a, const void *b)
{
	return by_guid(a, b) ?:
	       cmp_u64(((const struct mapping *)a)->line, ((const struct mapping *)b)->line);
}

char *namemap_parse(struct namemap *map, const char *path, char *text, size_t len)
{
	struct lines lines;
	size_t kept = 0;
	char *line;

	*map = (struct namemap){};
	lines_init(&lines, path, text, len);
	while ((line = paste_next(&lines))) {
		if (*line != '#' && !line_is_warning(line))
			parse_line(map, &lines, line);
	}
	if (lines.error) {
		namemap_free(map);
		return lines.error;
	}

	/* The first entry for a GUID wins. */
	sort(map->entries, map->count, sizeof(*map->entries), by_guid_and_line);
	for (size_t i = 0; i < map->count; i++) {
		if (kept && map->entries[kept - 1].guid == map->entries[i].guid)
			free(map->entries[i].name);
		else
			map->entries[kept++] = map->entries[i];
	}
	map->count = kept;
	return NULL;
}

void namemap_free(struct namemap *map)
{
	for (size_t i = 0; i < map->count; i++)
		free(map->entries[i].name);
	free(map->entries);
	*map = (struct namemap){};
}

void namemap_load(const char *path)
{
	char *text, *error;
	size_t len;

	if (!path && access(SYSTEM_MAP, F_OK) && errno == ENOENT)
		return;
	text = textfile_read(path ?: SYSTEM_MAP, &len, &error);
	if (text)
		error = namemap_parse(&loaded, path ?: SYSTEM_MAP, text, len);
	free(text);
	if (error && path)
		die("%s", error);
	/* A slip in a file that nobody asked for must not stop the monitoring. */
	if (error)
		warning("%s\nThe name map is not used.", error);
	free(error);
}

const char *namemap_lookup(u64 guid)
{
	const struct mapping key = { .guid = guid };
	const struct mapping *found = search(&key, loaded.entries, loaded.count, sizeof(key),
					     by_guid);

	return found ? found->name : NULL;
}

char *node_name_new(u64 guid, const char *desc)
{
	char *name = text_clean(namemap_lookup(guid) ?: desc);

	if (*name)
		return name;
	free(name);
	return xasprintf(GUID_FMT, guid);
}
