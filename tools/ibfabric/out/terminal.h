/* SPDX-License-Identifier: GPL-2.0 */
/* The terminal of a command that keeps running. */
#ifndef IBFABRIC_OUT_TERMINAL_H
#define IBFABRIC_OUT_TERMINAL_H

/* Keys are read as they are typed, with no echo, until the program ends in any way. */
void take_terminal(void);

#endif
