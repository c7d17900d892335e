/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/workload.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/say.h"
#include "util/i18n.h"

#define SHELL "/bin/sh"
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNAL_BASE 128

pid_t workload_start(const struct workload *workload, struct error *error)
{
	const pid_t pid = fork();

	if (pid < 0)
		return error_set(error, errno, _("cannot start the workload: %s"), strerror(errno));
	if (pid > 0)
		return pid;

	if (workload->output_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	setrlimit(RLIMIT_NOFILE, &workload->descriptor_limit);
	sigprocmask(SIG_SETMASK, &workload->signal_mask, NULL);
	execl(SHELL, "sh", "-c", workload->command, (char *)NULL);
	say(_("cannot run %s: %s"), SHELL, strerror(errno));
	_exit(STATUS_NOT_FOUND);
}

bool workload_reap(pid_t pid, int *status)
{
	int ending;

	if (waitpid(pid, &ending, WNOHANG) != pid)
		return false;
	*status = WIFSIGNALED(ending) ? STATUS_SIGNAL_BASE + WTERMSIG(ending) : WEXITSTATUS(ending);
	return true;
}
