/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writing a buffer whole. Both return 0 or a negative errno value. */
#ifndef WAKETOP_REPORT_WRITE_H
#define WAKETOP_REPORT_WRITE_H

#include <stddef.h>
#include <sys/types.h>

/* A reader that left is an error to report, and must not kill us before the other reports. */
int write_to_stream(int fd, const char *bytes, size_t size);

/* Replaces all from `offset` on. Space is claimed first, so a full disk leaves what was there. */
int write_to_file(int fd, off_t offset, const char *bytes, size_t size);

#endif
