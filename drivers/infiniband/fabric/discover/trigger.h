/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A trap or a counter only says where to look. Triggers wait in lists, where
 * repeats merge, until the scheduler admits them; otherwise a steady stream of
 * them would keep the sweep from ever settling.
 */
#ifndef IBF_TRIGGER_H
#define IBF_TRIGGER_H

#include "discover/queue.h"
#include "wire/sa.h"

#define IBF_NAME_TICK_MS	5000

void ibf_trigger_port(struct ibf_sweep *sweep, struct ibf_port *port, u8 want, bool urgent);
void ibf_trigger_names(struct ibf_sweep *sweep);
unsigned int ibf_trigger_trap(struct ibf_sweep *sweep, const struct ibf_sa_message *msg);
void ibf_trigger_admit(struct ibf_sweep *sweep, bool urgent);
unsigned int ibf_trigger_settling_delay(const struct ibf_sweep *sweep);
void ibf_trigger_settling(struct ibf_sweep *sweep);

#endif
