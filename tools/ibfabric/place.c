// SPDX-License-Identifier: GPL-2.0
#include "model.h"

const char *node_place(const struct node *n __maybe_unused)
{
	return NULL;
}

const char *port_place(const struct port *p __maybe_unused)
{
	return NULL;
}
