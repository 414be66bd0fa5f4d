// SPDX-License-Identifier: GPL-2.0
/*
 * ib_fabric shows every node of an InfiniBand subnet as if it were a local HCA.
 * Documentation/architecture.md is the map.
 */
#include <linux/module.h>

#include "export/debugfs.h"
#include "export/netlink.h"
#include "export/sysfs.h"
#include "model/topology.h"
#include "params.h"
#include "role.h"

static int __init ibf_init(void)
{
	int ret;

	ret = ibf_topology_cache_init();
	if (ret)
		return ret;
	ret = ibf_sysfs_init();
	if (ret)
		goto err_cache;
	ret = ibf_netlink_init(ibf_params_keys_loaded);
	if (ret)
		goto err_sysfs;
	ret = ibf_roles_init();
	if (ret)
		goto err_netlink;
	/* An open file would outlive a failed load, so nothing may fail after this. */
	ibf_debugfs_init(ibf_roles_fops);
	ibf_roles_start();
	return 0;

err_netlink:
	ibf_netlink_exit();
err_sysfs:
	ibf_sysfs_exit();
err_cache:
	ibf_topology_cache_exit();
	return ret;
}

static void __exit ibf_exit(void)
{
	ibf_roles_exit();
	ibf_debugfs_exit();
	ibf_netlink_exit();
	ibf_sysfs_exit();
	ibf_topology_cache_exit();
}

module_init(ibf_init);
module_exit(ibf_exit);

MODULE_DESCRIPTION("InfiniBand fabric monitor");
MODULE_LICENSE("GPL");
MODULE_VERSION("0.2.0");
