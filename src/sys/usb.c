/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "sys/usb.h"

#include <string.h>

#include "util/text.h"

bool usb_is_device(const char *entry)
{
	return !strchr(entry, ':');
}

static const char *attribute(struct sysroot *root, struct arena *arena, const char *entry,
			     const char *name)
{
	char *text = sysroot_text(root, arena, "/sys/bus/usb/devices/%s/%s", entry, name);

	return text ? text_trim(text) : "";
}

const char *usb_device_name(struct sysroot *root, struct arena *arena, const char *entry)
{
	const char *product = attribute(root, arena, entry, "product");
	/* A root hub's maker is the kernel's version. */
	const char *maker =
		text_starts_with(entry, "usb") ? "" : attribute(root, arena, entry, "manufacturer");

	if (*product)
		return text_starts_with(product, maker)
			       ? product
			       : arena_printf(arena, "%s %s", maker, product);

	const char *vendor = attribute(root, arena, entry, "idVendor");
	if (!*vendor)
		return arena_strdup(arena, entry);
	return arena_printf(arena, "%s%s%s:%s", maker, *maker ? " " : "", vendor,
			    attribute(root, arena, entry, "idProduct"));
}
