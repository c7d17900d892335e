/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a Bluetooth adapter is up. Use these through sys/setting.h. */
#ifndef WAKETOP_SYS_BLUETOOTH_H
#define WAKETOP_SYS_BLUETOOTH_H

#include <stddef.h>

int bluetooth_get_power(unsigned adapter, char *value, size_t size);
int bluetooth_set_power(unsigned adapter, const char *value);

#endif
