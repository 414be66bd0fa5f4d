/* SPDX-License-Identifier: GPL-2.0 */
/* How much is wrong with a fabric, in numbers. */
#ifndef IBFABRIC_CHECK_TROUBLE_H
#define IBFABRIC_CHECK_TROUBLE_H

#include "model/fabric.h"

struct trouble {
	size_t lost, down, unknown, conflict, silent, inactive, slow, half_rate;
};

struct trouble find_trouble(const struct fabric *f);

#endif
