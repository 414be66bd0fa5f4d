// SPDX-License-Identifier: GPL-2.0
#include <net/genetlink.h>

#include "export/set_keys.h"
#include "wire/keys.h"

#define for_each_request_attr(attr, info, left) \
	nlmsg_for_each_attr(attr, (info)->nlhdr, GENL_HDRLEN, left)

/* Returns how many entries of @size all attributes of @type hold, or an error. */
static int count_entries(struct genl_info *info, int type, size_t size)
{
	struct nlattr *attr;
	int left, count = 0;

	for_each_request_attr(attr, info, left) {
		if (nla_type(attr) != type)
			continue;
		if (nla_len(attr) % size)
			return -EINVAL;
		count += nla_len(attr) / size;
		if (count > IB_FABRIC_MAX_KEYS)
			return -E2BIG;
	}
	return count;
}

static void join_entries(struct genl_info *info, int type, void *to)
{
	struct nlattr *attr;
	int left;

	for_each_request_attr(attr, info, left) {
		if (nla_type(attr) != type)
			continue;
		memcpy(to, nla_data(attr), nla_len(attr));
		to += nla_len(attr);
	}
}

static struct ibf_keys *parse(struct genl_info *info)
{
	int keys = count_entries(info, IB_FABRIC_A_KEYS, sizeof(struct ib_fabric_key));
	int ends = count_entries(info, IB_FABRIC_A_NEIGHBORS, sizeof(struct ib_fabric_neighbor));
	struct nlattr *dir = info->attrs[IB_FABRIC_A_KEY_DIR];
	struct ibf_keys *set;

	if (keys < 0 || ends < 0)
		return ERR_PTR(min(keys, ends));
	set = ibf_keys_alloc(keys, ends);
	if (!set)
		return ERR_PTR(-ENOMEM);

	join_entries(info, IB_FABRIC_A_KEYS, set->keys);
	join_entries(info, IB_FABRIC_A_NEIGHBORS, set->neighbors);
	if (dir)
		strscpy(set->dir, nla_data(dir), sizeof(set->dir));
	if (ibf_keys_are_valid(set))
		return set;
	ibf_keys_free(set);
	return ERR_PTR(-EINVAL);
}

/* Wipes the keys in the request, which an error would echo, and which is freed as it is. */
struct ibf_keys *ibf_keys_from_request(struct genl_info *info)
{
	struct ibf_keys *set = parse(info);
	struct nlattr *attr;
	int left;

	for_each_request_attr(attr, info, left)
		if (nla_type(attr) == IB_FABRIC_A_KEYS)
			memzero_explicit(nla_data(attr), nla_len(attr));
	return set;
}
