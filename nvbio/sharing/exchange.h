/* Passes a handshake from a server to a client. */
#pragma once
#include "nvbio/sharing/address.h"
#include "nvbio/sharing/handshake.h"

/* Accepts a client, and sends the handshake if it is this user's. It never waits for the client. */
void nvb_handshake_send(const nvb_handshake *handshake, int listener);

/* If no server is there it succeeds, with no copies in the handshake. Close the handshake either
 * way. */
NVB_NODISCARD nvb_status nvb_handshake_fetch(const nvb_address *address, nvb_handshake *handshake,
                                             nvb_error *err);
