/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The Extech 380803 power analyzer, on a serial port. Each reading takes the answer to the last
 * request and sends the next, so nothing ever waits for the line.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "power/meter.h"
#include "power/tally.h"
#include "util/alloc.h"
#include "util/i18n.h"
#include "util/text.h"

#define PERIOD 0.4
/* The analyzer is given this long to answer. */
#define ANSWER_SECONDS 0.2
/* Its last answer stands in for missing ones this long. */
#define HOLD_SECONDS 2.0
#define BLOCK_BYTES 5
#define ANSWER_BYTES 20 /* four blocks, the last of which is watts */

struct extech_meter {
	struct meter meter;
	struct sysroot *root;
	struct tally tally;
	char *device;
	int fd;
	double asked_at;
	double answered_at;
	struct figure watts;
};

/* The fields are sent with their highest bit first. */
static unsigned field(unsigned word, unsigned first, unsigned width)
{
	unsigned value = 0;

	for (unsigned bit = first; bit < first + width; bit++)
		value = value << 1 | (word >> bit & 1);
	return value;
}

/* An overload shows as digits above 9. */
static int decode_block(const unsigned char *block, char *text, size_t size)
{
	const unsigned word = block[2] | (unsigned)block[3] << 8;
	unsigned digits = field(word, 1, 1);

	for (unsigned first = 2; first < 14; first += 4) {
		if (field(word, first, 4) > 9)
			return -ERANGE;
		digits = digits * 10 + field(word, first, 4);
	}
	snprintf(text, size, "%c%ue-%u", word & 1 ? '+' : '-', digits, field(word, 14, 2));
	return 0;
}

static bool is_answer(const unsigned char *bytes)
{
	for (size_t at = 0; at < ANSWER_BYTES; at += BLOCK_BYTES) {
		if (bytes[at] != 0x02 || bytes[at + BLOCK_BYTES - 1] != 0x03)
			return false;
	}
	return true;
}

static int request(int fd)
{
	tcflush(fd, TCIFLUSH);
	return write(fd, " ", 1) < 0 ? -errno : 0;
}

static int query_watts(void *context, char *text, size_t size)
{
	const struct extech_meter *meter = context;
	unsigned char bytes[256];
	const ssize_t length = read(meter->fd, bytes, sizeof(bytes));

	request(meter->fd);
	for (ssize_t at = 0; at + ANSWER_BYTES <= length; at++) {
		if (is_answer(bytes + at))
			return decode_block(bytes + at + ANSWER_BYTES - BLOCK_BYTES, text, size);
	}
	return -ENODATA;
}

static int open_port(void *context, char *text, size_t size)
{
	struct extech_meter *meter = context;
	const int dtr = TIOCM_DTR;
	const int rts = TIOCM_RTS;
	struct termios settings;

	meter->fd = open(meter->device, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
	if (meter->fd < 0 || tcgetattr(meter->fd, &settings) < 0)
		return -errno;
	cfmakeraw(&settings);
	cfsetspeed(&settings, B9600);
	settings.c_cflag = (settings.c_cflag | CLOCAL | CREAD) & ~(tcflag_t)(CSTOPB | CRTSCTS);
	if (tcsetattr(meter->fd, TCSANOW, &settings) < 0)
		return -errno;
	/* These lines power its interface. Not every port has them. */
	ioctl(meter->fd, TIOCMBIS, &dtr);
	ioctl(meter->fd, TIOCMBIC, &rts);
	text_copy(text, size, meter->device);
	return request(meter->fd);
}

static void read_extech(struct meter *base, const struct stretch *stretch)
{
	struct extech_meter *meter = (struct extech_meter *)base;
	char text[32];

	if (stretch->seconds == 0) {
		meter->asked_at = stretch->end;
		return;
	}
	if (stretch->end - meter->asked_at >= ANSWER_SECONDS) {
		const int status = sysroot_ask(meter->root, query_watts, meter, text, sizeof(text),
					       "extech/watts");
		const double watts = strtod(text, NULL);

		meter->asked_at = stretch->end;
		if (status == 0)
			meter->answered_at = stretch->end;
		if (status != -ENODATA || stretch->end - meter->answered_at > HOLD_SECONDS)
			meter->watts = status == 0 && watts >= 0 ? figure_measured(watts)
								 : figure_absent();
	}
	if (figure_present(meter->watts))
		tally_add(&meter->tally, meter->watts, stretch->seconds);
	else if (meter->tally.history_count)
		tally_drop(&meter->tally);
	else
		meter->tally.state = METER_SILENT;
}

static void publish_extech(struct meter *base, struct result *result)
{
	struct extech_meter *meter = (struct extech_meter *)base;

	if (meter->tally.state == METER_SILENT)
		result_add_note(
			result, "extech_silent",
			PHRASE(N_("The Extech analyzer on %s gives no reading: check its cable and its range."),
			       meter->device));
	tally_publish(&meter->tally, result);
}

static void free_extech(struct meter *base)
{
	struct extech_meter *meter = (struct extech_meter *)base;

	if (meter->fd >= 0)
		close(meter->fd);
	free(meter->device);
	free(meter);
}

struct meter *extech_meter_new(struct sysroot *root, const char *device, struct error *error)
{
	struct extech_meter *meter = xcalloc(1, sizeof(*meter));

	meter->meter = (struct meter){ .read = read_extech,
				       .publish = publish_extech,
				       .free = free_extech,
				       .period = PERIOD };
	meter->root = root;
	meter->device = xstrdup(device);
	meter->fd = -1;
	meter->tally = (struct tally){ .id = "extech",
				       .source = POWER_SOURCE_EXTECH,
				       .scope = POWER_SCOPE_MACHINE };

	const int status = sysroot_ask(root, open_port, meter, meter->tally.name,
				       sizeof(meter->tally.name), "extech/port");
	if (status == 0)
		return &meter->meter;
	error_set(
		error, -status,
		_("cannot use %s for the Extech analyzer: %s; name its serial port with --extech=DEVICE"),
		device, status == -ENOTTY ? _("it is not a serial port") : strerror(-status));
	free_extech(&meter->meter);
	return NULL;
}
