// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "live/bytes.h"
#include "live/modules.h"
#include "live/questions.h"
#include "live/registers.h"

#define STATUS_TEXT_AT		20
#define NO_ERRORS_EXPONENT	255

/* The lists grow with the firmware, so a number is always printed too. */
struct meaning {
	u16 first, last;
	const char *text;
};

#define MEANING(list, code)	meaning_of(list, ARRAY_SIZE(list), code)

static const char *meaning_of(const struct meaning *list, size_t count, unsigned int code)
{
	for (size_t i = 0; i < count; i++) {
		if (code >= list[i].first && code <= list[i].last)
			return list[i].text;
	}
	return NULL;
}

bool take_module(struct cable_end *e, const u8 *reg)
{
	e->has_module = module_from_register(&e->module, e->port, reg);
	return e->has_module;
}

/* From 4 up, these are not the numbers of PortInfoExtended. */
bool take_fec(struct cable_end *e, const u8 *reg)
{
	static const struct meaning modes[] = {
		{ 0, 0, "none" }, { 1, 1, "Fire code" }, { 2, 2, "RS(528,514)" },
		{ 3, 3, "RS(271,257)" }, { 4, 4, "RS(544,514), interleaved" },
		{ 5, 5, "RS(546,516) + PLR" }, { 6, 6, "RS(544,514), interleaved" },
		{ 7, 7, "RS(544,514)" }, { 8, 8, "RS(546,516) + PLR" }, { 9, 10, "RS(272,258)" },
		{ 11, 11, "RS(544,514) + PLR, interleaved" }, { 12, 12, "RS(544,514) + PLR" },
		{ 13, 13, "RS(271,257) + PLR" }, { 14, 14, "RS(272,258) + PLR" },
		{ 15, 15, "RS(272,258) + PLR, interleaved" }, { 16, 18, "RS(288,258) + PLR" },
	};
	unsigned int mode = get_be16(reg + 36);

	e->fec = xstrdup(MEANING(modes, mode) ?: strf("mode %u", mode));
	return true;
}

static const char *status_meaning(unsigned int code)
{
	static const char negotiation[] = "negotiation failed", training[] = "training failed",
			  signal[] = "bad signal", unsuited[] = "the cable does not suit",
			  internal[] = "internal error", refused[] = "the cable is not accepted",
			  power[] = "over the power budget", fault[] = "a fault in the module";
	static const struct meaning codes[] = {
		{ 1, 1, "closed by a command" }, { 2, 4, negotiation }, { 5, 8, training },
		{ 9, 13, "the ends do not match" }, { 14, 14, "a fault at the far end" },
		{ 15, 15, signal }, { 16, 16, unsuited }, { 17, 17, signal }, { 18, 19, internal },
		{ 22, 23, internal }, { 24, 32, unsuited }, { 34, 35, "the speed was lowered" },
		{ 38, 39, negotiation }, { 42, 42, signal }, { 48, 49, signal },
		{ 50, 50, internal }, { 52, 52, signal }, { 55, 55, internal },
		{ 57, 57, "no signal" }, { 60, 60, negotiation }, { 62, 66, training },
		{ 69, 69, negotiation }, { 70, 70, "the BER is too high" },
		{ 128, 128, "still being examined" }, { 1024, 1024, "the cable is unplugged" },
		{ 1025, 1025, refused }, { 1026, 1026, "the module's bus is stuck" },
		{ 1027, 1027, "the module's memory is bad" }, { 1028, 1029, refused },
		{ 1030, 1030, "shut down by heat" }, { 1031, 1031, "a short circuit" },
		{ 1032, 1032, power }, { 1033, 1034, "switched off by management" },
		{ 1035, 1035, power }, { 1040, 1040, power }, { 1042, 1042, fault },
		{ 1043, 1046, "the module limits the speed" }, { 1047, 1048, fault },
		{ 1050, 1053, fault }, { 1054, 1054, "the module is held in low power" },
	};

	return MEANING(codes, code) ?: "not known";
}

