/* What each kind of option does with its value. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/random.h>

#include "nvbio/base/memory.h"
#include "nvbio/job/job.h"

#define OPTION_FN(name)                                                                            \
    nvb_status name(const nvb_option *option, const char *text, nvb_settings *s, nvb_error *err)

static void *field_of(const nvb_option *option, nvb_settings *s) {
    return (char *)s + option->field;
}

/* Reads up to `max` numbers between commas; those left out keep their values. Scripts say "no
 * limit" with a huge number, so one beyond 32 bits counts as the largest. */
static nvb_status read_integers(const char *text, int64_t min, int32_t *const *values, int max,
                                nvb_error *err) {
    const char *at = text;
    for (int i = 0; i < max; i++, at++) {
        char *end = NULL;
        const long long value = strtoll(at, &end, 10);
        if (end == at || (*end != '\0' && *end != ',')) break;
        if (value < min)
            return nvb_fail(err, NVB_ERR_ARGUMENT, "'%s' is not from %" PRId64 " up", text, min);
        *values[i] = (int32_t)NVB_MIN(value, INT32_MAX);
        if (*(at = end) == '\0') return NVB_OK;
    }
    return nvb_fail(err, NVB_ERR_ARGUMENT, "'%s' is not %s", text,
                    max > 1 ? "one or two whole numbers" : "a whole number");
}

static bool read_growth(const char *text, size_t length, nvb_growth *growth) {
    static const char *const names[][2] = {
        {"C", "Constant"}, {"L", "Linear"}, {"S", "Sqrt"}, {"G", "Log"}};
    for (size_t g = 0; g < NVB_COUNT_OF(names); g++) {
        const char *name = names[g][length > 1];
        if (strlen(name) != length || strncmp(text, name, length) != 0) continue;
        *growth = (nvb_growth)g;
        return true;
    }
    return false;
}

OPTION_FN(nvb_set_function) {
    nvb_length_function *f = field_of(option, s);
    const char *at = text + strcspn(text, ",");
    bool is_valid = read_growth(text, (size_t)(at - text), &f->growth);
    double *const numbers[] = {&f->constant, &f->coefficient};
    for (int i = 0; i < 2 && is_valid && *at == ','; i++) {
        char *end = NULL;
        *numbers[i] = strtod(at + 1, &end);
        is_valid = end > at + 1;
        at = end;
    }
    if (is_valid && *at == '\0') return NVB_OK;
    return nvb_fail(err, NVB_ERR_ARGUMENT, "'%s' is not a function such as L,0,0.15 (C, L, S or G)",
                    text);
}

/* Bare numbers are a linear function. */
OPTION_FN(nvb_set_ceiling) {
    if (isalpha((unsigned char)*text)) return nvb_set_function(option, text, s, err);
    char *linear = NULL;
    if (asprintf(&linear, "L,%s", text) < 0) return nvb_out_of_memory(err);
    const nvb_status status = nvb_set_function(option, linear, s, err);
    free(linear);
    return status;
}

OPTION_FN(nvb_set_spacing) {
    if (!s->map.has_seed_spacing)
        s->map.seed_spacing = (nvb_length_function){NVB_SQUARE_ROOT, 1, 1.15};
    s->map.has_seed_spacing = true;
    return nvb_set_function(option, text, s, err);
}

OPTION_FN(nvb_set_integer) {
    int32_t *const value = field_of(option, s);
    return read_integers(text, option->value, &value, 1, err);
}

/* The field and the one after it. */
OPTION_FN(nvb_set_two_costs) {
    int32_t *const first = field_of(option, s), *const values[] = {first, first + 1};
    return read_integers(text, option->value, values, 2, err);
}

OPTION_FN(nvb_set_seed) {
    int32_t seed = 0, *const value = &seed;
    NVB_TRY(read_integers(text, option->value, &value, 1, err));
    s->map.random_seed = strtoull(text, NULL, 10); /* With all its bits. */
    return NVB_OK;
}

OPTION_FN(nvb_set_any_seed) {
    (void)text;
    s->map.draws_by_number = true;
    if (getentropy(field_of(option, s), sizeof s->map.random_seed) == 0) return NVB_OK;
    return nvb_fail(err, NVB_ERR_IO, "the system gives no random numbers");
}

OPTION_FN(nvb_set_longest) {
    s->map.trimming.shortens_at_left = strncmp(text, "5:", 2) == 0;
    const bool names_end = s->map.trimming.shortens_at_left || strncmp(text, "3:", 2) == 0;
    return nvb_set_integer(option, names_end ? text + 2 : text, s, err);
}

