/* Turns a run's symptoms into plain words on what looks wrong, and which option mends it. */
#include "nvbio/job/report.h"

enum { MIN_CASES = 5 };

const nvb_orientation_name NVB_ORIENTATION_NAMES[3] = {
    [NVB_FORWARD_REVERSE] = {"fr", "face each other"},
    [NVB_REVERSE_FORWARD] = {"rf", "face away from each other"},
    [NVB_FORWARD_FORWARD] = {"ff", "lie on one strand"}};

static bool is_common(uint64_t cases, uint64_t among, double percent) {
    return cases >= MIN_CASES && nvb_percent(cases, among) >= percent;
}

static void find_adapters(nvb_findings *f, const uint64_t *symptoms, const nvb_trimming *trimming) {
    static const char *const makers[NVB_DETECTED_KITS] = {"Illumina", "Nextera", "small RNA"};
    const nvb_kit kit = nvb_commonest_kit(symptoms + NVB_READS_WITH_ADAPTER);
    const uint64_t reads = symptoms[NVB_READS_WITH_ADAPTER + kit],
                   all = symptoms[NVB_SAMPLED_READS];
    if (!is_common(reads, all, 1)) return;
    nvb_explain(&f->items[f->count++],
                "Adapters are left in: %.1f%% of reads hold the %s adapter, and many of them will "
                "not align. Give %s%s.",
                nvb_percent(reads, all), makers[kit], trimming->is_on ? "--adapter " : "--trim",
                trimming->is_on ? NVB_KIT_INFO[kit].name : "");
}

static uint64_t sum_of(const uint64_t *counts, uint32_t kinds) {
    uint64_t sum = 0;
    while (kinds > 0) sum += counts[--kinds];
    return sum;
}

/* --no-mixed hides the pairs past the limit, so those just within it must tell. */
static void find_cut_off(nvb_findings *f, const uint64_t *symptoms, const nvb_pair_rules *rules) {
    const uint64_t *by_limit = symptoms + NVB_PAST_LIMIT, past = sum_of(by_limit, NVB_LIMIT_STEPS);
    const uint64_t within = symptoms[NVB_SAMPLED_CONCORDANT];
    uint32_t step = 0;
    while (step + 1 < NVB_LIMIT_STEPS &&
           (nvb_usual_limit(step) <= rules->longest || 10 * sum_of(by_limit, step + 1) < 9 * past))
        step++;
    const unsigned limit = (unsigned)NVB_MAX(nvb_usual_limit(step), rules->longest / 2 * 3ULL);
    if (is_common(past, within + past, 2))
        nvb_explain(
            &f->items[f->count++],
            "-X %u cuts off the fragment sizes: %.1f%% of pairs are longer, and do not count "
            "as proper pairs. Give -X %u.",
            rules->longest, nvb_percent(past, within + past), limit);
    else if (rules->no_mixed && is_common(symptoms[NVB_CLOSE_TO_LIMIT], within, 0.5))
        nvb_explain(&f->items[f->count++],
                    "-X %u cuts off the fragment sizes: %.1f%% of pairs are within 5%% of it, so "
                    "longer ones are being lost. Give -X %u.",
                    rules->longest, nvb_percent(symptoms[NVB_CLOSE_TO_LIMIT], within), limit);
}

static void find_geometry(nvb_findings *f, const uint64_t *symptoms, bool has_adapters) {
    const uint64_t near = symptoms[NVB_SAMPLED_CONCORDANT] +
                          sum_of(symptoms + NVB_DOVETAILED, NVB_SYMPTOMS - NVB_DOVETAILED);
    for (size_t o = 0; o < NVB_COUNT_OF(NVB_ORIENTATION_NAMES); o++)
        if (is_common(symptoms[NVB_OTHER_ORIENTATION + o], near, 51))
            nvb_explain(
                &f->items[f->count++],
                "The mates are in the wrong orientation: in %.1f%% of pairs they %s. Give --%s.",
                nvb_percent(symptoms[NVB_OTHER_ORIENTATION + o], near),
                NVB_ORIENTATION_NAMES[o].words, NVB_ORIENTATION_NAMES[o].option);
    if (!has_adapters && is_common(symptoms[NVB_DOVETAILED], near, 2)) /* They would explain it. */
        nvb_explain(
            &f->items[f->count++],
            "In %.1f%% of pairs the mates extend past each other, and so do not count as proper "
            "pairs. Give --dovetail.",
            nvb_percent(symptoms[NVB_DOVETAILED], near));
}

nvb_findings nvb_diagnose(const uint64_t *symptoms, const nvb_map_options *options) {
    nvb_findings f = {0};
    if (nvb_learns_inserts(options)) return f;
    if (!options->calls_variants) find_adapters(&f, symptoms, &options->trimming);
    const bool has_adapters = f.count > 0;
    find_cut_off(&f, symptoms, &options->pairs);
    find_geometry(&f, symptoms, has_adapters);
    return f;
}

nvb_error nvb_describe_inserts(const nvb_run_facts *run, size_t source) {
    const nvb_inserts *i = &run->learned[source].inserts;
    const char *path = run->sources[source].paths[0];
    const char *words = NVB_ORIENTATION_NAMES[i->orientation].words;
    nvb_error line;
    if (i->samples)
        nvb_explain(&line,
                    "%s: mates %s; the median insert is %u bases, and proper pairs have %u to %u",
                    path, words, i->median, i->shortest, i->longest);
    else
        nvb_explain(
            &line,
            "%s: too few pairs align to learn the insert size; proper pairs %s, and have %u "
            "to %u bases",
            path, words, i->shortest, i->longest);
    return line;
}

nvb_status nvb_note_inserts(nvb_job *job, const nvb_run_facts *run, nvb_error *err) {
    for (size_t i = 0; i < run->source_count; i++) {
        if (run->learned[i].inserts.pairs == 0) continue;
        const nvb_error line = nvb_describe_inserts(run, i);
        if (run->learned[i].inserts.samples == 0)
            nvb_warn(&job->listener, "%s", line.message);
        else if (ksprintf(&job->inserts, "%s\n", line.message) < 0)
            return nvb_out_of_memory(err);
    }
    return NVB_OK;
}
