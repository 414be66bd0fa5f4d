/* SPDX-License-Identifier: GPL-2.0 */
/* A remote host chooses its description, so it must be made safe for each reader. */
#ifndef IBF_TEXT_H
#define IBF_TEXT_H

#include "wire/query.h"
#include "wire/smp.h"

#define IBF_ROUTE_TEXT_SIZE	(sizeof("0") + IBF_MAX_HOPS * (sizeof(",254") - 1))

const char *ibf_desc_printable(const char *desc, char text[IBF_DESC_SIZE + 1]);
const char *ibf_desc_word(const char *desc, bool first_only, char text[IBF_DESC_SIZE + 1]);
const char *ibf_short_name(u8 type, const char *desc, char text[IBF_DESC_SIZE + 1]);
bool ibf_desc_is_factory(const char *desc);
const char *ibf_route_text(const struct ibf_route *route, char text[IBF_ROUTE_TEXT_SIZE]);
const char *ibf_type_word(u8 type);
const char *ibf_result_word(enum ibf_result result);

#endif
