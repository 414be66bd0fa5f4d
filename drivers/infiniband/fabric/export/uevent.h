/* SPDX-License-Identifier: GPL-2.0 */
/* The variables of an event's uevent. */
#ifndef IBF_UEVENT_H
#define IBF_UEVENT_H

#include "export/export.h"

void ibf_uevent_fill(struct kobj_uevent_env *env, const struct ibf_export *ex,
		     const struct ibf_event *event);

#endif
