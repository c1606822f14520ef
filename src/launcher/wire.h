/* The launcher's end of the connection. Once it is lost, the launcher exits. */
#pragma once

#include "launcher/protocol.h"
#include <stddef.h>

void wire_open(int in_fd, int out_fd);
int wire_fd(void);

/* The payload has a NUL after it. The caller frees it. */
char *wire_receive(FrameHeader *header);
void wire_send(FrameType type, const void *payload, size_t size);
