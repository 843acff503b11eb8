#include <inttypes.h>
#include <stdio.h>

#include "nvFM-server/jobs.h"
#include "nvbio/sharing/exchange.h"

static void show_handshake(const nvb_handshake *handshake) {
    const nvb_handshake_terms *terms = &handshake->terms;
    printf("%d\t%s\t%s\t%s\t", handshake->server, *terms->name ? terms->name : "-", terms->prefix,
           terms->is_loading                                    ? "loading"
           : nvb_handshake_is_current(handshake, terms->prefix) ? "current"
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
    nvb_handshake handshake;
    nvb_error cause;
    if (nvb_handshake_fetch(address, &handshake, &cause) != NVB_OK)
        printf("%d\t-\t-\t%s\t-\n", handshake.server, cause.message);
    else if (*handshake.terms.prefix)
        show_handshake(&handshake);
    nvb_handshake_close(&handshake);
}

nvb_status list_servers(nvb_error *err) {
    puts("Process\tName\tIndex\tState\tCopies");
    return nvb_list_addresses(show_server, err);
}
