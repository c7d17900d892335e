/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "sys/pci_names.h"

#include <malloc.h>
#include <pci/pci.h>
#include <stdlib.h>

#include "util/alloc.h"
#include "util/text.h"

#define NAME_SIZE 256

struct pci_names {
	struct pci_access *access; /* NULL until the first lookup */
};

struct pci_names *pci_names_new(void)
{
	return xcalloc(1, sizeof(struct pci_names));
}

void pci_names_free(struct pci_names *names)
{
	if (names && names->access) {
		pci_cleanup(names->access);
#ifdef __GLIBC__
		/* The table was many small blocks, which glibc would keep. */
		malloc_trim(0);
#endif
	}
	free(names);
}

static struct pci_access *open_library(void)
{
	struct pci_access *access = pci_alloc();

	/* An empty dump as the bus: any real access method would probe this machine. */
	access->method = PCI_ACCESS_DUMP;
	pci_set_param(access, (char[]){ "dump.name" }, (char[]){ "/dev/null" });
	pci_init(access);
	return access;
}

struct question {
	struct pci_names *names;
	int vendor;
	int device;
};

static int look_up(void *context, char *text, size_t size)
{
	const struct question *question = context;
	struct pci_names *names = question->names;
	char room[NAME_SIZE];

	if (!names->access)
		names->access = open_library();
	text_copy(text, size,
		  pci_lookup_name(names->access, room, sizeof(room),
				  PCI_LOOKUP_VENDOR | PCI_LOOKUP_DEVICE | PCI_LOOKUP_NO_HWDB,
				  question->vendor, question->device));
	return 0;
}

const char *pci_device_name(struct pci_names *names, struct sysroot *root, struct arena *arena,
			    const char *address)
{
	uint64_t vendor;
	uint64_t device;
	char text[NAME_SIZE];

	if (sysroot_u64(root, &vendor, "/sys/bus/pci/devices/%s/vendor", address) < 0 ||
	    sysroot_u64(root, &device, "/sys/bus/pci/devices/%s/device", address) < 0)
		return arena_strdup(arena, address);

	struct question question = { names, (int)(vendor & 0xffff), (int)(device & 0xffff) };
	const int status = sysroot_look_up(root, look_up, &question, text, sizeof(text),
					   "pci-name/%04x:%04x", question.vendor, question.device);
	return arena_strdup(arena, status < 0 ? address : text);
}
