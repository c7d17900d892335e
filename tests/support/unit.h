/* SPDX-License-Identifier: GPL-2.0-or-later */
/* cmocka, with what it expects to be included before it. */
#ifndef WAKETOP_TESTS_SUPPORT_UNIT_H
#define WAKETOP_TESTS_SUPPORT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* cmocka's own comparison rounds to float. */
#define assert_near(value, expected, margin)                                           \
	do {                                                                           \
		const double value_ = (value);                                         \
		const double expected_ = (expected);                                   \
		if (!(fabs(value_ - expected_) <= (margin)))                           \
			fail_msg("%s is %.12g, not %.12g", #value, value_, expected_); \
	} while (0)

/* SplitMix64, so that a property test does the same on every machine. */
static inline uint64_t random_below(uint64_t *seed, uint64_t limit)
{
	uint64_t bits = *seed += 0x9e3779b97f4a7c15ULL;

	bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ULL;
	bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebULL;
	return (bits ^ (bits >> 31)) % limit;
}

static inline double uniform(uint64_t *seed)
{
	return (double)random_below(seed, 1000000) / 1e6;
}

#endif
