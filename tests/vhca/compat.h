/* SPDX-License-Identifier: GPL-2.0 */
/* What differs in the signatures of a provider's operations. Kbuild looks for each. */
#ifndef VHCA_COMPAT_H
#define VHCA_COMPAT_H

#ifdef VHCA_PORT_IS_U32
#define vhca_port_t u32
#else
#define vhca_port_t u8
#endif

#ifdef VHCA_CQ_TAKES_BUNDLE
#define vhca_cq_user uverbs_attr_bundle
#else
#define vhca_cq_user ib_udata
#endif

#ifndef VHCA_HAS_KERNEL_CAPS
#define kernel_cap_flags device_cap_flags
#define IBK_LOCAL_DMA_LKEY IB_DEVICE_LOCAL_DMA_LKEY
#endif

#endif
