/* One file that loads nothing and runs nothing. It is well-formed XML too. */
#include <math.h>
#include <string.h>

#include "nvbio/job/report.h"

const char NVB_PAGE_HEAD[] =
    "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'/>\n"
    "<meta name='viewport' content='width=device-width, initial-scale=1'/>\n"
    "<meta http-equiv='Content-Security-Policy'"
    " content=\"default-src 'none'; style-src 'unsafe-inline'\"/>\n"
    "<style>\n"
    ":root { color-scheme: light dark; --page: #f4f5f7; --card: #fff; --ink: #1c2430;\n"
    "  --faint: #5d6877; --rule: #e1e4e9; --bar: #2b6cb0; --poor: #c9762b }\n"
    "@media (prefers-color-scheme: dark) { :root { --page: #14181e; --card: #1d232b;\n"
    "  --ink: #e4e8ee; --faint: #9aa5b4; --rule: #333c48; --bar: #63a4e8; --poor: #e09a55 } }\n"
    "body { margin: 0 auto; padding: 24px 16px; max-width: 1080px; background: var(--page);\n"
    "  color: var(--ink); font: 14px/1.45 system-ui, sans-serif; print-color-adjust: exact }\n"
    "h1 { margin: 0; font-size: 24px; overflow-wrap: anywhere }\n"
    "h2 { margin: 0; font-size: 16px }\n"
    "p { margin: 2px 0 12px; color: var(--faint) }\n"
    "header, main { display: grid; gap: 16px; margin-top: 16px;\n"
    "  grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)) }\n"
    "header { grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)) }\n"
    "header b { display: block; color: var(--ink); font-size: 24px }\n"
    "header div { color: var(--faint) }\n"
    "section, header div { padding: 14px 18px; background: var(--card);\n"
    "  border: 1px solid var(--rule); border-radius: 8px; break-inside: avoid }\n"
    ".wide { grid-column: 1 / -1 }\n"
    "section > p:last-child { margin-bottom: 0 }\n"
    ".findings { border-left: 5px solid var(--poor) }\n"
    "ul { margin: 6px 0 0; padding-left: 20px; font-size: 15px }\n"
    "li + li { margin-top: 6px }\n"
    "li code { font-weight: bold; white-space: nowrap }\n"
    "summary { margin: 16px 0; color: var(--faint); cursor: pointer }\n"
    "details section + section { margin-top: 16px }\n"
    "@media screen { .rows { max-height: 328px; overflow-y: auto } }\n"
    "table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: 3px 10px 3px 0; text-align: right; white-space: nowrap }\n"
    "th { color: var(--faint); font-weight: normal; border-bottom: 1px solid var(--rule) }\n"
    "tr :first-child { text-align: left; white-space: normal; overflow-wrap: anywhere }\n"
    "tr + tr th { padding-top: 14px }\n"
    ".meter { width: 24%; padding-right: 0 }\n"
    ".meter div { height: 10px; border-radius: 2px; background: var(--bar) }\n"
    ".poor div { background: var(--poor) }\n"
    "dl { display: grid; grid-template-columns: auto 1fr; gap: 4px 18px; margin: 8px 0 0 }\n"
    "dt { color: var(--faint) }\n"
    "dd { grid-column: 2; margin: 0; max-height: 200px; overflow-y: auto }\n"
    "code { font: 13px ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere;\n"
    "  unicode-bidi: isolate }\n"
    "svg { display: block; width: 100%; max-height: 280px; font-size: 11px; fill: var(--faint) }\n"
    "path { stroke: var(--rule) }\n"
    "rect { fill: transparent; shape-rendering: crispEdges }\n"
    "rect + rect, g:hover rect + rect { fill: var(--bar) }\n"
    "g:hover rect { fill: var(--rule) }\n"
    "</style>\n";

static uint64_t count_from(nvb_counts h, uint32_t value) {
    uint64_t count = 0;
    while (value < h.length) count += h.counts[value++];
    return count;
}

/* The least value that a `share` of the counts do not exceed. Requires some counts. */
static uint32_t quantile(nvb_counts h, double share) {
    const double wanted = share * (double)count_from(h, 0);
    uint32_t value = 0;
    for (uint64_t seen = h.counts[0]; (double)seen < wanted;) seen += h.counts[++value];
    return value;
}

