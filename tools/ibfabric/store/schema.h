/* SPDX-License-Identifier: GPL-2.0 */
/* The tables of the store. */
#ifndef IBFABRIC_STORE_SCHEMA_H
#define IBFABRIC_STORE_SCHEMA_H

#define SCHEMA_APPLICATION_ID	1229080136	/* "IBFH" */
/* Once released, a version never changes: tests/tool/cases has a sample of each. */
#define SCHEMA_VERSION		1

/*
 * Step N makes version N + 1 of version N, and a writer takes those that are due.
 * A reader cannot, so it must do without the tables of later steps.
 */
extern const char * const schema_steps[SCHEMA_VERSION];

#endif