bool take_status(struct cable_end *e, const u8 *reg)
{
	const char *own = clean_str(strf("%.*s", REGISTER_SIZE - STATUS_TEXT_AT,
					 (const char *)reg + STATUS_TEXT_AT));
	unsigned int code = get_be16(reg + 14);

	if (!code)
		e->status = xstrdup("no issue seen");
	else
		e->status = xasprintf("%s (code %u%s%s)", status_meaning(code), code,
				      *own ? ": " : "", own);
	return true;
}

static const char *reason_str(unsigned int code)
{
	static const struct meaning reasons[] = {
		{ 2, 2, "high BER" }, { 3, 3, "block lock lost" }, { 4, 4, "alignment lost" },
		{ 5, 5, "FEC sync lost" }, { 6, 6, "PLL lock lost" }, { 7, 7, "FIFO overflow" },
		{ 9, 9, "too many minor errors" }, { 10, 10, "PLR timeout" },
		{ 11, 11, "heartbeat lost" }, { 12, 12, "credit watchdog" },
		{ 13, 13, "link integrity" }, { 14, 14, "buffer overrun" },
		{ 15, 15, "a command" }, { 16, 16, "a command, at high BER" },
		{ 17, 17, "an in-band command" }, { 18, 18, "an in-band command, at high BER" },
		{ 20, 20, "remote fault" }, { 21, 21, "the peer began retraining" },
		{ 22, 22, "management" }, { 23, 23, "cable unplugged" },
		{ 24, 24, "cable unreadable" }, { 25, 25, "heat" }, { 26, 26, "current" },
		{ 27, 27, "power budget" }, { 28, 28, "high raw BER" },
		{ 29, 29, "high effective BER" }, { 30, 30, "high symbol BER" },
		{ 31, 31, "credit watchdog" }, { 32, 32, "the peer slept" },
		{ 33, 33, "the peer was disabled" }, { 34, 34, "the peer was locked" },
		{ 35, 35, "the peer overheated" }, { 36, 36, "the peer was forced down" },
		{ 37, 37, "the peer was reset" }, { 38, 38, "reset" },
		{ 43, 43, "too many recoveries" }, { 47, 47, "high symbol error ratio" },
		{ 60, 60, "module reset" },
	};

	return strf("%s (code %u)", MEANING(reasons, code) ?: "not known", code);
}

bool take_last_down(struct cable_end *e, const u8 *reg)
{
	static const struct meaning blames[] = {
		{ 1, 1, "; this end's receiver" }, { 2, 2, "; the far end's receiver" },
	};
	u8 here = reg[15], there = reg[19];

	if (!here && !there)
		e->last_down = xstrdup("none recorded");
	else
		e->last_down = xasprintf("%s%s%s%s%s", here ? reason_str(here) : "",
					 here && there ? "; " : "", there ? "at the far end, " : "",
					 there ? reason_str(there) : "",
					 MEANING(blames, reg[11] & 0xf) ?: "");
	return true;
}

/* 0 if its counter of effective errors can be believed. */
static double stated_effective(const u8 *reg, u64 counted)
{
	unsigned int exponent = reg[110], coefficient = reg[111] & 0xf;

	if (counted || exponent == NO_ERRORS_EXPONENT)
		return 0;
	return exponent && coefficient ? coefficient * pow(10, -(double)exponent) : NAN;
}

bool take_bit_errors(struct cable_end *e, const u8 *reg)
{
	struct bit_errors total = {
		.to_ms = now_ms(),
		.span_ms = get_be64(reg + 8),
		.bits = get_be64(reg + 16),
		.errors[BER_EFFECTIVE] = get_be64(reg + 132),
		.errors[BER_SYMBOL] = get_be64(reg + 24),
	};
	u64 lanes = 0;

	for (unsigned int lane = 0; lane < MAX_LANES; lane++) {
		if (__builtin_add_overflow(lanes, get_be64(reg + 40 + 8 * lane), &lanes))
			return false;
	}
	/* Not all firmware counts by lane; the corrected bits are then the nearest. */
	total.errors[BER_RAW] = lanes ?: get_be64(reg + 32);
	for (enum ber_kind k = 0; k < NUM_BERS; k++) {
		if (total.errors[k] > total.bits / 2 || total.span_ms > NEVER_MS / 2)
			return false;
	}
	e->total = total;
	e->stated_effective = stated_effective(reg, total.errors[BER_EFFECTIVE]);
	return true;
}
