// SPDX-License-Identifier: GPL-2.0
#include <linux/spinlock.h>

#include "wake.h"

/* Parameters can be written before the module has started and while it goes. */
static DEFINE_SPINLOCK(lock);
static struct delayed_work *role_work;

/* After NULL, nobody is still about to queue the old one. */
void ibf_wake_set(struct delayed_work *work)
{
	spin_lock(&lock);
	role_work = work;
	spin_unlock(&lock);
}

void ibf_wake_roles(void)
{
	spin_lock(&lock);
	if (role_work)
		mod_delayed_work(system_long_wq, role_work, 0);
	spin_unlock(&lock);
}
