// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/outfile.h"

static char *target, *temporary;

const char *outfile_option(const char *arg)
{
	if (!*arg)
		die("--output needs a file name");
	return strcmp(arg, "-") ? arg : NULL;
}

static __noreturn void die_writing(void)
{
	die("cannot write %s: %m", clean_str(target));
}

static void remove_temporary(void)
{
	if (temporary)
		unlink(temporary);
}

static void on_signal(int sig)
{
	remove_temporary();
	signal(sig, SIG_DFL);
	raise(sig);
}

void outfile_begin(const char *path)
{
	mode_t mask = umask(0);
	struct stat st;
	char *name;
	int fd;

	umask(mask);
	if (!path)
		return;

	/* Replace what a symbolic link leads to, and never a device. */
	target = realpath(path, NULL) ?: xstrdup(path);
	if (stat(target, &st))
		st.st_mode = 0666 & ~mask;
	else if (!S_ISREG(st.st_mode))
		die("%s is not a regular file; give --output a file name", clean_str(path));

	atexit(remove_temporary);
	signal(SIGHUP, on_signal);
	signal(SIGINT, on_signal);
	signal(SIGTERM, on_signal);
	signal(SIGXFSZ, SIG_IGN);

	/* node_exporter reads only names that end in .prom. */
	name = xasprintf("%s.XXXXXX", target);
	fd = mkstemp(name);
	if (fd < 0)
		die("cannot create a file in the directory of %s: %m", clean_str(target));
	temporary = name;
	if (fchmod(fd, st.st_mode & 0777) || dup2(fd, STDOUT_FILENO) < 0)
		die_writing();
	if (fd != STDOUT_FILENO)
		close(fd);
}

void outfile_end(void)
{
	char *name = temporary;

	if (!name)
		return;
	if (fflush(stdout) || ferror(stdout) || fsync(STDOUT_FILENO) || rename(name, target))
		die_writing();
	temporary = NULL;
	free(name);
	free(target);
}
