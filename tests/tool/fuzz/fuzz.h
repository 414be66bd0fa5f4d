/* SPDX-License-Identifier: GPL-2.0 */
/* What the libFuzzer targets share. Each is linked with the command, less its main.c. */
#ifndef IBFABRIC_FUZZ_H
#define IBFABRIC_FUZZ_H

#include <assert.h>

#include "util/util.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

/* As textfile_read() gives it. */
static inline char *text_of(const u8 *data, size_t size)
{
	return memcpy(xcalloc(size + 1, 1), data, size);
}

/* What reaches a terminal has no control characters. */
static inline void assert_clean(const char *text)
{
	for (; *text; text++)
		assert((unsigned char)*text >= ' ' && *text != 0x7f);
}

static inline void check_error(char *error)
{
	assert(!strncmp(error, "input:", 6));
	assert_clean(error);
	free(error);
}

#endif