OPTION_FN(nvb_set_number) {
    char *end = NULL;
    const long long number = strtoll(text, &end, 10);
    if (isdigit((unsigned char)*text) && !*end && number >= option->value && number <= option->max)
        return nvb_set_integer(option, text, s, err);
    return nvb_fail(err, NVB_ERR_ARGUMENT, "'%s' is not from %" PRId64 " to %" PRId64, text,
                    option->value, option->max);
}

OPTION_FN(nvb_set_mode) {
    (void)option;
    s->reports_all = strcmp(text, "all") == 0;
    if (s->reports_all || strcmp(text, "best") == 0 || strcmp(text, "best-exact") == 0)
        return NVB_OK;
    return nvb_fail(err, NVB_ERR_ARGUMENT, "'%s' is not best, best-exact or all", text);
}

OPTION_FN(nvb_add_tags) {
    (void)text, (void)err;
    *(uint32_t *)field_of(option, s) |= (uint32_t)option->value;
    return NVB_OK;
}

/* As in Bowtie 2, the run goes on after a tag that there is not. */
OPTION_FN(nvb_configure_tags) {
    uint32_t *tags = field_of(option, s);
    for (size_t length; *(text += strspn(text, ", ")); text += length) {
        const bool drops = *text == '-';
        text += drops;
        length = strcspn(text, ", ");
        size_t tag = 0;
        while (tag < NVB_TAGS &&
               (length != 2 || strncasecmp(text, &NVB_TAG_NAMES[2 * tag], 2) != 0))
            tag++;
        if (tag == NVB_TAGS)
            NVB_TRY(nvb_add_text(&s->unknown_tags, text, length, err));
        else
            *tags = (*tags & ~(1U << tag)) | (uint32_t)!drops << tag;
    }
    return NVB_OK;
}

OPTION_FN(nvb_set_flag) {
    (void)text, (void)err;
    *(bool *)field_of(option, s) = option->value;
    return NVB_OK;
}

OPTION_FN(nvb_set_choice) {
    (void)text, (void)err;
    *(int *)field_of(option, s) = (int)option->value;
    return NVB_OK;
}

OPTION_FN(nvb_set_text) {
    *(const char **)field_of(option, s) = text;
    return *text ? NVB_OK : nvb_fail(err, NVB_ERR_ARGUMENT, "the value is empty");
}

OPTION_FN(nvb_set_paths) { return nvb_add_split(field_of(option, s), text, ",", err); }

OPTION_FN(nvb_add_inputs) {
    const nvb_text_list *list = field_of(option, s);
    size_t count = list->count;
    NVB_TRY(nvb_set_paths(option, text, s, err));
    for (; count < list->count; count++)
        if (kputsn_(&option->field, sizeof option->field, &s->input_order) < 0)
            return nvb_out_of_memory(err);
    return NVB_OK;
}

OPTION_FN(nvb_add_line) { return nvb_add_text(field_of(option, s), text, SIZE_MAX, err); }

OPTION_FN(nvb_set_adapter) {
    s->map.trimming.is_on = true;
    return nvb_choose_adapter(&s->map.trimming, (int)option->value, text, err);
}

/* Any setting of --trim turns it on. */
OPTION_FN(nvb_set_trimming) {
    s->map.trimming.is_on = true;
    s->map.trimming.has_min_length |= field_of(option, s) == &s->map.trimming.min_length;
    return (option->argument ? nvb_set_number : nvb_set_flag)(option, text, s, err);
}

OPTION_FN(nvb_set_scale) {
    char *end = NULL;
    double *scale = field_of(option, s);
    *scale = strtod(text, &end);
    if (!*end && *scale >= 1e-20 && *scale <= 1e20) return NVB_OK;
    *scale = NVB_PER_MILLION;
    if (strcasecmp(text, "cpm") == 0) return NVB_OK;
    return nvb_fail(err, NVB_ERR_ARGUMENT, "'%s' is not cpm, or a number above 0 such as 0.25",
                    text);
}

OPTION_FN(nvb_set_device) {
    return nvb_device_parse(text, (unsigned)option->value, &s->device, err);
}

OPTION_FN(nvb_set_size) {
    if (nvb_parse_size(text, field_of(option, s))) return NVB_OK;
    return nvb_fail(err, NVB_ERR_ARGUMENT, "'%s' is not a size such as 800M or 16G", text);
}

/* In powers of 1,000, as in 4.6M, 3.1Gbp or 5e6. */
OPTION_FN(nvb_set_bases) {
    static const char units[] = "KMG";
    char *end = NULL;
    double bases = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    for (const char *u = units; unit && u <= unit; u++) bases *= 1000;
    end += unit != NULL;
    if (!isdigit((unsigned char)*text) ||
        (*end && strcasecmp(end, "b") != 0 && strcasecmp(end, "bp") != 0) || bases < 1000 ||
        bases > 3e10)
        return nvb_fail(err, NVB_ERR_ARGUMENT,
                        "'%s' is not a number of bases from 1k to 30G, such as 4.6M", text);
    *(uint64_t *)field_of(option, s) = (uint64_t)(bases + 0.5);
    return NVB_OK;
}

