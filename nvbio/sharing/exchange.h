/* Passes an offer from a server to a client. */
#pragma once
#include "nvbio/sharing/address.h"
#include "nvbio/sharing/handshake.h"

/* Accepts a client, and sends the offer if it is this user's. It never waits for the client. */
void nvb_offer_send(const nvb_offer *offer, int listener);

/* If no server is there it succeeds, with no copies in the offer. Close the offer either way. */
NVB_NODISCARD nvb_status nvb_offer_fetch(const nvb_address *address, nvb_offer *offer,
                                         nvb_error *err);
