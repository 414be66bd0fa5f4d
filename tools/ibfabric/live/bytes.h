/* SPDX-License-Identifier: GPL-2.0 */
/* Big-endian fields at any address. */
#ifndef IBFABRIC_LIVE_BYTES_H
#define IBFABRIC_LIVE_BYTES_H

#include "util/util.h"

static inline u16 get_be16(const u8 *at)
{
	return at[0] << 8 | at[1];
}

static inline int get_signed_be16(const u8 *at)
{
	return (int16_t)get_be16(at);
}

static inline u32 get_be32(const u8 *at)
{
	return (u32)get_be16(at) << 16 | get_be16(at + 2);
}

static inline u64 get_be64(const u8 *at)
{
	return (u64)get_be32(at) << 32 | get_be32(at + 4);
}

#endif
