/* The start of the page: what a biologist wants to know of the sample. */
#include "nvbio/job/report.h"

static nvb_number_text rounded(double number, const char *unit) {
    nvb_number_text written;
    snprintf(written.text, sizeof written.text, "%.2f%s", number, unit);
    return written;
}

void nvb_put_tiles(FILE *to, const nvb_figures *f) {
    const nvb_map_stats *stats = f->run.stats;
    const uint64_t reads = nvb_reads_in(stats), aligned = nvb_aligned_reads_in(stats);
    const uint64_t pairs = nvb_sum_of(stats->concordant);
    const bool trims = f->run.job->settings.map.trimming.is_on;
    fputs("<header>\n", to);
    nvb_put_tile(to, nvb_grouped(reads).text,
                 trims   ? "reads after trimming"
                 : pairs ? "reads, counting each mate"
                         : "reads");
    nvb_put_share_tile(to, aligned, reads, "aligned");
    if (pairs) nvb_put_share_tile(to, pairs - stats->concordant[0], pairs, "of pairs concordant");
    nvb_put_tile(
        to, f->depth > 0 && f->depth < 0.005 ? "&lt; 0.01&#215;" : rounded(f->depth, "&#215;").text,
        "mean depth");
    if (f->run.duplicates) {
        const nvb_library_counts all = nvb_all_libraries(f->run.duplicates);
        nvb_put_tile(to, rounded(100 * nvb_duplicate_rate(&all), "%").text, "duplicates");
    } else {
        nvb_put_tile(to, "&#8211;", "duplicates were not marked");
    }
    if (f->has_mitochondrion)
        nvb_put_share_tile(to, f->mitochondrial_reads, aligned, "mitochondrial");
    else
        nvb_put_tile(to, "&#8211;", "no mitochondrial contig");
    fputs("</header>\n", to);
}

/* Their last words are an option, which must not be broken across lines. */
void nvb_put_findings(FILE *to, const nvb_findings *findings) {
    if (findings->count == 0) {
        fputs("<section class='wide'><h2>Checks</h2>\n<p>No sign of adapters left in, of fragments "
              "cut off by <code>-X</code>, or of mates in the wrong orientation.</p></section>\n",
              to);
        return;
    }
    fputs("<section class='wide findings'><h2>What looks wrong</h2>\n<ul>\n", to);
    for (const nvb_error *f = findings->items; f < findings->items + findings->count; f++) {
        const char *option = strstr(f->message, "Give ") + strlen("Give ");
        fprintf(to, "<li>%.*s<code>%.*s</code>.</li>\n", (int)(option - f->message), f->message,
                (int)strlen(option) - 1, option);
    }
    fputs("</ul></section>\n", to);
}

/* The last outcome is the poor one. */
static void put_outcome_rows(FILE *to, const char *heading, const char *const *names,
                             const uint64_t *counts, size_t count) {
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) total += counts[i];
    if (total == 0) return;
    nvb_put_heading(to, heading, total);
    for (size_t i = 0; i < count; i++) nvb_put_row(to, names[i], counts[i], total, i + 1 == count);
}

static void put_read_outcomes(FILE *to, const char *heading, const nvb_times times) {
    static const char *const names[] = {"Aligned once", "Aligned more than once", "Unaligned"};
    put_outcome_rows(to, heading, names, (uint64_t[]){times[1], times[2], times[0]}, 3);
}

static void put_outcomes(FILE *to, const nvb_map_stats *stats) {
    static const char *const names[] = {"Concordant once", "Concordant more than once",
                                        "Discordant", "Neither"};
    const uint64_t pairs[] = {stats->concordant[1], stats->concordant[2], stats->discordant,
                              stats->concordant[0] - stats->discordant};
    nvb_open_section(to, "Outcomes");
    fprintf(to, "<p>%s of %s reads aligned.</p>\n<table>\n",
            nvb_grouped(nvb_aligned_reads_in(stats)).text, nvb_grouped(nvb_reads_in(stats)).text);
    put_outcome_rows(to, "Pairs", names, pairs, NVB_COUNT_OF(pairs));
    put_read_outcomes(to, "Mates of the pairs that are neither", stats->mates);
    put_read_outcomes(to, "Single reads", stats->unpaired);
    fputs("</table></section>\n", to);
}

