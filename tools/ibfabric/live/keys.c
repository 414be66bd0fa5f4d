// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "live/keys.h"
#include "util/textfile.h"

#define KEYS_FILE	"guid2mkey"
#define NEIGHBORS_FILE	"neighbors"
#define FULL_WIDTH	(sizeof("0x0123456789abcdef") - 1)
#define CUT		"the file is cut short"

/* A line of either file. @value is a key, or the GUID of a peer. */
struct entry {
	u64 guid, value;
	unsigned int line;
	u8 port, peer_port;
};

struct table {
	struct lines lines;
	struct entry *entries;
	size_t count;
	unsigned int open_line;		/* the last, if no line end follows it; else 0 */
};

const char *keys_default_dir(void)
{
	const char *dir = getenv("OSM_CACHE_DIR");

	return dir && *dir ? dir : "/var/cache/opensm";
}

static int cmp_end(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return cmp_u64(a->guid, b->guid) ?: a->port - b->port;
}

static int cmp_line(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return cmp_end(a, b) ?: cmp_u64(a->line, b->line);
}

static const struct entry *find_entry(const struct table *t, u64 guid, u8 port)
{
	struct entry wanted = { .guid = guid, .port = port };

	return search(&wanted, t->entries, t->count, sizeof(wanted), cmp_end);
}

/* OpenSM would read a leading 0 as octal, where a person means hexadecimal. */
static bool parse_value(const char *word, u64 *value)
{
	return (word[0] != '0' || !word[1] || !strncasecmp(word, "0x", 2)) &&
	       parse_number(word, UINT64_MAX, value);
}

static bool parse_end(char *word, u64 *guid, u8 *port)
{
	const char *first = strsep(&word, ":");
	u64 num;

	if (!word || !parse_value(first, guid) || !*guid || !parse_number(word, MAX_PORT, &num))
		return false;
	*port = num;
	return true;
}

static void parse_key(struct table *t, char *left, char *right, struct entry *e)
{
	if (t->open_line && (!right || strlen(right) < FULL_WIDTH))
		lines_fail(&t->lines, CUT ", or lacks its last line end");
	else if (!right || !parse_value(left, &e->guid) || !e->guid ||
		 !parse_value(right, &e->value))
		lines_fail(&t->lines, "expected 0x<port GUID> 0x<key>");
}

static void parse_neighbor(struct table *t, char *left, char *right, struct entry *e)
{
	if (!right || !parse_end(left, &e->guid, &e->port) ||
	    !parse_end(right, &e->value, &e->peer_port))
		lines_fail(&t->lines, "%s", t->open_line ? CUT :
			   "expected 0x<port GUID>:<port> 0x<port GUID>:<port>");
}

/* As in OpenSM, the first of duplicates counts. */
static void sort_entries(struct table *t)
{
	size_t kept = 0;

	sort(t->entries, t->count, sizeof(*t->entries), cmp_line);
	for (size_t i = 0; i < t->count; i++) {
		if (!kept || cmp_end(&t->entries[kept - 1], &t->entries[i]))
			t->entries[kept++] = t->entries[i];
	}
	t->count = kept;
}

static bool read_table(struct table *t, const char *path,
		       void (*parse)(struct table *t, char *left, char *right, struct entry *e))
{
	char *line, *left, *right, *rest, *text;
	bool open_end;
	size_t len;

	text = textfile_read(path, &len, &t->lines.error);
	if (!text)
		return false;
	open_end = len && !strchr("\r\n", text[len - 1]);
	lines_init(&t->lines, path, text, len);
	while ((line = lines_next(&t->lines))) {
		struct entry e = { .line = t->lines.number };

		*strchrnul(line, '#') = '\0';
		left = strtok_r(line, " \t", &rest);
		if (!left)
			continue;
		right = strtok_r(NULL, " \t", &rest);
		if (open_end && !*t->lines.next)
			t->open_line = e.line;
		parse(t, left, strtok_r(NULL, " \t", &rest) ? NULL : right, &e);
		if (t->count == IB_FABRIC_MAX_KEYS)
			lines_fail(&t->lines, "more than the limit of %u entries",
				   IB_FABRIC_MAX_KEYS);
		*array_push(t->entries, t->count) = e;
	}
	explicit_bzero(text, len);
	free(text);

	t->lines.number = 0;
	if (!t->count)
		lines_fail(&t->lines, "has no entries");
	if (!t->lines.error)
		sort_entries(t);
	return !t->lines.error;
}

