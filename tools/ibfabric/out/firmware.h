/* SPDX-License-Identifier: GPL-2.0 */
/* Versions by PSID, and the switches' uptime and temperature. */
#ifndef IBFABRIC_OUT_FIRMWARE_H
#define IBFABRIC_OUT_FIRMWARE_H

#include "live/vitals.h"
#include "model/firmware.h"

void print_firmware(const struct firmware_groups *groups, bool all_names);
void print_vitals(const struct vitals *all, size_t count);

#endif
