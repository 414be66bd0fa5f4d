// SPDX-License-Identifier: GPL-2.0
/*
 * Takes the place of libibumad's device: each request goes as a packet to the socket
 * "umad" in the directory $REPLAY, with the library's own header, and so does each reply.
 */
#include <errno.h>
#include <infiniband/umad.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "util/util.h"

int umad_init(void)
{
	return 0;
}

int umad_open_port(const char *ca_name, int portnum)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_SEQPACKET, 0);

	snprintf(address.sun_path, sizeof(address.sun_path), "%s/umad", getenv("REPLAY"));
	if (!connect(fd, (struct sockaddr *)&address, sizeof(address)))
		return fd;
	close(fd);
	return -ENODEV;
}

int umad_close_port(int portid)
{
	return close(portid);
}

int umad_register(int portid, int mgmt_class, int mgmt_version, uint8_t rmpp_version,
		  long method_mask[16 / sizeof(long)])
{
	return mgmt_class;
}

size_t umad_size(void)
{
	return sizeof(struct ib_user_mad);
}

void *umad_get_mad(void *umad)
{
	return ((struct ib_user_mad *)umad)->data;
}

int umad_send(int portid, int agentid, void *umad, int length, int timeout_ms, int retries)
{
	((struct ib_user_mad *)umad)->agent_id = agentid;
	return write(portid, umad, umad_size() + length) < 0 ? -EIO : 0;
}

/* A packet of one byte tells the devices that the command waits: all that it will send is sent. */
int umad_recv(int portid, void *umad, int *length, int timeout_ms)
{
	ssize_t size = write(portid, "", 1) < 0 ? -1 : read(portid, umad, umad_size() + *length);

	if (size < (ssize_t)umad_size())
		abort();
	*length = size - umad_size();
	return 0;
}