OPTION_FN(nvb_set_group_id) {
    (void)option;
    s->repeats_group_id |= s->read_group_id && strcmp(s->read_group_id, text) != 0;
    free(s->read_group_id);
    return (s->read_group_id = strdup(text)) ? NVB_OK : nvb_out_of_memory(err);
}

/* Tabs separate several fields, as they do in the header. */
OPTION_FN(nvb_add_group_fields) {
    nvb_text_list *fields = &s->read_group_fields;
    size_t kept = fields->count;
    nvb_status status = nvb_add_split(fields, text, "\t", err);
    for (size_t i = kept; i < fields->count; i++) {
        char *field = fields->items[i];
        if (strncmp(field, "ID:", 3) != 0) {
            fields->items[kept++] = field;
            continue;
        }
        if (status == NVB_OK) status = nvb_set_group_id(option, field + 3, s, err);
        free(field);
    }
    fields->count = kept;
    return status;
}

OPTION_FN(nvb_set_count) {
    char *end = NULL;
    const unsigned long long count = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end != '\0' || count > INT64_MAX ||
        count < (uint64_t)option->value)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "'%s' is not a whole number of at least %" PRId64,
                        text, option->value);
    *(uint64_t *)field_of(option, s) = count;
    return NVB_OK;
}

OPTION_FN(nvb_set_kmers) {
    char *numbers = strdup(text), *to = numbers;
    if (!numbers) return nvb_out_of_memory(err);
    for (const char *at = text; *at; *to++ = *at++)
        if (strncmp(at, at == text ? "k:" : "i:", 2) == 0 && at[2]) at += 2;
    *to = '\0';
    int32_t length = 0, step = 0, *const values[] = {&length, &step};
    const nvb_status status = read_integers(numbers, option->value, values, 2, NULL);
    free(numbers);
    if (status != NVB_OK || step == 0)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "'%s' is not a length and a step, such as 30,10",
                        text);
    s->format = NVB_KMERS;
    s->reading.kmer_length = (uint32_t)length;
    s->reading.kmer_step = (uint32_t)step;
    return NVB_OK;
}

/* The windows of -F are of FASTA anyway. */
OPTION_FN(nvb_set_fasta) {
    return s->format == NVB_KMERS ? NVB_OK : nvb_set_choice(option, text, s, err);
}

OPTION_FN(nvb_set_side_file) {
    nvb_side_request *request = field_of(option, s);
    request->compression = (nvb_compression)option->value;
    return nvb_set_text(option, text, s, err);
}

OPTION_FN(nvb_set_output_format) {
    static const char *const names[] = {
        [NVB_OUTPUT_SAM] = "sam", [NVB_OUTPUT_BAM] = "bam", [NVB_OUTPUT_CRAM] = "cram"};
    (void)option;
    for (s->output.format = NVB_OUTPUT_SAM; s->output.format <= NVB_OUTPUT_CRAM; s->output.format++)
        if (strcasecmp(text, names[s->output.format]) == 0) return NVB_OK;
    return nvb_fail(err, NVB_ERR_ARGUMENT, "'%s' is not sam, bam or cram", text);
}

OPTION_FN(nvb_accept_option) {
    (void)option, (void)text, (void)s, (void)err;
    return NVB_OK;
}

/* The option's argument is the one value that it may have. */
OPTION_FN(nvb_accept_default) {
    (void)s;
    if (strcmp(text, option->argument) == 0) return NVB_OK;
    return nvb_fail(err, NVB_ERR_ARGUMENT, "only %s is implemented, not '%s'", option->argument,
                    text);
}

OPTION_FN(nvb_refuse_option) {
    (void)option, (void)text, (void)s;
    return nvb_fail(err, NVB_ERR_ARGUMENT, "this option is not implemented");
}

OPTION_FN(nvb_refuse_format) {
    (void)option, (void)text, (void)s;
    return nvb_fail(err, NVB_ERR_ARGUMENT, "this is not supported: it makes a nonstandard index");
}

/* For the original nvBowtie, this key is a switch that has no counterpart here. */
OPTION_FN(nvb_set_stats_key) {
    static const char *const switches[] = {"true", "false", "yes", "no"};
    bool is_switch = text[strspn(text, "0123456789")] == '\0';
    for (size_t i = 0; i < NVB_COUNT_OF(switches); i++)
        is_switch |= strcasecmp(text, switches[i]) == 0;
    return is_switch ? NVB_OK : nvb_set_text(option, text, s, err);
}
