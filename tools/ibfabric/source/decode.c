// SPDX-License-Identifier: GPL-2.0
/* The module's netlink messages, into the model. */
#include <linux/genetlink.h>

#include "model/fields.h"
#include "source/decode.h"

#define MAX_ATTRS 128

/* With a constant size, memcpy() is one instruction and not a call. */
static void copy_number(void *member, const void *payload, int size)
{
	if (size == sizeof(u8))
		memcpy(member, payload, sizeof(u8));
	else if (size == sizeof(u16))
		memcpy(member, payload, sizeof(u16));
	else if (size == sizeof(u32))
		memcpy(member, payload, sizeof(u32));
	else
		memcpy(member, payload, sizeof(u64));
}

static void copy_field(const struct field *field, const struct nlattr *attr, void *member)
{
	const void *payload = (const char *)attr + NLA_HDRLEN;
	int len = attr->nla_len - NLA_HDRLEN;

	if (field->type == FIELD_NUMBER && len == field->size)
		copy_number(member, payload, len);
	else if (field->type == FIELD_STRING)
		memcpy(member, payload, MIN(len, field->size - 1));
	else if (field->type == FIELD_FLAG)
		*(bool *)member = true;
}

/* The attributes of the last message of one kind. Those with a member are not kept. */
struct message {
	const struct fields *fields;
	const struct field *by_attr[MAX_ATTRS];
	const struct nlattr *attrs[MAX_ATTRS];
	size_t num_attrs;
};

static_assert(__IB_FABRIC_A_MAX <= MAX_ATTRS && __IB_FABRIC_PORT_A_MAX <= MAX_ATTRS,
	      "the largest sets of attributes must fit");

/* Copies the attributes that have members to @object, and returns the others by type. */
static const struct nlattr **decode(const struct nlmsghdr *nlh, struct message *m, void *object)
{
	const char *at = (const char *)nlh + NLMSG_HDRLEN + GENL_HDRLEN;
	const char *end = (const char *)nlh + NLMSG_ALIGN(nlh->nlmsg_len);

	if (!m->num_attrs) {
		for_each_field(field, m->fields) {
			m->by_attr[field->attr] = field->type == FIELD_OTHER ? NULL : field;
			m->num_attrs = MAX(m->num_attrs, field->attr + 1U);
		}
	}
	memset(m->attrs, 0, m->num_attrs * sizeof(*m->attrs));
	/* By hand, since libmnl's accessors are five calls for each of millions of these. */
	while (end - at >= NLA_HDRLEN) {
		const struct nlattr *attr = (const void *)at;
		unsigned int type = attr->nla_type & NLA_TYPE_MASK;
		const struct field *field = type < m->num_attrs ? m->by_attr[type] : NULL;

		if (attr->nla_len < NLA_HDRLEN || attr->nla_len > end - at)
			break;
		at += NLA_ALIGN(attr->nla_len);
		if (field)
			copy_field(field, attr, (char *)object + field->offset);
		else if (type < m->num_attrs)
			m->attrs[type] = attr;
	}
	return m->attrs;
}

static u64 number(const struct nlattr *attr)
{
	const void *payload = attr ? (const char *)attr + NLA_HDRLEN : NULL;
	u64 value;

	switch (attr ? attr->nla_len - NLA_HDRLEN : 0) {
	case sizeof(u8):
		return *(const u8 *)payload;
	case sizeof(u32):
		return *(const u32 *)payload;
	case sizeof(u64):
		/* An attribute is aligned to only four bytes. */
		memcpy(&value, payload, sizeof(value));
		return value;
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
	static struct message message = { .fields = &fabric_fields };

	decode(nlh, &message, f);
	snprintf(f->name, sizeof(f->name), "fabric%u", f->index);
}

static char *decode_text(const struct nlattr *attr)
{
	return must(attr ? strndup(mnl_attr_get_str(attr), mnl_attr_get_payload_len(attr)) :
			   strdup(""));
}

void decode_node(const struct nlmsghdr *nlh, struct node *n)
{
	static struct message message = { .fields = &node_fields };
	const struct nlattr **attrs = decode(nlh, &message, n);
	const struct nlattr *kept = attrs[IB_FABRIC_NODE_A_KEPT_DESC];

	n->desc = decode_text(kept ?: attrs[IB_FABRIC_NODE_A_DESC]);
	n->factory_desc = kept ? decode_text(attrs[IB_FABRIC_NODE_A_DESC]) : NULL;
	n->route = decode_route(attrs[IB_FABRIC_NODE_A_ROUTE], attrs[IB_FABRIC_NODE_A_ENTRY_PORT]);
}

static struct counters *decode_reading(const struct nlattr **attrs)
{
	struct counters head = { .age_ms = number(attrs[IB_FABRIC_PORT_A_COUNTERS_AGE_MS]) };
	u64 values[NUM_COUNTERS];

	head.present = decode_counters(attrs[IB_FABRIC_PORT_A_COUNTERS], values);
	head.saturated = decode_saturated(attrs[IB_FABRIC_PORT_A_SATURATED],
					  attrs[IB_FABRIC_PORT_A_COUNTERS_SATURATED]);
	head.boot_ms = boot_ms() - head.age_ms;
	decode_lanes(attrs[IB_FABRIC_PORT_A_LANE_ERRORS], &head);
	return counters_new(&head, values);
}

static struct gains *decode_gains(const struct nlattr **attrs)
{
	u64 span_us = number(attrs[IB_FABRIC_PORT_A_GAINS_SPAN_US]), values[NUM_COUNTERS] = {};

	if (attrs[IB_FABRIC_PORT_A_GAINS])
		decode_counters(attrs[IB_FABRIC_PORT_A_GAINS], values);
	return span_us ? gains_new(span_us, values) : NULL;
}

bool decode_port(const struct nlmsghdr *nlh, const struct fabric *f, struct port_parts parts,
		 struct port *p)
{
	static struct message message = { .fields = &port_fields };
	const struct nlattr **attrs = decode(nlh, &message, p);
	struct node *last = f->num_ports ? f->ports[f->num_ports - 1].node : NULL;
	u64 guid = number(attrs[IB_FABRIC_PORT_A_NODE_GUID]);

	p->node = last && last->guid == guid ? last : fabric_node(f, guid);
	if (!p->node)
		return false;
	if (parts.route)
		p->route = decode_route(attrs[IB_FABRIC_PORT_A_ROUTE],
					attrs[IB_FABRIC_PORT_A_ENTRY_PORT]);
	if (attrs[IB_FABRIC_PORT_A_COUNTERS] && parts.counters)
		p->counters = decode_reading(attrs);
	if (p->counters && parts.gains)
		p->gains = decode_gains(attrs);
	return true;
}

const struct nlattr *decode_event(const struct nlmsghdr *nlh, struct event *e)
{
	static struct message message = { .fields = &event_fields };

	return decode(nlh, &message, e)[IB_FABRIC_EVENT_A_VARIABLES];
}
