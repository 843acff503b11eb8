/* Every option of every kind of job. */
#include "nvbio/job/job.h"

// clang-format off
#define AT(member) offsetof(nvb_settings, member)
#define HEADING(text) {.help = (text)}
#define VALUE(names, argument, help, apply, member, min) {names, argument, help, apply, AT(member), .value = (min)}
#define NUMBER(names, argument, help, member, min, most) {names, argument, help, nvb_set_number, AT(member), min, .max = (most)}
#define TRIMMING(names, help, member, min, most) {names, "N", help, nvb_set_trimming, AT(map.trimming.member), min, .max = (most)}
#define FLAG(names, help, member, value) VALUE(names, NULL, help, nvb_set_flag, member, value)
#define CHOICE(names, help, member, value) VALUE(names, NULL, help, nvb_set_choice, member, value)
#define MODE(names, help, which) {names, NULL, help, nvb_accept_option, .mode = (which)}
#define LOCAL_PRESET(names, value) {names, NULL, NULL, nvb_set_choice, AT(map.preset), value, .mode = NVB_LOCAL}
#define INERT(names, argument, help, function) {names, argument, help, .apply = (function)}
#define KEY(names, argument, apply, member, min) {names, argument, NULL, apply, AT(member), min, .is_key = true}
#define SIDE_FILE(names, help, kind, compression) VALUE(names, "PATH", help, nvb_set_side_file, side_files[kind], compression)
#define SIDE_FILES(name, help, kind) SIDE_FILE(name, help, kind, NVB_PLAIN), \
    SIDE_FILE(name "-gz", NULL, kind, NVB_GZIP), SIDE_FILE(name "-bz2", NULL, kind, NVB_BZIP2), \
    SIDE_FILE(name "-lz4", NULL, kind, NVB_LZ4), SIDE_FILE(name "-zst", NULL, kind, NVB_ZSTD)
#define HELP_AND_VERSION(names) FLAG(names, "print this", wants_help, true), \
    FLAG("version", "print the version", wants_version, true)
#define MEMORY_LIMITS VALUE("gpu-memory", "SIZE", "memory of each GPU to stay within, such as 7G (what is free)", nvb_set_size, device.gpu_memory, 0), \
    VALUE("memory", "SIZE", "host memory to stay within (what is free)", nvb_set_size, device.memory, 0)

