// SPDX-License-Identifier: GPL-2.0
/*
 * Takes times inside the guest, and prints them as one line of numbers.
 *
 *   run OUTPUT COMMAND...         seconds, peak resident bytes
 *   load MODULE OPTIONS FILE...   seconds from insmod until each FILE reads above 0
 *   watch FILE                    see watch()
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NAP_US		20000
#define MAX_CPUS	16

static double now(void)
{
	struct timespec t;

	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec + t.tv_nsec / 1e9;
}

static int run(const char *output, char **command)
{
	posix_spawn_file_actions_t actions;
	struct rusage usage;
	double start;
	int status;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, 1, output, O_WRONLY | O_CREAT | O_TRUNC, 0644);
	start = now();
	if (posix_spawnp(&pid, command[0], &actions, NULL, command, environ))
		errx(1, "cannot start %s", command[0]);
	if (wait4(pid, &status, 0, &usage) < 0)
		err(1, "wait");
	printf("%f %ld\n", now() - start, usage.ru_maxrss * 1024);
	return !!status;
}

static void wait_above_zero(const char *path)
{
	struct pollfd file = { .events = POLLPRI };
	char digit;

	while ((file.fd = open(path, O_RDONLY)) < 0)
		usleep(2000);
	for (;;) {
		if (pread(file.fd, &digit, 1, 0) != 1)
			err(1, "%s", path);
		if (digit != '0')
			break;
		poll(&file, 1, -1);
	}
	close(file.fd);
}

static int load(const char *module, const char *options, char **files)
{
	int fd = open(module, O_RDONLY);
	double start = now();

	if (fd < 0 || syscall(SYS_finit_module, fd, options, 0))
		err(1, "%s", module);
	for (; *files; files++) {
		wait_above_zero(*files);
		printf("%f ", now() - start);
	}
	return 0;
}

struct watcher {
	pthread_t thread;
	const char *path;
	int cpu;
	long reads, slept;
	double worst_read, worst_sleep, worst_delay;
};

static atomic_bool stopping;

static long sleeps_so_far(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}

static void keep_worst(double *worst, double value)
{
	if (value > *worst)
		*worst = value;
}

static void read_once(struct watcher *w)
{
	long sleeps = sleeps_so_far();
	double start = now(), took;
	int fd = open(w->path, O_RDONLY);
	char text[64];

	if (fd < 0)
		return;
	w->reads += read(fd, text, sizeof(text)) > 0;
	close(fd);
	took = now() - start;
	keep_worst(&w->worst_read, took);
	if (sleeps_so_far() != sleeps) {
		w->slept++;
		keep_worst(&w->worst_sleep, took);
	}
}

static void *watch_cpu(void *arg)
{
	struct sched_param priority = { .sched_priority = 1 };
	struct watcher *w = arg;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(w->cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus) ||
	    sched_setscheduler(0, SCHED_FIFO, &priority))
		err(1, "CPU %d", w->cpu);
	while (!stopping) {
		double due = now() + NAP_US / 1e6;

		usleep(NAP_US);
		keep_worst(&w->worst_delay, now() - due);
		read_once(w);
	}
	return NULL;
}

/*
 * A real-time thread on each CPU reads the file again and again, until SIGTERM. Prints the
 * reads, those that slept on a lock, the longest of each, and the longest wait for a CPU.
 */
static int watch(const char *path)
{
	struct watcher watchers[MAX_CPUS] = {}, all = {};
	int cpus = sysconf(_SC_NPROCESSORS_ONLN), number;
	sigset_t term;

	if (cpus > MAX_CPUS)
		errx(1, "too many CPUs");
	sigemptyset(&term);
	sigaddset(&term, SIGTERM);
	sigprocmask(SIG_BLOCK, &term, NULL);
	for (int i = 0; i < cpus; i++) {
		watchers[i] = (struct watcher){ .path = path, .cpu = i };
		if (pthread_create(&watchers[i].thread, NULL, watch_cpu, &watchers[i]))
			errx(1, "cannot start a thread");
	}
	dprintf(1, "\n");

	sigwait(&term, &number);
	stopping = 1;
	for (struct watcher *w = watchers; w < watchers + cpus; w++) {
		pthread_join(w->thread, NULL);
		all.reads += w->reads;
		all.slept += w->slept;
		keep_worst(&all.worst_read, w->worst_read);
		keep_worst(&all.worst_sleep, w->worst_sleep);
		keep_worst(&all.worst_delay, w->worst_delay);
	}
	printf("%ld %ld %f %f %f\n", all.reads, all.slept, all.worst_read, all.worst_sleep,
	       all.worst_delay);
	return 0;
}

int main(int argc, char **argv)
{
	if (argc > 3 && !strcmp(argv[1], "run"))
		return run(argv[2], argv + 3);
	if (argc > 3 && !strcmp(argv[1], "load"))
		return load(argv[2], argv[3], argv + 4);
	if (argc == 3 && !strcmp(argv[1], "watch"))
		return watch(argv[2]);
	errx(2, "usage: stopwatch run|load|watch ...");
}
