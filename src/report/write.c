/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "report/write.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "sys/output_file.h"

int write_to_stream(int fd, const char *bytes, size_t size)
{
	sigset_t pipe_signal;
	sigset_t before;

	sigemptyset(&pipe_signal);
	sigaddset(&pipe_signal, SIGPIPE);
	sigprocmask(SIG_BLOCK, &pipe_signal, &before);
	const int status = output_file_write(fd, bytes, size);
	if (status == -EPIPE)
		sigtimedwait(&pipe_signal, NULL, &(struct timespec){ 0 });
	sigprocmask(SIG_SETMASK, &before, NULL);
	return status;
}

int write_to_file(int fd, off_t offset, const char *bytes, size_t size)
{
	if (fallocate(fd, FALLOC_FL_KEEP_SIZE, offset, (off_t)size) != 0 &&
	    (errno == ENOSPC || errno == EDQUOT))
		return -errno;
	if (lseek(fd, offset, SEEK_SET) < 0)
		return -errno;

	const int status = output_file_write(fd, bytes, size);
	/* Half a window is worse than none. */
	if (ftruncate(fd, status == 0 ? offset + (off_t)size : offset) != 0 && status == 0)
		return -errno;
	return status;
}
