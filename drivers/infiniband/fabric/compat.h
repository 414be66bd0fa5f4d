/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between the kernels that we build for. Kbuild probes for each. */
#ifndef IBF_COMPAT_H
#define IBF_COMPAT_H

#ifdef HAVE_LINUX_UNALIGNED_H
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

#endif
