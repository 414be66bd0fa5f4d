// SPDX-License-Identifier: GPL-2.0
/*
 * The bench's hands in the guest; guest.py is the other end. It is C, and reads
 * files and loads modules itself, because processes are slow under emulation.
 * Each request gets a thread, any number of answers, and a last one of type END.
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHUNK 32768

enum answer { STARTED = 'p', OUT = 'o', ERR = 'e', END = 'x', UEVENT = 'u' };

struct header {
	unsigned int id;
	unsigned int type;
	int number;
	unsigned int len;
};

/* @text is one string, or a string and then data. */
struct request {
	struct header head;
	char text[];
};

static pthread_mutex_t port_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static atomic_int idle = 1;
static int port, kmsg;

static void answer(const struct request *req, enum answer type, int number, const void *data,
		   size_t len)
{
	struct header head = { req->head.id, type, number, len };
	char buf[sizeof(head) + CHUNK];
	size_t done = 0;

	memcpy(buf, &head, sizeof(head));
	memcpy(buf + sizeof(head), data, len);
	len += sizeof(head);
	pthread_mutex_lock(&port_lock);
	while (done < len) {
		ssize_t n = write(port, buf + done, len - done);

		if (n < 0)
			exit(1);
		done += n;
	}
	pthread_mutex_unlock(&port_lock);
}

static const char *second_part(const struct request *req)
{
	return req->text + strlen(req->text) + 1;
}

/* Returns 0 at the end of the file, else the errno. */
static int forward(const struct request *req, enum answer type, int fd)
{
	char buf[CHUNK];
	ssize_t n;

	while ((n = read(fd, buf, sizeof(buf))) > 0)
		answer(req, type, 0, buf, n);
	return n ? errno : 0;
}

