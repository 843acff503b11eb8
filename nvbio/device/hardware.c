#include "nvbio/device/hardware.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

/* The alias starts with the vendor, and base class 3 is a display or 3D controller. */
static bool is_gpu(const char *alias_path) {
    static const char nvidia[] = "pci:v000010DE";
    char alias[128] = "";
    FILE *file = fopen(alias_path, "r");
    if (!file) return false;
    const bool is_read = fgets(alias, sizeof alias, file);
    fclose(file);
    return is_read && strncmp(alias, nvidia, strlen(nvidia)) == 0 && strstr(alias, "bc03");
}

bool nvb_gpu_is_plugged_in(void) {
    glob_t aliases = {0};
    bool is_found = false;
    glob("/sys/bus/pci/devices/*/modalias", GLOB_NOSORT, NULL, &aliases);
    for (size_t i = 0; i < aliases.gl_pathc && !is_found; i++)
        is_found = is_gpu(aliases.gl_pathv[i]);
    globfree(&aliases);
    return is_found;
}
