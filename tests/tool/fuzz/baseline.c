// SPDX-License-Identifier: GPL-2.0
#include "fuzz.h"
#include "model/errors.h"
#include "source/baseline.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = text_of(data, size), *error;
	struct baseline base;

	error = baseline_parse(&base, "input", text, size);
	if (error) {
		assert(!base.count);
		check_error(error);
	}
	baseline_free(&base);
	free(text);
	return 0;
}
