/* A comparison's statistics, summary and page. */
#include "nvbio/job/report.h"

/* A heading, which may also begin a section of the page, is the whole of the rows below it. */
typedef struct {
    const char *key, *words;
    nvb_comparison_count count;
    enum { PART, POOR_PART, HEADING, SECTION } kind;
} row;

static const row ROWS[] = {
    {"reads", "Reads", NVB_ALL_READS, SECTION},
    {"aligned_in_both", "aligned in both", NVB_ALIGNED_IN_BOTH, PART},
    {"only_in_a", "aligned only in A", NVB_ONLY_IN_A, POOR_PART},
    {"only_in_b", "aligned only in B", NVB_ONLY_IN_B, POOR_PART},
    {"in_neither", "aligned in neither", NVB_IN_NEITHER, PART},
    {NULL, "Places of those aligned in both", NVB_ALIGNED_IN_BOTH, HEADING},
    {"same_alignment", "the same position and CIGAR", NVB_SAME_ALIGNMENT, PART},
    {"same_place", "the same place, aligned otherwise", NVB_SAME_PLACE, PART},
    {"moved_in_doubt", "another place, with a MAPQ under 30", NVB_MOVED_IN_DOUBT, PART},
    {"moved_though_sure", "another place, with both MAPQs 30 or more", NVB_MOVED_THOUGH_SURE,
     POOR_PART},
    {NULL, "MAPQs of those aligned in both", NVB_ALIGNED_IN_BOTH, SECTION},
    {"mapq.higher", "higher in A", NVB_MAPQ_HIGHER, PART},
    {"mapq.same", "the same", NVB_MAPQ_SAME, PART},
    {"mapq.lower", "higher in B", NVB_MAPQ_LOWER, PART},
    {"scored", "Scores of those with AS in both", NVB_SCORED, HEADING},
    {"score.higher", "higher in A", NVB_SCORE_HIGHER, PART},
    {"score.same", "the same", NVB_SCORE_SAME, PART},
    {"score.lower", "higher in B", NVB_SCORE_LOWER, PART},
    {"templates", "Pairs and single reads", NVB_TEMPLATES, SECTION},
    {"rank.higher", "better in A", NVB_RANK_HIGHER, PART},
    {"rank.same", "as good in both", NVB_RANK_SAME, PART},
    {"rank.lower", "better in B", NVB_RANK_LOWER, PART},
    {"not_better", "Reads where A is no better", NVB_NOT_BETTER, SECTION},
    {"agree.mapq", "the same MAPQ", NVB_AGREE_IN_MAPQ, PART},
    {"agree.xs", "XS in both or in neither", NVB_AGREE_IN_XS, PART},
    {"agree.side_of_30", "MAPQs on the same side of 30", NVB_AGREE_IN_SURENESS, PART},
    {"only_a_sure", "a MAPQ of 30 or more only in A", NVB_ONLY_A_IS_SURE, POOR_PART},
    {"b_sure", "Those with a MAPQ of 30 or more in B", NVB_B_IS_SURE, HEADING},
    {"agree.place", "at that place in A", NVB_AGREE_IN_PLACE, PART},
    {"agree.cigar", "with that position and CIGAR in A", NVB_AGREE_IN_CIGAR, PART},
};

static void put_tables(FILE *to, const uint64_t *counts) {
    static const char *const titles[] = {"Who aligned what, and where", "MAPQ and score",
                                         "Which is better", "Agreement"};
    const char *const *title = titles;
    uint64_t whole = 0;
    for (const row *r = ROWS; r < ROWS + NVB_COUNT_OF(ROWS); r++) {
        if (r->kind == SECTION) {
            if (title > titles) fputs("</table></section>\n", to);
            nvb_open_section(to, *title++);
            fputs("<table>\n", to);
        }
        if (r->kind >= HEADING)
            nvb_put_heading(to, r->words, whole = counts[r->count]);
        else
            nvb_put_row(to, r->words, counts[r->count], whole, r->kind == POOR_PART);
    }
    fputs("</table></section>\n", to);
}

static nvb_counts up_to_last(const uint64_t *counts, uint32_t length) {
    while (length > 0 && !counts[length - 1]) length--;
    return (nvb_counts){counts, length};
}

