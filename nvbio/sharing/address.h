/* Where a user's servers listen: at one address for the index and one for its name. They are in
 * Linux's abstract namespace, so they vanish with the process. */
#pragma once
#include <sys/socket.h>
#include <sys/un.h>

#include "nvbio/base.h"

typedef struct {
    struct sockaddr_un socket;
    socklen_t length;
} nvb_address;

nvb_address nvb_address_of_name(const char *name);

/* Every way of spelling the prefix, links included, gives the same. */
NVB_NODISCARD nvb_status nvb_address_of_index(const char *prefix, nvb_address *out, nvb_error *err);

/* Calls `visit` with the index's address of each of this user's servers that is ready. */
NVB_NODISCARD nvb_status nvb_list_addresses(void (*visit)(const nvb_address *address),
                                            nvb_error *err);

/* Anyone can bind or reach an address, so both ends ask who the other is. `process` may be NULL. */
bool nvb_peer_is_this_user(int connection, int *process);