static const nvb_option ALIGN[] = {
    HEADING("Input; FILES are between commas, may be compressed, and - is standard input"),
    VALUE("x index", "PREFIX", "the index PREFIX.1.bt2 and so on, a FASTA file to index in memory, or an nvFM-server's NAME", nvb_set_text, index, 0),
    VALUE("U unpaired reads", "FILES", "single reads", nvb_add_inputs, unpaired, 0),
    VALUE("1", "FILES", "first mates", nvb_add_inputs, mates[0], 0),
    VALUE("2", "FILES", "second mates", nvb_set_paths, mates[1], 0),
    VALUE("interleaved", "FILES", "first and second mates in turn", nvb_add_inputs, interleaved, 0),
    VALUE("tab5 12", "FILES", "lines of name, bases, qualities, and for a pair, bases and qualities", nvb_add_inputs, tab5, 0),
    VALUE("tab6", "FILES", "the same, with a name for each mate", nvb_add_inputs, tab6, 0),
    VALUE("b", "FILES", "unaligned BAM: its single reads", nvb_add_inputs, bam, 0),
    FLAG("align-paired-reads", "or its pairs", reading.takes_bam_pairs, true),
    FLAG("preserve-tags", "keep its tags", reading.keeps_bam_tags, true),
    CHOICE("q", "the files are FASTQ (the default)", format, NVB_FASTQ),
    VALUE("f", NULL, "FASTA", nvb_set_fasta, format, NVB_FASTA),
    CHOICE("r", "one read's bases on each line", format, NVB_RAW),
    CHOICE("qseq", "Illumina's qseq", format, NVB_QSEQ),
    CHOICE("c", "not files but reads: BASES or BASES:QUALITIES", format, NVB_LITERAL),
    VALUE("F", "K,STEP", "FASTA, to be cut into reads of K bases, STEP apart", nvb_set_kmers, format, 1),
    VALUE("s skip", "N", "pass over the first N reads or pairs", nvb_set_count, reading.skipped, 0),
    VALUE("u upto qupto", "N", "then stop after N", nvb_set_count, reading.max, 1),
    VALUE("5 trim5", "N", "take N bases off each read's start", nvb_set_integer, map.trimming.left, 0),
    VALUE("3 trim3", "N", "or off its end", nvb_set_integer, map.trimming.right, 0),
    VALUE("trim-to", "[3:|5:]N", "shorten longer reads to N bases, at their end (3) or start (5)", nvb_set_longest, map.trimming.longest, 1),
    CHOICE("phred33 phred33-quals", "qualities are Phred+33 (the default)", reading.quality_scale, NVB_PHRED33),
    CHOICE("phred64 phred64-quals solexa1.3-quals", "Phred+64", reading.quality_scale, NVB_PHRED64),
    CHOICE("solexa-quals", "Solexa+64", reading.quality_scale, NVB_SOLEXA),
    FLAG("int-quals integer-quals", "numbers between spaces", reading.has_integer_qualities, true),
    FLAG("qc-filter", "do not align reads that qseq marks as failed", map.heeds_qc, true),

    HEADING("Trimming as by Trim Galore, before -5 and -3; each of these turns it on"),
    FLAG("trim", "trim by quality and adapter, and drop the reads and pairs left too short", map.trimming.is_on, true),
    VALUE("adapter", "BASES", "or illumina, nextera, small-rna, bgi or none (detected in each input)", nvb_set_adapter, map.trimming, 0),
    VALUE("adapter2", "BASES", "another for second mates", nvb_set_adapter, map.trimming, 1),
    TRIMMING("adapter-overlap", "the fewest bases of an adapter to trim (1)", min_overlap, 1, NVB_MAX_ADAPTER_BASES),
    TRIMMING("quality-cutoff", "trim the 3' end where qualities are under N; 0 for never (20)", quality_cutoff, 0, NVB_MAX_PHRED),
    VALUE("two-colour two-color", NULL, "trim poly-G ends too, as NextSeq and NovaSeq give", nvb_set_trimming, map.trimming.is_two_colour, true),
    TRIMMING("min-length", "drop a shorter read, and its mate (20; small RNA: 18)", min_length, 0, NVB_MAX_READ_BASES),
    VALUE("trim-metrics", "FILE", "write its figures for MultiQC; end the name in fastp.json", nvb_set_text, reports[NVB_TRIM_METRICS], 0),

    HEADING("Output"),
    VALUE("S output", "FILE", "write SAM, or BAM or CRAM if FILE ends so (standard output)", nvb_set_text, output.path, 0),
    VALUE("output-format", "FORMAT", "sam, bam or cram, whatever the name", nvb_set_output_format, output.format, 0),
    CHOICE("bam", NULL, output.format, NVB_OUTPUT_BAM),
    FLAG("sort", "sort by position, and index a BAM or CRAM file", output.sorts, true),
    FLAG("csi", "index a BAM file as NAME.csi rather than NAME.bai", output.wants_csi, true),
    NUMBER("compression", "LEVEL", "0 to 9; above 1 is smaller and slower", output.compression, 0, 9),
    VALUE("reference", "FASTA", "the index's reference, for CRAM (else the file needs none)", nvb_set_text, output.reference, 0),
    VALUE("temp-directory", "DIR", "for temporary files, such as a large sort's", nvb_set_text, output.temporary_folder, 0),
    INERT("reorder", NULL, "accepted; unsorted output is always in input order", nvb_accept_option),
    FLAG("no-unal", "leave out the records of unaligned reads", map.omits_unaligned, true),
    FLAG("no-hd no-head no-HD sam-no-head sam-nohead sam-noHD sam-no-hd", "leave out the SAM header", no_header, true),
    FLAG("no-sq no-SQ sam-nosq sam-no-sq sam-noSQ", "or only its @SQ lines", no_contig_lines, true),
    VALUE("read-group", "LINE", "such as '@RG\\tID:1\\tSM:liver'; give it once, or once for each input", nvb_add_line, read_group_lines, 0),
    VALUE("rg-id sam-rg-id", "ID", "or add one read group by its ID", nvb_set_group_id, read_group_id, 0),
    VALUE("rg RG sam-rg sam-RG", "XX:TEXT", "add a field to the read group", nvb_add_group_fields, read_group_fields, 0),
    FLAG("omit-sec-seq sam-omit-sec-seq", "leave out the bases and qualities of secondary records", style.omits_secondary_bases, true),
    FLAG("sam-no-qname-trunc", "name reads by their whole name lines", style.keeps_full_names, true),
    FLAG("sam-append-comment", "add the rest of each name line as tags", style.appends_comments, true),
    FLAG("xeq", "write = and X in place of M", map.marks_mismatches, true),
    FLAG("soft-clipped-unmapped-tlen", "leave clipped bases out of TLEN", map.tlen_omits_clips, true),
    VALUE("mate-tags", NULL, "add MC, MQ and ms tags", nvb_add_tags, style.tags, 1 << NVB_TAG_MC | 1 << NVB_TAG_MQ | 1 << NVB_TAG_ms),
    VALUE("nh-tag", NULL, "add an NH tag: how many alignments of the read are reported", nvb_add_tags, style.tags, 1 << NVB_TAG_NH),
    VALUE("sam-opt-config", "TAGS", "drop and add tags, as in -MD,NH", nvb_configure_tags, style.tags, 0),

    HEADING("Duplicates as by Picard, which need --sort, and then filters, which take a pair as one"),
    FLAG("mark-duplicates", "flag them, within each library", marks_duplicates, true),
    FLAG("remove-duplicates", "or leave them out", output.removes_duplicates, true),
    VALUE("duplicate-metrics", "FILE", "mark them, and write Picard's metrics", nvb_set_text, reports[NVB_DUPLICATE_METRICS], 0),
    NUMBER("optical-distance", "N", "pixels between optical duplicates (100; patterned flow cells want 2500)", optical_distance, 0, UINT16_MAX),
    NUMBER("min-mapq", "N", "leave out reads with a lower MAPQ, and unaligned ones", filters.min_mapq, 0, NVB_SAM_NO_MAPQ),
    FLAG("proper-pairs", "leave out pairs that are not concordant", filters.wants_proper_pairs, true),
    VALUE("exclude", "LIST", "leave out reads on these contigs, or in the regions of these BED files", nvb_set_paths, excluded, 0),

    HEADING("Tracks of the fragments that are written"),
    VALUE("coverage", "FILE.bw", "their depth, as bigWig", nvb_set_text, output.tracks.coverage, 0),
    NUMBER("coverage-bin", "N", "its mean over bins of N bases (1)", output.tracks.bin_bases, 1, INT32_MAX),
    VALUE("coverage-scale", "X", "multiply it by X, or with cpm, make it per million fragments", nvb_set_scale, output.tracks.scale, 0),
    NUMBER("coverage-extend", "N", "count a read without a concordant mate as N bases long", output.tracks.extension, 1, INT32_MAX),
    VALUE("fragments", "FILE.gz", "their list, with a tabix index", nvb_set_text, output.tracks.fragments, 0),
    FLAG("tn5-shift", "move their starts there by +4, and their ends by -5", output.tracks.shifts, true),

    HEADING("Files of reads; add -gz, -bz2, -lz4 or -zst to an option to compress them"),
    SIDE_FILES("un", "single reads that did not align", NVB_SIDE_UNALIGNED),
    SIDE_FILES("al", "and those that did", NVB_SIDE_ALIGNED),
    SIDE_FILES("un-conc", "pairs that are not concordant; % in PATH becomes 1 and 2", NVB_SIDE_NOT_CONCORDANT),
    SIDE_FILES("al-conc", "and those that are", NVB_SIDE_CONCORDANT),
    SIDE_FILES("un-mates", "mates that did not align", NVB_SIDE_UNALIGNED_MATES),
    SIDE_FILES("un-pairs", "pairs in which neither mate aligned, as FASTQ", NVB_SIDE_UNALIGNED_PAIRS),

    HEADING("Where it runs"),
    VALUE("device", "DEVICES", "auto, cpu, gpu, all, or GPUs' numbers such as 0,1 (auto: the first usable GPU, else the CPU)", nvb_set_device, device, NVB_MAX_DEVICES),
    FLAG("list-devices", "show the devices, and why any cannot be used", wants_list, true),
    VALUE("p threads", "N", "threads on the CPU (all the cores that it may use)", nvb_set_integer, threads, 1),
    MEMORY_LIMITS,

    HEADING("What is reported; by default the best alignment, with a MAPQ"),
    VALUE("k khits", "N", "up to N alignments of each read or pair", nvb_set_integer, map.max_reported, 1),
    FLAG("a all", "all that are found", reports_all, true),
    VALUE("seed", "N", "seed for picking among equally good alignments (0)", nvb_set_seed, map.random_seed, 0),
    VALUE("non-deterministic nondeterministic", NULL, "pick anew in each run, and for identical reads", nvb_set_any_seed, map.random_seed, 0),

    HEADING("Mode and effort; a preset with -local after its name also means --local"),
    MODE("end-to-end", "align every base of a read (the default)", NVB_END_TO_END),
    MODE("local", "clip a read's ends where that scores better", NVB_LOCAL),
    MODE("variant-calling", "for variant callers, in place of BWA-MEM: learn the insert size, find long gaps, split reads, MAPQ up to 60", NVB_VARIANT_CALLING),
    CHOICE("very-fast", "about a quarter of the default effort", map.preset, NVB_VERY_FAST),
    CHOICE("fast", "about half", map.preset, NVB_FAST),
    CHOICE("sensitive", "the default", map.preset, NVB_SENSITIVE),
    CHOICE("very-sensitive", "about twice", map.preset, NVB_VERY_SENSITIVE),
    LOCAL_PRESET("very-fast-local", NVB_VERY_FAST),
    LOCAL_PRESET("fast-local", NVB_FAST),
    LOCAL_PRESET("sensitive-local", NVB_SENSITIVE),
    LOCAL_PRESET("very-sensitive-local", NVB_VERY_SENSITIVE),
    VALUE("N seedmms", "0|1", "mismatches in a seed (0)", nvb_set_integer, map.seed_mismatches, 0),
    VALUE("L seedlen", "N", "seed length, up to 32 (by preset)", nvb_set_integer, map.seed_length, 1),
    VALUE("i seedival", "F", "bases between seeds (by preset)", nvb_set_spacing, map.seed_spacing, 0),
    VALUE("D", "N", "effort of the first search: 5, 10, 15 or 20 for each preset's", nvb_set_integer, map.persistence, 0),
    VALUE("R seed-rounds", "N", "effort of the second, for reads left in doubt: 0 to 3", nvb_set_integer, map.reseedings, 0),
    VALUE("dpad", "N", "look for gaps of at least N bases, up to 127 (15)", nvb_set_integer, map.band_padding, 0),
    FLAG("no-1mm-upfront", "do not search short reads for one mismatch", map.spares_short_reads, true),
    FLAG("1mm-upfront", NULL, map.spares_short_reads, false),

    HEADING("Scoring; F is T,a,b for a + b * g(read length), with T = C, L, S or G for g = 0, x, sqrt, ln"),
    VALUE("ma", "N", "match bonus (0; local: 2)", nvb_set_integer, map.scoring.match, 0),
    VALUE("mp", "MAX[,MIN]", "mismatch penalty at quality 40 and at quality 0 (6,2)", nvb_set_two_costs, map.scoring.mismatch_max, 0),
    VALUE("np", "N", "penalty for an N in the read or the reference (1)", nvb_set_integer, map.scoring.unknown, 0),
    VALUE("rdg", "OPEN[,BASE]", "penalty for a deletion, and for each of its bases (5,3)", nvb_set_two_costs, map.scoring.deletion, 0),
    VALUE("rfg", "OPEN[,BASE]", "the same for an insertion (5,3)", nvb_set_two_costs, map.scoring.insertion, 0),
    VALUE("score-min min-score", "F", "least valid score (L,-0.6,-0.6; local: G,20,8)", nvb_set_function, map.min_score, 0),
    VALUE("n-ceil", "F", "most Ns in a read or an alignment (L,0,0.15)", nvb_set_ceiling, map.max_unknown, 0),
    VALUE("gbar", "N", "no gap within N bases of a read's end (4)", nvb_set_integer, map.scoring.gap_barrier, 1),
    FLAG("ignore-quals", "give every mismatch the highest penalty", ignore_qualities, true),
    FLAG("nofw", "do not align a read or fragment to the forward strand", map.no_forward, true),
    FLAG("norc", "nor to the reverse strand", map.no_reverse, true),

    HEADING("Pairs"),
    VALUE("I minins", "N", "shortest concordant fragment (0)", nvb_set_integer, map.pairs.shortest, 0),
    VALUE("X maxins", "N", "longest concordant fragment (500)", nvb_set_integer, map.pairs.longest, 1),
    CHOICE("fr", "mates face each other (the default)", map.pairs.orientation, NVB_FORWARD_REVERSE),
    CHOICE("rf", "mates face away from each other", map.pairs.orientation, NVB_REVERSE_FORWARD),
    CHOICE("ff", "mates are on one strand", map.pairs.orientation, NVB_FORWARD_FORWARD),
    FLAG("dovetail", "concordant mates may extend past each other", map.pairs.dovetail, true),
    FLAG("no-contain", "one may not lie inside the other", map.pairs.no_contain, true),
    FLAG("no-overlap", "they may not overlap", map.pairs.no_overlap, true),
    FLAG("no-discordant", "do not report discordant pairs", map.pairs.no_discordant, true),
    FLAG("no-mixed", "do not report the mates of an unaligned pair", map.pairs.no_mixed, true),
    FLAG("no-dovetail", NULL, map.pairs.dovetail, false),
    FLAG("contain", NULL, map.pairs.no_contain, false),
    FLAG("overlap", NULL, map.pairs.no_overlap, false),

    HEADING("Other"),
    {"config", "FILE", "read options from FILE, a name and a value to a line", .apply = NULL},
    KEY("stats", "FILE", nvb_set_stats_key, reports[NVB_STATS_FILE], 0), /* A file's key finds the first row. */
    VALUE("stats", "FILE", "write the run's figures as JSON", nvb_set_text, reports[NVB_STATS_FILE], 0),
    VALUE("report", "FILE", "or as a web page with plots", nvb_set_text, reports[NVB_REPORT_PAGE], 0),
    FLAG("quiet", "print no summary, and no progress on a terminal", quiet, true),
    FLAG("t time", "print the time and the work of each stage", timed, true),
    HELP_AND_VERSION("h help usage"),

    /* These concern the workings of Bowtie 2's engine. */
    INERT("mm met-stderr metrics-stderr metrics-per-read met-read large-index debug verbose startverbose sanity "
          "pause keep no-named-pipes shmem mmsweep filepar cache no-cache sse8 no-sse8 tri scan-narrowed", NULL, NULL, nvb_accept_option),
    INERT("met met-file metrics metrics-file orig wrapper reads-per-batch thread-ceiling thread-piddir cachelim "
          "cachesz seed-cache-sz local-seed-cache-sz cp-min cp-ival log-dp log-dp-opp", "VALUE", NULL, nvb_accept_option),
    INERT("st sta", NULL, NULL, nvb_accept_option), /* Short for startverbose, not for stats. */
    /* These tune parts of its search that have no counterpart in ours. */
    INERT("exact-upfront no-exact-upfront ungapped no-ungapped desc-prioritize", NULL, NULL, nvb_accept_option),
    INERT("M O seed-off seed-boost extends tighten 1mm-minlen fail-streak dp-fail-streak ee-fail-streak "
          "ug-fail-streak dp-fails ug-fails desc-kb desc-landing desc-exp desc-fmops", "VALUE", NULL, nvb_accept_option),
    /* These, which its manual omits, would change what is written. */
    INERT("overhang bwa-sw-like 454 ion-torrent mapq-extra mapq-print-inputs read-times show-rand-seed seed-summ "
          "seed-summary passthrough hadoopout refidx fullref arg-desc no-extend test-25", NULL, NULL, nvb_refuse_option),
    INERT("log-file ref-string reference-string policy sample mapq-v Q quals Q1 Q2 partition sra-acc P preset "
          "multiseed", "VALUE", NULL, nvb_refuse_option),

    KEY("seed-len", "N", nvb_set_integer, map.seed_length, 1),
    KEY("seed-freq", "F", nvb_set_spacing, map.seed_spacing, 0),
    KEY("max-effort", "N", nvb_set_integer, map.persistence, 0),
    KEY("max-reseed", "N", nvb_set_integer, map.reseedings, 0),
    KEY("max-dist", "N", nvb_set_integer, map.band_padding, 0),
    KEY("max-reads", "N", nvb_set_count, reading.max, 1),
    KEY("mode", "MODE", nvb_set_mode, reports_all, 0),
    KEY("max-hits max-effort-init min-ext max-ext rep-seeds subseed-len top rand no-rand ungapped-mates ug "
        "batch-size", "N", nvb_accept_option, index, 0),
    KEY("mapQ-filter", "0", nvb_accept_default, index, 0),
    KEY("scoring", "sw", nvb_accept_default, index, 0),
    KEY("scoring-scheme min-read-len", "VALUE", nvb_refuse_option, index, 0),
    {0},
};

