/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "sys/lockdown.h"

#include <string.h>

bool lockdown_is_confidential(struct sysroot *root)
{
	char modes[128];

	sysroot_read(root, modes, sizeof(modes), "/sys/kernel/security/lockdown");
	if (strstr(modes, "[confidentiality]"))
		return true;

	/* securityfs need not be mounted. */
	char command_line[4096];
	sysroot_read(root, command_line, sizeof(command_line), "/proc/cmdline");
	return strstr(command_line, "lockdown=confidentiality");
}
