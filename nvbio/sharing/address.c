#include "nvbio/sharing/address.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "nvbio/base/bits.h"
#include "nvbio/base/error.h"
#include "nvbio/index/bt2.h"

static nvb_address address_of(const char *kind, const char *word) {
    nvb_address address = {.socket.sun_family = AF_UNIX};
    char *text = address.socket.sun_path + 1;
    snprintf(text, sizeof address.socket.sun_path - 1, "nvFM-server/%u/%s/%s", geteuid(), kind,
             word);
    address.length = (socklen_t)(text + strlen(text) - (char *)&address.socket);
    return address;
}

nvb_address nvb_address_of_name(const char *name) { return address_of("name", name); }

nvb_status nvb_address_of_index(const char *prefix, nvb_address *out, nvb_error *err) {
    char found[NVB_BT2_PATH_BYTES], path[NVB_BT2_PATH_BYTES], real[PATH_MAX], word[32];
    bool large = false;
    NVB_TRY(nvb_bt2_find(prefix, found, &large, err));
    NVB_TRY(nvb_bt2_path(found, NVB_BT2_1, large, path, err));
    if (!realpath(path, real)) return nvb_fail(err, NVB_ERR_IO, "%s: %s", path, strerror(errno));
    uint64_t hash = 0;
    for (const char *at = real; *at; at++) hash = nvb_mix(hash + (uint8_t)*at);
    snprintf(word, sizeof word, "%016" PRIx64, hash);
    *out = address_of("index", word);
    return NVB_OK;
}

nvb_status nvb_list_addresses(void (*visit)(const nvb_address *address), nvb_error *err) {
    static const char table_path[] = "/proc/net/unix", listening[] = " 00010000 ";
    const nvb_address any = address_of("index", "");
    const char *stem = any.socket.sun_path + 1;
    FILE *table = fopen(table_path, "r");
    if (!table) return nvb_fail(err, NVB_ERR_IO, "%s: %s", table_path, strerror(errno));
    for (char line[512]; fgets(line, sizeof line, table);) {
        char *name = strchr(line, '@');
        if (!name || strncmp(++name, stem, strlen(stem)) != 0 || !strstr(line, listening)) continue;
        name[strcspn(name, "\n")] = '\0';
        const nvb_address address = address_of("index", name + strlen(stem));
        visit(&address);
    }
    fclose(table);
    return NVB_OK;
}

bool nvb_peer_is_this_user(int connection, int *process) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return false;
    if (process) *process = peer.pid;
    return peer.uid == geteuid();
}
