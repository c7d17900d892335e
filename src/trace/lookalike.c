/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/lookalike.h"

#include <stdbool.h>
#include <string.h>

#include "util/i18n.h"
#include "util/macros.h"

#define ANYWHERE (-1)
#define TAR_MAGIC_OFFSET 257
#define UTF16_ADVICE \
	N_("it is in UTF-16, as PowerShell's > saves text; convert it with iconv -f UTF-16 -t UTF-8")
#define ARCHIVE_ADVICE N_("it is an archive; take the trace out, and name that")

static const struct lookalike {
	int offset;
	const char *magic;
	const char *advice;
} lookalikes[] = {
	{ 0, "\xff\xfe", UTF16_ADVICE },
	{ 0, "\xfe\xff", UTF16_ADVICE },
	{ 0, "\3757zXZ", N_("only gzip is unpacked here; run unxz on it") },
	{ 0, "\x28\xb5\x2f\xfd", N_("only gzip is unpacked here; run unzstd on it") },
	{ 0, "BZh", N_("only gzip is unpacked here; run bunzip2 on it") },
	{ 0, "PK\3\4", ARCHIVE_ADVICE },
	{ TAR_MAGIC_OFFSET, "ustar", ARCHIVE_ADVICE },
	{ ANYWHERE, "TRACE:\nx",
	  N_("atrace has packed it; trace without -z, or unpack it with systrace --from-file") },
	{ 0, "{\"format\":",
	  N_("a JSON report holds no events; compare with it through --baseline, or replay a file from --record") },
};

static bool has_magic(const struct lookalike *known, const char *start, size_t length)
{
	const size_t size = strlen(known->magic);

	if (known->offset == ANYWHERE)
		return memmem(start, length, known->magic, size);
	return (size_t)known->offset + size <= length &&
	       memcmp(start + known->offset, known->magic, size) == 0;
}

const char *lookalike_advice(const char *start, size_t length)
{
	for (size_t i = 0; i < COUNT_OF(lookalikes); i++) {
		if (has_magic(&lookalikes[i], start, length))
			return _(lookalikes[i].advice);
	}
	/* It has no magic number, but its first field is the first packet. */
	if (start[0] == '\n' && memchr(start, '\0', length))
		return _(
			"it is binary, and may be Perfetto's; replay the text that traceconv systrace makes of it");
	return NULL;
}
