// SPDX-License-Identifier: GPL-2.0
#include "fuzz.h"
#include "model/namemap.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = text_of(data, size), *error;
	struct namemap map;

	error = namemap_parse(&map, "input", text, size);
	if (error) {
		assert(!map.count);
		check_error(error);
	}
	namemap_free(&map);
	free(text);
	return 0;
}
