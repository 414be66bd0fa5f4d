/* SPDX-License-Identifier: GPL-2.0 */
/* One fabric as page/model.js reads it. This is no interface, and what is absent is not known. */
#ifndef IBFABRIC_OUT_PAGE_FABRIC_H
#define IBFABRIC_OUT_PAGE_FABRIC_H

#include "model/fabric.h"

/* @past is the same fabric with a timeline, or NULL. */
void print_page_fabric(const struct fabric *f, const struct fabric *past);

#endif
