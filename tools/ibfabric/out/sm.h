/* SPDX-License-Identifier: GPL-2.0 */
/* The output of `sm`. */
#ifndef IBFABRIC_OUT_SM_H
#define IBFABRIC_OUT_SM_H

#include "live/sm.h"

void print_sms(const struct sms *sms, enum sm_fault fault);

#endif
