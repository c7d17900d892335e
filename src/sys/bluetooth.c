/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "sys/bluetooth.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "util/text.h"

/* The kernel exports no header for this interface. */
#define PROTOCOL_HCI 1
#define ADAPTER_UP _IOW('H', 201, int)
#define ADAPTER_DOWN _IOW('H', 202, int)
#define ADAPTER_INFO _IOR('H', 211, int)
#define FLAG_UP 1U

struct adapter_info {
	uint16_t number;
	uint8_t name_and_address[14];
	uint32_t flags;
	uint8_t features_and_statistics[72];
};

static int control(unsigned long request, uintptr_t argument)
{
	const int fd = socket(AF_BLUETOOTH, SOCK_RAW | SOCK_CLOEXEC, PROTOCOL_HCI);

	if (fd < 0)
		return -errno;
	const int status = ioctl(fd, request, argument) < 0 ? -errno : 0;
	close(fd);
	return status;
}

int bluetooth_get_power(unsigned adapter, char *value, size_t size)
{
	struct adapter_info info = { .number = (uint16_t)adapter };
	const int status = control(ADAPTER_INFO, (uintptr_t)&info);

	if (status == 0)
		text_copy(value, size, info.flags & FLAG_UP ? "up" : "down");
	return status;
}

int bluetooth_set_power(unsigned adapter, const char *value)
{
	return control(strcmp(value, "up") == 0 ? ADAPTER_UP : ADAPTER_DOWN, adapter);
}