static const nvb_option INDEX[] = {
    HEADING("Building; bowtie2-build's tuning options are accepted and change nothing"),
    FLAG("c", "the first argument lists sequences, not files", fasta.literal, true),
    FLAG("f", NULL, fasta.literal, false),
    FLAG("large-index", "write or verify .bt2l files, whatever the reference's size", build.large, true),
    NUMBER("o offrate", "N", "sample one row of the suffix array in 2^N (4)", build.sample_shift, 0, NVB_SPARSEST_SAMPLES),
    NUMBER("t ftabchars", "N", "bases in the prefix table (10)", build.prefix_length, 1, NVB_LONGEST_PREFIX),
    NUMBER("l linerate", "N", NULL, build.block_shift, 5, NVB_LARGEST_BWT_BLOCK),
    FLAG("r noref", "leave out the .3 and .4 files", build.skip_text, true),
    FLAG("3 justref", "write only the .3 and .4 files", build.skip_bwt, true),
    FLAG("ntoa", "read N as A", fasta.n_to_a, true),
    FLAG("verify", "build nothing, but prove that the index is whole", verifies, true),

    HEADING("Building and verifying"),
    VALUE("device", "DEVICE", "auto, cpu, gpu or a GPU's number (auto: a usable GPU, else the CPU)", nvb_set_device, device, 1),
    NUMBER("threads", "N", "threads on the CPU (all the cores that it may use)", threads, 1, 4096),
    MEMORY_LIMITS,
    FLAG("q quiet", "print only warnings and errors", quiet, true),
    HELP_AND_VERSION("h help usage"),

    INERT("a p s noauto packed nodc debug verbose sanity little entiresa noblocks sa", NULL, NULL, nvb_accept_option),
    INERT("i bmax bmaxdivn bmaxmultsqrt dcv seed linesperside wrapper", "VALUE", NULL, nvb_accept_option),
    INERT("big reverse-each", NULL, NULL, nvb_refuse_format),
    KEY("reference", "FILES", nvb_set_paths, references, 0),
    KEY("index", "PREFIX", nvb_set_text, index, 0),
    {0},
};