static void put_fates(FILE *to, const nvb_run_facts *run) {
    nvb_fate_count fates[NVB_FATE_COUNTS];
    const uint64_t all = nvb_list_fates(run, fates);
    if (fates->reads == all) return;
    nvb_open_section(to, "Where the reads went");
    fputs("<p>Each read counts once, for the first reason that it had to go.</p>\n<table>\n", to);
    nvb_put_heading(to, "Reads in the input", all);
    for (const nvb_fate_count *f = fates; f < fates + NVB_FATE_COUNTS; f++)
        if (f->reads || f == fates) nvb_put_row(to, f->words, f->reads, all, f > fates);
    fputs("</table></section>\n", to);
}

static void put_trimming(FILE *to, const nvb_run_facts *run) {
    const uint64_t *counts = run->counts->trimming, *before = counts + NVB_BEFORE_TRIMMING;
    const uint64_t reads = before[NVB_COUNT_READS] + before[NVB_COUNT_READS + 1];
    const uint64_t bases = before[NVB_COUNT_BASES] + before[NVB_COUNT_BASES + 1];
    nvb_open_section(to, "Trimming");
    fputs("<p>Adapter:", to);
    uint32_t shown = 0;
    for (size_t i = 0; i < run->source_count; shown |= 1U << run->learned[i++].kit) {
        if (shown >> run->learned[i].kit & 1) continue;
        const nvb_adapter_names names = nvb_name_adapters(run, i);
        const bool differ = strcmp(names.bases[0], names.bases[1]) != 0;
        fprintf(to, "%s %s <code>%s%s%s</code>", i ? ";" : "", names.kit, names.bases[0],
                differ ? " and " : "", differ ? names.bases[1] : "");
    }
    fputs(". A read that only ends like its start counts too.</p>\n<table>\n", to);
    nvb_put_heading(to, "Reads", reads);
    nvb_put_row(to, "With adapter", counts[NVB_ADAPTER_READS], reads, false);
    nvb_put_row(to, "Too short, or the mate is", run->stats->fates[NVB_DROPPED], reads, true);
    nvb_put_heading(to, "Bases", bases);
    nvb_put_row(to, "Of low quality", counts[NVB_POOR_BASES], bases, true);
    nvb_put_row(to, "From the adapter on", counts[NVB_ADAPTER_BASES], bases, true);
    fputs("</table></section>\n", to);
}

static void put_duplicates(FILE *to, const nvb_duplicates *d) {
    nvb_open_section(to, "Duplicates");
    fputs("<p>Among aligned reads, before any filter.</p>\n<div class='rows'><table>\n", to);
    for (size_t i = 0; i <= d->groups->count; i++) {
        const nvb_library_counts *c = &d->libraries[i];
        if (c->pairs + c->singles == 0) continue;
        fputs("<tr><th>Reads", to);
        if (i) fputs(" of ", to), nvb_put_code(to, d->groups->items[i - 1]->library);
        const uint64_t reads = 2 * c->pairs + c->singles;
        fprintf(to, "</th><th>%s</th><th colspan='2'></th></tr>\n", nvb_grouped(reads).text);
        nvb_put_row(to, "Duplicates", 2 * c->duplicate_pairs + c->duplicate_singles, reads, true);
        if (c->pairs)
            nvb_put_row(to, "Optical duplicates among them", 2 * c->optical_pairs, reads, true);
        if (nvb_library_size(c))
            fprintf(to, "<tr><td>Fragments in the library, estimated</td><td>%s</td></tr>\n",
                    nvb_grouped(nvb_library_size(c)).text);
    }
    fputs("</table></div></section>\n", to);
}

static void put_variant_calling(FILE *to, const nvb_run_facts *run) {
    nvb_open_section(to, "Pairs and split reads");
    for (size_t i = 0; i < run->source_count; i++) {
        if (run->learned[i].inserts.pairs == 0) continue;
        fputs("<p>", to);
        nvb_put_html_text(to, nvb_describe_inserts(run, i).message);
        fputs("</p>\n", to);
    }
    fprintf(to, "<p>Split reads have %s supplementary records.</p></section>\n",
            nvb_grouped(run->stats->further_records).text);
}

void nvb_put_accounts(FILE *to, const nvb_run_facts *run) {
    put_outcomes(to, run->stats);
    if (run->job->settings.map.calls_variants) put_variant_calling(to, run);
    put_fates(to, run);
    if (run->job->settings.map.trimming.is_on) put_trimming(to, run);
    if (run->duplicates) put_duplicates(to, run->duplicates);
}
