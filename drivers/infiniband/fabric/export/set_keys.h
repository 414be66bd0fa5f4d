/* SPDX-License-Identifier: GPL-2.0 */
/* The request of IB_FABRIC_CMD_SET_KEYS. */
#ifndef IBF_SET_KEYS_H
#define IBF_SET_KEYS_H

struct genl_info;

struct ibf_keys *ibf_keys_from_request(struct genl_info *info);

#endif
