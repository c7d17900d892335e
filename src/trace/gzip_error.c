/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/gzip_error.h"

#include <errno.h>
#include <string.h>

#include "util/i18n.h"

int gzip_error(gzFile file, const char *path, struct error *error)
{
	int code;

	gzerror(file, &code);
	if (code == Z_OK)
		return 0;
	if (code == Z_ERRNO)
		return error_set(error, EIO, _("cannot read %s: %s"), path, strerror(errno));
	return error_set(
		error, EBADMSG,
		_("%s is gzipped, and damaged or cut short; copy it again, or save what is left of it with zcat"),
		path);
}
