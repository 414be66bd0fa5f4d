/* SPDX-License-Identifier: GPL-2.0 */
/* Cables with no row: extra ones, and those beyond what the plan covers. */
#ifndef IBFABRIC_MODEL_EXTRAS_H
#define IBFABRIC_MODEL_EXTRAS_H

#include "model/survey.h"

/* Call it last: it takes the cables that are still unexplained. */
void find_extras(struct survey *s);

#endif
