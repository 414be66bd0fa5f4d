/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between the kernels that we build for. */
#ifndef IBF_COMPAT_H
#define IBF_COMPAT_H

#ifdef IBF_HAVE_LINUX_UNALIGNED_H
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

/* Old kernels never write to a kobj_type either, but do not take it as const. */
#define ibf_ktype(type)	((void *)(type))

#endif
