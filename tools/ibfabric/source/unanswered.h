/* SPDX-License-Identifier: GPL-2.0 */
/* The warnings in a dump which say that a part of the fabric was not seen. */
#ifndef IBFABRIC_SOURCE_UNANSWERED_H
#define IBFABRIC_SOURCE_UNANSWERED_H

#include "model/fabric.h"

/* Keeps @warning among the gaps of @f, if it is of that kind. */
void unanswered_note(struct fabric *f, unsigned int line, const char *warning);
/* Once @f is built: marks the ports that the routes end at as silent, as the module would. */
void unanswered_place(struct fabric *f);

#endif
