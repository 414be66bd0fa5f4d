/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IBFABRIC_UTIL_EMBED_H
#define IBFABRIC_UTIL_EMBED_H

/*
 * A file as the string @name. The Makefile must say that the object depends on it. The
 * symbol is global, since link-time optimization may part this text from its users.
 */
#define EMBED(name, path) \
	__asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name ":\n" \
		".incbin \"" path "\"\n.byte 0\n.popsection"); \
	extern const char name[]

#endif
