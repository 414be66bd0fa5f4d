/* SPDX-License-Identifier: GPL-2.0 */
/* The module's parameters. */
#ifndef IBF_PARAMS_H
#define IBF_PARAMS_H

#include "util/config.h"

extern struct ibf_config ibf_params;

bool ibf_params_take_new_key(void);
bool ibf_params_await_keys(void);
void ibf_params_keys_loaded(bool changed);
bool ibf_params_select(const char *ibdev, u32 port, u64 guid);

#endif
