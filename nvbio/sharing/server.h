/* The server, and how its clients find it and get its handshake. */
#pragma once
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "nvbio/base.h"
#include "nvbio/sharing/handshake.h"

/* Where a user's servers listen: at one address for the index and one for its name. They are in
 * Linux's abstract namespace, so they vanish with the process. */
typedef struct {
    struct sockaddr_un socket;
    socklen_t length;
} nvb_address;

nvb_address nvb_address_of_name(const char *name);

/* Every way of spelling the prefix, links included, gives the same. */
NVB_NODISCARD nvb_status nvb_address_of_index(const char *prefix, nvb_address *out, nvb_error *err);

/* Calls `visit` with the index's address of each of this user's servers that is ready. */
NVB_NODISCARD nvb_status nvb_list_addresses(void (*visit)(const nvb_address *address, FILE *to),
                                            FILE *to, nvb_error *err);

/* Anyone can bind or reach an address, so both ends ask who the other is. `process` may be NULL. */
bool nvb_peer_is_this_user(int connection, int *process);

/* Accepts a client, and sends the handshake if it is this user's. It never waits for the client. */
void nvb_handshake_send(const nvb_handshake *handshake, int listener);

/* If no server is there it succeeds, with no copies in the handshake. Close the handshake either
 * way. */
NVB_NODISCARD nvb_status nvb_handshake_fetch(const nvb_address *address, nvb_handshake *handshake,
                                             nvb_error *err);

/* Serves until it fails or is cancelled. `name` may be NULL. It sets `full_prefix`, and then tells
 * the request's listener of the stage "serving". */
NVB_NODISCARD nvb_status nvb_serve(const char *prefix, const char *name,
                                   const nvb_device_request *request,
                                   char full_prefix[NVB_BT2_PATH_BYTES], nvb_error *err);
NVB_NODISCARD nvb_status nvb_describe_servers(FILE *to, nvb_error *err);
