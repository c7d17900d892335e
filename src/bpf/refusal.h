/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Why the kernel would not take the programs. */
#ifndef WAKETOP_BPF_REFUSAL_H
#define WAKETOP_BPF_REFUSAL_H

#include "sys/sysroot.h"
#include "util/error.h"

bool bpf_kernel_has_types(struct sysroot *root);

/* `code` is an errno value. Returns it, negated. */
int bpf_refusal_explain(struct sysroot *root, int code, struct error *error);

#endif