static void put_mapq(FILE *to, nvb_counts all) {
    enum { USUAL_VALUES = 45 };
    nvb_plot p = {"MAPQ", "aligned reads", all, .whole = count_from(all, 0)};
    if (p.whole == 0) return;
    const uint64_t without = count_from(all, NVB_SAM_NO_MAPQ);
    p.parts.length = NVB_MIN(all.length, NVB_SAM_NO_MAPQ);
    while (p.parts.length > USUAL_VALUES && !all.counts[p.parts.length - 1]) p.parts.length--;
    nvb_open_section(to, "Mapping quality");
    if (without)
        fprintf(to, "<p>Of aligned reads. Not drawn: %s with 255, for no MAPQ.</p>\n",
                nvb_grouped(without).text);
    else
        fprintf(to, "<p>Of aligned reads: %.2f%% at 10 or more, %.2f%% at 30 or more.</p>\n",
                nvb_percent(count_from(all, 10), p.whole),
                nvb_percent(count_from(all, 30), p.whole));
    nvb_write_plot(to, &p);
    fputs("</section>\n", to);
}

/* A long, thin tail would squeeze the rest into a corner. */
static void put_distribution(FILE *to, const char *title, const char *unit, nvb_counts all) {
    nvb_plot p = {title, unit, all, .whole = count_from(all, 0)};
    if (p.whole == 0) return;
    double sum = 0;
    for (uint32_t value = 0; value < all.length; value++) sum += (double)all.counts[value] * value;
    p.parts.length = NVB_MIN(all.length, 2 * quantile(all, 0.99) + 10);
    nvb_open_section(to, title);
    fprintf(to, "<p>Of %s: median %s, mean %.2f.", unit, nvb_grouped(quantile(all, 0.5)).text,
            sum / (double)p.whole);
    if (p.parts.length < all.length)
        fprintf(to, " Not drawn: %s above %s.", nvb_grouped(count_from(all, p.parts.length)).text,
                nvb_grouped(p.parts.length - 1).text);
    fputs("</p>\n", to);
    nvb_write_plot(to, &p);
    fputs("</section>\n", to);
}

static void put_cycles(FILE *to, const nvb_figures *f) {
    const nvb_map_stats *stats = f->run.stats;
    const char *const titles[] = {!nvb_sum_of(stats->concordant) ? "Mismatches by cycle"
                                  : nvb_sum_of(stats->unpaired)
                                      ? "Mismatches by cycle: first mates and single reads"
                                      : "Mismatches by cycle: first mates",
                                  "Mismatches by cycle: second mates"};
    nvb_plot plots[2];
    for (int mate = 0; mate < 2; mate++)
        plots[mate] = (nvb_plot){"Cycle", "aligned bases", f->cycles[mate].mismatches,
                                 f->cycles[mate].bases.counts, .first_value = 1};
    for (int mate = 0; mate < 2; mate++) {
        const uint64_t bases = count_from(f->cycles[mate].bases, 0);
        if (bases == 0) continue;
        plots[mate].min_height = nvb_tallest_bar(&plots[!mate]);
        nvb_open_section(to, titles[mate]);
        fprintf(to, "<p>%.3f%% of %s aligned bases differ from the reference.</p>\n",
                nvb_percent(count_from(f->cycles[mate].mismatches, 0), bases),
                nvb_grouped(bases).text);
        nvb_write_plot(to, &plots[mate]);
        fputs("</section>\n", to);
    }
}

static void put_contigs(FILE *to, const nvb_figures *f) {
    const uint64_t aligned = nvb_aligned_reads_in(f->run.stats);
    if (aligned == 0) return;
    nvb_open_section(to, "Aligned reads by contig");
    fputs("<p>Most reads first.", to);
    if (f->other_contigs)
        fprintf(to, " Contigs not listed: %s, with %s reads.", nvb_grouped(f->other_contigs).text,
                nvb_grouped(f->other_contigs_reads).text);
    fputs("</p>\n<div class='rows'><table>\n"
          "<tr><th>Contig</th><th>Length</th><th>Reads</th><th colspan='2'></th></tr>\n",
          to);
    for (const nvb_contig_count *c = f->contigs; c < f->contigs + f->listed_contigs; c++) {
        fputs("<tr><td>", to);
        nvb_put_code(to, c->contig.name);
        fprintf(to, "</td><td>%s</td><td>%s</td>", nvb_grouped(c->contig.length).text,
                nvb_grouped(c->reads).text);
        nvb_put_meter(to, nvb_percent(c->reads, aligned),
                      nvb_percent(c->reads, f->contigs[0].reads), false);
    }
    fputs("</table></div></section>\n", to);
}

