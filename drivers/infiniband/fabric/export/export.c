// SPDX-License-Identifier: GPL-2.0
#include "export/export.h"

/* By number. An entry holds no reference: it is erased before the last one can go. */
static DEFINE_XARRAY_ALLOC(exports);

/* @ex is zeroed. From now on, only its last reference may free it. */
void ibf_export_init(struct ibf_export *ex)
{
	device_initialize(&ex->dev);
	ibf_ring_init(&ex->ring);
	ex->node_dirs = RB_ROOT;
	ex->claims = RB_ROOT;
	ex->started_ms = ibf_unix_ms();
}

/* The lowest free one. */
int ibf_export_take_index(struct ibf_export *ex)
{
	return xa_alloc(&exports, &ex->index, NULL, xa_limit_31b, GFP_KERNEL);
}

/* From now on it can be found. Its entry is reserved, so this cannot fail. */
void ibf_export_list(struct ibf_export *ex)
{
	xa_store(&exports, ex->index, ex, GFP_KERNEL);
}

void ibf_export_free_index(struct ibf_export *ex)
{
	xa_erase(&exports, ex->index);
}

/* The fabric with the lowest number not below @index, with a reference; or NULL. */
struct ibf_export *ibf_export_get_from(u32 index)
{
	unsigned long at = index;
	struct ibf_export *ex;

	xa_lock(&exports);
	ex = xa_find(&exports, &at, U32_MAX, XA_PRESENT);
	if (ex)
		get_device(&ex->dev);
	xa_unlock(&exports);
	return ex;
}

void ibf_export_put(struct ibf_export *ex)
{
	put_device(&ex->dev);
}
