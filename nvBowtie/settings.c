#include "nvBowtie/settings.h"

#include <stdlib.h>
#include <string.h>

#include "nvBowtie/command.h"
#include "nvBowtie/option_values.h"
#include "nvbio/base/error.h"
#include "nvbio/base/threads.h"
#include "nvbio/output/writer.h"

enum { MAX_THREADS = 1024 };

/* The defaults depend on the mode, which may come last. */
static bool is_local(const command *c) {
    bool local = false;
    for (size_t i = 0; i < c->count; i++)
        if (c->options[i].option->mode != KEEPS_MODE && !c->options[i].is_off)
            local = c->options[i].option->mode == LOCAL;
    return local;
}

static nvb_status apply_options(const command *c, settings *s, nvb_error *err) {
    s->map = nvb_map_defaults(is_local(c));
    for (size_t i = 0; i < c->count; i++) {
        const given_option *given = &c->options[i];
        option_spec option = *given->option;
        if (given->is_off && option.apply != set_flag) continue;
        if (given->is_off) option.value = !option.value;
        nvb_error cause;
        const nvb_status status = option.apply(&option, given->value, s, &cause);
        if (status != NVB_OK) return nvb_fail(err, status, "%s: %s", given->origin, cause.message);
    }
    return NVB_OK;
}

static bool names_reads(const settings *s) {
    return s->mates[0].count || s->mates[1].count || s->unpaired.count || s->interleaved.count ||
           s->tab5.count || s->tab6.count || s->bam.count;
}

/* As in Bowtie 2, bare words stand for whichever of the index, the reads and the output is missing.
 * Only a name that looks like output is taken for it, since the file will be overwritten. */
static nvb_status read_operands(char **operands, settings *s, nvb_error *err) {
    if (*operands && !s->index) s->index = *operands++;
    if (*operands && !names_reads(s)) NVB_TRY(add_split(&s->unpaired, *operands++, ",", err));
    const char *suffix = *operands ? strrchr(*operands, '.') : NULL;
    if (!s->output.path && suffix && (strcmp(suffix, ".sam") == 0 || strcmp(suffix, ".bam") == 0))
        s->output.path = *operands++;
    if (!*operands) return NVB_OK;
    return nvb_fail(err, NVB_ERR_ARGUMENT,
                    "unexpected argument '%s'; put commas between files, and -S before the output",
                    *operands);
}

static nvb_status complete(settings *s, nvb_error *err) {
    if (!s->index) return nvb_fail(err, NVB_ERR_ARGUMENT, "no index: give -x PREFIX; see --help");
    if (s->mates[0].count != s->mates[1].count)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "-1 names %zu files but -2 names %zu",
                        s->mates[0].count, s->mates[1].count);
    if (!names_reads(s)) return nvb_fail(err, NVB_ERR_ARGUMENT, "no reads: give -U, or -1 and -2");
    if (s->threads > MAX_THREADS)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "-p: the limit is %d threads", MAX_THREADS);
    s->threads = s->threads ? nvb_affordable_threads(s->threads) : nvb_usable_cores();
    if (!s->output.path) s->output.path = "-";
    NVB_TRY(nvb_settle_format(&s->output, err));
    if (s->ignore_qualities) s->map.scoring.mismatch_min = s->map.scoring.mismatch_max;
    if (s->reports_all) s->map.max_reported = NVB_REPORT_ALL;
    if (s->bam.count && s->reading.keeps_bam_tags) { /* They come as the comment. */
        s->map.style.appends_comments = true;
        s->map.style.keeps_full_names = false;
    }
    s->reading.max_bases = nvb_longest_untrimmed(&s->map.trimming);
    s->map.read_group = s->read_group_id;
    return nvb_map_options_check(&s->map, err);
}

nvb_status settings_parse(int argc, char **argv, settings *s, nvb_error *err) {
    *s = (settings){.output.compression = -1};
    command c = {0};
    nvb_status status = read_command(argc, argv, &s->texts, &c, err);
    s->config_files = c.config_files;
    if (status == NVB_OK) status = apply_options(&c, s, err);
    const bool aligns = !s->wants_help && !s->wants_version && !s->wants_devices;
    if (status == NVB_OK && aligns) status = read_operands(c.operands, s, err);
    if (status == NVB_OK && aligns) status = complete(s, err);
    command_free(&c);
    return status;
}

void settings_free(settings *s) {
    text_list *const lists[] = {
        &s->mates[0], &s->mates[1],          &s->unpaired,     &s->interleaved,  &s->tab5, &s->tab6,
        &s->bam,      &s->read_group_fields, &s->unknown_tags, &s->config_files, &s->texts};
    for (size_t i = 0; i < NVB_COUNT_OF(lists); i++) text_list_free(lists[i]);
    free(s->read_group_id);
}
