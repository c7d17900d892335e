/* SPDX-License-Identifier: GPL-2.0-or-later */
/* When a GPU's driver may be asked anything. */
#ifndef WAKETOP_DEVICE_GPU_H
#define WAKETOP_DEVICE_GPU_H

#include "model/device.h"

/*
 * Whether it could not sleep now anyway. Reading a sensor wakes a GPU and restarts its
 * autosuspend timer, so watching one that is merely awake would keep it so for good.
 */
bool gpu_is_pinned_awake(const struct device_result *gpu);

#endif
