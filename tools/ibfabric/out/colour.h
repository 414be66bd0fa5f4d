/* SPDX-License-Identifier: GPL-2.0 */
/* Colour is used only on a terminal, and not under NO_COLOR. */
#ifndef IBFABRIC_OUT_COLOUR_H
#define IBFABRIC_OUT_COLOUR_H

enum colour { PLAIN, RED, YELLOW, GREEN, BOLD };

const char *colour_escape(enum colour colour);	/* NULL if none is to be used */
const char *colour_str(enum colour colour, const char *text);

#endif
