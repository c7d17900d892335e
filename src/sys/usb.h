/* SPDX-License-Identifier: GPL-2.0-or-later */
/* USB devices as sysfs describes them. The kernel caches all of this, so no device is woken. */
#ifndef WAKETOP_SYS_USB_H
#define WAKETOP_SYS_USB_H

#include "sys/sysroot.h"

/* Whether an entry of /sys/bus/usb/devices is a device ("1-2", "usb1") and not an interface. */
bool usb_is_device(const char *entry);

/* The maker and product, as raw bytes; failing those "vendor:product", or else `entry`. */
const char *usb_device_name(struct sysroot *root, struct arena *arena, const char *entry);

/* Whether any of its interfaces is an input device, or may carry one. */
bool usb_is_input(struct sysroot *root, struct arena *arena, const char *entry);

#endif
