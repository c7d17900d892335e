/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A made-up window on a laptop, for the tests of whatever draws a result. */
#ifndef WAKETOP_TESTS_SUPPORT_SAMPLE_RESULT_H
#define WAKETOP_TESTS_SUPPORT_SAMPLE_RESULT_H

#include "model/result.h"

#define SAMPLE_SECONDS 20
#define SAMPLE_WAKEUPS 14000 /* each blame column, the CPUs and the timeline add up to it */
#define SAMPLE_STARTED 1700000000 /* 2023-11-14 22:13:20 UTC */

/* Processes with these names are among the consumers. The first has a 5,000-byte command line. */
#define SAMPLE_MARKUP_NAME "<b>a&\"b,c;"
#define SAMPLE_ESCAPE_NAME "\x1b[31mred\x1b]0;x\a"
#define SAMPLE_NEWLINE_NAME "two\nlines|`*_"
#define SAMPLE_BROKEN_NAME "bad\xff\xc3"
#define SAMPLE_WIDE_NAME "音楽再生"

/*
 * Two CPUs to a core and 64 to a package. "player" (pid 812, two threads) causes the most
 * wakeups: 5,200, through "pipewire". The caller frees it with result_free().
 */
struct result *sample_result(size_t cpu_count);

#endif
