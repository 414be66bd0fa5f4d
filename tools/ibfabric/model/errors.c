// SPDX-License-Identifier: GPL-2.0
#include "model/error_log.h"
#include "model/errors.h"

static int saved_order(const void *pa, const void *pb)
{
	const struct saved_port *a = pa, *b = pb;

	return cmp_u64(a->guid, b->guid) ?: a->num - b->num;
}

void baseline_sort(struct baseline *base)
{
	sort(base->ports, base->count, sizeof(*base->ports), saved_order);
}

void baseline_free(struct baseline *base)
{
	for (size_t i = 0; i < base->count; i++)
		free(base->ports[i].value);
	free(base->ports);
	*base = (struct baseline){};
}

static struct port_errors recorded_errors(const struct port *p)
{
	struct port_errors errors = {};

	for_each_counter(c) {
		errors.value[c] = p->errors ? p->errors->gained[c] : 0;
		if (errors.value[c])
			counter_set_add(&errors.nonzero, c);
		if (counter_is_error(c) && p->counters &&
		    counter_set_has(&p->counters->saturated, c))
			counter_set_add(&errors.saturated, c);
	}
	return errors;
}

struct port_errors port_errors(const struct port *p, const struct baseline *base)
{
	const struct saved_port key = { .guid = p->node->guid, .num = p->num }, *saved = NULL;
	struct port_errors errors = {};

	if (base && base->until)
		return recorded_errors(p);
	if (base) {
		saved = search(&key, base->ports, base->count, sizeof(key), saved_order);
		errors.unsaved = !saved;
	}
	for_each_counter(c) {
		u64 was = saved && saved->value ? saved->value[c] : 0, now;

		if (!counter_is_error(c) || !port_has_counter(p, c))
			continue;
		now = counter_value(p->counters, c);
		errors.value[c] = now < was ? now : now - was;
		if (errors.value[c])
			counter_set_add(&errors.nonzero, c);
		if (counter_set_has(&p->counters->saturated, c))
			counter_set_add(&errors.saturated, c);
		if (now < was)
			counter_set_add(&errors.reset, c);
	}
	return errors;
}
