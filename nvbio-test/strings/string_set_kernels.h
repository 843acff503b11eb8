#pragma once
#include "nvbio/base/bytes.h"
#include "nvbio/device/kernel.h"
#include "nvbio/output/record.h"
#include "nvbio/strings/seeds.h"
#include "nvbio/strings/strands.h"

typedef struct {
    uint64_t bases, unknown; /* The windows from this base on. */
    uint32_t base, quality, string_length;
} unpacked_base;

typedef struct {
    nvb_strands set;
    const uint64_t *offsets;
    unpacked_base *out;
} unpack_args;

NVB_HD void unpack_string(const unpack_args *args, uint64_t s) {
    const nvb_string string = nvb_string_at(&args->set, s);
    for (uint32_t i = 0; i < args->offsets[s + 1] - args->offsets[s]; i++) {
        const unpacked_base base = {nvb_dna_window(string.bases, i),
                                    nvb_dna_window(string.unknown, i), nvb_string_base(&string, i),
                                    nvb_string_quality(&string, i), string.length};
        args->out[args->offsets[s] + i] = base;
    }
}
NVB_KERNEL(unpack_string, unpack_args)

enum { MAX_SEEDS = 100 };

typedef struct {
    uint32_t length, seed_length, spacing;
    uint32_t count, offsets[MAX_SEEDS], lone_offset;
} seed_layout;

typedef struct {
    seed_layout *layouts;
} seed_layout_args;

NVB_HD void lay_seeds(const seed_layout_args *args, uint64_t i) {
    seed_layout *l = &args->layouts[i];
    l->count = nvb_seed_count(l->length, l->seed_length, l->spacing);
    for (uint32_t s = 0; s < l->count && s < MAX_SEEDS; s++)
        l->offsets[s] =
            (uint32_t)nvb_seed_offset(nvb_spread_seeds(l->length, l->seed_length, l->count), s);
    l->lone_offset = (uint32_t)nvb_seed_offset(nvb_spread_seeds(l->length, l->seed_length, 1), 0);
}
NVB_KERNEL(lay_seeds, seed_layout_args)

enum { PUT_CHAR, PUT_LITERALS, PUT_TEXT, PUT_REVERSED, PUT_DIGITS, PUT_NUMBER, PUT_KINDS };
enum { MAX_PUTS = 6 };

typedef struct {
    int64_t value; /* A character, a number, or where a text starts. */
    uint32_t kind, length;
} sink_put;

typedef struct {
    sink_put puts[MAX_PUTS];
    uint32_t put_count;
    uint64_t start;
} sink_script;

typedef struct {
    const sink_script *scripts;
    const char *text;
    char *out; /* NULL to count. */
    uint64_t *lengths;
} sink_script_args;

NVB_HD void run_sink_script(const sink_script_args *args, uint64_t i) {
    const sink_script *script = &args->scripts[i];
    nvb_text_sink sink = nvb_sink_at(args->out ? args->out + script->start : NULL);
    for (uint32_t p = 0; p < script->put_count; p++) {
        const sink_put put = script->puts[p];
        switch (put.kind) {
        case PUT_CHAR: nvb_put_char(&sink, (char)put.value); break;
        case PUT_TEXT: nvb_put_text(&sink, args->text + put.value, put.length); break;
        case PUT_REVERSED: {
            const nvb_string string = {NULL, NULL, args->text + put.value, put.length, true};
            nvb_put_qualities(&sink, &string, 0);
            break;
        }
        case PUT_DIGITS: nvb_put_digits(&sink, (uint32_t)put.value, put.length); break;
        case PUT_NUMBER: nvb_put_number(&sink, put.value); break;
        default: NVB_PUT_LITERAL(&sink, "\t"); NVB_PUT_LITERAL(&sink, "YT:Z:UU\n");
        }
    }
    nvb_sink_finish(&sink);
    args->lengths[i] = sink.length;
}
NVB_KERNEL(run_sink_script, sink_script_args)
