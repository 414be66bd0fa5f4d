/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Fields of an attribute, by their place in the specification's tables. Unlike
 * those of <rdma/iba.h>, a field is one number, so that a table can hold it.
 */
#ifndef IBF_FIELD_H
#define IBF_FIELD_H

#include <linux/bits.h>

#include "util/compat.h"

/* Bit 0 is a byte's highest. A field is 64 bits wide, or lies within one 32-bit word. */
#define IBF_FIELD(byte, bit, width)	(((byte) * 8 + (bit)) << 8 | (width))

static __always_inline unsigned int ibf_field_offset(unsigned int field)
{
	return field >> 8;
}

static __always_inline unsigned int ibf_field_width(unsigned int field)
{
	return field & 0xff;
}

static __always_inline u64 ibf_field_max(unsigned int field)
{
	return ~0ULL >> (64 - ibf_field_width(field));
}

static __always_inline unsigned int ibf_field_shift(unsigned int field)
{
	return 32 - ibf_field_offset(field) % 32 - ibf_field_width(field);
}

static __always_inline u64 ibf_get(const u8 *data, unsigned int field)
{
	data += ibf_field_offset(field) / 32 * 4;
	if (ibf_field_width(field) == 64)
		return get_unaligned_be64(data);
	return get_unaligned_be32(data) >> ibf_field_shift(field) & ibf_field_max(field);
}

/* Of at most 32 bits, which are zero so far. */
static __always_inline void ibf_set(u8 *data, unsigned int field, u32 value)
{
	data += ibf_field_offset(field) / 32 * 4;
	value &= ibf_field_max(field);
	put_unaligned_be32(get_unaligned_be32(data) | value << ibf_field_shift(field), data);
}

#endif
