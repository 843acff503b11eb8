#include "nvbio/io/output/format.h"

#include <string.h>
#include <strings.h>

#include "nvbio/base/error.h"

static nvb_output_format format_of(const char *suffix) {
    if (strcasecmp(suffix, ".sam") == 0) return NVB_OUTPUT_SAM;
    if (strcasecmp(suffix, ".bam") == 0) return NVB_OUTPUT_BAM;
    return strcasecmp(suffix, ".cram") == 0 ? NVB_OUTPUT_CRAM : NVB_OUTPUT_BY_NAME;
}

nvb_status nvb_settle_format(nvb_output_options *o, nvb_error *err) {
    const char *suffix = strrchr(o->path, '.') ? strrchr(o->path, '.') : "";
    const nvb_output_format named = format_of(suffix);
    if (strcasecmp(suffix, ".gz") == 0)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "%s: only SAM, BAM and CRAM can be written",
                        o->path);
    if (o->format == NVB_OUTPUT_BY_NAME)
        o->format = named == NVB_OUTPUT_BY_NAME ? NVB_OUTPUT_SAM : named;
    if (named != NVB_OUTPUT_BY_NAME && named != o->format)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "%s: the name contradicts --output-format", o->path);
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
