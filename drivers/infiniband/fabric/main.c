// SPDX-License-Identifier: GPL-2.0
/*
 * ib_fabric shows every node of an InfiniBand subnet as if it were a local HCA.
 * Documentation/architecture.md is the map.
 */
#include <linux/module.h>

#include "fabric.h"
#include "local.h"
#include "sysfs.h"

static int __init ibf_init(void)
{
	int ret;

	ret = ibf_topology_cache_init();
	if (ret)
		return ret;
	ibf_sysfs_counters_init();
	ret = class_register(&ibf_class);
	if (ret)
		goto err_cache;
	ret = ibf_netlink_init();
	if (ret)
		goto err_class;
	ret = ibf_locals_init();
	if (ret)
		goto err_netlink;

	ibf_debugfs_init();
	ibf_roles_start();
	return 0;

err_netlink:
	ibf_netlink_exit();
err_class:
	class_unregister(&ibf_class);
err_cache:
	ibf_topology_cache_exit();
	return ret;
}

static void __exit ibf_exit(void)
{
	ibf_roles_stop();
	ibf_debugfs_exit();
	ibf_locals_exit();
	ibf_netlink_exit();
	class_unregister(&ibf_class);
	ibf_topology_cache_exit();
}

module_init(ibf_init);
module_exit(ibf_exit);

MODULE_DESCRIPTION("InfiniBand fabric monitor");
MODULE_LICENSE("GPL");
MODULE_VERSION("0.1.0");
