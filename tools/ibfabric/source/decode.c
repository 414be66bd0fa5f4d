// SPDX-License-Identifier: GPL-2.0
/* The module's netlink messages, into the model. */
#include <linux/genetlink.h>

#include "model/fields.h"
#include "source/decode.h"

static void copy_field(const struct field *field, const struct nlattr *attr, void *member)
{
	const void *payload = (const char *)attr + NLA_HDRLEN;
	int len = attr->nla_len - NLA_HDRLEN;

	if (field->type == FIELD_NUMBER && len == field->size)
		memcpy(member, payload, len);
	else if (field->type == FIELD_STRING)
		memcpy(member, payload, MIN(len, field->size - 1));
	else if (field->type == FIELD_FLAG)
		*(bool *)member = true;
}

/* Leave each attribute below @num_attrs in @attrs, and copy those of @fields to @object. */
static void decode(const struct nlmsghdr *nlh, const struct fields *fields, void *object,
		   const struct nlattr **attrs, size_t num_attrs)
{
	const char *at = mnl_nlmsg_get_payload_offset(nlh, GENL_HDRLEN);
	const char *end = mnl_nlmsg_get_payload_tail(nlh);

	/* By hand, since libmnl's accessors are five calls for each of millions of these. */
	while (end - at >= NLA_HDRLEN) {
		const struct nlattr *attr = (const void *)at;
		unsigned int type = attr->nla_type & NLA_TYPE_MASK;

		if (attr->nla_len < NLA_HDRLEN || attr->nla_len > end - at)
			break;
		at += NLA_ALIGN(attr->nla_len);
		if (type < num_attrs)
			attrs[type] = attr;
	}
	for_each_field(field, fields) {
		if (attrs[field->attr])
			copy_field(field, attrs[field->attr], (char *)object + field->offset);
	}
}

static u64 number(const struct nlattr *attr)
{
	switch (attr ? mnl_attr_get_payload_len(attr) : 0) {
	case sizeof(u8):
		return mnl_attr_get_u8(attr);
	case sizeof(u32):
		return mnl_attr_get_u32(attr);
	case sizeof(u64):
		return mnl_attr_get_u64(attr);
	default:
		return 0;
	}
}

static struct route *decode_route(const struct nlattr *hops, const struct nlattr *entry_port)
{
	size_t len = hops ? mnl_attr_get_payload_len(hops) : 0;
	struct route *route;

	if (!hops || len > MAX_HOPS)
		return NULL;
	route = xcalloc(1, sizeof(*route) + len);
	route->hops = len;
	route->entry_port = number(entry_port);
	memcpy(route->hop, mnl_attr_get_payload(hops), len);
	return route;
}

/* A nest by counter. @values is NULL if it holds flags. */
static struct counter_set decode_counters(const struct nlattr *nest, u64 *values)
{
	struct counter_set present = {};
	const struct nlattr *attr;

	mnl_attr_for_each_nested(attr, nest) {
		unsigned int counter = mnl_attr_get_type(attr);

		if (counter == IB_FABRIC_COUNTER_PAD || counter >= NUM_COUNTERS)
			continue;
		counter_set_add(&present, counter);
		if (values)
			values[counter] = number(attr);
	}
	return present;
}

/* Release 0.1.0 of the module sends only the mask. */
static struct counter_set decode_saturated(const struct nlattr *nest, const struct nlattr *mask)
{
	if (nest)
		return decode_counters(nest, NULL);
	return (struct counter_set){ .words[0] = number(mask) };
}

static void decode_lanes(const struct nlattr *attr, struct counters *counters)
{
	if (!attr)
		return;
	counters->num_lanes = MIN(mnl_attr_get_payload_len(attr) / sizeof(u32), MAX_PORT_LANES);
	memcpy(counters->lane_errors, mnl_attr_get_payload(attr),
	       counters->num_lanes * sizeof(u32));
}

void decode_fabric(const struct nlmsghdr *nlh, struct fabric *f)
{
	const struct nlattr *attrs[__IB_FABRIC_A_MAX] = {};

	decode(nlh, &fabric_fields, f, attrs, ARRAY_SIZE(attrs));
	snprintf(f->name, sizeof(f->name), "fabric%u", f->index);
}

static char *decode_text(const struct nlattr *attr)
{
	return must(attr ? strndup(mnl_attr_get_str(attr), mnl_attr_get_payload_len(attr)) :
			   strdup(""));
}

void decode_node(const struct nlmsghdr *nlh, struct node *n)
{
	const struct nlattr *attrs[__IB_FABRIC_NODE_A_MAX] = {}, *kept;

	decode(nlh, &node_fields, n, attrs, ARRAY_SIZE(attrs));
	kept = attrs[IB_FABRIC_NODE_A_KEPT_DESC];
	n->desc = decode_text(kept ?: attrs[IB_FABRIC_NODE_A_DESC]);
	n->factory_desc = kept ? decode_text(attrs[IB_FABRIC_NODE_A_DESC]) : NULL;
	n->route = decode_route(attrs[IB_FABRIC_NODE_A_ROUTE], attrs[IB_FABRIC_NODE_A_ENTRY_PORT]);
}

bool decode_port(const struct nlmsghdr *nlh, const struct fabric *f, struct port_parts parts,
		 struct port *p)
{
	const struct nlattr *attrs[__IB_FABRIC_PORT_A_MAX] = {};
	const struct nlattr *counters;

	decode(nlh, &port_fields, p, attrs, ARRAY_SIZE(attrs));
	p->node = fabric_node(f, number(attrs[IB_FABRIC_PORT_A_NODE_GUID]));
	if (!p->node)
		return false;
	if (parts.route)
		p->route = decode_route(attrs[IB_FABRIC_PORT_A_ROUTE],
					attrs[IB_FABRIC_PORT_A_ENTRY_PORT]);
	counters = attrs[IB_FABRIC_PORT_A_COUNTERS];
	if (counters && parts.counters) {
		p->counters = xcalloc(1, sizeof(*p->counters));
		p->counters->present = decode_counters(counters, p->counters->value);
		p->counters->saturated =
			decode_saturated(attrs[IB_FABRIC_PORT_A_SATURATED],
					 attrs[IB_FABRIC_PORT_A_COUNTERS_SATURATED]);
		decode_lanes(attrs[IB_FABRIC_PORT_A_LANE_ERRORS], p->counters);
		p->counters->age_ms = number(attrs[IB_FABRIC_PORT_A_COUNTERS_AGE_MS]);
		p->counters->boot_ms = boot_ms() - p->counters->age_ms;
	}
	if (p->counters && parts.gains && number(attrs[IB_FABRIC_PORT_A_GAINS_SPAN_US])) {
		p->gains = xcalloc(1, sizeof(*p->gains));
		p->gains->span_us = number(attrs[IB_FABRIC_PORT_A_GAINS_SPAN_US]);
		if (attrs[IB_FABRIC_PORT_A_GAINS])
			decode_counters(attrs[IB_FABRIC_PORT_A_GAINS], p->gains->value);
	}
	return true;
}

const struct nlattr *decode_event(const struct nlmsghdr *nlh, struct event *e)
{
	const struct nlattr *attrs[__IB_FABRIC_EVENT_A_MAX] = {};

	decode(nlh, &event_fields, e, attrs, ARRAY_SIZE(attrs));
	return attrs[IB_FABRIC_EVENT_A_VARIABLES];
}
