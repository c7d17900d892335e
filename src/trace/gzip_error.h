/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Why zlib stopped reading. */
#ifndef WAKETOP_TRACE_GZIP_ERROR_H
#define WAKETOP_TRACE_GZIP_ERROR_H

#include <zlib.h>

#include "util/error.h"

/* Returns 0 if it was the end of the file, or else a negative errno value. */
int gzip_error(gzFile file, const char *path, struct error *error);

#endif
