/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "symbol/libdw.h"

#ifdef HAVE_DW

#include <dlfcn.h>

#define BIND(name) missing += !(dw->name = (__typeof__(name) *)dlsym(library, #name));

bool libdw_load(struct libdw *dw)
{
	void *library = dlopen("libdw.so.1", RTLD_NOW);
	int missing = 0;

	if (!library)
		return false;
	LIBDW_CALLS(BIND)

	void *cxx = dlopen("libstdc++.so.6", RTLD_LAZY);
	dw->demangle = cxx ? (__typeof__(dw->demangle))dlsym(cxx, "__cxa_demangle") : NULL;
	/* cppcheck-suppress resourceLeak ; both stay loaded */
	return !missing;
}

#endif
