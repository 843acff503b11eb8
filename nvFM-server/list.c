#include <inttypes.h>
#include <stdio.h>

#include "nvFM-server/jobs.h"
#include "nvbio/sharing/exchange.h"

static void show_offer(const nvb_offer *offer) {
    const nvb_offer_terms *terms = &offer->terms;
    printf("%d\t%s\t%s\t%s\t", offer->server, *terms->name ? terms->name : "-", terms->prefix,
           terms->is_loading                            ? "loading"
           : nvb_offer_is_current(offer, terms->prefix) ? "current"
                                                        : "changed since loading");
    for (unsigned i = 0; i < terms->copy_count; i++) {
        uint64_t bytes = 0;
        for (int part = 0; part < NVB_INDEX_PARTS; part++) bytes += terms->copies[i].bytes[part];
        printf("%s%" PRIu64 "M on %s", i ? ", " : "", nvb_divide_up(bytes, 1 << 20),
               terms->copies[i].device);
    }
    puts(terms->copy_count ? "" : "-");
}

static void show_server(const nvb_address *address) {
    nvb_offer offer;
    nvb_error cause;
    if (nvb_offer_fetch(address, &offer, &cause) != NVB_OK)
        printf("%d\t-\t-\t%s\t-\n", offer.server, cause.message);
    else if (*offer.terms.prefix)
        show_offer(&offer);
    nvb_offer_close(&offer);
}

nvb_status list_servers(nvb_error *err) {
    puts("Process\tName\tIndex\tState\tCopies");
    return nvb_list_addresses(show_server, err);
}
