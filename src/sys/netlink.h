/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Settings of network interfaces, by their index. Use these through sys/setting.h. */
#ifndef WAKETOP_SYS_NETLINK_H
#define WAKETOP_SYS_NETLINK_H

#include <stddef.h>

int wifi_get_power_save(unsigned interface, char *value, size_t size);
int wifi_set_power_save(unsigned interface, const char *value);

/* Both wake the device. EOPNOTSUPP if it cannot wake the system. */
int ethtool_get_wake_on_lan(unsigned interface, char *value, size_t size);
int ethtool_set_wake_on_lan(unsigned interface, const char *value);

#endif