static int do_run(const struct request *req)
{
	posix_spawn_file_actions_t actions;
	int out[2], err[2], status, i;
	struct pollfd fds[3] = {};
	posix_spawnattr_t attr;
	pid_t pid;

	if (pipe2(out, O_CLOEXEC) || pipe2(err, O_CLOEXEC))
		return 126;
	posix_spawnattr_init(&attr);
	posix_spawnattr_setflags(&attr, POSIX_SPAWN_SETSID);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, out[1], 1);
	posix_spawn_file_actions_adddup2(&actions, err[1], 2);
	status = posix_spawn(&pid, "/bin/sh", &actions, &attr,
			     (char *[]){ "sh", "-c", (char *)req->text, NULL }, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(out[1]);
	close(err[1]);
	if (status) {
		close(out[0]);
		close(err[0]);
		return 126;
	}
	answer(req, STARTED, pid, "", 0);

	/* The command's end counts, not that of its pipes, which a daemon may keep. */
	fds[0].fd = out[0];
	fds[1].fd = err[0];
	fds[2].fd = syscall(SYS_pidfd_open, pid, 0);
	for (i = 0; i < 3; i++) {
		fds[i].events = POLLIN;
		fcntl(fds[i].fd, F_SETFL, O_NONBLOCK);
	}
	while (!fds[2].revents) {
		poll(fds, 3, -1);
		for (i = 0; i < 2; i++)
			if (fds[i].fd >= 0 && !forward(req, i ? ERR : OUT, fds[i].fd))
				fds[i].fd = -1;
	}
	close(out[0]);
	close(err[0]);
	close(fds[2].fd);
	waitpid(pid, &status, 0);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int do_read(const struct request *req)
{
	int fd = open(req->text, O_RDONLY | O_CLOEXEC), err;

	if (fd < 0)
		return errno;
	err = forward(req, OUT, fd);
	close(fd);
	return err;
}

static int do_write(const struct request *req)
{
	int fd = open(req->text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, req->head.number), err;
	const char *data = second_part(req);

	if (fd < 0)
		return errno;
	err = write(fd, data, req->text + req->head.len - data) < 0 ? errno : 0;
	close(fd);
	return err;
}

/* Wait as a sysfs reader does: read, poll for POLLPRI, read again from the start. */
static int do_poll(const struct request *req)
{
	struct pollfd fd = { open(req->text, O_RDONLY | O_CLOEXEC), POLLPRI, 0 };
	int err;

	if (fd.fd < 0)
		return errno;
	forward(req, OUT, fd.fd);
	answer(req, STARTED, 0, "", 0);
	err = poll(&fd, 1, req->head.number) == 1 ? 0 : ETIMEDOUT;
	lseek(fd.fd, 0, SEEK_SET);
	forward(req, OUT, fd.fd);
	close(fd.fd);
	return err;
}

/*
 * Entries are a type letter, the name, NUL, the value, NUL: 'd' opens a directory and 'u'
 * closes it, 'f' is a file, 'l' a link and '!' a file that cannot be read. @names is
 * "/a/b/": the names to leave out or, with @only, the files to read.
 */
static void walk(FILE *out, int fd, const char *names, int only)
{
	DIR *dir = fdopendir(fd);
	struct dirent *entry;
	char value[4097];

	while (dir && (entry = readdir(dir))) {
		const char *name = entry->d_name;
		int child, listed, type = 'l';
		ssize_t len;

		stpcpy(stpcpy(stpcpy(value, "/"), name), "/");
		listed = !!strstr(names, value);
		if (name[0] == '.' || (only ? !listed && entry->d_type == DT_REG : listed))
			continue;
		if (entry->d_type == DT_DIR) {
			if (only && !strcmp(name, "counters") && !listed)
				continue;
			fprintf(out, "d%s%c%c", name, 0, 0);
			walk(out, openat(fd, name, O_RDONLY | O_CLOEXEC), names,
			     only && (!listed || strstr(names, "/counters//")));
			fwrite("u\0", 1, 3, out);
			continue;
		}
		if (entry->d_type == DT_LNK) {
			len = readlinkat(fd, name, value, sizeof(value) - 1);
		} else {
			child = openat(fd, name, O_RDONLY | O_CLOEXEC);
			len = child < 0 ? -1 : read(child, value, sizeof(value) - 1);
			type = len < 0 ? '!' : 'f';
			close(child);
		}
		value[len < 0 ? 0 : len] = 0;
		fputc(type, out);
		fwrite(name, 1, strlen(name) + 1, out);
		fwrite(value, 1, strlen(value) + 1, out);
	}
	if (dir)
		closedir(dir);
}

static ssize_t stream_write(void *req, const char *data, size_t len)
{
	size_t done;

	for (done = 0; done < len; done += CHUNK)
		answer(req, OUT, 0, data + done, len - done < CHUNK ? len - done : CHUNK);
	return len;
}

static FILE *open_stream(struct request *req)
{
	return fopencookie(req, "w", (cookie_io_functions_t){ .write = stream_write });
}

static int do_tree(struct request *req)
{
	int fd = open(req->text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	FILE *out;

	if (fd < 0)
		return errno;
	out = open_stream(req);
	walk(out, fd, second_part(req), req->head.number);
	fclose(out);
	return 0;
}

static int do_kmsg(struct request *req)
{
	FILE *out = open_stream(req);
	char record[8192];
	ssize_t n;

	while ((n = read(kmsg, record, sizeof(record))) > 0 || errno == EPIPE) {
		if (n > 0)
			fwrite(record, 1, n, out);
		else
			fputs("4,0,0,-;WARNING: the kernel log overflowed\n", out);
	}
	fclose(out);
	return 0;
}

static int do_insmod(const struct request *req)
{
	int fd = open(req->text, O_RDONLY | O_CLOEXEC), err;

	if (fd < 0)
		return errno;
	err = syscall(SYS_finit_module, fd, second_part(req), 0) ? errno : 0;
	close(fd);
	return err;
}

static int dispatch(struct request *req)
{
	switch (req->head.type) {
	case 'x':
		return do_run(req);
	case 'k':
		return kill(-atoi(req->text), req->head.number) ? errno : 0;
	case 'r':
		return do_read(req);
	case 'w':
		return do_write(req);
	case 'p':
		return do_poll(req);
	case 't':
		return do_tree(req);
	case 'm':
		return do_kmsg(req);
	case 'i':
		return do_insmod(req);
	case 'd':
		return syscall(SYS_delete_module, req->text, O_NONBLOCK) ? errno : 0;
	}
	abort();
}

static void read_all(void *buf, size_t len)
{
	while (len) {
		ssize_t n = read(port, buf, len);

		if (n <= 0)
			exit(1);
		buf += n;
		len -= n;
	}
}

/* Threads take turns to wait for a request, and one is added when the last becomes busy. */
static void *serve(void *unused)
{
	for (;;) {
		struct request *req;
		struct header head;
		pthread_t thread;
		int result;

		pthread_mutex_lock(&turn);
		read_all(&head, sizeof(head));
		req = calloc(1, sizeof(*req) + head.len + 2);
		if (!req)
			exit(1);
		req->head = head;
		read_all(req->text, head.len);
		if (!--idle && !pthread_create(&thread, NULL, serve, NULL))
			idle++;
		pthread_mutex_unlock(&turn);

		result = dispatch(req);
		idle++;
		answer(req, END, result, "", 0);
		free(req);
	}
	return unused;
}

/*
 * udevd announces each event when its rules have run. Listening costs no process for
 * each event, as a RUN rule would. The properties follow a header that gives their offset.
 */
static void *forward_uevents(void *socket)
{
	union {
		char bytes[CHUNK];
		unsigned int words[5];
	} buf;

	for (;;) {
		ssize_t n = recv(*(int *)socket, &buf, sizeof(buf), 0);

		if (n < 0)
			exit(1);
		if (memmem(&buf, n, "SUBSYSTEM=infiniband_fabric", 28))
			answer(&(struct request){}, UEVENT, 0, buf.bytes + buf.words[4],
			       n - buf.words[4]);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	struct sockaddr_nl from_udevd = { .nl_family = AF_NETLINK, .nl_groups = 2 };
	int udev, room = 64 << 20;
	pthread_t thread;

	if (argc != 2)
		return 2;
	port = open(argv[1], O_RDWR | O_CLOEXEC);
	kmsg = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	udev = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_KOBJECT_UEVENT);
	if (port < 0 || kmsg < 0 ||
	    setsockopt(udev, SOL_SOCKET, SO_RCVBUFFORCE, &room, sizeof(room)) ||
	    bind(udev, (struct sockaddr *)&from_udevd, sizeof(from_udevd)) ||
	    pthread_create(&thread, NULL, forward_uevents, &udev)) {
		perror("bench-agent");
		return 1;
	}
	answer(&(struct request){}, END, 0, "", 0);
	serve(NULL);
}