static void put_stages(FILE *to, const nvb_run_facts *run) {
    const double *seconds = run->stats->seconds;
    double total = 0, longest = 0;
    for (int stage = 0; stage < NVB_STAGES; stage++) {
        total += seconds[stage];
        longest = fmax(longest, seconds[stage]);
    }
    nvb_open_section(to, "Time per stage");
    fprintf(to, "<p>%.3f s to load, %.3f s to align and %.3f s to finish the output.</p>\n",
            run->times.loading, run->times.aligning, run->times.finishing);
    fputs(
        "<table>\n<tr><th>Stage</th><th>Seconds, over all threads</th><th colspan='2'></th></tr>\n",
        to);
    for (int stage = 0; stage < NVB_STAGES && total > 0; stage++) {
        fprintf(to, "<tr><td>%s</td><td>%.3f</td>", NVB_STAGE_NAMES[stage], seconds[stage]);
        nvb_put_meter(to, 100 * seconds[stage] / total, 100 * seconds[stage] / longest, false);
    }
    fputs("</table></section>\n", to);
}

static void put_names(FILE *to, const char *const *names, size_t count, const char *between) {
    for (size_t i = 0; i < count && names[i]; i++) {
        if (i) fputs(between, to);
        nvb_put_code(to, names[i]);
    }
}

static void put_run(FILE *to, const nvb_run_facts *run) {
    fputs("<section><h2>Run</h2>\n<dl><dt>Command</dt><dd>", to);
    put_names(to, (const char *const *)run->job->command.items, SIZE_MAX, "<code> </code>");
    fputs("</dd>\n<dt>Index</dt><dd>", to);
    nvb_put_code(to, run->job->settings.index);
    fputs("</dd>\n<dt>Reads</dt><dd>", to);
    for (size_t i = 0; i < run->source_count; i++) {
        if (i) fputs("<br/>\n", to);
        put_names(to, run->sources[i].paths, 2, " and ");
    }
    fputs("</dd>\n<dt>Devices</dt><dd>", to);
    put_names(to, run->devices, run->device_count, "<br/>\n");
    fputs("</dd>\n<dt>Version</dt><dd>nvBowtie " NVB_VERSION "</dd></dl></section>\n", to);
}

void nvb_write_page(FILE *to, const void *figures) {
    const nvb_figures *f = figures;
    fprintf(to, "%s<title>nvBowtie: ", NVB_PAGE_HEAD);
    nvb_put_html_text(to, f->sample);
    fputs("</title>\n</head>\n<body>\n<h1>", to);
    nvb_put_html_text(to, f->sample);
    fputs("</h1>\n<p>nvBowtie's report on ", to);
    put_names(to, f->run.sources[0].paths, 2, " and ");
    if (f->run.source_count > 1) fprintf(to, ", and %zu more", f->run.source_count - 1);
    fputs("</p>\n", to);
    nvb_put_tiles(to, f);
    fputs("<main>\n", to);
    /* --variant-calling copes with what the checks look for. */
    if (f->run.job->findings.count || !f->run.job->settings.map.calls_variants)
        nvb_put_findings(to, &f->run.job->findings);
    nvb_put_accounts(to, &f->run);
    put_distribution(to, "Fragment length", "concordant pairs", f->fragment_length);
    put_contigs(to, f);
    put_mapq(to, f->mapq);
    put_distribution(to, "Edit distance", "aligned reads", f->edit_distance);
    put_cycles(to, f);
    fputs("</main>\n<details><summary>The command, and the time that it took</summary>\n", to);
    put_run(to, &f->run);
    put_stages(to, &f->run);
    fputs("</details>\n</body>\n</html>\n", to);
}