static const nvb_option INSPECT[] = {
    HEADING("With --inspect, it prints the reference as FASTA, or"),
    CHOICE("n names", "the contigs' names", inspection, NVB_SHOW_NAMES),
    CHOICE("s summary", "the index's parameters, and the contigs' names and lengths", inspection, NVB_SHOW_SUMMARY),
    NUMBER("a across", "N", "bases on a line of FASTA; 0 for one line a contig (60)", across, 0, INT32_MAX),
    VALUE("o output", "FILE", "write there instead of to standard output", nvb_set_text, output.path, 0),
    FLAG("large-index", "take the .bt2l files even if there are .bt2 ones", build.large, true),
    FLAG("h help usage", NULL, wants_help, true),
    FLAG("version", NULL, wants_version, true),
    INERT("e v inspect ebwt-ref debug verbose", NULL, NULL, nvb_accept_option),
    INERT("wrapper", "VALUE", NULL, nvb_accept_option),
    KEY("index", "PREFIX", nvb_set_text, index, 0),
    {0},
};

static const nvb_option SERVE[] = {
    HEADING("Options"),
    VALUE("device", "DEVICES", "auto, cpu, gpu, all, or GPUs' numbers such as 0,1 (auto)", nvb_set_device, device, NVB_MAX_DEVICES),
    MEMORY_LIMITS,
    FLAG("list", "show what your servers hold", wants_list, true),
    HELP_AND_VERSION("h help"),
    KEY("index", "PREFIX", nvb_set_text, index, 0),
    KEY("name", "NAME", nvb_set_text, server_name, 0),
    {0},
};