/*
 * OpenSM lists a cable from both ends. After a recabling the far end may name
 * another port, but in a whole file it is never missing.
 */
static bool has_both_ends(struct table *t)
{
	for (const struct entry *e = t->entries; e < t->entries + t->count; e++) {
		const struct entry *far = find_entry(t, e->value, e->peer_port);

		if (far && (e->line != t->open_line ||
			    (far->value == e->guid && far->peer_port == e->port)))
			continue;
		t->lines.number = e->line;
		return lines_fail(&t->lines, "this cable is not listed from its other end: " CUT);
	}
	return true;
}

static void fill(struct keys *keys, const struct table *ports, const struct table *cables)
{
	const struct entry *e;

	keys->keys = xcalloc(ports->count, sizeof(*keys->keys));
	keys->neighbors = xcalloc(cables->count, sizeof(*keys->neighbors));
	for (e = ports->entries; e < ports->entries + ports->count; e++) {
		if (e->value)
			keys->keys[keys->num_keys++] = (struct ib_fabric_key){ e->guid, e->value };
	}
	for (e = cables->entries; e < cables->entries + cables->count; e++) {
		if (e == cables->entries || e[-1].guid != e->guid)
			keys->unlisted += !find_entry(ports, e->guid, 0);
		keys->neighbors[keys->num_neighbors++] = (struct ib_fabric_neighbor){
			.guid = e->guid, .port = e->port,
			.peer_guid = e->value, .peer_port = e->peer_port,
		};
	}
}

char *keys_read(const char *dir, struct keys *keys)
{
	char *ports_path = xasprintf("%s/" KEYS_FILE, dir);
	char *cables_path = xasprintf("%s/" NEIGHBORS_FILE, dir);
	struct table ports = {}, cables = {};

	*keys = (struct keys){};
	if (read_table(&ports, ports_path, parse_key) &&
	    read_table(&cables, cables_path, parse_neighbor) && has_both_ends(&cables))
		fill(keys, &ports, &cables);
	free(ports.entries);
	free(cables.entries);
	free(ports_path);
	free(cables_path);
	return ports.lines.error ?: cables.lines.error;
}

void keys_free(struct keys *keys)
{
	free(keys->keys);
	free(keys->neighbors);
	*keys = (struct keys){};
}

static const char *version_str(const char *dir, const char *name)
{
	struct stat st;

	if (stat(strf("%s/%s", dir, name), &st) || !S_ISREG(st.st_mode))
		return "none";
	return strf("%ju %jd %jd.%ld", (uintmax_t)st.st_ino, (intmax_t)st.st_size,
		    (intmax_t)st.st_ctim.tv_sec, st.st_ctim.tv_nsec);
}

const char *keys_version_str(const char *dir)
{
	return strf("%s, %s", version_str(dir, KEYS_FILE), version_str(dir, NEIGHBORS_FILE));
}

static int cmp_keys(const void *left, const void *right)
{
	const struct ib_fabric_key *a = left, *b = right;

	return cmp_u64(a->guid, b->guid);
}

static int cmp_neighbors(const void *left, const void *right)
{
	const struct ib_fabric_neighbor *a = left, *b = right;

	return cmp_u64(a->guid, b->guid) ?: a->port - b->port;
}

/* As in the module, the SM's list of cables counts first: a cached route may be stale. */
static u64 destination(const struct keys *keys, const struct route *route, const struct port *to)
{
	struct ib_fabric_neighbor at = { .guid = to->node->fabric->port_guid };
	const struct ib_fabric_neighbor *cable;

	for (unsigned int hop = 0; hop < route->hops; hop++) {
		at.port = route->hop[hop];
		cable = search(&at, keys->neighbors, keys->num_neighbors, sizeof(at),
			       cmp_neighbors);
		if (!cable)
			return to->guid;
		at.guid = cable->peer_guid;
	}
	return at.guid;
}

u64 keys_choose(const struct keys *keys, const struct route *route, const struct port *to)
{
	const struct ib_fabric_key *own;
	struct ib_fabric_key port = {};

	if (!keys->num_keys)
		return 0;
	port.guid = destination(keys, route, to);
	own = search(&port, keys->keys, keys->num_keys, sizeof(port), cmp_keys);
	return own ? own->m_key : 0;
}