/* The two files' plots stand side by side, on one scale. */
static void put_plots(FILE *to, const char *title, const char *about, nvb_plot plots[2]) {
    const uint32_t length = NVB_MAX(plots[0].parts.length, plots[1].parts.length);
    plots[0].parts.length = plots[1].parts.length = length;
    for (int file = 0; file < 2 && length > 0; file++) {
        plots[file].min_height = plots->wholes ? 100 : nvb_tallest_bar(&plots[!file]);
        fprintf(to, "<section><h2>%s %c</h2>\n<p>%s</p>\n", title, 'A' + file, about);
        nvb_write_plot(to, &plots[file]);
        fputs("</section>\n", to);
    }
}

static void write_page(FILE *to, const void *context) {
    const nvb_comparison *c = context;
    const uint64_t *n = c->counts;
    fprintf(to,
            "%s<title>nvbio-aln-diff</title>\n</head>\n<body>\n<h1>Two alignments of the same "
            "reads</h1>\n<p>A is ",
            NVB_PAGE_HEAD);
    nvb_put_code(to, c->files[0].path);
    fputs(", and B is ", to);
    nvb_put_code(to, c->files[1].path);
    fputs(".</p>\n<header>\n", to);
    const uint64_t both = n[NVB_ALIGNED_IN_BOTH];
    nvb_put_tile(to, nvb_grouped(n[NVB_ALL_READS]).text, "reads");
    nvb_put_share_tile(to, both + n[NVB_ONLY_IN_A], n[NVB_ALL_READS], "aligned in A");
    nvb_put_share_tile(to, both + n[NVB_ONLY_IN_B], n[NVB_ALL_READS], "aligned in B");
    nvb_put_share_tile(to, n[NVB_SAME_ALIGNMENT] + n[NVB_SAME_PLACE], both,
                       "at the same place, of those aligned in both");
    nvb_put_tile(to, nvb_grouped(n[NVB_MOVED_THOUGH_SURE]).text,
                 "at another place, though both are sure");
    fputs("</header>\n<main>\n", to);
    put_tables(to, n);
    nvb_plot mapqs[2], disputed[2], leads[2];
    for (int file = 0; file < 2; file++) {
        const nvb_counts all = up_to_last(c->mapqs[file], NVB_MAPQS - 1);
        mapqs[file] =
            (nvb_plot){"MAPQ", "aligned reads", all, .whole = both + n[NVB_ONLY_IN_A + file]};
        disputed[file] =
            (nvb_plot){"MAPQ", "reads", {c->disputed[file], all.length}, .wholes = all.counts};
        leads[file] =
            (nvb_plot){"Points ahead", "reads", up_to_last(c->leads[file] + 1, NVB_SCORE_LEADS - 1),
                       .whole = n[NVB_SCORED], .first_value = 1};
    }
    put_plots(to, "Mapping quality in", "Of its aligned reads. A MAPQ of 255 is not drawn.", mapqs);
    put_plots(to, "Disputed reads of",
              "The share at each MAPQ that the other file has elsewhere, or unaligned.", disputed);
    put_plots(to, "Higher scores in",
              "Of the reads with AS in both. Leads of over 100 count as 100.", leads);
    fputs("</main>\n</body>\n</html>\n", to);
}

nvb_status nvb_report_comparison(nvb_job *job, const nvb_comparison *c,
                                 const nvb_pending_file *page, nvb_error *err) {
    kstring_t *to = &job->summary;
    bool fits = ksprintf(to, "A: %s\nB: %s\n", c->files[0].path, c->files[1].path) >= 0;
    uint64_t whole = 0;
    for (const row *r = ROWS; r < ROWS + NVB_COUNT_OF(ROWS); r++) {
        const uint64_t count = c->counts[r->count];
        if (r->key) nvb_job_note(job, NULL, r->key, (double)count);
        if (r->kind >= HEADING) whole = count;
        fits &= (r->kind >= HEADING
                     ? ksprintf(to, "\n%-44s%15s\n", r->words, nvb_grouped(count).text)
                     : ksprintf(to, "  %-42s%15s %8.3f%%\n", r->words, nvb_grouped(count).text,
                                nvb_percent(count, whole))) >= 0;
    }
    return fits ? nvb_fill_report(page, write_page, c, err) : nvb_out_of_memory(err);
}