static const nvb_option COMPARE[] = {
    HEADING("Options"),
    VALUE("report", "FILE", "write a web page with plots", nvb_set_text, reports[NVB_REPORT_PAGE], 0),
    VALUE("differences", "FILE", "list the reads that differ, in columns between tabs", nvb_set_text, differences, 0),
    FLAG("allow-missing", "take a read that a file lacks as unaligned there, as after --no-unal", allows_missing, true),
    VALUE("memory", "SIZE", "memory for records, beyond which they go to a temporary file (1G)", nvb_set_size, device.memory, 0),
    VALUE("temp-directory", "DIR", "for that file (TMPDIR, or /tmp)", nvb_set_text, output.temporary_folder, 0),
    NUMBER("p threads", "N", "threads that unpack BAM and CRAM (all the cores that it may use)", threads, 1, 4096),
    FLAG("quiet", "print no summary, and no progress on a terminal", quiet, true),
    HELP_AND_VERSION("h help"),
    KEY("alignments", "FILE", nvb_add_line, unpaired, 0),
    {0},
};

#define READS_AND_DEVICE CHOICE("f fasta", "the reads are FASTA, not FASTQ", format, NVB_FASTA), \
    CHOICE("phred64", "their qualities are Phred+64", reading.quality_scale, NVB_PHRED64), \
    VALUE("device", "DEVICE", "auto, cpu, gpu or a GPU's number (auto: a usable GPU, else the CPU)", nvb_set_device, device, 1), \
    NUMBER("p threads", "N", "threads on the CPU (all the cores that it may use)", threads, 1, 4096), \
    MEMORY_LIMITS, FLAG("quiet", "print only warnings and errors", quiet, true), \
    HELP_AND_VERSION("h help"), KEY("reads", "FILE", nvb_add_line, unpaired, 0)

