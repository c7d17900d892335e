/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each process's time on a GPU, from the DRM fdinfo of the nodes that it is known to hold. */
#ifndef WAKETOP_DEVICE_GPU_TIME_H
#define WAKETOP_DEVICE_GPU_TIME_H

#include "device/inventory.h"
#include "device/open_files.h"

struct gpu_time;

/* `root` is borrowed. */
struct gpu_time *gpu_time_new(struct sysroot *root);
void gpu_time_free(struct gpu_time *time);

/* Fills in the shares of the holders just attached, and of a GPU that has no figure of its own. */
void gpu_time_sample(struct gpu_time *time, const struct sampling *sampling,
		     struct inventory *inventory, struct open_file_list files);

#endif
