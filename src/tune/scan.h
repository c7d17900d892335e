/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where each setting is found. Scanning reads no setting and wakes no device. */
#ifndef WAKETOP_TUNE_SCAN_H
#define WAKETOP_TUNE_SCAN_H

#include "tune/catalog.h"

void scan_system_settings(struct catalog *catalog);
void scan_cpu_settings(struct catalog *catalog);
void scan_device_settings(struct catalog *catalog);

#endif
