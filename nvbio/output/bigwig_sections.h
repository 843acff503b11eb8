/* The data or one zoom level of a bigWig file: items in sections, each deflated on its own. */
#pragma once
#include <stdio.h>

#include "nvbio/codec/compress.h"

enum { NVB_SECTION_BYTES = 32768, NVB_WAITING_SECTIONS = 256 };

typedef struct {
    uint32_t begin, end;
    float value;
} nvb_bigwig_interval;

typedef struct {
    uint32_t contig, begin, end, bases;
    float min, max, sum, sum_of_squares;
} nvb_zoom_record;

typedef struct {
    uint32_t contig, begin, end, bytes;
} nvb_bigwig_section;

/* Set the first three fields, and zero the rest. */
typedef struct {
    FILE *file;
    unsigned threads;
    bool is_zoom;
    int error; /* An errno. After one, nothing is added. */
    uint64_t items, count, capacity;
    nvb_bigwig_section *list;
    uint32_t waiting; /* The last of the list, which are not in the file yet. */
    nvb_bytes *texts[NVB_WAITING_SECTIONS];
} nvb_bigwig_sections;

/* In order, and of the kind that `is_zoom` names. */
void nvb_sections_add_interval(nvb_bigwig_sections *s, uint32_t contig, nvb_bigwig_interval item);
void nvb_sections_add_zoom(nvb_bigwig_sections *s, nvb_zoom_record item);

void nvb_sections_flush(nvb_bigwig_sections *s);
void nvb_sections_free(nvb_bigwig_sections *s); /* It leaves the file open. */
