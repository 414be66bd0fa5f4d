// SPDX-License-Identifier: GPL-2.0
#include "source/walk.h"

#define MAX_VALUE_BYTES	65536
#define BLANKS		" \t\r\n"
#define CUT_SHORT	"the file is cut short"

bool walk_begin(struct walk *w, const char *path, char *text, size_t len)
{
	*w = (struct walk){ .tokener = must(json_tokener_new()), .start = text, .end = text + len };
	lines_init(&w->lines, path, text, len);
	w->at = w->lines.next;
	return !w->lines.error;
}

char *walk_end(struct walk *w)
{
	json_tokener_free(w->tokener);
	return w->lines.error;
}

bool walk_fail(struct walk *w, const char *fmt, ...)
{
	va_list ap;

	if (w->lines.error)
		return false;
	w->lines.number = 1;
	for (const char *s = w->start; s < w->at; s++)
		w->lines.number += *s == '\n';
	va_start(ap, fmt);
	lines_fail(&w->lines, "%s", short_lived(xvasprintf(fmt, ap)));
	va_end(ap);
	return false;
}

bool walk_take(struct walk *w, char c)
{
	w->at += strspn(w->at, BLANKS);
	if (*w->at != c)
		return false;
	w->at++;
	return true;
}

bool walk_expect(struct walk *w, char c)
{
	return walk_take(w, c) ||
	       (*w->at ? walk_fail(w, "expected '%c'", c) : walk_fail(w, CUT_SHORT));
}

bool walk_value(struct walk *w, struct json_object **value)
{
	enum json_tokener_error err;

	json_tokener_reset(w->tokener);
	*value = json_tokener_parse_ex(w->tokener, w->at, MIN(w->end - w->at, MAX_VALUE_BYTES));
	err = json_tokener_get_error(w->tokener);
	w->at += w->tokener->char_offset;
	if (err == json_tokener_continue)
		return w->at == w->end ? walk_fail(w, CUT_SHORT) :
		       walk_fail(w, "a value longer than %u bytes", MAX_VALUE_BYTES);
	/* Leave errors that are found later at the value's own line. */
	while (w->at > w->start && strchr(BLANKS, w->at[-1]))
		w->at--;
	return err == json_tokener_success || walk_fail(w, "%s", json_tokener_error_desc(err));
}

/* From its opening quote to its closing one, or to the end of its line. */
static const char *string_end(const char *s)
{
	for (s++; *s && *s != '"' && *s != '\n'; s++)
		s += *s == '\\' && s[1];
	return s;
}

bool walk_skip(struct walk *w)
{
	static const bool plain[256] = {
		['0' ... '9'] = true, [','] = true, [':'] = true, ['.'] = true, ['+'] = true,
		['-'] = true, ['E'] = true, [' '] = true, ['\t'] = true, ['\r'] = true,
		['\n'] = true,
		/* Of true, false and null. */
		['a'] = true, ['e'] = true, ['f'] = true, ['l'] = true, ['n'] = true,
		['r' ... 'u'] = true,
	};
	struct json_object *value = NULL;
	size_t depth = 1;
	const char *s;

	if (!walk_take(w, '[') && !walk_take(w, '{')) {
		walk_value(w, &value);
		json_object_put(value);
		return !w->lines.error;
	}
	for (s = w->at; depth; s++) {
		while (plain[(u8)*s])
			s++;
		if (*s == '"')
			s = string_end(s);
		if (*s == '[' || *s == '{')
			depth++;
		else if (*s == ']' || *s == '}')
			depth--;
		else if (*s != '"')
			break;
	}
	w->at = s;
	return !depth || walk_fail(w, "%s", *s ? "unexpected character" : CUT_SHORT);
}

bool json_number(struct json_object *value, u64 max, u64 *number)
{
	int64_t signed_number = json_object_get_int64(value);

	*number = signed_number;
	return json_object_is_type(value, json_type_int) && signed_number >= 0 && *number <= max;
}
