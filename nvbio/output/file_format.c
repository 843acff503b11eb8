#include "nvbio/output/file_format.h"

#include <string.h>
#include <strings.h>

#include "nvbio/base/error.h"

static nvb_status name_format(nvb_output_options *o, nvb_error *err) {
    const char *suffix = strrchr(o->path, '.') ? strrchr(o->path, '.') : "";
    if (strcasecmp(suffix, ".gz") == 0)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "%s: only SAM, BAM and CRAM can be written",
                        o->path);
    o->format = strcasecmp(suffix, ".bam") == 0    ? NVB_OUTPUT_BAM
                : strcasecmp(suffix, ".cram") == 0 ? NVB_OUTPUT_CRAM
                                                   : NVB_OUTPUT_SAM;
    return NVB_OK;
}

nvb_status nvb_settle_format(nvb_output_options *o, nvb_error *err) {
    if (o->format == NVB_OUTPUT_BY_NAME) NVB_TRY(name_format(o, err));
    if (o->compression > 9)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "--compression: %d is not from 0 to 9",
                        o->compression);
    if (o->compression >= 0 && o->format == NVB_OUTPUT_SAM)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "--compression needs BAM or CRAM output");
    if (o->reference && o->format != NVB_OUTPUT_CRAM)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "--reference needs CRAM output");
    if (o->temporary_folder && !*o->temporary_folder)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "--temp-directory: the value is empty");
    return NVB_OK;
}
