/* SPDX-License-Identifier: GPL-2.0 */
/* A private UD QP that exchanges MADs with QP1 of one LID. For one thread at a time. */
#ifndef IBF_UD_H
#define IBF_UD_H

#include "io/port.h"

struct ibf_ud;

struct ibf_ud *ibf_ud_open(const struct ibf_local_port *port, u16 pkey_index,
			   struct ibf_kick kick);
void ibf_ud_close(struct ibf_ud *ud);
int ibf_ud_restart(struct ibf_ud *ud, u16 pkey_index);
void ibf_ud_set_kick(struct ibf_ud *ud, struct ibf_kick kick);
u32 ibf_ud_qpn(const struct ibf_ud *ud);
bool ibf_ud_is_broken(const struct ibf_ud *ud);
int ibf_ud_aim(struct ibf_ud *ud, u16 lid, u8 sl);
void ibf_ud_send(struct ibf_ud *ud, const void *mad);
bool ibf_ud_receive(struct ibf_ud *ud, void *mad);

#endif
