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

static bool is_input_interface(struct sysroot *root, struct arena *arena, const char *entry)
{
	static const char *const classes[] = {
		"03:", /* human interface */
		"e0:01:01", /* Bluetooth, which carries keyboards and mice */
		"ff:5d:", /* Xbox 360 controllers */
		"ff:47:d0", /* later Xbox controllers */
	};
	/* These also serve devices that declare only a vendor's own class. */
	static const char *const drivers[] = { "btusb", "xpad", "usbtouchscreen", "synaptics_usb" };
	const char *driver = sysroot_link(root, arena, "/sys/bus/usb/devices/%s/driver", entry);
	const char *class_code =
		arena_printf(arena, "%s:%s:%s", attribute(root, arena, entry, "bInterfaceClass"),
			     attribute(root, arena, entry, "bInterfaceSubClass"),
			     attribute(root, arena, entry, "bInterfaceProtocol"));

	for (size_t i = 0; i < COUNT_OF(classes); i++) {
		if (text_starts_with(class_code, classes[i]))
			return true;
	}
	for (size_t i = 0; driver && i < COUNT_OF(drivers); i++) {
		if (strcmp(basename(driver), drivers[i]) == 0)
			return true;
	}
	return false;
}

bool usb_is_input(struct sysroot *root, struct arena *arena, const char *entry)
{
	const struct name_list all = sysroot_list(root, arena, "/sys/bus/usb/devices");
	const char *prefix = arena_printf(arena, "%s:", entry);

	/* Until USBGuard or the like lets it in, it shows no interfaces, and may be a keyboard. */
	if (strcmp(attribute(root, arena, entry, "authorized"), "0") == 0)
		return true;
	for (size_t i = 0; i < all.count; i++) {
		if (text_starts_with(all.names[i], prefix) &&
		    is_input_interface(root, arena, all.names[i]))
			return true;
	}
	return false;
}