static const nvb_option SET_BWT[] = {
    HEADING("Options"),
    VALUE("o output", "FILE", "write there instead of to standard output", nvb_set_text, output.path, 0),
    CHOICE("forward", "take the reads as they are (the default)", strands, NVB_FORWARD_STRAND),
    CHOICE("reverse", "or their reverse complements", strands, NVB_REVERSE_STRAND),
    CHOICE("both", "or each read and then its reverse complement", strands, NVB_BOTH_STRANDS),
    READS_AND_DEVICE,
    {0},
};

static const nvb_option CORRECT[] = {
    HEADING("Options"),
    VALUE("g genome-size", "BASES", "such as 4.6M; a rough figure will do, but one is needed", nvb_set_bases, correction.genome_bases, 0),
    NUMBER("k kmer-length", "N", "from 11 to 32 (23)", correction.k, NVB_MIN_KMER, NVB_MAX_KMER),
    NUMBER("max-corrections", "N", "within any 20 bases; one of quality under 20 counts as half (4)", correction.max_corrections, 1, NVB_CORRECTION_WINDOW),
    VALUE("o output-directory", "DIR", "where NAME.fq becomes NAME.cor.fq (the current one)", nvb_set_text, output_folder, 0),
    READS_AND_DEVICE,
    {0},
};
// clang-format on

