// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "out/terminal.h"

static struct termios saved_termios;

static void restore_terminal(void)
{
	static const char wrap_lines[] = "\033[?7h";

	tcsetattr(STDIN_FILENO, TCSANOW, &saved_termios);
	if (write(STDOUT_FILENO, wrap_lines, strlen(wrap_lines)) < 0)
		return;
}

static void on_signal(int sig)
{
	restore_terminal();
	_exit(128 + sig);
}

void take_terminal(void)
{
	struct termios keys;

	tcgetattr(STDIN_FILENO, &saved_termios);
	atexit(restore_terminal);
	signal(SIGINT, on_signal);
	signal(SIGTERM, on_signal);
	signal(SIGQUIT, on_signal);
	keys = saved_termios;
	keys.c_lflag &= ~(ICANON | ECHO);
	keys.c_cc[VSUSP] = _POSIX_VDISABLE;
	keys.c_cc[VMIN] = 1;
	tcsetattr(STDIN_FILENO, TCSANOW, &keys);
}
