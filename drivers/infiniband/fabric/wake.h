/* SPDX-License-Identifier: GPL-2.0 */
/* Whoever changes something that roles depend on says so here, and need not know role.c. */
#ifndef IBF_WAKE_H
#define IBF_WAKE_H

#include <linux/workqueue.h>

void ibf_wake_set(struct delayed_work *work);
void ibf_wake_roles(void);

#endif
