// SPDX-License-Identifier: GPL-2.0
#include "live/bytes.h"
#include "model/place.h"
#include "out/mads.h"

#define LINE_BYTES	32
#define HEADER_BYTES	24
#define METHOD_RESPONSE	0x80

void print_mad(const struct port *p, const u8 *mad, size_t length)
{
	printf("%s (device 0x%04x): ", port_str(p), p->node->device_id);
	if (length < HEADER_BYTES) {
		puts("no reply\n");
		return;
	}
	printf("%s of %zu bytes, class 0x%02x, attribute 0x%04x, modifier 0x%x, status 0x%04x",
	       mad[3] & METHOD_RESPONSE ? "reply" : "request", length, mad[1], get_be16(mad + 16),
	       get_be32(mad + 20), get_be16(mad + 4));
	/* Lines of zeros at the end are left out. */
	while (length > LINE_BYTES && !mad[length - 1])
		length--;
	for (size_t i = 0; i < roundup(length, LINE_BYTES); i++) {
		if (!(i % LINE_BYTES))
			printf("\n  %02zx:", i);
		printf("%s%02x", i % 4 ? "" : " ", i < length ? mad[i] : 0);
	}
	puts(mad[3] & METHOD_RESPONSE ? "\n" : "");
}
