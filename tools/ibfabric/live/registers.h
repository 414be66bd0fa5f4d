/* SPDX-License-Identifier: GPL-2.0 */
/* What NVIDIA's registers say of a link. @reg is the first REGISTER_SIZE bytes, untrusted. */
#ifndef IBFABRIC_LIVE_REGISTERS_H
#define IBFABRIC_LIVE_REGISTERS_H

#include "model/cable.h"

/* Each fills its part of @e; false if the bytes make no sense. */
bool take_module(struct cable_end *e, const u8 *reg);
bool take_fec(struct cable_end *e, const u8 *reg);
bool take_status(struct cable_end *e, const u8 *reg);
bool take_last_down(struct cable_end *e, const u8 *reg);
bool take_bit_errors(struct cable_end *e, const u8 *reg);

#endif
