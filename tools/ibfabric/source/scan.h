/* SPDX-License-Identifier: GPL-2.0 */
/* The words of ibnetdiscover's formats. Scanners skip blanks, and move *s only on success. */
#ifndef IBFABRIC_SOURCE_SCAN_H
#define IBFABRIC_SOURCE_SCAN_H

#include "model/link.h"
#include "util/textfile.h"

bool take(char **s, const char *word);		/* in either case */
bool take_number(char **s, int base, u64 max, u64 *value);
bool take_node_id(char **s, u64 *guid);		/* "S-0002c90300a1b2c3" */
bool take_rate(char **s, struct rate *rate);	/* 4xEDR, 4x EDR; ?? for what is unknown */

/* Anywhere in @s. */
bool has_node_id(char *s);
bool has_rate(char *s);

/* These record an error, and return false. */
bool fail_short(struct lines *lines);
bool fail_joined(struct lines *lines);
bool fail_expected(struct lines *lines, const char *what, const char *found);
bool fail_rate(struct lines *lines, const char *found);
bool fail_zero_guid(struct lines *lines);

#endif
