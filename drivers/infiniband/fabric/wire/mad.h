/* SPDX-License-Identifier: GPL-2.0 */
/* The MAD around an attribute: a query's Get, and whether its reply answers it. */
#ifndef IBF_MAD_H
#define IBF_MAD_H

#include "wire/query.h"

void ibf_mad_header(void *mad, u8 class, u8 version, u8 method, u64 tid, __be16 attr);
void ibf_mad_encode(const struct ibf_query *q, u64 tid, u64 m_key, void *mad);
enum ibf_result ibf_mad_check(const struct ibf_query *q);
u16 ibf_mad_status(const struct ibf_query *q);

#endif
