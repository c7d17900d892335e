/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lists each open node's process under its device. */
#ifndef WAKETOP_DEVICE_HOLDERS_H
#define WAKETOP_DEVICE_HOLDERS_H

#include "device/inventory.h"
#include "device/open_files.h"

/* For the devices just sampled, and the CPU latency limit. `files` must live in the result. */
void attach_holders(struct sysroot *root, struct inventory *inventory, struct open_file_list files,
		    struct result *result);

#endif