const nvb_option *const NVB_OPTIONS[] = {
    [NVB_JOB_ALIGN] = ALIGN,    [NVB_JOB_INDEX] = INDEX,     [NVB_JOB_INSPECT] = INSPECT,
    [NVB_JOB_SERVE] = SERVE,    [NVB_JOB_COMPARE] = COMPARE, [NVB_JOB_SET_BWT] = SET_BWT,
    [NVB_JOB_CORRECT] = CORRECT};

/* Each release after the first has a line, so that its options take no earlier abbreviation. */
int nvb_release_of(const char *name) {
    static const char *const added[] = {
        " trim adapter adapter2 adapter-overlap quality-cutoff two-colour two-color min-length "
        "trim-metrics read-group mark-duplicates remove-duplicates duplicate-metrics "
        "optical-distance min-mapq proper-pairs exclude coverage coverage-bin coverage-scale "
        "coverage-extend fragments tn5-shift csi variant-calling "};
    char word[64];
    snprintf(word, sizeof word, " %s ", name);
    int release = NVB_COUNT_OF(added);
    while (release > 0 && !strstr(added[release - 1], word)) release--;
    return release;
}

bool nvb_next_option_name(nvb_option_name *name) {
    const char *at = name->text ? name->text + name->length : name->option->names;
    while (!at || !*at) {
        name->option++;
        if (!(at = name->option->names) && !name->option->help) return false;
    }
    name->text = at + (*at == ' ');
    name->length = (int)strcspn(name->text, " ");
    return true;
}

static void print_option(const nvb_option *o, FILE *to) {
    enum { COLUMN = 28 };
    const char *word = o->names;
    int width = fprintf(to, "  ");
    if (strcspn(word, " ") == 1) {
        width += fprintf(to, "-%c%s", *word, word[1] ? ", " : "");
        word += word[1] ? 2 : 1;
    }
    if (*word) width += fprintf(to, "--%.*s", (int)strcspn(word, " "), word);
    if (o->argument) width += fprintf(to, " %s", o->argument);
    fprintf(to, "%*s%s\n", NVB_MAX(COLUMN - width, 2), "", o->help);
}

void nvb_describe_options(nvb_job_kind kind, FILE *to) {
    for (const nvb_option *o = NVB_OPTIONS[kind]; o->names || o->help; o++) {
        if (!o->names)
            fprintf(to, "\n%s\n", o->help);
        else if (o->help)
            print_option(o, to);
    }
}
